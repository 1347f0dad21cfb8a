"""Manhattan distances between reviews with skipped scores: neighbours and medoids."""

import numpy as np
from scipy.spatial.distance import cdist

from tdscore.data import FloatArray, IntArray, Progress, no_progress
from tdscore.stats.parallel import in_parallel

UNLABELLED = -1
_TIE = 1e-9
_DISTANCES_AT_ONCE = 200_000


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


def classify(
    values: FloatArray,
    reviewer: IntArray,
    known: FloatArray,
    known_reviewer: IntArray,
    label: IntArray,
    k: int,
    progress: Progress = no_progress,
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

    size = max(1, _DISTANCES_AT_ONCE // len(known))
    blocks = [slice(start, start + size) for start in range(0, len(values), size)]
    return np.concatenate(in_parallel(vote, blocks, progress))


def medoid(values: FloatArray) -> int:
    """Return the review with the least distance to the others, among the most complete ones.

    Of tied reviews the one with the lowest scores is taken, so that row order changes nothing.
    """
    totals = mean_distances_of_fullest(values)
    tied = np.flatnonzero(totals <= totals.min() + _TIE)
    return int(tied[np.lexsort(values[tied].T[::-1])[0]])


def mean_distances_of_fullest(values: FloatArray) -> FloatArray:
    """Return the row means of `distances` for the most complete reviews, and infinity for others.

    Along one sorted attribute, a score's distances to all the others are two running sums, so no
    pair is ever formed.
    """
    answered = ~np.isnan(values)
    order = np.argsort(values, axis=0)
    ascending, rank = np.take_along_axis(np.nan_to_num(values), order, 0), np.argsort(order, axis=0)
    fullest = np.flatnonzero(answered.sum(axis=1) == answered.sum(axis=1).max())
    patterns, pattern_of = np.unique(answered[fullest], axis=0, return_inverse=True)
    means = np.full(len(values), np.inf)
    for number, pattern in enumerate(patterns):
        rows, shared = fullest[pattern_of == number], answered & pattern
        n_shared = shared.sum(axis=1, keepdims=True)
        weights = np.take_along_axis(shared * values.shape[1] / n_shared.clip(min=1), order, 0)
        running = weights.cumsum(axis=0)
        weight_balance = 2 * np.take_along_axis(running, rank[rows], 0) - running[-1]
        running = (weights * ascending).cumsum(axis=0)
        score_balance = 2 * np.take_along_axis(running, rank[rows], 0) - running[-1]
        totals = np.nansum(values[rows] * weight_balance - score_balance, axis=1)
        means[rows] = totals / np.count_nonzero(n_shared)
    return means
