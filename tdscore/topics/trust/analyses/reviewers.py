"""Trust seen closer: one product's flavour space, one review, and its batches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    Profiles,
    Result,
    analysis,
    called,
    count,
    listing,
    require,
)
from tdscore.stats.pca import principal_plane
from tdscore.topics.trust.analyses import batches
from tdscore.topics.trust.analyses.experience import CLASS_NAMES
from tdscore.topics.trust.analyses.scoring import ALPHA, LOW_TRUST, Accuracy
from tdscore.topics.trust.analyses.trust import NO_CLASS, TrustScores


@dataclass(frozen=True, eq=False)
class FlavourMap(Result):
    """`reviews`: the product's scored reviews, with pc1, pc2 and `tastes_like_expert`."""

    reviews: pd.DataFrame
    explained: tuple[float, float]


@dataclass(frozen=True, eq=False)
class ReviewDetail(Result):
    """`attributes`: attribute, score, medoid, share_of_distance.

    On a trained panel the medoid is moved to this panelist's level.
    """

    attributes: pd.DataFrame
    is_panel: bool


@dataclass(frozen=True, eq=False)
class BatchProfiles(Result):
    """`deviations`: batch, attribute, deviation, is_off, varies (is off, or differs).

    A deviation is from the `reference` batch, or else from the other batches that are not off.
    """

    deviations: pd.DataFrame
    n_reviews: int
    reference: str


def reviews_of(trust: TrustScores, product: str) -> pd.DataFrame:
    """Return a product's scored reviews, named in `review` and still indexed by file order."""
    own = trust.reviews[(trust.reviews["product"] == product) & trust.reviews["trust"].notna()]
    require(len(own), f"No review of {product} has a score.")
    return own.assign(review=own["panelist"] + "/" + own["replicate"])


def describe_low(reviews: pd.DataFrame, product: str) -> str:
    """Count the low scores among those of `reviews_of`."""
    n_low = (reviews["trust"] < LOW_TRUST).sum()
    return (
        f"Trust is under {LOW_TRUST} for {n_low:,} of the {count(len(reviews), 'review')} of "
        f"{called('product', product)}."
    )


@analysis
def flavour_map(trust: TrustScores, qda: Profiles, product: str) -> FlavourMap:
    """Show the classes by experience and by kNN on the reviews' first two principal components."""
    require(
        trust.cuts, "Classes need reviewers who differ in experience, from a column or from dates."
    )
    reviews = reviews_of(trust, product)
    values = pd.DataFrame(qda.values[reviews.index])
    scores, _, explained = principal_plane(values.fillna(values.mean()).fillna(0).to_numpy())
    row = trust.products.set_index("product").loc[product]
    knn = Accuracy(row["accuracy"], row["majority_share"], row["p_adjusted"])
    is_newcomer = reviews["experience_class"].isin([CLASS_NAMES[0], NO_CLASS])
    # At chance, the class by taste says nothing about anybody.
    promising = is_newcomer & (reviews["knn_class"] == CLASS_NAMES[-1]) & knn.is_clear
    name = called("product", product)
    hit_rate = (
        f"they give the class {knn.accuracy:.0%} of the time, and always naming the largest class "
        f"gives {knn.majority_share:.0%}"
    )
    claims = []
    if knn.is_clear:
        sentence = f"The scores of {name} show the reviewer's experience: {hit_rate}."
        claims.append(Claim(f"classes/{product}", sentence, knn.p))
        finding = (
            f"{sentence} {promising.sum():,} of {count(is_newcomer.sum(), 'review')} by newcomers "
            "are classed with the experts'."
        )
    elif knn.p < ALPHA:
        sentence = f"The scores of {name} show the reviewer's experience only slightly: {hit_rate}."
        claims.append(Claim(f"classes/{product}", sentence, knn.p))
        finding = f"{sentence} That is too little to class anybody by."
    elif np.isfinite(knn.accuracy):
        finding = (
            f"The scores of {name} were not found to show the reviewer's experience clearly: "
            f"{hit_rate}. A slight link could be missed."
        )
    elif trust.settings["experience_as_axis"]:
        finding = (
            "With experience as an axis, the classes cannot tell whether the scores show "
            "experience. That needs the axis switched off."
        )
    else:
        finding = (
            f"This design cannot tell whether the scores of {name} show experience, and needs "
            "several reviewers whose experience is known."
        )
    return FlavourMap(
        reviews.assign(pc1=scores[:, 0], pc2=scores[:, 1], tastes_like_expert=promising),
        (float(explained[0]), float(explained[1])),
        finding=finding,
        claims=tuple(claims),
        method=(
            f"{trust.method} The map is a PCA of the product's reviews (k = {row['k']:.0f}). The "
            "gain over naming the largest class was tested across reviewers, with "
            "Benjamini–Hochberg's correction over products. Reviews are classed by it only "
            "where it is at least 5 percentage points."
        ),
    )


