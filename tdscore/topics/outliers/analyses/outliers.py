"""Which trials are unlike the rest of their product's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    TRIAL_KEY,
    AttributeTrials,
    FloatArray,
    Note,
    Outcome,
    Progress,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    described,
    in_order,
    listing,
    no_progress,
    require,
)
from tdscore.methods.similarity import Distance, similarity, state_weights
from tdscore.stats.grid import trial_states
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest, named
from tdscore.topics.outliers.analyses import cutoffs

DISTANCES: dict[str, str] = {
    "euclidean": "Euclidean (the paper's equation)",
    "rms": "Root mean square (fits the paper's tables)",
    "manhattan": "Manhattan",
}
CITATION = "Natsume, Okamoto and Nagano (Foods 2023, 12, 2025)"


@dataclass(frozen=True, eq=False)
class OutlierScreen(Result):
    """`trials`: product, panelist, replicate, condition, sample, trial, similarity, z, flagged.

    `products`: product, n_trials, mean, sd, cutoff, n_flagged, expected_by_chance, ks_p,
    lilliefors_p, interval_seconds. `panelists`: panelist, n_trials, n_flagged, mean_z.
    """

    trials: pd.DataFrame
    products: pd.DataFrame
    panelists: pd.DataFrame


def trial_labels(trials: pd.DataFrame) -> pd.Series:
    """Name trials within their product, as panelist/replicate."""
    return trials["panelist"] + "/" + trials["replicate"]


@analysis
def screen_outliers(
    tds: AttributeTrials,
    n_intervals: int = 20,
    distance: Distance = "euclidean",
    *,
    rule: cutoffs.Rule = "sd_95",
    weights: Mapping[str, float] | None = None,
    products: Sequence[str] | None = None,
    remaining: AttributeTrials | None = None,
    progress: Progress = no_progress,
) -> OutlierScreen:
    """Compare each trial with its product's mean curves, and flag the least similar for review.

    The default rule flags 5–6% of a flawless panel, so a flag is no proof of a fault. Screening
    again after an exclusion would only flag the next 5%: pass what is left as `remaining`, and
    its trials are reported against the first cut-off. Checked against the paper's Tables 1 and 2.

    `tds` holds TDS or TCATA trials. Time is cut into `n_intervals`. `distance` is how two curves
    are compared. `rule` sets the cut-off. `weights` maps attributes to their weight in the
    distance. `products` limits it to those named. `progress` is called with the share done.
    """
    screened, notes = usable(tds, products)
    is_screened = tds.answered & tds.sample_labels().isin(screened.products)
    trials = tds.trials.loc[is_screened, TRIAL_KEY].reset_index(drop=True)
    trials = trials.assign(sample=screened.trials["product"], trial=trial_labels(trials))
    is_left = np.ones(len(trials), dtype=bool)
    if remaining is not None:
        is_left = tds.shares_key_with(remaining)[is_screened]
    state_weight = weights_of_states(tds, weights)
    scores, z, limits = np.zeros((3, len(trials)))
    summaries = []
    for position, sample in enumerate(screened.products):
        progress(position / len(screened.products))
        mask = (trials["sample"] == sample).to_numpy()
        own = screened.take(mask)
        states = trial_states(own, n_intervals)
        scores[mask] = values = similarity(states, states.mean(axis=0), distance, state_weight)
        limits[mask] = limit = cutoffs.cutoff(values, rule)
        sd = values.std(ddof=1) if np.ptp(values) > 1e-9 else np.nan
        z[mask] = (values - values.mean()) / sd
        ks_p, lilliefors_p = cutoffs.normality(values)
        summaries.append(
            {
                "product": sample,
                "n_trials": int(is_left[mask].sum()),
                "mean": values.mean(),
                "sd": sd,
                "cutoff": limit,
                "n_flagged": int((values < limit - 1e-12)[is_left[mask]].sum()),
                "expected_by_chance": cutoffs.expected_flags(values, rule),
                "ks_p": ks_p,
                "lilliefors_p": lilliefors_p,
                "interval_seconds": own.trials["duration"].mean() / n_intervals,
            }
        )
    trials = trials.assign(similarity=scores, z=z, flagged=scores < limits - 1e-12)[is_left]
    summary = pd.DataFrame(summaries)
    panelists = trials.groupby("panelist").agg(
        n_trials=("z", "size"), n_flagged=("flagged", "sum"), mean_z=("z", "mean")
    )
    return OutlierScreen(
        trials.reset_index(drop=True),
        summary,
        panelists.reindex(in_order(panelists.index)).reset_index(),
        outcome=_description(trials, summary, panelists),
        method=(
            f"Each trial was compared with its product's mean curves by the similarity index of "
            f"{CITATION}, with R = {n_intervals} intervals of normalized time and the {distance} "
            f"distance{', attributes weighted' if weights else ''}. Trials below the "
            f"{cutoffs.RULES[rule]} were marked for review, in one pass. The count expected by "
            "chance comes from simulating the rule on flawless panels of the same size."
        ),
        notes=(*notes, *_caveats(summary, rule, int((~is_left).sum()))),
    )


def _description(trials: pd.DataFrame, summary: pd.DataFrame, panelists: pd.DataFrame) -> Outcome:
    if summary["cutoff"].isna().all():
        return cannot_tell(
            "which trials are outliers", f"{cutoffs.FEWEST_TRIALS} trials that differ"
        )
    flagged = trials[trials["flagged"]].sort_values("z")
    names = [
        trial if len(summary) == 1 else f"{trial} of {called('product', sample)}"
        for trial, sample in zip(flagged["trial"], flagged["sample"], strict=True)
    ]
    expected = summary["expected_by_chance"].sum()
    amount = f"about {expected:.1f}" if expected >= 0.1 else "under 0.1"
    n_flagged = f"{len(flagged) or 'None'} of {count(len(trials), 'trial')}"
    verb = "are" if len(flagged) > 1 else "is"
    return described(
        f"{n_flagged} {verb} flagged, and chance alone would flag {amount}.",
        f"Look at {listing(names, 4)}." if names else "",
        _most_flagged(panelists, len(summary)),
        method="Similarity index against the product's cut-off",
    )


def _most_flagged(panelists: pd.DataFrame, n_products: int) -> str:
    """Over several products, name whoever is flagged most, unless that is once."""
    most = panelists["n_flagged"].max()
    if n_products == 1 or not most > 1:
        return ""
    names = highest(panelists["n_flagged"])
    each = " each" if len(names) > 1 else ""
    return f"Flagged most often: {named('panelist', names)} ({most} trials{each})."


def _caveats(summary: pd.DataFrame, rule: str, n_excluded: int) -> list[Note]:
    notes, products = [], summary["product"].map(lambda name: called("product", name))
    unscreened = products[summary["cutoff"].isna()]
    if len(unscreened):
        notes.append(
            Note(
                f"No flags for {listing(unscreened)}: under {cutoffs.FEWEST_TRIALS} trials, or "
                "all alike."
            )
        )
    skewed = products[summary["lilliefors_p"] < 0.05]
    if len(skewed) and rule != "fence":
        notes.append(
            Note(
                f"The similarities of {listing(skewed)} are not normal (Lilliefors p < 0.05). "
                "The box-plot fence suits them better than this rule."
            )
        )
    if n_excluded:
        notes.append(
            Note(
                f"Screening is done once: the cut-off stays where it was before excluding "
                f"{count(n_excluded, 'trial')}, so that trimming does not feed on itself."
            )
        )
    return notes


def weights_of_states(tds: AttributeTrials, weights: Mapping[str, float] | None) -> FloatArray:
    """Return the `state_weights` for weights by name. Unlisted attributes weigh 1."""
    given = dict(weights or {})
    unknown = [name for name in given if name not in tds.attributes]
    require(not unknown, f"There is no attribute named {listing(unknown)}.")
    values = np.array([given.get(name, 1.0) for name in tds.attributes], dtype=float)
    is_valid = np.isfinite(values).all() and values.min() >= 0 and values.max() > 0
    require(is_valid, "Weights are 0 or more, and at least one is above 0.")
    return state_weights(values, can_overlap=tds.ALLOWS_OVERLAP)
