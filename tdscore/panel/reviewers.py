"""Trust seen closer: one product's flavour space, one review, and each reviewer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Profiles, Result, called, count, in_order, listing, require
from tdscore.panel.experience import CLASS_NAMES
from tdscore.panel.means import weighted_means
from tdscore.panel.trust import NO_CLASS, TrustScores, describe_variations
from tdscore.stats.pca import principal_plane

_FEWEST_FOR_A_TREND = 4


@dataclass(frozen=True, eq=False)
class TrustedProfile(Result):
    """`profile`: attribute, mean, weighted_mean, medoid. `reviews` are the product's own."""

    profile: pd.DataFrame
    reviews: pd.DataFrame


@dataclass(frozen=True, eq=False)
class FlavourMap(Result):
    """`reviews`: the product's scored reviews, with pc1, pc2 and `tastes_like_expert`."""

    reviews: pd.DataFrame
    explained: tuple[float, float]


@dataclass(frozen=True, eq=False)
class ReviewDetail(Result):
    """`attributes`: attribute, score, medoid, share_of_distance."""

    attributes: pd.DataFrame


@dataclass(frozen=True, eq=False)
class ReviewerTrends(Result):
    """`reviewers`: panelist, n_reviews, experience, trust, trend (from first review to last)."""

    reviewers: pd.DataFrame


@dataclass(frozen=True, eq=False)
class BatchProfiles(Result):
    """`deviations`: batch, attribute, deviation from the product's median batch, is_off."""

    deviations: pd.DataFrame
    n_reviews: int


def reviews_of(trust: TrustScores, product: str) -> pd.DataFrame:
    """Return a product's scored reviews, named in `review` and still indexed by file order."""
    own = trust.reviews[(trust.reviews["product"] == product) & trust.reviews["trust"].notna()]
    require(len(own), f"No review of {product} has a score.")
    return own.assign(review=own["panelist"] + "/" + own["replicate"])


def trusted_profile(trust: TrustScores, product: str) -> TrustedProfile:
    reviews = reviews_of(trust, product)
    profile = trust.profiles[trust.profiles["product"] == product].drop(columns="product")
    row = trust.products.set_index("product").loc[product]
    strongest = profile.nlargest(3 if len(profile) > 5 else 1, "weighted_mean")["attribute"]
    moved = (profile["weighted_mean"] - profile["mean"]).abs().max()
    quality = ""
    if np.isfinite(row["weighted_quality"]):
        quality = (
            f" Perceived quality is {row['weighted_quality']:.2f} (plain mean "
            f"{row['quality']:.2f})."
        )
    return TrustedProfile(
        profile,
        reviews,
        finding=(
            f"{called('product', product)} is strongest in {listing(strongest)}. Its "
            f"{count(row['n_reviews'], 'review')} weigh as {row['effective_n']:,.0f}, and "
            f"weighting moves no mean by more than {moved:.2f}.{quality} "
            f"{describe_variations(trust.batches[trust.batches['product'] == product])}"
        ).strip(),
        method=trust.method,
        settings=trust.settings,
        notes=trust.notes,
    )


def flavour_map(trust: TrustScores, qda: Profiles, product: str) -> FlavourMap:
    """Show the classes by experience and by kNN on the reviews' first two principal components."""
    require(
        trust.cuts, "Classes need reviewers who differ in experience, from a column or from dates."
    )
    reviews = reviews_of(trust, product)
    values = pd.DataFrame(qda.values[reviews.index])
    scores, _, explained = principal_plane(values.fillna(values.mean()).fillna(0).to_numpy())
    is_newcomer = reviews["experience_class"].isin([CLASS_NAMES[0], NO_CLASS])
    promising = is_newcomer & (reviews["knn_class"] == CLASS_NAMES[-1])
    row = trust.products.set_index("product").loc[product]
    accuracy = ""
    if np.isfinite(row["accuracy"]):
        accuracy = (
            f" kNN gives the experience class {row['accuracy']:.0%} of the time; always naming the "
            f"largest class would give {row['majority_share']:.0%}."
        )
    return FlavourMap(
        reviews.assign(pc1=scores[:, 0], pc2=scores[:, 1], tastes_like_expert=promising),
        (float(explained[0]), float(explained[1])),
        finding=(
            f"{promising.sum():,} of {count(is_newcomer.sum(), 'review')} by newcomers taste like "
            f"the experts'.{accuracy}"
        ),
        method=f"{trust.method} The map is a PCA of the product's reviews (k = {row['k']:.0f}).",
        settings=trust.settings,
    )


