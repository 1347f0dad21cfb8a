"""The test that a panelist varies their scores under half as much as the median panelist."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import FloatArray, IntArray, Profiles, codes_of

_HALF = 0.5


def flatness_p(qda: Profiles, attributes: list[str]) -> pd.DataFrame:
    """Test two measures of each panelist on `attributes`, with Bonferroni's correction.

    `p_same_score` is of how often they leave their commonest score, and `p_narrow` of how far
    their scores lie from their mean. An evaluation counts once, since its attributes go together.
    """
    person = codes_of(qda.evaluations["panelist"], qda.people)
    n_left, distance, n_ratings = np.zeros((3, len(qda)))
    for name in attributes:
        scores = pd.Series(qda.values[:, qda.attributes.index(name)])
        n_left += (scores.notna() & (scores != commonest_scores(scores, person)[person])).to_numpy()
        distance += np.nan_to_num((scores - scores.groupby(person).transform("mean")).abs())
        n_ratings += scores.notna().to_numpy()
    given = pd.Series(n_ratings, qda.evaluations["panelist"])
    tests = pd.DataFrame(
        {
            "p_same_score": _p_under_half(n_left / given, given, lambda share: share * (1 - share)),
            # The variance of a half-normal distance.
            "p_narrow": _p_under_half(
                distance / given, given, lambda mean: (np.pi / 2 - 1) * mean**2
            ),
        }
    )
    return (tests * tests.size).clip(upper=1)


def commonest_scores(scores: pd.Series, person: IntArray) -> FloatArray:
    """Return each person's commonest score: the lowest of tied ones, and NaN if they gave none."""
    counts = scores.groupby([person, scores]).size().sort_values(ascending=False, kind="stable")
    ranked = counts.index.to_frame(index=False, name=["person", "score"])
    return ranked.groupby("person")["score"].first().reindex(range(person.max() + 1)).to_numpy()


def _p_under_half(
    measure: pd.Series, n_given: pd.Series, variance_at: Callable[[float], float]
) -> pd.Series:
    """Give the one-sided p that a panelist's mean is under half the median panelist's.

    `measure` is each evaluation's mean over its `n_given` ratings, never negative, and indexed by
    panelist. A few evaluations can be alike by chance, so a second test takes a single rating's
    `variance_at` that half.
    """
    own = measure.groupby("panelist").agg(["mean", "sem", "count"])
    limit = _HALF * own["mean"].median()
    gap = own["mean"] - limit
    n_ratings = n_given.groupby("panelist").sum()
    least_se = np.sqrt(variance_at(limit) / n_ratings)
    by_own_spread = stats.t.cdf(gap / own["sem"], own["count"] - 1)
    return pd.Series(np.maximum(by_own_spread, stats.norm.cdf(gap / least_se)), own.index)
