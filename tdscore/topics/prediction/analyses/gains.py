"""What a change to a product's curves would do to its liking, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    BoolArray,
    FloatArray,
    require,
    require_choice,
    require_range,
)
from tdscore.stats.grid import PHASES
from tdscore.topics.curves.analyses.time_course import from_the_middle
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.sample_curves import product_curves
from tdscore.topics.prediction.analyses.targets import mean_liking

PERIODS = ("whole", *PHASES)
WHEN = {"whole": "throughout", "early": "early on", "middle": "in the middle", "late": "at the end"}
_LEAST_RECOVERED = 0.2
# The products' curves differ partly by panel noise, and liking need not follow a fading memory.
# In simulated studies, the readout recovers as little as this part of what its resolution says.
_PART_OF_THE_RESOLUTION = 0.6
_RATE_TAKEN = 0.1
_TINY = 1e-9


@dataclass(frozen=True)
class Change:
    """Move an attribute's rate by `amount`, from −1 to 1, in "whole" or one of `PHASES`."""

    attribute: str
    amount: float
    phase: str = "whole"


@dataclass(frozen=True, eq=False)
class Gains:
    """What each scenario does to mean liking.

    `gain` is (scenarios), and `refits` (products left out, scenarios). `curves` is the change in
    liking over time: (scenarios, intervals). `applied` holds each scenario's changes with the
    amounts that the curves allowed. `recovered` is the share of a real effect of each scenario
    that the model can be counted on to show, given how the training products differ.
    """

    gain: FloatArray
    refits: FloatArray
    curves: FloatArray
    applied: list[tuple[Change, ...]]
    recovered: FloatArray

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Return effect, lower, upper and an uncorrected p, with a row for each scenario."""
        return jackknife(self.gain, self.refits, self.recovered, level)


def rates_of(model: ReservoirModel, tds: AttributeTrials, product: str) -> FloatArray:
    """Return one sample's mean curves, as the model takes them: (intervals, attributes)."""
    names, rates = product_curves(tds, model.attributes, model.axis)
    require(product in names, f"There is no product named {product} with a response.")
    return rates[names.index(product)]


def gains_of(
    model: ReservoirModel, rates: FloatArray, scenarios: Sequence[Sequence[Change]]
) -> Gains:
    """Apply each scenario, which is some changes made together, to `rates` from `rates_of`.

    All scenarios and all refits share one pass through each network.
    """
    shifts = [shifted(rates, model.attributes, changes, model.is_tcata) for changes in scenarios]
    gains = gains_of_curves(model, rates, np.stack([changed for changed, _ in shifts]))
    return replace(gains, applied=[applied for _, applied in shifts])


def gains_of_curves(model: ReservoirModel, rates: FloatArray, changed: FloatArray) -> Gains:
    """Value the step from `rates` to each of `changed`: (scenarios, intervals, attributes)."""
    # Both steps are linear, so each moment's part in mean liking is that of a unit pulse.
    as_liking = model.mean.unclipped(np.eye(model.axis.n_intervals), model.published)
    parts = mean_liking(as_liking, model.mean.rated)
    outputs, moved = model.ensemble.differences(rates, changed, parts)
    curves = outputs @ as_liking
    seen = np.einsum("nsu,nsu->s", moved @ model.resolution, moved)
    return Gains(
        gain=mean_liking(curves, model.mean.rated),
        refits=(model.refits @ moved.transpose(0, 2, 1)).mean(axis=0),
        curves=curves,
        applied=[],
        recovered=_PART_OF_THE_RESOLUTION
        * seen
        / np.square(moved).sum(axis=(0, 2)).clip(min=_TINY),
    )


def own_gains(
    model: ReservoirModel, rates: FloatArray, scenarios: Sequence[Sequence[Change]]
) -> pd.DataFrame:
    """Return each scenario's own_gain and own_p, without what it gains by displacing others.

    In TDS one attribute's time is another's absence: where Bitter fills a tasting, more of anything
    gains, but less Bitter is the recipe. So each change is valued as if it took its time from the
    middle attribute, which is taken to be neutral, as in the drivers of liking. TCATA displaces
    nothing, and gets NaN.
    """
    if model.is_tcata:
        return pd.DataFrame(np.nan, range(len(scenarios)), ["own_gain", "own_p"])
    phases = {change.phase for changes in scenarios for change in changes}
    worth = {phase: _worth_of_a_unit(model, rates, phase) for phase in phases}
    values = np.zeros((1 + model.refits.shape[1], len(scenarios)))
    for own, changes in zip(values.T, scenarios, strict=True):
        for change in changes:
            own += change.amount * worth[change.phase][:, model.attributes.index(change.attribute)]
    table = jackknife(values[0], values[1:])
    return pd.DataFrame({"own_gain": table["effect"], "own_p": table["p"]})


