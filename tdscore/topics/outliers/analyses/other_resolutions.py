"""The similarity paper's two other ways to choose R: from the clicks, and from dummy outliers."""

import numpy as np
import pandas as pd

from tdscore.data import AttributeTrials, FloatArray
from tdscore.methods.similarity import similarity
from tdscore.topics.curves.analyses.transitions import distinct_clicks

# The very shortest gap is a slip of the finger, or the clock's tick.
SHORT_GAP_QUANTILE = 0.05
MOST_DUMMIES = 200
_AS_GOOD = 0.01
_STANDARD_ERRORS = 3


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
