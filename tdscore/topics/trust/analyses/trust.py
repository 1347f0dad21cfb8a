"""A trust score for every review, and the flavour profile that the trusted ones give."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    IntArray,
    Profiles,
    Progress,
    Result,
    no_progress,
    require,
    slow_analysis,
    split_progress,
)
from tdscore.methods.trust import (
    score_product,
)
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import adjusted_means
from tdscore.topics.trust.analyses import trust_words
from tdscore.topics.trust.analyses.batch_check import check_batches
from tdscore.topics.trust.analyses.experience import (
    CLASS_NAMES,
    experience_axis,
    experience_classes,
    experience_of,
    own_levels,
    tertiles,
)
from tdscore.topics.trust.analyses.review_scores import ReviewScores, score_reviews

NO_CLASS = "Unlabelled"
MAX_REVIEWS_OF_A_PRODUCT = 50_000


@dataclass(frozen=True, eq=False)
class TrustScores(Result):
    """`reviews`, in file order: product, panelist, replicate, batch, experience, experience_class,
    knn_class, distance, trust, is_medoid. Trust is NaN where under half the attributes are scored.

    `profiles`: product, attribute, mean, weighted_mean, medoid. Both means are adjusted for who
    tasted what. `products`: product, n_reviews, effective_n, quality, weighted_quality, basis,
    half_trust, k, accuracy, majority_share, p_adjusted (of kNN beating that share), and
    could_miss (the shift between batches that could go unnoticed).

    `batch_shifts` and `batches` are the `shifts` and `variations` of `check_batches`.

    `cuts` are the highest experience of the two lower classes, or None on a trained panel. There
    `levels` (review × attribute) holds what was taken off the scores for their panelist's level.
    """

    reviews: pd.DataFrame
    profiles: pd.DataFrame
    products: pd.DataFrame
    batches: pd.DataFrame
    cuts: tuple[float, float] | None
    batch_shifts: pd.DataFrame
    levels: FloatArray


@slow_analysis("Scoring the reviews")
def score_trust(
    qda: Profiles,
    *,
    cuts: tuple[float, float] | None = None,
    k: int | None = None,
    experience_as_axis: bool = False,
    learned_metric: bool = False,
    reference_batch: str = "",
    seed: int = 0,
    progress: Progress = no_progress,
) -> TrustScores:
    """Score each review from 0 to 100 by its distance from the experienced reviewers' medoid.

    The classes and medoid follow the Gastrograph article on reviewer trust. It withholds its trust
    function, so 100 · 2^(−(d/h)⁴) is tdscore's. Without differences in experience, each evaluation
    is judged against its own panelist's level and usual distance, so only odd ones score low.

    `cuts` are the highest experience of the two lower classes, by default tertiles. `k` is the
    number of neighbours, by default about √n. `experience_as_axis` and `learned_metric` are the
    article's extensions, and `seed` serves the second. Every product that has a batch named
    `reference_batch` has its other batches compared with that one.

    `qda` holds the descriptive scores. `progress` is called with the share done.
    """
    _check(qda, k)
    experience, origin = experience_of(qda)
    if cuts is None or np.isnan(experience).all():
        cuts = tertiles(experience)
    label = experience_classes(experience, cuts)
    experience_as_axis = experience_as_axis and cuts is not None
    comparing, scoring = split_progress(progress, [1, 4])
    check = check_batches(qda, reference_batch, progress=comparing)

    means = adjusted_means(qda)
    levels = np.zeros_like(qda.values)
    if cuts is None:
        levels = own_levels(qda.values, qda.evaluations, means)
    space = qda.values - levels
    if experience_as_axis:
        space = np.column_stack([space, experience_axis(experience, qda.values)])
    scorer = partial(score_product, k=k, learned_metric=learned_metric, seed=seed)
    forgiven = _without_variations(qda, space, check.variations)
    scores = score_reviews(qda, forgiven, label, scorer, scoring)

    reviews = _review_table(qda, experience, label, scores)
    products = _product_table(qda, scores, check.could_miss)
    if experience_as_axis:
        products[["accuracy", "majority_share", "p_adjusted"]] = np.nan
    return TrustScores(
        reviews,
        _profiles(qda, means, scores.trust, scores.medoids),
        products,
        check.variations,
        None if cuts is None else (float(cuts[0]), float(cuts[1])),
        check.shifts,
        levels,
        outcome=trust_words.outcome(reviews, check.variations, is_panel=cuts is None),
        method=trust_words.method(cuts, origin, as_axis=experience_as_axis, learned=learned_metric),
        notes=tuple(trust_words.caveats(reviews, products, is_panel=cuts is None)),
    )


def _check(qda: Profiles, k: int | None) -> None:
    require(
        qda.people != [""],
        "Trust needs each panelist's scores, and this holds product means or anonymous ratings.",
    )
    require(k is None or k >= 1, "k is 1 or more.")
    require(
        qda.evaluations["product"].value_counts().max() <= MAX_REVIEWS_OF_A_PRODUCT,
        f"Trust compares all pairs of reviews, and is limited to {MAX_REVIEWS_OF_A_PRODUCT:,} a "
        "product.",
    )


def _review_table(
    qda: Profiles, experience: FloatArray, label: IntArray, scores: ReviewScores
) -> pd.DataFrame:
    names = np.array([*CLASS_NAMES, NO_CLASS], dtype=object)
    return qda.evaluations[["product", "panelist", "replicate", "batch"]].assign(
        experience=experience,
        experience_class=names[label],
        knn_class=names[scores.classes],
        distance=scores.distance,
        trust=scores.trust,
        is_medoid=np.isin(np.arange(len(qda)), list(scores.medoids.values())),
    )


def _without_variations(qda: Profiles, space: FloatArray, variations: pd.DataFrame) -> FloatArray:
    """Blank what a batch varies on. A review with nothing left counts as its product's median."""
    reviews = qda.evaluations
    forgiven = space.copy()
    for row in variations.itertuples():
        in_batch = (reviews["product"] == row.product) & (reviews["batch"] == row.batch)
        forgiven[in_batch, qda.attributes.index(row.attribute)] = np.nan
    is_blank = np.isnan(forgiven).all(axis=1) & ~np.isnan(space).all(axis=1)
    if is_blank.any():
        medians = pd.DataFrame(space, reviews.index).groupby(reviews["product"]).median()
        forgiven[is_blank] = medians.loc[reviews["product"][is_blank]]
    return forgiven


