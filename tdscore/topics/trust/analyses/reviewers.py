"""Trust seen closer: one product's flavour space, one review, and each reviewer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    Claim,
    Profiles,
    Result,
    analysis,
    called,
    count,
    in_order,
    listing,
    require,
)
from tdscore.stats.pca import principal_plane
from tdscore.stats.testing import p_text
from tdscore.topics.trust.analyses import batches
from tdscore.topics.trust.analyses.experience import CLASS_NAMES
from tdscore.topics.trust.analyses.scoring import ALPHA, LOW_TRUST, Accuracy
from tdscore.topics.trust.analyses.trust import NO_CLASS, TrustScores

_FEWEST_FOR_A_TREND = 4
_FEWEST_TO_CORRELATE = 8
_N_LOWEST = 3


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
class ReviewerTrends(Result):
    """`reviewers`: panelist, n_reviews, n_low (under 50), experience, trust, trend (from first
    review to last). A trained panel has the first three only, since trust does not rank its people.
    """

    reviewers: pd.DataFrame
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
            "Benjamini–Hochberg's correction over products, and has to be 5 percentage points."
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
        f"{review} scores {row['trust']:.0f}.",
        f"It departs most from {typical} on {costs}." if costs else "It is as typical as can be.",
    ]
    if len(off):
        verb = "is" if len(off) == 1 else "are"
        sentences.append(f"{listing(off['attribute'])} {verb} not counted: see Batches.")
    return ReviewDetail(
        table[["attribute", "score", "medoid", "share_of_distance"]],
        is_panel,
        finding=" ".join(sentences),
        method="The review's Manhattan distance to the medoid was split by attribute.",
    )


@analysis
def reviewer_trends(trust: TrustScores) -> ReviewerTrends:
    """Average each reviewer's trust, and fit its line through their reviews in order."""
    scored = trust.reviews.dropna(subset="trust")
    scored = scored.assign(is_low=scored["trust"] < LOW_TRUST)
    table = scored.groupby("panelist").agg(
        n_reviews=("trust", "size"),
        n_low=("is_low", "sum"),
        experience=("experience", "mean"),
        trust=("trust", "mean"),
    )
    table = table.reindex(in_order(table.index))
    if trust.cuts is None:
        return ReviewerTrends(
            table[["n_reviews", "n_low"]].reset_index(),
            is_panel=True,
            finding=(
                "Without differences in experience, trust finds odd evaluations and does not rank "
                f"people. The chart counts each panelist's evaluations under {LOW_TRUST}, which "
                "even a flawless panel has. To judge a panelist, see Panel performance."
            ),
            method=f"Each panelist's evaluations under {LOW_TRUST} were counted over all products.",
        )
    table["trend"] = _trends(scored).where(table["n_reviews"] >= _FEWEST_FOR_A_TREND)
    # The medoid is chosen to lie near the experts, so their trust is high even in noise.
    experts = scored["panelist"][scored["experience_class"] == CLASS_NAMES[-1]]
    link, claims = _link_with_experience(table.drop(index=experts.unique()))
    return ReviewerTrends(
        table.reset_index(),
        is_panel=False,
        finding=f"{_describe_lowest(table['trust'])} {link}",
        claims=claims,
        method=(
            "Each reviewer's scores were averaged over all products, and correlated by rank with "
            "their mean experience, leaving out the most experienced class, which sets the medoid. "
            "The trend is the change along a least-squares line of trust on experience, from their "
            "first review to their last."
        ),
    )


def _trends(scored: pd.DataFrame) -> pd.Series:
    panelist = scored["panelist"]
    experience = scored["experience"].groupby(panelist)
    time = scored["experience"] - experience.transform("mean")
    squares = (time**2).groupby(panelist).sum()
    slope = (time * scored["trust"]).groupby(panelist).sum() / squares.where(squares > 0)
    return slope * (experience.max() - experience.min())


def _describe_lowest(trust: pd.Series) -> str:
    """Name nobody who is tied with someone left unnamed."""
    shown = trust.round().sort_values(kind="stable")
    if shown.nunique() == 1:
        return f"Every reviewer's mean trust is {shown.iloc[0]:.0f}."
    lowest = shown[shown < shown.iloc[min(_N_LOWEST, len(shown) - 1)]]
    if lowest.empty:
        n_tied = (shown == shown.min()).sum()
        return f"{n_tied:,} reviewers share the lowest mean trust, {shown.min():.0f}."
    names = listing(f"{called('reviewer', name)} ({mean:.0f})" for name, mean in lowest.items())
    return f"Mean trust is lowest for {names}."


def _link_with_experience(table: pd.DataFrame) -> tuple[str, tuple[Claim, ...]]:
    known = table[["experience", "trust"]].dropna().round(9)
    if len(known) < _FEWEST_TO_CORRELATE or (known.nunique() < 2).any():
        needs = f"{_FEWEST_TO_CORRELATE} reviewers below the top class who differ in both"
        return f"This design cannot tell whether trust follows experience, and needs {needs}.", ()
    r = known["trust"].rank().corr(known["experience"].rank())
    z, se = np.arctanh(np.clip(r, -0.999999, 0.999999)), np.sqrt(1.06 / (len(known) - 3))
    p = float(2 * special.ndtr(-abs(z) / se))
    if p >= ALPHA:
        missed = np.tanh(abs(z) + special.ndtri(1 - ALPHA / 2) * se)
        return (
            "No link was found between trust and experience, though a rank correlation of up to "
            f"{missed:.2f} could be missed.",
            (),
        )
    sentence = (
        "Among those who do not set the standard, more experienced reviewers have "
        f"{'higher' if r > 0 else 'lower'} trust (rank correlation {r:.2f}, {p_text(p)})."
    )
    return sentence, (Claim("reviewers/experience", sentence, p),)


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
        sentences.append("To say which batch is off, choose a reference batch.")
    return BatchProfiles(
        deviations[["batch", "attribute", "deviation", "is_off", "varies"]],
        len(reviews),
        shifts["reference"].max(),
        finding=" ".join(sentences).strip(),
        claims=tuple(claims),
        method=batches.METHOD,
    )
