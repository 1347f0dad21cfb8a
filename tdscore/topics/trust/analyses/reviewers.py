"""Trust seen closer: one product's flavour space, and one review."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    described,
    listing,
    require,
    tested,
)
from tdscore.methods.trust import ALPHA, LOW_TRUST, Accuracy
from tdscore.stats.pca import principal_plane
from tdscore.topics.trust.analyses.experience import CLASS_NAMES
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


def reviews_of(trust: TrustScores, product: str) -> pd.DataFrame:
    """Return a product's scored reviews, named in `review` and still indexed by file order."""
    own = trust.reviews[(trust.reviews["product"] == product) & trust.reviews["trust"].notna()]
    require(len(own), f"No review of {product} has a score.")
    return own.assign(review=own["panelist"] + "/" + own["replicate"])


def product_trust(trust: TrustScores, product: str) -> Outcome:
    """Count one product's low scores, beside what was found of all products."""
    reviews = reviews_of(trust, product)
    n_low = (reviews["trust"] < LOW_TRUST).sum()
    own = described(
        f"Trust is under {LOW_TRUST} for {n_low:,} of the {count(len(reviews), 'review')} of "
        f"{called('product', product)}."
    )
    return trust.outcome.beside(own) if trust.claims else own.beside(trust.outcome)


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
    return FlavourMap(
        reviews.assign(pc1=scores[:, 0], pc2=scores[:, 1], tastes_like_expert=promising),
        (float(explained[0]), float(explained[1])),
        outcome=_link_with_experience(
            product, knn, promising[is_newcomer], trust.settings["experience_as_axis"]
        ),
        method=(
            f"{trust.method} The map is a PCA of the product's reviews (k = {row['k']:.0f}). The "
            "gain over naming the largest class was tested across reviewers, with "
            "Benjamini–Hochberg's correction over products. Reviews are classed by it only "
            "where it is at least 5 percentage points."
        ),
    )


def _link_with_experience(
    product: str, knn: Accuracy, promising: pd.Series, is_an_axis: bool
) -> Outcome:
    """Test experience's link with the scores. `promising` marks newcomers classed as experts."""
    scores = f"scores of {called('product', product)}"
    if not np.isfinite(knn.accuracy):
        needs = "several reviewers whose experience is known"
        if is_an_axis:
            needs = "experience switched off as an axis"
        return cannot_tell(f"whether the {scores} show experience", needs)
    details = [
        f"A reviewer's experience class can be told from their scores {knn.accuracy:.0%} of the "
        f"time, against {knn.majority_share:.0%} by guessing."
    ]
    if knn.is_clear:
        n_reviews = count(len(promising), "review")
        details.append(
            f"{promising.sum():,} of {n_reviews} by newcomers are classed with the experts'."
        )
    elif knn.p < ALPHA:
        details.append("That is too little to class anybody by.")
    shows = f"show the reviewer's experience{'' if knn.is_clear else ' only slightly'}"
    claim = Claim(f"classes/{product}", f"The {scores}", shows, "", knn.p)
    sought, test = f"sign of experience in the {scores}", "kNN accuracy, t test over reviewers"
    return tested([claim], ALPHA, sought=sought, test=test, details=details)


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
        outcome=described(*sentences),
        method="The review's Manhattan distance to the medoid was split by attribute.",
    )