@analysis
def review_detail(trust: TrustScores, qda: Profiles, product: str, review: str) -> ReviewDetail:
    """Set one review, named panelist/replicate, against the medoid."""
    reviews = reviews_of(trust, product)
    matching = reviews[reviews["review"] == review]
    require(len(matching), f"{product} has no scored review {review}.")
    row, profile = matching.iloc[0], trust.profiles[trust.profiles["product"] == product]
    table = profile[["attribute", "medoid"]].assign(score=qda.values[matching.index[0]])
    levels = trust.levels[[matching.index[0], reviews["is_medoid"].idxmax()]]
    table["medoid"] = (table["medoid"] + levels[0] - levels[1]).round(9)
    off = trust.batches[
        (trust.batches["product"] == product) & (trust.batches["batch"] == row["batch"])
    ]
    gap = (table["score"] - table["medoid"]).abs().mask(table["attribute"].isin(off["attribute"]))
    table["share_of_distance"] = gap / (gap.sum() or 1)
    table["medoid"] = table["medoid"].clip(np.nanmin(qda.values), np.nanmax(qda.values))
    costly = table[gap > 0].nlargest(3, "share_of_distance")
    costs = listing(
        f"{r.attribute} ({r.score:g} against {r.medoid:g})"
        for r in costly.round(2).itertuples()
        if r.score != r.medoid
    )
    is_panel = trust.cuts is None
    typical = "the typical experienced review"
    if is_panel:
        typical = "the typical evaluation, at this panelist's level,"
    sentences = [
        f"Review {review} scores {row['trust']:.0f} of 100 for trust.",
        f"It departs most from {typical} on {costs}." if costs else "It is as typical as can be.",
    ]
    if len(off):
        verb = "is" if len(off) == 1 else "are"
        sentences.append(
            f"{listing(off['attribute'])} {verb} not counted, since the batch varies there."
        )
    return ReviewDetail(
        table[["attribute", "score", "medoid", "share_of_distance"]],
        is_panel,
        finding=" ".join(sentences),
        method="The review's Manhattan distance to the medoid was split by attribute.",
    )


@analysis
def batch_profiles(trust: TrustScores, product: str) -> BatchProfiles:
    """Give one product's batches, and count the variations of the whole study."""
    reviews = reviews_of(trust, product)
    reviews = reviews[reviews["batch"] != ""]
    require(
        reviews["batch"].nunique() > 1,
        f"{product} has no two batches. Batches come from a column named Batch or Lot.",
    )
    shifts = trust.batch_shifts[trust.batch_shifts["product"] == product]
    require(len(shifts), f"Trusted reviewers scored no attribute in two batches of {product}.")
    deviations = shifts.assign(deviation=shifts["shift"], varies=shifts["p"].notna())
    is_own = trust.batches["product"] == product
    own = batches.batch_claims(trust.batches[is_own])
    claims = [*own, *batches.batch_claims(trust.batches[~is_own])]
    sentences = [batches.describe_batches(claims)]
    if not own:
        could_miss = trust.products.set_index("product")["could_miss"][product]
        sentences.insert(0, batches.describe_no_variation(product, could_miss))
    if not trust.batches["is_off"][is_own].all():
        sentences.append("Saying which batch is off needs a reference batch.")
    return BatchProfiles(
        deviations[["batch", "attribute", "deviation", "is_off", "varies"]],
        len(reviews),
        shifts["reference"].max(),
        finding=" ".join(sentences).strip(),
        claims=tuple(claims),
        method=batches.METHOD,
    )