def _profiles(
    qda: Profiles, means: pd.DataFrame, trust: FloatArray, medoids: dict[str, int]
) -> pd.DataFrame:
    medoid = pd.DataFrame(qda.values[list(medoids.values())], list(medoids), qda.attributes)
    tables = {
        "mean": means,
        "weighted_mean": adjusted_means(qda, trust),
        "medoid": medoid.reindex(qda.products),
    }
    index = pd.MultiIndex.from_product(
        [qda.products, qda.attributes], names=["product", "attribute"]
    )
    columns = {name: table.to_numpy().ravel() for name, table in tables.items()}
    return index.to_frame(index=False).assign(**columns)


def _product_table(
    qda: Profiles, scores: ReviewScores, could_miss: dict[str, float]
) -> pd.DataFrame:
    product = qda.evaluations["product"]
    trust = pd.Series(scores.trust, product.index)
    table = pd.DataFrame(index=pd.Index(qda.products, name="product")).assign(
        n_reviews=product.value_counts(),
        effective_n=trust.groupby(product).sum() ** 2 / (trust**2).groupby(product).sum(),
        quality=_quality(qda, None),
        weighted_quality=_quality(qda, scores.trust),
    )
    scored = pd.DataFrame(
        [
            {
                "basis": own.basis,
                "half_trust": scores.half_trust[name],
                "k": own.k,
                "accuracy": own.knn.accuracy,
                "majority_share": own.knn.majority_share,
            }
            for name, own in scores.by_product.items()
        ],
        list(scores.by_product),
    )
    p = np.array([own.knn.p for own in scores.by_product.values()])
    table = table.join(scored.assign(p_adjusted=benjamini_hochberg(p)))
    return table.assign(could_miss=pd.Series(could_miss, dtype=float)).reset_index()


def _quality(qda: Profiles, weights: FloatArray | None) -> pd.Series:
    quality = qda.evaluations[["quality"]].to_numpy()
    if np.isnan(quality).all():
        return pd.Series(dtype=float)
    rated = Profiles.from_values(qda.evaluations, quality, ["quality"])
    return adjusted_means(rated, weights)["quality"]
