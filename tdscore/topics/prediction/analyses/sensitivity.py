"""Which attributes raise or lower predicted liking, and when."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    BoolArray,
    Claim,
    FloatArray,
    Result,
    TdsTrials,
    analysis,
    called,
    count,
    listing,
    require_choice,
    require_range,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import PHASES
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.sample_curves import product_curves
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS
from tdscore.topics.prediction.analyses.targets import mean_liking
from tdscore.topics.prediction.analyses.verdicts import ALPHA, Verdict

_RAISE = 0.1
_PERIODS = ("whole", *PHASES)
_SMALLEST_SHOWN = 0.005
_NO_INTERVAL = f"that needs {FEWEST_PRODUCTS} training products"
_JACKKNIFE = (
    "Intervals (95%) and p come from the jackknife over the training products. They are about "
    "the model's answer, which is drawn towards no change, so a real effect tends to be larger."
)


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    """`effects`: attribute, phase, effect on mean liking, lower, upper, p, p_adjusted.

    Each effect is from raising the attribute in that phase alone, and only those of the whole
    tasting have p_adjusted. `over_time`: attribute, time, effect, from raising it throughout.
    """

    effects: pd.DataFrame
    over_time: pd.DataFrame
    n_products: int


@dataclass(frozen=True, eq=False)
class WhatIf(Result):
    """`curve`: time, as_tasted, changed. `gain` is in mean liking, from `lower` to `upper`.

    `applied` is the mean change in rate that the curves allowed, over the chosen phase.
    """

    curve: pd.DataFrame
    applied: float
    gain: float
    lower: float
    upper: float
    n_trials: int


def _during(phase: str, n_intervals: int) -> BoolArray:
    require_choice("phase", phase, _PERIODS)
    third = np.arange(n_intervals) * 3 // n_intervals
    return np.ones(n_intervals, dtype=bool) if phase == "whole" else third == PHASES.index(phase)


def shift_attribute(tds: FloatArray, attribute: int, change: float, phase: str) -> FloatArray:
    """Move one rate of (..., intervals, attributes), and scale the others to keep the sum."""
    own = tds[..., attribute]
    others = tds.sum(axis=-1) - own
    is_moved = _during(phase, tds.shape[-2]) & (others > 1e-9)
    moved = np.where(is_moved, np.clip(change, -own, others), 0)
    shifted = tds * (1 - moved / np.maximum(others, 1e-9))[..., None]
    shifted[..., attribute] = own + moved
    return shifted


def jackknife(estimates: FloatArray, refits: FloatArray) -> pd.DataFrame:
    """Return effect, lower, upper and p, from (effects) and (products left out, effects)."""
    n = len(refits)
    error = np.sqrt((n - 1) * refits.var(axis=0)) if n else np.full(len(estimates), np.nan)
    margin = special.stdtrit(n - 1, 1 - ALPHA / 2) * error
    p = 2 * special.stdtr(n - 1, -np.abs(estimates) / error.clip(min=1e-9))
    return pd.DataFrame(
        {"effect": estimates, "lower": estimates - margin, "upper": estimates + margin, "p": p}
    )


@analysis
def liking_sensitivity(model: ReservoirModel, verdict: Verdict | None = None) -> Sensitivity:
    """Raise each attribute by 10 points in each training product, and average the change.

    `verdict` is from the model's cross-brand validation. If it shows no link, nothing is claimed.

    `model` is from `fit_reservoir`.
    """
    cases = [(a, phase) for a in range(len(model.attributes)) for phase in _PERIODS]
    changes = np.zeros((1 + len(model.refits[0]), len(cases), model.axis.n_intervals))
    for tds in model.training.tds.astype(float):
        shifted = [shift_attribute(tds, attribute, _RAISE, phase) for attribute, phase in cases]
        changes += model.changes(tds, np.stack(shifted)) / len(model.products)
    gains = mean_liking(changes, model.mean.rated)
    effects = long_frame({}, attribute=model.attributes, phase=_PERIODS).join(
        jackknife(gains[0], gains[1:])
    )
    is_whole = effects["phase"] == "whole"
    effects["p_adjusted"] = benjamini_hochberg(effects["p"].where(is_whole).to_numpy())
    said = _checked(
        _sensitivity_verdict(effects[is_whole]), verdict, "No attribute is shown to matter."
    )
    return Sensitivity(
        effects,
        long_frame(
            {"effect": changes[0, is_whole]}, attribute=model.attributes, time=model.axis.starts
        ),
        len(model.whole_products),
        finding=said.text,
        claims=said.claims,
        method=(
            "Sensitivity (tdscore's definition) is the change in predicted liking when one "
            "attribute's dominance rate is raised by 10 points and the others are scaled down to "
            "keep the sum, averaged over the training products. It describes the model: attributes "
            f"that go together in these products share their effect. {_JACKKNIFE} Effects over the "
            "whole tasting are tested, with Benjamini–Hochberg's adjustment."
        ),
    )


def _checked(own: Verdict, validation: Verdict | None, without_link: str) -> Verdict:
    """An explanation of a model that predicts nothing explains nothing."""
    if validation is None or validation.claims:
        return own
    return Verdict(f"{validation.text} {without_link}")


def _sensitivity_verdict(effects: pd.DataFrame) -> Verdict:
    if effects["p"].isna().all():
        return Verdict(f"This design cannot tell which attributes move liking: {_NO_INTERVAL}.")
    size = effects["effect"].abs()
    shown = effects[(effects["p_adjusted"] < ALPHA) & (size >= _SMALLEST_SHOWN)]
    if shown.empty:
        reach = effects[["lower", "upper"]].abs().max(axis=None)
        missed = f", though an effect of up to {reach:.2f} points could be missed"
        return Verdict(
            "No attribute is shown to move predicted liking"
            f"{missed if reach >= _SMALLEST_SHOWN else ''}."
        )
    shown = shown.sort_values("effect", key=abs, ascending=False)
    clauses, claims = [], []
    for verb, rows in (
        ("rises", shown[shown["effect"] > 0]),
        ("falls", shown[shown["effect"] < 0]),
    ):
        named = []
        for attribute, effect, p in zip(
            rows["attribute"], rows["effect"], rows["p_adjusted"], strict=True
        ):
            named.append(f"{attribute} ({effect:+.2f})")
            sentence = f"Predicted liking {verb} with 10 points more {named[-1]}."
            claims.append(Claim(f"sensitivity/{attribute}/{verb}", sentence, float(p)))
        if named:
            clauses.append(f"{verb} with 10 points more {listing(named, len(named))}")
    return Verdict(f"Predicted liking {', and '.join(clauses)}.", tuple(claims))


@analysis
def what_if(
    model: ReservoirModel,
    tds: TdsTrials,
    product: str,
    attribute: str,
    change: float,
    phase: str = "whole",
    verdict: Verdict | None = None,
) -> WhatIf:
    """Predict a product as tasted, and with one attribute's rate moved by up to `change`.

    A rate cannot fall below 0, nor take more than the other attributes have. `phase` is "whole",
    "early", "middle" or "late". `verdict` is as in `liking_sensitivity`.

    `model` is from `fit_reservoir`. `product` names one product of the trials in `tds`. `attribute`
    is the one to move.
    """
    require_choice("attribute", attribute, model.attributes)
    require_range("change", change, -1, 1)
    own, column = tds.of_samples([product]), model.attributes.index(attribute)
    _, curves = product_curves(own, model.attributes, model.axis)
    shifted = shift_attribute(curves, column, change, phase)
    applied = float((shifted - curves)[0, _during(phase, model.axis.n_intervals), column].mean())
    as_tasted, changed = model.each_network(np.concatenate([curves, shifted])).mean(axis=0)
    refits = mean_liking(model.changes(curves[0], shifted)[1:], model.mean.rated)
    gain = jackknife(mean_liking((changed - as_tasted)[None], model.mean.rated), refits).iloc[0]
    if abs(applied) < _SMALLEST_SHOWN:
        said = Verdict(_nothing_applied(product, attribute, change, phase))
    else:
        done = _applied_text(attribute, change, applied, phase)
        key = f"what_if/{product}/{attribute}/{phase}/{'more' if change > 0 else 'less'}"
        said = _checked(
            _gain_verdict(done, product, gain, key),
            verdict,
            f"{done}, the model gives {gain['effect']:+z.2f} points, which is only a guess.",
        )
    return WhatIf(
        pd.DataFrame({"time": model.axis.starts, "as_tasted": as_tasted, "changed": changed}),
        applied,
        float(gain["effect"]),
        float(gain["lower"]),
        float(gain["upper"]),
        int(own.answered.sum()),
        finding=said.text,
        claims=said.claims,
        method=(
            "One attribute's rate was moved as far as the curves allow, and the others scaled to "
            f"keep the sum. {_JACKKNIFE}"
        ),
    )


def _when(phase: str) -> str:
    return "throughout" if phase == "whole" else f"in the {phase} third"


def _nothing_applied(product: str, attribute: str, change: float, phase: str) -> str:
    if abs(change) < _SMALLEST_SHOWN:
        return "Choose a change other than 0."
    return (
        f"Nothing changes: {called('product', product)} has next to no room for "
        f"{'less' if change < 0 else 'more'} {attribute} {_when(phase)}."
    )


def _applied_text(attribute: str, change: float, applied: float, phase: str) -> str:
    asked, points = round(abs(change) * 100), round(abs(applied) * 100)
    limit = f" (all that the curves allow of the {asked} asked for)" if points < asked else ""
    direction = "less" if change < 0 else "more"
    return f"With {count(points, 'point')} {direction} {attribute} {_when(phase)}{limit}"


def _gain_verdict(done: str, product: str, gain: pd.Series, key: str) -> Verdict:
    liking = f"the predicted mean liking of {called('product', product)}"
    if np.isnan(gain["p"]):
        return Verdict(
            f"{done}, the model gives {gain['effect']:+z.2f} points. This design cannot tell how "
            f"sure that is: {_NO_INTERVAL}."
        )
    interval = f"95% interval {gain['lower']:+z.2f} to {gain['upper']:+z.2f}"
    if gain["p"] >= ALPHA or abs(gain["effect"]) < _SMALLEST_SHOWN:
        return Verdict(f"{done}, no change in {liking} is shown ({interval} points).")
    verb = "rises" if gain["effect"] > 0 else "falls"
    sentence = f"{done}, {liking} {verb} by {abs(gain['effect']):.2f} points ({interval})."
    return Verdict(sentence, (Claim(f"{key}/{verb}", sentence, float(gain["p"])),))