def review_detail(trust: TrustScores, qda: Profiles, product: str, review: str) -> ReviewDetail:
    """Set one review, named panelist/replicate, against the medoid."""
    reviews = reviews_of(trust, product)
    matching = reviews[reviews["review"] == review]
    require(len(matching), f"{product} has no scored review {review}.")
    row, profile = matching.iloc[0], trust.profiles[trust.profiles["product"] == product]
    table = profile[["attribute", "medoid"]].assign(score=qda.values[matching.index[0]])
    off = trust.batches[
        (trust.batches["product"] == product) & (trust.batches["batch"] == row["batch"])
    ]
    gap = (table["score"] - table["medoid"]).abs().mask(table["attribute"].isin(off["attribute"]))
    table["share_of_distance"] = gap / (gap.sum() or 1)
    costly = table[gap > 0].nlargest(3, "share_of_distance")
    costs = listing(
        f"{r.attribute} ({r.score:g} against {r.medoid:g})" for r in costly.itertuples()
    )
    forgiven = (
        f" {listing(off['attribute'])} is not counted, since the batch is off on it."
        if len(off)
        else ""
    )
    departs = f"It departs most from the medoid on {costs}." if costs else "It matches the medoid."
    return ReviewDetail(
        table[["attribute", "score", "medoid", "share_of_distance"]],
        finding=(f"{review} scores {row['trust']:.0f}. {departs}{forgiven}"),
        method="The review's Manhattan distance to the medoid was split by attribute.",
        settings={"product": product, "review": review},
    )


def reviewer_trends(trust: TrustScores) -> ReviewerTrends:
    """Average each reviewer's trust, and fit its line through their reviews in order."""
    scored = trust.reviews.dropna(subset="trust")
    by_reviewer = scored.groupby("panelist")
    table = by_reviewer.agg(
        n_reviews=("trust", "size"), experience=("experience", "mean"), trust=("trust", "mean")
    )
    time = scored["experience"] - by_reviewer["experience"].transform("mean")
    squares, products = (
        (time * other).groupby(scored["panelist"]).sum() for other in (time, scored["trust"])
    )
    span = by_reviewer["experience"].max() - by_reviewer["experience"].min()
    table["trend"] = (span * products / squares.where(squares > 0)).where(
        table["n_reviews"] >= _FEWEST_FOR_A_TREND
    )
    lowest = table.sort_values("trust").head(3)
    finding = (
        "Lowest on average: "
        + listing(f"{called('reviewer', n)} ({t:.0f})" for n, t in lowest["trust"].items())
        + "."
    )
    dated = scored[["experience", "trust"]].dropna()
    if (dated.nunique() > 1).all():
        finding += (
            " Trust and experience have a rank correlation of "
            f"{dated.corr('spearman').iloc[0, 1]:.2f}."
        )
    return ReviewerTrends(
        table.reindex(in_order(table.index)).reset_index(),
        finding=finding,
        method=(
            "Each reviewer's scores were averaged over all products. The trend is the change along "
            "a least-squares line of trust on experience, from their first review to their last."
        ),
        settings=trust.settings,
    )


def batch_profiles(trust: TrustScores, qda: Profiles, product: str) -> BatchProfiles:
    """Compare the trust-weighted profiles of a product's batches."""
    reviews = reviews_of(trust, product)
    reviews = reviews[reviews["batch"] != ""]
    require(
        reviews["batch"].nunique() > 1,
        f"{product} has no two batches. Batches come from a column named Batch or Lot.",
    )
    values = pd.DataFrame(qda.values[reviews.index], reviews.index, qda.attributes)
    means = weighted_means(values, reviews["trust"].to_numpy(), reviews["batch"]).reindex(
        in_order(reviews["batch"])
    )
    deviations = (
        (means - means.median())
        .rename_axis(index="batch", columns="attribute")
        .stack()
        .rename("deviation")
        .reset_index()
    )
    off = trust.batches[trust.batches["product"] == product]
    marked = deviations.merge(off[["batch", "attribute"]], how="left", indicator=True)
    elsewhere = describe_variations(trust.batches[trust.batches["product"] != product])
    return BatchProfiles(
        deviations.assign(is_off=marked["_merge"] == "both"),
        len(reviews),
        finding=(
            describe_variations(off) or f"No batch of {called('product', product)} stands out."
        )
        + (f" {elsewhere}" if elsewhere else ""),
        method=(
            "Reviewers trusted on other batches were compared with their own scores of the "
            "product's other batches, by a t test for a shared shift and a binomial test for a "
            "taint that only some detect (p < 0.01, Bonferroni over products, batches and "
            "attributes)."
        ),
        settings=trust.settings,
    )
