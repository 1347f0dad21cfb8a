"""One product's trust-weighted profile, and what sets it apart from the other products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, Profiles, Result, analysis, called, count, listing
from tdscore.stats.comparisons import unlinked_notes
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import attribute_fits
from tdscore.topics.trust.analyses.batches import batch_claims, describe_batches
from tdscore.topics.trust.analyses.reviewers import reviews_of
from tdscore.topics.trust.analyses.scoring import ALPHA
from tdscore.topics.trust.analyses.trust import TrustScores

_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class TrustedProfile(Result):
    """`profile`: attribute, mean, weighted_mean, medoid, other_products (the average of their
    weighted means), p_adjusted (of the difference from them). `reviews` are the product's own.
    """

    profile: pd.DataFrame
    reviews: pd.DataFrame


@analysis
def trusted_profile(trust: TrustScores, qda: Profiles, product: str) -> TrustedProfile:
    """Set one product's means against the average of the other products'."""
    reviews = reviews_of(trust, product)
    fits = attribute_fits(qda)
    own = _against_the_others(trust, fits).query("product == @product")
    name = called("product", product)
    gap = own["weighted_mean"] - own["other_products"]
    # The test is unweighted, since the weights come from the scores. Both must point one way.
    stands_out = (own["p_adjusted"] < ALPHA) & (gap * own["difference"] > 0)
    apart = own.assign(gap=gap)[stands_out].sort_values("gap", key=abs, ascending=False)
    claims = [
        Claim(
            f"trusted_profile/{product}/{row.attribute}",
            f"{name} has {'more' if row.gap > 0 else 'less'} {row.attribute} than the other "
            "products have on average.",
            row.p_adjusted,
        )
        for row in apart.itertuples()
    ]
    variations = batch_claims(trust.batches[trust.batches["product"] == product])
    sentences = [
        _describe_standing(name, apart) if claims else _describe_no_standing(name, own),
        _describe_weighting(own, trust.products.set_index("product").loc[product]),
        describe_batches(variations),
    ]
    return TrustedProfile(
        own.drop(columns=["product", "difference", "could_miss"]),
        reviews,
        finding=" ".join(sentences).strip(),
        claims=(*claims, *variations),
        method=(
            f"{trust.method} Each product was tested against the average of the others in the "
            "unweighted model, with Benjamini–Hochberg's correction over all products and "
            "attributes."
        ),
        notes=(*unlinked_notes(fits, qda.products), *trust.notes),
    )


def _against_the_others(trust: TrustScores, fits: list[MixedFit]) -> pd.DataFrame:
    """Add to every row of the profiles the linked products' average, and the test against it."""
    profiles = trust.profiles
    contrasts = [fit.against_the_others() for fit in fits]
    difference = np.column_stack([one.estimate for one in contrasts]).ravel()
    half_width = np.column_stack([one.half_width(1 - ALPHA) for one in contrasts]).ravel()
    p = np.column_stack([one.p for one in contrasts]).ravel()
    sets = pd.Series(np.column_stack([fit.sets for fit in fits]).ravel(), profiles.index)
    weighted = profiles["weighted_mean"].groupby([profiles["attribute"], sets])
    n_others = weighted.transform("count") - 1
    others = (weighted.transform("sum") - profiles["weighted_mean"]) / n_others.where(n_others > 0)
    return profiles.assign(
        other_products=others,
        p_adjusted=benjamini_hochberg(p),
        difference=difference,
        could_miss=np.abs(difference) + half_width,
    )


def _describe_standing(name: str, apart: pd.DataFrame) -> str:
    sides = {"higher in": apart[apart["gap"] > 0], "lower in": apart[apart["gap"] < 0]}
    clauses = [
        f"{word} {listing(rows['attribute'], _MOST_NAMED)}"
        for word, rows in sides.items()
        if len(rows)
    ]
    return f"Against the other products' average, {name} is {', and '.join(clauses)}."


def _describe_no_standing(name: str, own: pd.DataFrame) -> str:
    if own["could_miss"].notna().any():
        return (
            f"No difference was found between {name} and the other products' average, though one "
            f"of up to {own['could_miss'].max():.2g} points could be missed."
        )
    needs = "a second product that its tasters also scored"
    if own["other_products"].notna().any():
        needs = "scores that vary"
    return f"This design cannot tell what sets {name} apart, and needs {needs}."


def _describe_weighting(own: pd.DataFrame, product: pd.Series) -> str:
    moved = round((own["weighted_mean"] - own["mean"]).abs().max(), 2)
    effect = f"moves no mean by more than {moved:.2f}" if moved else "leaves the means as they are"
    n_reviews, effective_n = product["n_reviews"], round(product["effective_n"], 0)
    if effective_n < n_reviews:
        effect += f", and makes {count(n_reviews, 'review')} count as {effective_n:,.0f}"
    words = f"Weighting by trust {effect}."
    if np.isfinite(product["weighted_quality"]):
        words += (
            f" Perceived quality is {product['weighted_quality']:.2f} (plain mean "
            f"{product['quality']:.2f})."
        )
    return words
