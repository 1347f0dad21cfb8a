"""The test that a panelist varies their scores under half as much as the median panelist."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Profiles

_HALF = 0.5


def flatness_p(qda: Profiles, attributes: list[str]) -> pd.DataFrame:
    """Test two measures of each panelist on `attributes`, with Bonferroni's correction.

    `p_same_score` is of how often they leave their commonest score, and `p_narrow` of how far
    their scores lie from their mean. An evaluation counts once, since its attributes go together.
    """
    scores = pd.DataFrame(qda.values, qda.evaluations["panelist"], list(qda.attributes))[attributes]
    commonest = qda.scores.value_counts(["panelist", "attribute", "score"]).reset_index()
    commonest = commonest.sort_values(["count", "score"], ascending=[False, True])
    usual = commonest.groupby(["panelist", "attribute"])["score"].first().unstack()
    leaves = np.sign(scores - usual.reindex(scores.index, columns=attributes)).abs()
    distance = (scores - scores.groupby("panelist").transform("mean")).abs()
    tests = pd.DataFrame(
        {
            "p_same_score": _p_under_half(leaves, lambda share: share * (1 - share)),
            # The variance of a half-normal distance.
            "p_narrow": _p_under_half(distance, lambda mean: (np.pi / 2 - 1) * mean**2),
        }
    )
    return (tests * tests.size).clip(upper=1)


def _p_under_half(measure: pd.DataFrame, variance_at: Callable[[float], float]) -> pd.Series:
    """Give the one-sided p that a panelist's mean is under half the median panelist's.

    `measure` is evaluation × attribute, never negative, and indexed by panelist. A few evaluations
    can be alike by chance, so a second test takes a single rating's `variance_at` that half.
    """
    own = measure.mean(axis=1).groupby("panelist").agg(["mean", "sem", "count"])
    limit = _HALF * own["mean"].median()
    gap = own["mean"] - limit
    n_ratings = measure.count(axis=1).groupby("panelist").sum()
    least_se = np.sqrt(variance_at(limit) / n_ratings)
    by_own_spread = special.stdtr(own["count"] - 1, gap / own["sem"])
    return np.maximum(by_own_spread, special.ndtr(gap / least_se))
