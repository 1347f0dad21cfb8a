"""Why one trial is unlike the panel, and what leaving trials out does to the curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    Result,
    analysis,
    called,
    count,
    described,
    listing,
    require,
)
from tdscore.methods.similarity import Distance, distance_parts
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import PHASES, TimeAxis, event_positions, trial_states
from tdscore.topics.curves.analyses.behaviour import trial_behaviour
from tdscore.topics.curves.analyses.curves import RateCurves, curves_for
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest
from tdscore.topics.outliers.analyses.outliers import trial_labels, weights_of_states

NOTHING = "(nothing selected)"
_WHEN = {"early": "early on", "middle": "in the middle", "late": "late on"}
_DISPLAY_SMOOTHING = 0.02


@dataclass(frozen=True, eq=False)
class TrialExplanation(Result):
    """`events`: attribute, start, stop, in normalized time. `behaviour`: measure, trial, panel.

    `parts`: attribute, phase, trial, panel, share_of_distance, the largest first.
    """

    trial: str
    events: pd.DataFrame
    curves: RateCurves
    parts: pd.DataFrame
    behaviour: pd.DataFrame


@dataclass(frozen=True, eq=False)
class ExclusionEffect(Result):
    """`rates`: attribute, time, before, after, both smoothed."""

    rates: pd.DataFrame
    n_trials: tuple[int, int]
    axis: TimeAxis
    measure: str


@analysis
def explain_trial(
    tds: AttributeTrials,
    product: str,
    trial: str,
    n_intervals: int = 20,
    distance: Distance = "euclidean",
    *,
    weights: Mapping[str, float] | None = None,
) -> TrialExplanation:
    """Split the distance of a trial, named panelist/replicate, over attributes and thirds.

    `product` names one product of the trials in `tds`. `trial` is that name. Time is cut into
    `n_intervals`. `distance` is how two curves are compared. `weights` maps attributes to their
    weight in the distance.
    """
    own, _ = usable(tds, [product])
    matches = np.flatnonzero(trial_labels(own.trials) == trial)
    require(len(matches), f"{product} has no trial {trial} with a selection.")
    position = int(matches[0])
    states = trial_states(own, n_intervals)
    by_interval = distance_parts(
        states[position], states.mean(axis=0), distance, weights_of_states(tds, weights)
    )
    # An interval can straddle two thirds, so each is cut in three before they are pooled.
    by_phase = np.repeat(by_interval, 3, axis=0).reshape(3, n_intervals, -1).sum(axis=1)
    thirds = trial_states(own, 3)
    columns = {
        "trial": thirds[position].T,
        "panel": thirds.mean(axis=0).T,
        "share_of_distance": by_phase.T / (by_phase.sum() or 1),
    }
    parts = long_frame(columns, attribute=[NOTHING, *tds.attributes], phase=PHASES)
    if tds.ALLOWS_OVERLAP:
        parts = parts[parts["attribute"] != NOTHING]
    parts = parts.sort_values("share_of_distance", ascending=False, ignore_index=True)

    start, stop = event_positions(own, TimeAxis("normalized", 1))
    events = own.events.assign(start=start, stop=stop)[own.events["trial"] == position]
    habits = trial_behaviour(own)
    mine, typical = habits.loc[position], habits.median()
    nothing = "nothing or an excluded attribute" if tds.has_excluded_attributes else "nothing"
    return TrialExplanation(
        trial,
        events[["attribute", "start", "stop"]].reset_index(drop=True),
        _drawn_curves(own),
        parts,
        pd.DataFrame({"trial": mine, "panel": typical}).rename_axis("measure").reset_index(),
        outcome=described(
            *_largest_gaps(trial, parts, nothing),
            f"Its first click came at {mine['first_click']:.1f} s "
            f"(panel {typical['first_click']:.1f} s), and it has "
            f"{count(int(mine['clicks']), 'selection')} (panel {typical['clicks']:g}).",
        ),
        method=(
            f"The trial's {distance} distance from the mean curves (R = {n_intervals}) was split "
            "over attributes and thirds of the tasting, in proportion to their differences. "
            "Panel figures for behaviour are medians."
        ),
    )


def _drawn_curves(data: AttributeTrials) -> RateCurves:
    return curves_for(data)(data, "normalized", smoothing=_DISPLAY_SMOOTHING)


def _largest_gaps(trial: str, parts: pd.DataFrame, nothing: str) -> list[str]:
    """Return a sentence on the trial's widest gap from the panel, and maybe one on the next."""
    gap = parts["trial"] - parts["panel"]

    def chose(row: Any) -> str:
        what = nothing if row.attribute == NOTHING else row.attribute
        less = "less " if row.trial < row.panel else ""
        shares = f"{row.trial:.0%} of the time; panel {row.panel:.0%}"
        return f"chose {less}{what} {_WHEN[row.phase]} ({shares})"

    more = list(parts[gap > 0.05].drop_duplicates("attribute").head(2).itertuples())
    if not more:
        [least] = parts.loc[[gap.idxmin()]].itertuples()
        return [f"{trial} {'follows the panel closely' if gap.min() > -0.05 else chose(least)}."]
    further = [f"also {chose(row)}" for row in more[1:]]
    overall = parts[parts["attribute"] != NOTHING].groupby("attribute")[["trial", "panel"]].mean()
    missed = overall["panel"][overall["trial"] == 0]
    if len(missed) and missed.max() > 1 / len(overall):
        further = [
            f"never chose {missed.idxmax()}, which fills {missed.max():.0%} of the panel's time"
        ]
    return [f"{trial} {chose(more[0])}.", *(f"It {words}." for words in further)]


@analysis
def exclusion_effect(
    before: AttributeTrials, after: AttributeTrials, product: str
) -> ExclusionEffect:
    """Compare a product's curves with and without its excluded trials."""
    own = before.take(before.sample_labels() == product)
    kept = own.take(own.shares_key_with(after))
    require(kept.answered.any(), f"Every trial of {product} is excluded.")
    full = _drawn_curves(own)
    trimmed = _drawn_curves(kept)
    rates = full.rates[["attribute", "time"]].assign(
        before=full.rates["smoothed"], after=trimmed.rates["smoothed"]
    )
    n_before = int(full.limits["n_trials"].sum())
    n_after = int(trimmed.limits["n_trials"].sum())
    points = 100 * (rates["after"] - rates["before"]).abs().groupby(rates["attribute"]).max()
    effect, where = "leaves the curves as they were", []
    if round(points.max(), 1):
        effect = f"moves the curves by {points.max():.1f} points at most"
        where = [f"That is on {listing(highest(points, 1), 3)}."]
    return ExclusionEffect(
        rates,
        (n_before, n_after),
        full.axis,
        full.MEASURE,
        outcome=described(
            f"Excluding {count(n_before - n_after, 'trial')} of {called('product', product)} "
            f"{effect}.",
            *where,
        ),
        method="Smoothed curves were computed with and without the excluded trials.",
    )
