"""Trust in one product's reviews, after the Gastrograph article on reviewer trust.

A review is a row of scores, with NaN for what it skips, and a label: its reviewer's class of
experience. d is the Manhattan distance. `score_product` takes the first three steps.

1. Classify each review by the labels of its k nearest neighbours under d.
2. Among those classified most experienced, take the medoid m = argminⱼ Σᵢ d(i, j), where j runs
   over the most complete reviews. Unless kNN clearly beats naming the largest class, and finds
   five, it is taken among those so labelled. With no labels, it is taken among all.
3. Measure each review's d from m.
4. Trust = 100 · 2^(−(d / h)⁴). The article withholds its function, so this one is tdscore's.
   h is a multiple of the typical experienced person's mean d, so that no one reviewer sets it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special, stats
from scipy.spatial.distance import cdist

from tdscore.data import (
    BoolArray,
    FloatArray,
    IntArray,
    Progress,
    no_progress,
    part_of,
)
from tdscore.stats.parallel import in_parallel
from tdscore.stats.resampling import stream

ALPHA = 0.05
CLEAR_ADVANTAGE = 0.05
_FEWEST_CLASSIFIED = 5
UNLABELLED = -1
_TIE = 1e-9
_DISTANCES_AT_ONCE = 200_000
# A matrix product is fast only on many rows at once.
_FEWEST_ROWS_AT_ONCE = 128
_WIDEST_CODED_SCALE = 15
_METRIC_FOLDS = 4
# Each step of the learning compares all pairs of training reviews.
_MOST_TRAINING_REVIEWS = 1000
MOST_EXPERIENCED = 2
LOW_TRUST = 50
LEAST_MULTIPLE = 2.0
_FEWEST_TO_WIDEN = 6
# A sum of n absolute normal errors is about gamma, with this shape for each of them.
_SHAPE_OF_AN_ATTRIBUTE = 2 / (np.pi - 2)
# Leaving one review out can only make a medoid of a close runner-up.
_RUNNERS_UP = 10


@dataclass(frozen=True)
class Accuracy:
    """How often kNN gives the labelled class, and the p of its beating the largest class."""

    accuracy: float = np.nan
    majority_share: float = np.nan
    p: float = np.nan

    @property
    def is_clear(self) -> bool:
        return self.p < ALPHA and self.accuracy - self.majority_share >= CLEAR_ADVANTAGE


@dataclass(frozen=True, eq=False)
class ProductScores:
    """`basis` says which reviews gave the medoid.

    `held_out` is each review's distance from the medoid that there would be without it.
    """

    classes: IntArray
    distance: FloatArray
    held_out: FloatArray
    medoid: int
    k: int
    basis: str
    knn: Accuracy


def trust_function(distance: FloatArray, half_trust: float) -> FloatArray:
    """Return trust: 100 at the medoid, 96 at half of `half_trust`, and 50 there."""
    return 100 * np.exp2(-((distance / half_trust) ** 4))


def half_trust_distance(distance: FloatArray, reviewer: IntArray, n_attributes: int) -> float:
    """Return h: twice the median, over the reviewers, of their mean distance.

    Distances on one or two attributes vary more. There the multiple is that which a steady
    reviewer passes once in twenty. Among many reviewers h is also at least the 95th percentile of
    their distances, as far as six people reach it.
    """
    is_measured = ~np.isnan(distance)
    person = np.unique(reviewer[is_measured], return_inverse=True)[1]
    if not len(person):
        return 0.0
    distance = distance[is_measured]
    usual = np.median(np.bincount(person, distance) / np.bincount(person))
    middle, high = special.gammaincinv(_SHAPE_OF_AN_ATTRIBUTE * n_attributes, [0.5, 0.95])
    farthest = np.zeros(max(person.max() + 1, _FEWEST_TO_WIDEN))
    np.maximum.at(farthest, person, distance)
    shared = min(np.percentile(distance, 95, method="higher"), np.sort(farthest)[-_FEWEST_TO_WIDEN])
    return float(max(LEAST_MULTIPLE * usual, high / middle * usual, shared))


def score_product(
    values: FloatArray,
    reviewer: IntArray,
    label: IntArray,
    *,
    k: int | None = None,
    with_knn: bool = True,
    learned_metric: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> ProductScores:
    """Classify the reviews (reviews, attributes), and measure each from the medoid."""
    is_known = label != UNLABELLED
    k = min(k or round(np.sqrt(is_known.sum())), int(is_known.sum()))
    if not (k and with_knn):
        classes = np.full(len(values), UNLABELLED)
    elif learned_metric:
        classes = classify_with_learned_metric(values, reviewer, label, k, seed, progress)
    else:
        classes = classify(
            values, reviewer, values[is_known], reviewer[is_known], label[is_known], k, progress
        )
    knn = _accuracy(classes, label, reviewer)
    basis, reference = _reference(classes, label, knn)
    centre = int(np.flatnonzero(reference)[medoid(values[reference])])
    distance = distances(values, values[[centre]])[:, 0]
    held_out = distance.copy()
    held_out[reference] = held_out_distances(values[reference], values[reference])
    distance, held_out = (
        np.where(np.isinf(own), np.nan, own.round(9).clip(min=0)) for own in (distance, held_out)
    )
    return ProductScores(classes, distance, held_out, centre, k, basis, knn)


def _accuracy(classes: IntArray, label: IntArray, reviewer: IntArray) -> Accuracy:
    """Compare kNN with the largest class across reviewers, whose reviews err together."""
    is_judged = (classes != UNLABELLED) & (label != UNLABELLED)
    if not is_judged.any():
        return Accuracy()
    label = label[is_judged]
    is_right = classes[is_judged] == label
    is_largest = label == np.bincount(label).argmax()
    person = np.unique(reviewer[is_judged], return_inverse=True)[1]
    gains = np.bincount(person, is_right) - np.bincount(person, is_largest)
    p = 1.0
    if len(gains) > 1 and gains.std() > 0:
        t = gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))
        p = float(stats.t.sf(t, len(gains) - 1))
    return Accuracy(float(is_right.mean()), float(is_largest.mean()), p)


def _reference(classes: IntArray, label: IntArray, knn: Accuracy) -> tuple[str, BoolArray]:
    """Choose the reviews that give the medoid, and name that choice."""
    if knn.is_clear and (classes == MOST_EXPERIENCED).sum() >= _FEWEST_CLASSIFIED:
        return "classified most experienced", classes == MOST_EXPERIENCED
    if (label == MOST_EXPERIENCED).any():
        return "labelled most experienced", label == MOST_EXPERIENCED
    return "all reviews", np.ones(len(label), dtype=bool)


def distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return all pairwise distances, rescaled by the share of attributes that both answered.

    A pair with no attribute in common is infinitely far apart.
    """
    skipped_a, skipped_b = np.isnan(first), np.isnan(second)
    if not (skipped_a.any() or skipped_b.any()):
        return cdist(first, second, "cityblock")
    a, b = np.where(skipped_a, 0, first), np.where(skipped_b, 0, second)
    total = cdist(a, b, "cityblock")
    # Take out the terms of attributes that only one of the two answered.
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
    nearness = _nearness(values, known)

    def vote(rows: slice) -> IntArray:
        gaps = nearness(rows)
        np.putmask(gaps, reviewer[rows, None] == known_reviewer, np.inf)
        kth = np.partition(gaps, k - 1, axis=1)[:, k - 1 : k]
        is_near = gaps <= np.minimum(kth + _TIE, np.finfo(gaps.dtype).max)
        votes = is_near.astype(np.float32) @ ballots
        return np.where(votes.any(axis=1), votes.argmax(axis=1), UNLABELLED)

    size = max(_FEWEST_ROWS_AT_ONCE, _DISTANCES_AT_ONCE // len(known))
    blocks = [slice(start, start + size) for start in range(0, len(values), size)]
    return np.concatenate(in_parallel(vote, blocks, progress))


def _nearness(values: FloatArray, known: FloatArray) -> Callable[[slice], FloatArray]:
    """Return what gives some rows' distances to all that are known, less a constant for each row.

    On a short scale of whole numbers, a score is coded as 1 for each threshold that it passes. Then
    |x − y| = Σ (xₜ + yₜ − 2 xₜ yₜ), and all distances are one exact matrix product.
    """
    both = np.vstack([values, known])
    if not (both == both.round()).all() or np.ptp(both) > _WIDEST_CODED_SCALE:
        return lambda rows: distances(values[rows], known)

    def coded(scores: FloatArray) -> FloatArray:
        passed = scores[..., None] > np.arange(both.min(), both.max())
        return passed.reshape(len(scores), -1).astype(np.float32)

    known_codes = coded(known)
    return lambda rows: (1 - 2 * coded(values[rows])) @ known_codes.T


def medoid(values: FloatArray) -> int:
    """Return the review with the least distance to the others, among the most complete ones.

    Of tied reviews the one with the lowest scores is taken, so that row order changes nothing.
    """
    totals = mean_distances_of_fullest(values)
    tied = np.flatnonzero(totals <= totals.min() + _TIE)
    return int(tied[np.lexsort(values[tied].T[::-1])[0]])


def held_out_distances(values: FloatArray, as_new: FloatArray) -> FloatArray:
    """Return the distance of each row of `as_new` from the medoid of the other rows of `values`."""
    means = mean_distances_of_fullest(values).round(9)
    best = np.lexsort((*values.T[::-1], means))[:_RUNNERS_UP]
    best = best[np.isfinite(means[best])]
    best = best[np.lexsort(values[best].T[::-1])]
    gaps = np.nan_to_num(distances(values, values[best]), posinf=0)
    without = (len(values) * means[best] - gaps).round(6)
    without[best, np.arange(len(best))] = np.inf
    return distances(as_new, values[best])[np.arange(len(values)), without.argmin(axis=1)]


def mean_distances_of_fullest(values: FloatArray) -> FloatArray:
    """Return the row means of `distances` for the most complete reviews, and infinity for others.

    Along one sorted attribute, a score's distances to all the others are two running sums, so no
    pair is ever formed. With W and S the sums of w and of wx, up to x and over all:

        Σᵢ wᵢ |x − xᵢ| = x (2 W(x) − W) − (2 S(x) − S)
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


def classify_with_learned_metric(
    values: FloatArray, reviewer: IntArray, label: IntArray, k: int, seed: int, progress: Progress
) -> IntArray:
    """Classify each quarter of the reviewers with a metric, and neighbours, from the others."""
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    is_given = ~np.isnan(values)
    means = np.nansum(values, axis=0) / is_given.sum(axis=0).clip(min=1)
    centred = np.where(is_given, values - means, 0)
    centred /= centred.std() or 1
    # Folds and draws follow the scores, so that no name or order of rows changes them.
    mark = (np.cos(centred).sum(axis=1) + label).round(9)
    person = np.unique(reviewer, return_inverse=True)[1]
    place = np.bincount(person, mark).round(6).argsort().argsort()[person]
    fold, order = place % _METRIC_FOLDS, np.lexsort((mark, place))
    classes = np.full(len(values), UNLABELLED)
    for number in np.unique(fold):
        held, known = fold == number, order[((fold != number) & (label != UNLABELLED))[order]]
        if not len(known):
            continue
        space = centred
        sample = stream(seed, "metric", number).permutation(known)[:_MOST_TRAINING_REVIEWS]
        if len(set(label[sample])) > 1:
            learner = NeighborhoodComponentsAnalysis(
                init="identity", max_iter=15, random_state=seed
            )
            space = learner.fit(centred[sample], label[sample]).transform(centred)
        classes[held] = classify(
            space[held],
            reviewer[held],
            space[known],
            reviewer[known],
            label[known],
            min(k, len(known)),
            part_of(progress, number, _METRIC_FOLDS),
        )
    return classes
