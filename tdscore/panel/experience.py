"""How experienced the reviewer was at each review, and the three classes of that."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, Profiles, require
from tdscore.panel.neighbours import UNLABELLED

CLASS_NAMES = ("Least experienced", "Average", "Most experienced")
MOST_EXPERIENCED = 2


def experience_of(qda: Profiles) -> tuple[FloatArray, str]:
    """Return each review's experience, NaN where unknown, and where it came from."""
    reviews = qda.reviews
    if reviews["experience"].notna().any():
        return reviews["experience"].to_numpy(), "the experience column"
    counted = reviews.groupby("panelist")["date"].rank(method="max")
    return counted.to_numpy(float), "the reviewer's count of reviews by that date"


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


def experience_axis(experience: FloatArray) -> FloatArray:
    """Put experience on the source's 0–5 scale, by sixths of the reviews."""
    ranks = pd.Series(experience).rank()
    return np.floor(6 * (ranks - 0.5) / ranks.count()).to_numpy()
