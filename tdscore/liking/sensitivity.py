"""Which attributes raise or lower predicted liking, and when."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Result, TdsTrials, called, require_choice, require_range
from tdscore.liking.panels import product_curves
from tdscore.liking.reservoir import ReservoirModel
from tdscore.stats.frames import long_frame
from tdscore.temporal.grid import PHASES

_RAISE = 0.1
_PERIODS = ("whole", *PHASES)


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    """`effects`: attribute, phase, effect on mean liking, from raising it in that phase alone.

    `over_time`: attribute, time, effect, from raising it throughout.
    """

    effects: pd.DataFrame
    over_time: pd.DataFrame
    n_products: int


@dataclass(frozen=True, eq=False)
class WhatIf(Result):
    """`curve`: time, as_tasted, changed."""

    curve: pd.DataFrame
    n_trials: int


def shift_attribute(tds: FloatArray, attribute: int, change: float, phase: str) -> FloatArray:
    """Move one rate of (..., intervals, attributes), and scale the others to keep the sum."""
    require_choice("phase", phase, _PERIODS)
    third = np.arange(tds.shape[-2]) * 3 // tds.shape[-2]
    during = np.ones(len(third)) if phase == "whole" else third == PHASES.index(phase)
    own = tds[..., attribute]
    others = tds.sum(axis=-1) - own
    moved = np.clip(change * during, -own, others) * (others > 1e-9)
    shifted = tds * (1 - moved / np.maximum(others, 1e-9))[..., None]
    shifted[..., attribute] = own + moved
    return shifted


def liking_sensitivity(model: ReservoirModel) -> Sensitivity:
    """Raise each attribute by 10 points in each training product, and average the change."""
    tds = model.training_tds.astype(float)
    shifted = [
        shift_attribute(tds, attribute, _RAISE, phase)
        for attribute in range(len(model.attributes))
        for phase in _PERIODS
    ]
    predicted = model.ensemble(np.concatenate([tds, *shifted], dtype=np.float32))
    by_case = predicted.reshape(-1, *tds.shape[:2]).mean(axis=1)
    change = (by_case[1:] - by_case[0]).reshape(len(model.attributes), len(_PERIODS), -1)
    overall = change[:, 0].mean(axis=1)
    best, worst = overall.argmax(), overall.argmin()
    return Sensitivity(
        long_frame({"effect": change.mean(axis=2)}, attribute=model.attributes, phase=_PERIODS),
        long_frame({"effect": change[:, 0]}, attribute=model.attributes, time=model.axis.starts),
        len(tds),
        finding=(
            f"In the model, 10 points more {model.attributes[best]} helps most "
            f"({overall[best]:+.2f}), and 10 points more {model.attributes[worst]} hurts most "
            f"({overall[worst]:+.2f})."
        ),
        method=(
            "Sensitivity (tdscore's definition) is the change in predicted liking when one "
            "attribute's dominance rate is raised by 10 points and the others are scaled down to "
            "keep the sum, averaged over the training products. It describes the model: attributes "
            "that go together in these products share their effect."
        ),
        settings=model.settings,
    )


def what_if(
    model: ReservoirModel,
    tds: TdsTrials,
    product: str,
    attribute: str,
    change: float,
    phase: str = "whole",
) -> WhatIf:
    """Predict a product as tasted, and with one attribute's rate moved by `change`."""
    require_choice("attribute", attribute, model.attributes)
    require_range("change", change, -1, 1)
    own = tds.of_samples([product])
    _, curves = product_curves(own, model.attributes, model.axis)
    shifted = shift_attribute(curves, model.attributes.index(attribute), change, phase)
    as_tasted, changed = model.ensemble(np.concatenate([curves, shifted]))
    when = "throughout" if phase == "whole" else f"in the {phase} third"
    return WhatIf(
        pd.DataFrame({"time": model.axis.starts, "as_tasted": as_tasted, "changed": changed}),
        int(own.answered.sum()),
        finding=(
            f"With {abs(change) * 100:.0f} points {'less' if change < 0 else 'more'} {attribute} "
            f"{when}, the mean predicted liking of {called('product', product)} moves by "
            f"{(changed - as_tasted).mean():+.2f}."
        ),
        method="One attribute's rate was moved, and the others scaled to keep the sum.",
        settings={"product": product, "attribute": attribute, "change": change, "phase": phase},
    )
