"""How the similarity index and its flags depend on the number of intervals, R."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    Progress,
    Result,
    analysis,
    described,
    listing,
    no_progress,
    require,
)
from tdscore.methods.similarity import Distance, similarity
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import trial_states
from tdscore.topics.curves.analyses.transitions import distinct_clicks
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.outliers.analyses import cutoffs
from tdscore.topics.outliers.analyses.outliers import CITATION, trial_labels, weights_of_states

RESOLUTIONS = np.arange(1, 101)
TABLE_RESOLUTIONS = (1, 3, 10, 30, 50, 100)
BY_CORRELATION, BY_CLICKS, BY_DUMMIES = "correlations", "time between clicks", "dummy outliers"
# The very shortest gap is a slip of the finger, or the clock's tick.
SHORT_GAP_QUANTILE = 0.05
MOST_DUMMIES = 200
_AS_GOOD = 0.01
_STANDARD_ERRORS = 3


@dataclass(frozen=True, eq=False)
class ResolutionComparison(Result):
    """`correlations`: r1, r2, correlation, for all R in 1–100.

    `flags`: trial, panelist, replicate, n_intervals, flagged, at the six R of the paper's Table 2,
    for trials flagged at any of them.
    `ways`: way, n_intervals, interval_seconds; each way of choosing R that these data allow.
    `dummies`: n_intervals, separation; empty where there is no other product.
    """

    correlations: pd.DataFrame
    flags: pd.DataFrame
    suggested: int
    n_trials: int
    ways: pd.DataFrame
    dummies: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """Return the paper's Table 1."""
        square = self.correlations.pivot(index="r1", columns="r2", values="correlation")
        shown = list(TABLE_RESOLUTIONS)
        return square.loc[shown, shown].rename(columns=str).rename_axis(index="R", columns=None)


