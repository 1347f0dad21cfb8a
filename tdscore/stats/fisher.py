"""Fisher's exact test of many 2 × 2 tables that share their group sizes."""

import numpy as np
from scipy import special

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


def _log_ways(n: int) -> FloatArray:
    """Return the log of n choose k, for k from 0 to n."""
    log_factorials = special.gammaln(np.arange(n + 1) + 1)
    return log_factorials[-1] - log_factorials - log_factorials[::-1]
