"""A trust score for every review, and the flavour profile that the trusted ones give."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    BoolArray,
    FloatArray,
    Note,
    Profiles,
    Progress,
    Result,
    called,
    codes_of,
    count,
    listing,
    no_progress,
    require,
)
from tdscore.panel import batches
from tdscore.panel.experience import (
    CLASS_NAMES,
    MOST_EXPERIENCED,
    experience_axis,
    experience_classes,
    experience_of,
    tertiles,
)
from tdscore.panel.means import weighted_means
from tdscore.panel.neighbours import UNLABELLED
from tdscore.panel.scoring import ProductScores, score_product

LOW_TRUST = 50
NO_CLASS = "Unlabelled"
MAX_REVIEWS_OF_A_PRODUCT = 50_000
_FEW_REVIEWS = 10
_BATCH_COLUMNS = ["product", "batch", "attribute", "shift", "n_reviewers", "n_detecting", "p"]


@dataclass(frozen=True, eq=False)
class TrustScores(Result):
    """`reviews`, in file order: product, panelist, replicate, batch, experience, experience_class,
    knn_class, distance, trust, is_medoid. Trust is NaN where under half the attributes are scored.

    `profiles`: product, attribute, mean, weighted_mean, medoid.
    `products`: product, n_reviews, effective_n, quality, weighted_quality, basis, half_trust, k,
    accuracy, majority_share. `batches`: product, batch, attribute, shift, n_reviewers,
    n_detecting, p. `cuts` are the highest experience of the two lower classes.
    """

    reviews: pd.DataFrame
    profiles: pd.DataFrame
    products: pd.DataFrame
    batches: pd.DataFrame
    cuts: tuple[float, float] | None


def scale_step(values: FloatArray) -> float:
    """Return the smallest difference between two scores."""
    steps = np.diff(np.unique(values[~np.isnan(values)].round(9)))
    return float(steps.min()) if len(steps) else 1.0


def score_trust(
    qda: Profiles,
    *,
    cuts: tuple[float, float] | None = None,
    k: int | None = None,
    experience_as_axis: bool = False,
    learned_metric: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> TrustScores:
    """Score each review from 0 to 100 by its distance from the experienced reviewers' medoid.

    The classes and medoid follow the Gastrograph article on reviewer trust. It withholds its trust
    function, so 100 · 2^(−(d/h)⁴) is tdscore's. Without experience, the score is agreement.
    """
    require(qda.people != [""], "Trust needs each panelist's scores, and this holds product means.")
    require(k is None or k >= 1, "k is 1 or more.")
    require(
        qda.reviews["product"].value_counts().max() <= MAX_REVIEWS_OF_A_PRODUCT,
        f"Trust compares all pairs of reviews, and is limited to {MAX_REVIEWS_OF_A_PRODUCT:,} a "
        "product.",
    )
    experience, origin = experience_of(qda)
    cuts = tertiles(experience) if cuts is None else cuts
    label, step = experience_classes(experience, cuts), scale_step(qda.values)
    reviewer = codes_of(qda.reviews["panelist"], qda.people)
    space = qda.values.copy()
    if experience_as_axis := experience_as_axis and cuts is not None:
        space = np.column_stack([space, experience_axis(experience)])
    rows_of = _scorable_rows(qda, reviewer, label)
    require(rows_of, "No review scores at least half of the attributes.")

    def score(product: str) -> ProductScores:
        rows = rows_of[product]
        progress(list(rows_of).index(product) / len(rows_of))
        return score_product(
            space[rows],
            reviewer[rows],
            label[rows],
            step,
            k=k,
            learned_metric=learned_metric,
            seed=seed,
        )

    def by_review(field: str, blank: float) -> np.ndarray:
        column = np.full(len(qda), blank)
        for product, rows in rows_of.items():
            column[rows] = getattr(scored[product], field)
        return column

    scored = {product: score(product) for product in rows_of}
    variations = _batch_variations(qda, by_review("trust", np.nan), label, step)
    for product, found in variations.groupby("product"):
        for batch, attribute in zip(found["batch"], found["attribute"], strict=True):
            in_batch = (qda.reviews["product"] == product) & (qda.reviews["batch"] == batch)
            space[in_batch, qda.attributes.index(attribute)] = np.nan
        scored[product] = score(product)

    names = np.array([*CLASS_NAMES, NO_CLASS], dtype=object)
    medoids = {product: rows[scored[product].medoid] for product, rows in rows_of.items()}
    reviews = qda.reviews[["product", "panelist", "replicate", "batch"]].assign(
        experience=experience,
        experience_class=names[label],
        knn_class=names[by_review("classes", UNLABELLED)],
        distance=by_review("distance", np.nan),
        trust=by_review("trust", np.nan),
        is_medoid=np.isin(np.arange(len(qda)), list(medoids.values())),
    )
    products = _product_table(qda, reviews, scored, hide_accuracy=experience_as_axis)
    return TrustScores(
        reviews,
        _profiles(qda, reviews["trust"].to_numpy(), medoids),
        products,
        variations,
        None if cuts is None else (float(cuts[0]), float(cuts[1])),
        finding=_finding(reviews, variations, has_experience=cuts is not None),
        method=_method(cuts, origin, experience_as_axis, learned_metric),
        settings={
            "k": k,
            "experience_as_axis": experience_as_axis,
            "learned_metric": learned_metric,
            "seed": seed,
        },
        notes=tuple(_caveats(reviews, products, has_experience=cuts is not None)),
    )


def _scorable_rows(qda: Profiles, reviewer: np.ndarray, label: np.ndarray) -> dict[str, np.ndarray]:
    """Return each product's reviews that answer half its attributes, in an order set by content."""
    order = np.lexsort((*qda.values.T, label, reviewer))
    product = codes_of(qda.reviews["product"], qda.products)[order]
    rows_of = {}
    for number, name in enumerate(qda.products):
        rows = order[product == number]
        answered = ~np.isnan(qda.values[rows])
        enough = answered.sum(axis=1) >= max(1, answered.any(axis=0).sum() / 2)
        if enough.any():
            rows_of[name] = rows[enough]
    return rows_of


