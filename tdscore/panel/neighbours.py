"""Manhattan distances between reviews with skipped scores: neighbours and medoids."""

import numpy as np
from scipy.spatial.distance import cdist

from tdscore.data import FloatArray, IntArray
from tdscore.stats.parallel import in_parallel

UNLABELLED = -1
_TIE = 1e-9
_DISTANCES_AT_ONCE = 1_000_000


def distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return all pairwise distances, rescaled by the share of attributes that both answered.

    A pair with no attribute in common is infinitely far apart.
    """
    skipped_a, skipped_b = np.isnan(first), np.isnan(second)
    if not (skipped_a.any() or skipped_b.any()):
        return cdist(first, second, "cityblock")
    a, b = np.where(skipped_a, 0, first), np.where(skipped_b, 0, second)
    total = cdist(a, b, "cityblock")
    total -= np.hstack([np.abs(a), skipped_a]) @ np.hstack([skipped_b, np.abs(b)]).T
    shared = (1.0 - skipped_a) @ (1.0 - skipped_b).T
    return np.divide(
        total * first.shape[1], shared, out=np.full_like(total, np.inf), where=shared > 0
    )


def _blocks(n_rows: int, n_columns: int) -> list[slice]:
    size = max(1, _DISTANCES_AT_ONCE // n_columns)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def classify(
    values: FloatArray,
    reviewer: IntArray,
    known: FloatArray,
    known_reviewer: IntArray,
    label: IntArray,
    k: int,
) -> IntArray:
    """Return each review's class by its k nearest `known` reviews, the reviewer's own left out.

    Every neighbour tied at the kth distance votes, and a tied vote goes to the lower class.
    """
    ballots = np.eye(int(label.max()) + 1, dtype=np.float32)[label]

    def vote(rows: slice) -> IntArray:
        gaps = distances(values[rows], known)
        np.putmask(gaps, reviewer[rows, None] == known_reviewer, np.inf)
        kth = np.partition(gaps, k - 1, axis=1)[:, k - 1 : k]
        is_near = gaps <= np.minimum(kth + _TIE, np.finfo(float).max)
        votes = is_near.astype(np.float32) @ ballots
        return np.where(votes.any(axis=1), votes.argmax(axis=1), UNLABELLED)

    return np.concatenate(in_parallel(vote, _blocks(len(values), len(known))))


def medoid(values: FloatArray) -> int:
    """Return the review with the least distance to the others, among the most complete ones.

    Of tied reviews the one with the lowest scores is taken, so that row order changes nothing.
    """
    answered = (~np.isnan(values)).sum(axis=1)
    candidates = np.flatnonzero(answered == answered.max())

    def total(rows: slice) -> FloatArray:
        gaps = distances(values[candidates[rows]], values)
        return gaps.mean(axis=1, where=np.isfinite(gaps))

    totals = np.concatenate(in_parallel(total, _blocks(len(candidates), len(values))))
    tied = candidates[totals <= totals.min() + _TIE]
    return int(tied[np.lexsort(values[tied].T[::-1])[0]])
