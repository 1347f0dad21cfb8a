"""One product's reviews: classes, medoid and trust."""

from dataclasses import dataclass

import numpy as np

from tdscore.data import BoolArray, FloatArray, IntArray
from tdscore.panel.experience import MOST_EXPERIENCED
from tdscore.panel.metric import classify_with_learned_metric
from tdscore.panel.neighbours import UNLABELLED, classify, distances, medoid

_FEWEST_CLASSIFIED = 5


@dataclass(frozen=True, eq=False)
class ProductScores:
    """`basis` says which reviews gave the medoid, and `half_trust` is the distance h."""

    classes: IntArray
    distance: FloatArray
    trust: FloatArray
    medoid: int
    half_trust: float
    k: int
    basis: str


def trust_function(distance: FloatArray, half_trust: float) -> FloatArray:
    """100 at the medoid, flat while a review is as near as the experts', and 50 at `half_trust`."""
    return 100 * np.exp2(-((distance / half_trust) ** 4))


def score_product(
    values: FloatArray,
    reviewer: IntArray,
    label: IntArray,
    step: float,
    *,
    k: int | None = None,
    learned_metric: bool = False,
    seed: int = 0,
) -> ProductScores:
    """`values` has NaN for what is skipped or forgiven, and every row is to be scored."""
    is_known = label != UNLABELLED
    k = min(k or round(np.sqrt(is_known.sum())), int(is_known.sum()))
    if not k:
        classes = np.full(len(values), UNLABELLED)
    elif learned_metric:
        classes = classify_with_learned_metric(values, reviewer, label, k, seed)
    else:
        classes = classify(
            values, reviewer, values[is_known], reviewer[is_known], label[is_known], k
        )
    basis, reference = _reference(classes, label)
    centre = int(np.flatnonzero(reference)[medoid(values[reference])])
    distance = distances(values, values[[centre]])[:, 0].round(9).clip(min=0)
    distance[np.isinf(distance)] = np.nan
    half_trust = max(float(np.nanpercentile(distance[reference], 95)), step)
    return ProductScores(
        classes, distance, trust_function(distance, half_trust), centre, half_trust, k, basis
    )


def _reference(classes: IntArray, label: IntArray) -> tuple[str, BoolArray]:
    if (classes == MOST_EXPERIENCED).sum() >= _FEWEST_CLASSIFIED:
        return "classified most experienced", classes == MOST_EXPERIENCED
    if (label == MOST_EXPERIENCED).any():
        return "labelled most experienced", label == MOST_EXPERIENCED
    return "all reviews", np.ones(len(label), dtype=bool)