@analysis
def compare_resolutions(
    tds: AttributeTrials,
    product: str,
    distance: Distance = "euclidean",
    *,
    rule: cutoffs.Rule = "sd_95",
    weights: Mapping[str, float] | None = None,
    remaining: AttributeTrials | None = None,
    progress: Progress = no_progress,
) -> ResolutionComparison:
    """Suggest the R whose worst correlation with the other R values is highest.

    Also give the R from the time between clicks, and from other products' trials as dummy outliers.
    `remaining` limits the flags to its trials, as in `screen_outliers`.

    `product` names one product of the trials in `tds`. `distance` is how two curves are compared.
    `rule` sets the cut-off. `weights` maps attributes to their weight in the distance. `progress`
    is called with the share done.
    """
    own, notes = usable(tds, [product])
    require(len(own) >= 3, "Comparing R values needs at least 3 trials of the product.")
    state_weight = weights_of_states(tds, weights)
    scores = np.empty((len(RESOLUTIONS), len(own)))
    dummies = dummy_trials(tds, product)
    separations = pd.Series(index=pd.Index([], name="n_intervals", dtype=int), dtype=float)
    for row, n_intervals in enumerate(RESOLUTIONS):
        progress((row / len(RESOLUTIONS)) ** 2)
        states = trial_states(own, int(n_intervals))
        scores[row] = similarity(states, states.mean(axis=0), distance, state_weight)
        if len(dummies):
            separations.loc[n_intervals] = separation(
                states, trial_states(dummies, int(n_intervals)), distance, state_weight
            )
    varies = np.ptp(scores, axis=1) > 1e-9
    require(varies.sum() > 1, "The trials are all equally similar, so R makes no difference.")
    correlation = np.full((len(RESOLUTIONS),) * 2, np.nan)
    correlation[np.ix_(varies, varies)] = np.corrcoef(scores[varies])
    worst = np.where(varies, correlation[:, varies].min(axis=1), -np.inf)
    suggested = int(RESOLUTIONS[worst.argmax()])

    tabled = scores[np.searchsorted(RESOLUTIONS, TABLE_RESOLUTIONS)]
    flagged = np.array([values < cutoffs.cutoff(values, rule) - 1e-12 for values in tabled]).T
    if remaining is not None:
        is_own = tds.answered & (tds.sample_labels() == product)
        flagged &= tds.shares_key_with(remaining)[is_own][:, None]
    ever = np.flatnonzero(flagged.any(axis=1))
    flags = long_frame({"flagged": flagged[ever]}, position=ever, n_intervals=TABLE_RESOLUTIONS)
    names = own.trials[["panelist", "replicate"]].assign(trial=trial_labels(own.trials))
    always = names["trial"][flagged.all(axis=1)]
    length, gap = own.trials["duration"].mean(), short_click_gap(own)
    seconds, ways = length / suggested, {BY_CORRELATION: suggested}
    if np.isfinite(gap):
        ways[BY_CLICKS] = int(np.clip(length // gap, RESOLUTIONS[0], RESOLUTIONS[-1]))
    if len(dummies) and (best := best_separating(separations, len(own), len(dummies))):
        ways[BY_DUMMIES] = best
    ways_table = pd.Series(ways, name="n_intervals").rename_axis("way").reset_index()
    return ResolutionComparison(
        long_frame({"correlation": correlation}, r1=RESOLUTIONS, r2=RESOLUTIONS),
        flags.join(names, on="position").drop(columns="position"),
        suggested,
        len(own),
        ways_table.assign(interval_seconds=length / ways_table["n_intervals"]),
        separations.rename("separation").reset_index(),
        outcome=described(
            f"Cut each trial into R = {suggested} intervals, of about {seconds:.1f} s.",
            _other_ways(ways, has_dummies=len(dummies) > 0),
            f"Flagged whatever R is: {listing(always)}."
            if len(always)
            else "No trial is flagged at every R.",
            method=f"Correlation of at least {worst.max():.2f} with every other R",
        ),
        method=(
            f"Following {CITATION}, each trial's similarity to the mean curves ({distance} "
            "distance) was computed at every R from 1 to 100, and correlated between R values "
            "(Pearson). The suggested R has the highest worst correlation. The R from clicks is "
            "the mean trial's length over the "
            f"{SHORT_GAP_QUANTILE:.0%} quantile of the times between clicks. The "
            "R from dummy outliers is the smallest that ranks other products' trials below this "
            "one's about as well as any (AUC within 0.01)."
        ),
        notes=tuple(notes),
    )


def _other_ways(ways: dict[str, int], *, has_dummies: bool) -> str:
    others = [f"R = {r} by {way}" for way, r in ways.items() if way != BY_CORRELATION]
    clauses = [f"other ways give {listing(others)}"] if others else []
    if has_dummies and BY_DUMMIES not in ways:
        clauses.append("the other products are too like this one to serve as dummy outliers")
    words = "; ".join(clauses)
    return words and f"{words[0].upper()}{words[1:]}."


def short_click_gap(own: AttributeTrials) -> float:
    """Return the seconds between two clicks that nearly all gaps exceed, or NaN with no gaps."""
    events = distinct_clicks(own)
    clicks = events[["trial", "start"]]
    if own.ALLOWS_OVERLAP:
        is_unticked = events["stop"] < own.trials["duration"].to_numpy()[events["trial"]]
        unticks = events.loc[is_unticked, ["trial", "stop"]].rename(columns={"stop": "start"})
        clicks = pd.concat([clicks, unticks]).sort_values(["trial", "start"])
    gaps = clicks.groupby("trial")["start"].diff()
    return float(gaps[gaps > 1e-9].quantile(SHORT_GAP_QUANTILE))


def dummy_trials(data: AttributeTrials, product: str) -> AttributeTrials:
    """Return trials of the products other than that of the sample `product`, evenly spread."""
    whole = data.trials["product"][data.sample_labels() == product]
    others = np.flatnonzero(data.answered & ~data.trials["product"].isin(whole))
    every = max(1, -(-len(others) // MOST_DUMMIES))
    return data.take(np.isin(np.arange(len(data)), others[::every]))


def separation(own: FloatArray, dummies: FloatArray, distance: str, weights: FloatArray) -> float:
    """Return how often a dummy is less like the panel than a true trial is: the AUC.

    A true trial is compared with the mean of the others, or it would gain from resembling itself.
    """
    true = similarity(own, (own.sum(axis=0) - own) / (len(own) - 1), distance, weights)
    false = similarity(dummies, own.mean(axis=0), distance, weights)
    return float(1 + np.sign(np.subtract.outer(true, false).round(12)).mean()) / 2


def best_separating(separations: pd.Series, n_own: int, n_dummies: int) -> int | None:
    """Return the smallest R that separates about as well as any, or None if none beats chance."""
    error = np.sqrt((n_own + n_dummies + 1) / (12 * n_own * n_dummies))
    if separations.max() < 0.5 + _STANDARD_ERRORS * error:
        return None
    return int((separations >= separations.max() - _AS_GOOD).idxmax())
