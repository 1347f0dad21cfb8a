"""What is known of a reviewer: their experience and its class, or their own use of the scale."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, Profiles, require
from tdscore.methods.trust import UNLABELLED

CLASS_NAMES = ("Least experienced", "Average", "Most experienced")
_ATTENDANCE_OF_A_PANEL = 2 / 3
_LONGER_HISTORY = 2
FEWEST_EVALUATIONS = 3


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
    """Return whether a count of reviews can stand for experience.

    On a panel, even one with absences or shifts, a running count only tells the session.
    """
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
    require(
        len(cuts) == 2 and cuts[0] <= cuts[1],
        "The least experienced class cannot reach higher than the average one. Give two limits of "
        "experience, the lower first (in Python, cuts).",
    )
    return np.where(np.isnan(experience), UNLABELLED, np.searchsorted(cuts, experience))


def experience_axis(experience: FloatArray, scores: FloatArray) -> FloatArray:
    """Spread sixths of the reviews, as in the source, from the lowest score to the highest."""
    ranks = pd.Series(experience).rank()
    sixth = np.floor(6 * (ranks - 0.5) / ranks.count()).to_numpy()
    return np.interp(sixth, [0, 5], [np.nanmin(scores), np.nanmax(scores)])


def shows_own_scale(panelist: pd.Series) -> pd.Series:
    """Mark the evaluations of those who gave enough to tell their habits from an odd one."""
    return panelist.groupby(panelist).transform("size") >= FEWEST_EVALUATIONS


def own_levels(values: FloatArray, reviews: pd.DataFrame, means: pd.DataFrame) -> FloatArray:
    """Return how far each evaluation's panelist usually scores above the panel, by attribute.

    It is measured from the products' `means`, so it does not depend on what they tasted.
    """
    above = pd.DataFrame(values - means.loc[reviews["product"]].to_numpy(), reviews.index)
    levels = above.groupby(reviews["panelist"]).transform("mean").fillna(0).to_numpy()
    return np.where(shows_own_scale(reviews["panelist"]).to_numpy()[:, None], levels, 0)


def usual_distances(distance: FloatArray, panelist: pd.Series, step: float) -> FloatArray:
    """Return the median distance of each evaluation's panelist. Occasional ones share theirs."""
    group = panelist.where(shows_own_scale(panelist))
    medians = pd.Series(distance, panelist.index).groupby(group, dropna=False).transform("median")
    return medians.clip(lower=step).to_numpy()
