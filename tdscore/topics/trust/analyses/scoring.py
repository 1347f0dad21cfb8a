"""One product's reviews: their classes by taste, the medoid, and each one's distance from it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from tdscore.data import BoolArray, FloatArray, IntArray, Progress, no_progress
from tdscore.topics.trust.analyses.experience import MOST_EXPERIENCED
from tdscore.topics.trust.analyses.metric import classify_with_learned_metric
from tdscore.topics.trust.analyses.neighbours import UNLABELLED, classify, distances, medoid

LOW_TRUST = 50
ALPHA = 0.05
CLEAR_ADVANTAGE = 0.05
_FEWEST_CLASSIFIED = 5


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
    """`basis` says which reviews gave the medoid."""

    classes: IntArray
    distance: FloatArray
    medoid: int
    k: int
    basis: str
    knn: Accuracy


def trust_function(distance: FloatArray, half_trust: float) -> FloatArray:
    """100 at the medoid, flat while a review is as near as the experts', and 50 at `half_trust`."""
    return 100 * np.exp2(-((distance / half_trust) ** 4))


def half_trust_distance(distance: FloatArray, label: IntArray, step: float) -> float:
    """Return h. Reviews classified by taste are alike by construction, so it uses the labels."""
    is_expert = (label == MOST_EXPERIENCED) & ~np.isnan(distance)
    standard = distance[is_expert] if is_expert.any() else distance
    return max(float(np.nanpercentile(standard, 95)), step)


def score_product(
    values: FloatArray,
    reviewer: IntArray,
    label: IntArray,
    *,
    k: int | None = None,
    learned_metric: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> ProductScores:
    """`values` has NaN for what is skipped or forgiven, and every row is to be scored."""
    is_known = label != UNLABELLED
    k = min(k or round(np.sqrt(is_known.sum())), int(is_known.sum()))
    if not k:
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
    distance = distances(values, values[[centre]])[:, 0].round(9).clip(min=0)
    distance[np.isinf(distance)] = np.nan
    return ProductScores(classes, distance, centre, k, basis, knn)


def _accuracy(classes: IntArray, label: IntArray, reviewer: IntArray) -> Accuracy:
    """Test across reviewers, since one person's reviews are right or wrong together."""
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
        p = float(special.stdtr(len(gains) - 1, -t))
    return Accuracy(float(is_right.mean()), float(is_largest.mean()), p)


def _reference(classes: IntArray, label: IntArray, knn: Accuracy) -> tuple[str, BoolArray]:
    if knn.is_clear and (classes == MOST_EXPERIENCED).sum() >= _FEWEST_CLASSIFIED:
        return "classified most experienced", classes == MOST_EXPERIENCED
    if (label == MOST_EXPERIENCED).any():
        return "labelled most experienced", label == MOST_EXPERIENCED
    return "all reviews", np.ones(len(label), dtype=bool)
