"""Fisher's exact test of many 2 × 2 tables at once."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from tdscore.data import FloatArray


def fisher_p(count_a: FloatArray, n_a: int, count_b: FloatArray, n_b: int) -> FloatArray:
    """Return the two-sided p of each count out of `n_a` against its partner out of `n_b`.

    Counts are rounded, since an interval's average can hold part of a trial.
    """
    a, b = (np.rint(count).astype(int).ravel() for count in (count_a, count_b))
    totals, row = np.unique(a + b, return_inverse=True)
    in_a = np.arange(n_a + 1)
    in_b = totals[:, None] - in_a
    log_ways = _log_ways(n_a)[in_a] + _log_ways(n_b)[in_b.clip(0, n_b)]
    chances = special.softmax(np.where((in_b >= 0) & (in_b <= n_b), log_ways, -np.inf), axis=1)
    tables, table = np.unique(row * len(in_a) + a, return_inverse=True)
    rows, seen = np.divmod(tables, len(in_a))
    is_as_rare = chances[rows] <= chances[rows, seen, None] * (1 + 1e-7)
    return chances[rows].sum(axis=1, where=is_as_rare).clip(max=1)[table].reshape(count_a.shape)


def doubled_tail_p(
    hits: ArrayLike, n: ArrayLike, other_hits: ArrayLike, n_other: ArrayLike
) -> FloatArray:
    """Compare two shares by twice the smaller tail, for groups of any size. NaN if one is empty."""
    hits, n, other_hits, n_other = (
        np.asarray(x).astype(int) for x in (hits, n, other_hits, n_other)
    )
    table = (n + n_other, hits + other_hits, n)
    tail = np.minimum(stats.hypergeom.cdf(hits, *table), stats.hypergeom.sf(hits - 1, *table))
    return np.where((n > 0) & (n_other > 0), np.minimum(2 * tail, 1), np.nan)


def _log_ways(n: int) -> FloatArray:
    """Return the log of n choose k, for k from 0 to n."""
    log_factorials = special.gammaln(np.arange(n + 1) + 1)
    return log_factorials[-1] - log_factorials - log_factorials[::-1]