def _worth_of_a_unit(model: ReservoirModel, rates: FloatArray, phase: str) -> FloatArray:
    """Return the gain for a unit of rate from the middle attribute: (1 + refits, attributes)."""
    inside, total = during(phase, len(rates)), rates.sum(axis=1, keepdims=True)
    # Every attribute takes the same time from the same mixture, so what is displaced cancels.
    towards = total * np.eye(len(model.attributes))[:, None] - rates
    gains = gains_of_curves(model, rates, rates + _RATE_TAKEN * towards * inside[:, None])
    is_chosen = np.asarray(model.training.tds.any(axis=(0, 1)))
    moved = max(_RATE_TAKEN * total[inside].mean(), _TINY)
    return np.vstack(from_the_middle(gains.gain, gains.refits, is_chosen)) / moved


def p_of_own_effect(gain: pd.Series, p: pd.Series, own: pd.DataFrame) -> pd.Series:
    """Return the p of a gain that must also be the attribute's own, by `own_gains`."""
    is_opposed = own["own_gain"] * gain < 0
    return p.mask(own["own_p"] > p, own["own_p"]).mask(is_opposed & p.notna(), 1.0)


def jackknife(
    estimates: FloatArray,
    refits: FloatArray,
    recovered: FloatArray | float = 1.0,
    level: float = 0.95,
) -> pd.DataFrame:
    """Return effect, lower, upper and p, from (effects) and (products left out, effects).

    The model draws every effect towards 0, and so do all its refits. So a limit on the far side
    from 0 is divided by the share that is `recovered`. That leaves p, and any verdict, alone.
    """
    n = len(refits)
    error = np.sqrt((n - 1) * refits.var(axis=0)) if n else np.full(len(estimates), np.nan)
    margin = stats.t.ppf((1 + level) / 2, n - 1) * error
    share = np.clip(recovered, _LEAST_RECOVERED, 1)
    lower, upper = estimates - margin, estimates + margin
    return pd.DataFrame(
        {
            "effect": estimates,
            "lower": np.minimum(lower, lower / share),
            "upper": np.maximum(upper, upper / share),
            "p": 2 * stats.t.sf(np.abs(estimates) / error.clip(min=_TINY), n - 1),
        }
    )


def during(phase: str, n_intervals: int) -> BoolArray:
    require_choice("phase", phase, PERIODS)
    third = np.arange(n_intervals) * 3 // n_intervals
    return np.ones(n_intervals, dtype=bool) if phase == "whole" else third == PHASES.index(phase)


def shifted(
    rates: FloatArray, attributes: Sequence[str], changes: Sequence[Change], is_tcata: bool
) -> tuple[FloatArray, tuple[Change, ...]]:
    """Return the changed rates, and the changes with the mean amounts that were applied.

    In TDS the attributes that are not named make room, so that the sum stays. In TCATA they stay.
    """
    asked, cells = np.zeros(rates.shape), []
    for change in changes:
        require_choice("attribute", change.attribute, attributes)
        require_range("change", change.amount, -1, 1)
        cells.append((during(change.phase, len(rates)), attributes.index(change.attribute)))
        asked[cells[-1]] += change.amount
    moved: FloatArray = np.clip(asked, -rates, 1 - rates)
    if not is_tcata:
        moved = _keeping_the_sum(rates, moved, asked != 0)
    allowed = np.divide(moved, asked, out=np.ones_like(asked), where=asked != 0)
    applied = tuple(
        Change(change.attribute, float(change.amount * allowed[cell].mean()), change.phase)
        for change, cell in zip(changes, cells, strict=True)
    )
    return rates + moved, applied


def _keeping_the_sum(rates: FloatArray, moved: FloatArray, is_named: BoolArray) -> FloatArray:
    """Cut the moves to what the other attributes can give or take, and scale those to match."""
    others = np.where(is_named, 0, rates)
    room = others.sum(axis=1, keepdims=True)
    up, down = moved.clip(min=0), (-moved).clip(min=0)
    raised, lowered = up.sum(axis=1, keepdims=True), down.sum(axis=1, keepdims=True)
    up = up * np.minimum(1, (room + lowered) / raised.clip(min=_TINY))
    down = down * np.where(room > _TINY, 1, np.minimum(1, raised / lowered.clip(min=_TINY)))
    taken = (up - down).sum(axis=1, keepdims=True)
    return up - down - others * taken / room.clip(min=_TINY)