def _batch_variations(
    qda: Profiles, trust: FloatArray, label: np.ndarray, step: float
) -> pd.DataFrame:
    reviews, found = qda.reviews, []
    unknown_or_expert: BoolArray = np.isin(label, [UNLABELLED, MOST_EXPERIENCED]) | (
        trust >= LOW_TRUST
    )
    trusted = batches.trusted_outside_batch(reviews, trust, unknown_or_expert)
    for product, own in reviews[trusted & (reviews["batch"] != "")].groupby("product"):
        batch, reviewer = own["batch"].to_numpy(), own["panelist"].to_numpy()
        found += [
            asdict(variation)
            | {"product": product, "attribute": qda.attributes[variation.attribute]}
            for variation in batches.find_variations(
                qda.values[own.index], batch, reviewer, step, len(qda.products)
            )
        ]
    return pd.DataFrame(found, columns=_BATCH_COLUMNS).sort_values("p", ignore_index=True)


def _means(
    values: pd.DataFrame, trust: FloatArray, product: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return values.groupby(product).mean(), weighted_means(values, trust, product)


def _profiles(qda: Profiles, trust: FloatArray, medoids: dict[str, int]) -> pd.DataFrame:
    values = pd.DataFrame(qda.values, columns=qda.attributes)
    tables = [
        *_means(values, trust, qda.reviews["product"]),
        values.loc[list(medoids.values())].set_axis(list(medoids)),
    ]
    index = pd.MultiIndex.from_product(
        [qda.products, qda.attributes], names=["product", "attribute"]
    )
    mean, weighted, medoid = (table.reindex(qda.products).to_numpy().ravel() for table in tables)
    return index.to_frame(index=False).assign(mean=mean, weighted_mean=weighted, medoid=medoid)


def _product_table(
    qda: Profiles, reviews: pd.DataFrame, scored: dict[str, ProductScores], *, hide_accuracy: bool
) -> pd.DataFrame:
    product, trust = reviews["product"], reviews["trust"]
    quality, weighted_quality = _means(qda.reviews[["quality"]], trust.to_numpy(), product)
    judged = reviews[(reviews["experience_class"] != NO_CLASS) & (reviews["knn_class"] != NO_CLASS)]
    judged = judged.iloc[:0] if hide_accuracy else judged
    shares = judged.groupby("product")["experience_class"].value_counts(normalize=True)
    table = {
        "n_reviews": product.value_counts(),
        "effective_n": trust.groupby(product).sum() ** 2 / (trust**2).groupby(product).sum(),
        "quality": quality["quality"],
        "weighted_quality": weighted_quality["quality"],
        **{
            field: pd.Series({name: getattr(scores, field) for name, scores in scored.items()})
            for field in ("basis", "half_trust", "k")
        },
        "accuracy": (judged["experience_class"] == judged["knn_class"])
        .groupby(judged["product"])
        .mean(),
        "majority_share": shares.groupby("product").max(),
    }
    return pd.DataFrame(table).reindex(qda.products).rename_axis("product").reset_index()


def describe_variations(variations: pd.DataFrame) -> str:
    return " ".join(
        f"{called('batch', row.batch)} of {called('product', row.product)} is off: "
        f"{row.attribute} is {abs(row.shift):.1f} {'higher' if row.shift > 0 else 'lower'} than "
        "in its other batches."
        for row in variations.head(3).itertuples()
    )


def _finding(reviews: pd.DataFrame, variations: pd.DataFrame, *, has_experience: bool) -> str:
    trust = reviews["trust"].dropna()
    return (
        f"{(trust < LOW_TRUST).sum():,} of {count(len(trust), 'review')} score under {LOW_TRUST} "
        f"for {'trust' if has_experience else 'agreement'}, and the median is "
        f"{trust.median():.0f}. {describe_variations(variations)}"
    ).strip()


def _method(cuts: tuple[float, float] | None, origin: str, as_axis: bool, learned: bool) -> str:
    reference = (
        "The medoid of all of a product's reviews was the reference, so the score is agreement."
    )
    if cuts is not None:
        reference = (
            f"Reviews were put in three classes of experience ({origin}; cuts at {cuts[0]:g} and "
            f"{cuts[1]:g}), and reclassified within product by their nearest neighbours among "
            "other reviewers' "
            f"reviews{', with experience as a 0–5 axis' if as_axis else ''}"
            f"{', under a metric learned by NCA with reviewers held out' if learned else ''}. "
            "The medoid of those classified most experienced was the reference, as in the "
            "Gastrograph article on reviewer trust."
        )
    return (
        f"{reference} The score is tdscore's own, since that source withholds its function: 100 · "
        "2^(−(d/h)⁴), where d is the Manhattan distance to the medoid and h its 95th percentile "
        "among the reference reviews. Profiles are weighted by it. An attribute on which a "
        "batch's trusted reviewers deviate together (p < 0.01, Bonferroni) is left out of d."
    )


def _caveats(reviews: pd.DataFrame, products: pd.DataFrame, *, has_experience: bool) -> list[Note]:
    notes = []
    if not has_experience:
        notes.append(
            Note(
                "With no differences in experience to go by, the score is agreement with the panel."
            )
        )
    if unscored := int(reviews["trust"].isna().sum()):
        notes.append(
            Note(f"No score for {count(unscored, 'review')} that skip over half the attributes.")
        )
    if reviews["panelist"].nunique() == 1:
        notes.append(
            Note("All reviews are one person's, so the score only shows their consistency.")
        )
    if few := list(products["product"][products["n_reviews"] < _FEW_REVIEWS]):
        notes.append(
            Note(
                f"Under {_FEW_REVIEWS} reviews of {listing(few)}: too few to tell good ones from "
                "bad."
            )
        )
    if (products["accuracy"] - products["majority_share"]).mean() < 0.05:
        notes.append(
            Note(
                "Flavour says little about experience here: kNN is right "
                f"{products['accuracy'].mean():.0%} of the time, and always naming the largest "
                f"class {products['majority_share'].mean():.0%}. Read trust as closeness to the "
                "typical experienced review."
            )
        )
    return notes
