"""One product's trust-weighted profile, and what sets it apart from the other products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Note, Profiles, Result, analysis, count
from tdscore.methods.trust import ALPHA
from tdscore.stats.comparisons import unlinked_notes
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.character import against_the_average
from tdscore.topics.profiles.analyses.means import attribute_fits
from tdscore.topics.trust.analyses.batches import batch_outcome
from tdscore.topics.trust.analyses.reviewers import reviews_of
from tdscore.topics.trust.analyses.trust import TrustScores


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
    gap = own["weighted_mean"] - own["other_products"]
    # The test is unweighted, since the weights come from the scores. Both must point one way.
    is_opposed = (gap * own["difference"] <= 0) & own["p"].notna()
    rows = own.assign(
        p=own["p"].mask(is_opposed, 1), p_adjusted=own["p_adjusted"].mask(is_opposed, 1)
    )
    outcome = against_the_average("trusted_profile", product, rows, qda, ALPHA, True)
    if variations := batch_outcome(trust.batches[trust.batches["product"] == product]):
        outcome = outcome.beside(variations)
    weighting = Note(_describe_weighting(own, trust.products.set_index("product").loc[product]))
    return TrustedProfile(
        own.drop(columns=["product", "difference", "lower", "upper", "p"]),
        reviews,
        outcome=outcome,
        method=(
            f"{trust.method} Each product was tested against the average of the others in the "
            "unweighted model, with Benjamini–Hochberg's correction over all products and "
            "attributes."
        ),
        notes=(weighting, *unlinked_notes(fits, qda.products), *trust.notes),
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
        lower=difference - half_width,
        upper=difference + half_width,
        p=p,
    )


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
