"""Each review's distance from its product's medoid, and the trust that follows from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tdscore.data import (
    FloatArray,
    IntArray,
    Profiles,
    Progress,
    codes_of,
    part_of,
    require,
)
from tdscore.methods.trust import (
    MOST_EXPERIENCED,
    UNLABELLED,
    ProductScores,
    half_trust_distance,
    trust_function,
)
from tdscore.topics.trust.analyses.experience import usual_distances

# On a trained panel 1 is the panelist's usual distance, which is never odd.
_LEAST_RELATIVE_HALF_TRUST = 1.0


@dataclass(frozen=True, eq=False)
class ReviewScores:
    """Arrays have a row per review. `medoids` has the row of each product's."""

    by_product: dict[str, ProductScores]
    half_trust: dict[str, float]
    medoids: dict[str, int]
    classes: IntArray
    distance: FloatArray
    trust: FloatArray


def scale_step(values: FloatArray) -> float:
    """Return the smallest difference between two scores."""
    distinct = np.unique(values)
    steps = np.diff(np.unique(distinct[~np.isnan(distinct)].round(9)))
    return float(steps.min()) if len(steps) else 1.0


def score_reviews(
    qda: Profiles,
    space: FloatArray,
    label: IntArray,
    scorer: Callable[..., ProductScores],
    progress: Progress,
) -> ReviewScores:
    """Run `scorer` on each product's rows of `space`, and turn its distances into trust."""
    reviewer = codes_of(qda.evaluations["panelist"], qda.people)
    rows_of = _scorable_rows(qda, label, reviewer)
    require(rows_of, "No review scores at least half of the attributes.")
    classes = np.full(len(qda), UNLABELLED)
    distance, held_out, trust = np.full((3, len(qda)), np.nan)
    by_product, half_trust = {}, {}
    for done, (product, rows) in enumerate(rows_of.items()):
        share = part_of(progress, done, len(rows_of))
        share(0)
        own = by_product[product] = scorer(space[rows], reviewer[rows], label[rows], progress=share)
        classes[rows], distance[rows], held_out[rows] = own.classes, own.distance, own.held_out
    step = scale_step(qda.values)
    if (label == UNLABELLED).all():
        usual = usual_distances(held_out, qda.evaluations["panelist"], step)
        distance, held_out, step = distance / usual, held_out / usual, _LEAST_RELATIVE_HALF_TRUST
    for product, rows in rows_of.items():
        # By their labels, since reviews that were classified by taste are alike by construction.
        experts = rows[label[rows] == MOST_EXPERIENCED]
        setting = experts if len(experts) > 1 else rows
        n_asked = int(np.isfinite(qda.values[rows]).any(axis=0).sum())
        h = half_trust_distance(held_out[setting], reviewer[setting], n_asked)
        half_trust[product] = max(h, step)
        trust[rows] = trust_function(distance[rows], half_trust[product])
    medoids = {product: rows[by_product[product].medoid] for product, rows in rows_of.items()}
    return ReviewScores(by_product, half_trust, medoids, classes, distance, trust)


def _scorable_rows(qda: Profiles, label: IntArray, reviewer: IntArray) -> dict[str, IntArray]:
    """Return each product's reviews that answer half its attributes, in an order set by content."""
    order = np.lexsort((*qda.values.T, label, reviewer))
    product = codes_of(qda.evaluations["product"], qda.products)[order]
    rows_of = {}
    for number, name in enumerate(qda.products):
        rows = order[product == number]
        answered = ~np.isnan(qda.values[rows])
        enough = answered.sum(axis=1) >= max(1, answered.any(axis=0).sum() / 2)
        if enough.any():
            rows_of[name] = rows[enough]
    return rows_of
