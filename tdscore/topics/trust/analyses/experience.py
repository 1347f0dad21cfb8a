"""How experienced the reviewer was at each review, and the three classes of that."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, Profiles, require
from tdscore.methods.trust import UNLABELLED

CLASS_NAMES = ("Least experienced", "Average", "Most experienced")
_ATTENDANCE_OF_A_PANEL = 2 / 3
_LONGER_HISTORY = 2


def experience_of(qda: Profiles) -> tuple[FloatArray, str]:
    """Return each review's experience, NaN where unknown, and where it came from."""
    reviews = qda.evaluations
    if reviews["experience"].notna().any():
        return reviews["experience"].to_numpy(), "the experience column"
    if not _histories_differ(reviews.dropna(subset="date")):
        return np.full(len(reviews), np.nan), ""
    counted = reviews.groupby("panelist")["date"].rank(method="max")
    return counted.to_numpy(float), "the reviewer's count of reviews by that date"


def _histories_differ(dated: pd.DataFrame) -> bool:
    """On a panel, even one with absences or shifts, a running count only tells the session."""
    if dated.empty:
        return False
    days = dated["date"].dt.normalize()
    attendance = days.groupby(dated["panelist"]).nunique().mean() / days.nunique()
    totals = dated["panelist"].value_counts()
    short_history = totals.quantile(0.25, interpolation="lower")
    return attendance < _ATTENDANCE_OF_A_PANEL and totals.max() >= _LONGER_HISTORY * short_history


def tertiles(experience: FloatArray) -> tuple[float, float] | None:
    """Return the highest experience of the two lower classes, or None if all are alike.

    Equal experience is never split, so the cuts are the nearest to thirds that ties allow.
    """
    levels, counts = np.unique(experience[~np.isnan(experience)], return_counts=True)
    if len(levels) < 2:
        return None
    below = counts.cumsum()[:-1] / counts.sum()
    upper = max(int(np.abs(below - 2 / 3).argmin()), min(1, len(below) - 1))
    lower = int(np.abs(below[: max(upper, 1)] - 1 / 3).argmin())
    return float(levels[lower]), float(levels[upper])


def experience_classes(experience: FloatArray, cuts: tuple[float, float] | None) -> IntArray:
    if cuts is None:
        return np.full(len(experience), UNLABELLED)
    require(len(cuts) == 2 and cuts[0] <= cuts[1], "The cuts are two numbers, the lower first.")
    return np.where(np.isnan(experience), UNLABELLED, np.searchsorted(cuts, experience))


def experience_axis(experience: FloatArray, scores: FloatArray) -> FloatArray:
    """Spread sixths of the reviews, as in the source, from the lowest score to the highest."""
    ranks = pd.Series(experience).rank()
    sixth = np.floor(6 * (ranks - 0.5) / ranks.count()).to_numpy()
    return np.interp(sixth, [0, 5], [np.nanmin(scores), np.nanmax(scores)])
