"""Mean liking of each product, with its test and Tukey letters."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    Claim,
    FloatArray,
    LikingScores,
    Result,
    analysis,
    called,
    codes_of,
    listing,
)
from tdscore.stats.anova import ProductEffect, product_effect
from tdscore.stats.comparisons import (
    ADJUSTED,
    ONE_PRODUCT,
    could_be_missed,
    tukey_letters,
    tukey_pairs,
    unlinked_notes,
)
from tdscore.stats.mixed import MixedFit, ProductTest, fit_mixed
from tdscore.stats.testing import p_text


@dataclass(frozen=True, eq=False)
class LikingMeans(Result):
    """`means`: product, n, liking (adjusted), letters, lower, upper; the highest first.

    The interval leaves out how generous each consumer is, as a comparison of products does.

    `anova`: f, df1, df2, p.
    """

    means: pd.DataFrame
    anova: pd.DataFrame
    n_consumers: int


@analysis
def liking_means(liking: LikingScores, alpha: float = 0.05) -> LikingMeans:
    """Compare the products' mean liking, adjusted for who rated what, at the level `alpha`.

    Products that share a letter are not shown to differ. Pairs are compared only where the
    products differ overall.

    `liking` holds the consumers' scores.
    """
    fit, test, is_adjusted = fit_liking(liking)
    half_width = _half_widths(fit, alpha)
    pair_p = np.maximum(tukey_pairs(fit), test.p)
    means = pd.DataFrame(
        {
            "product": liking.products,
            "n": np.bincount(codes_of(liking.scores["product"], liking.products)),
            "liking": fit.means.round(10),
            "letters": tukey_letters(fit, pair_p, alpha),
            "lower": fit.means - half_width,
            "upper": fit.means + half_width,
        }
    ).sort_values("liking", ascending=False, kind="stable")
    if test.p < alpha:
        finding, claims = _liking_differs(means, test.p, pair_p, alpha)
    else:
        finding, claims = _liking_alike(fit, test.p, alpha), []
    return LikingMeans(
        means.reset_index(drop=True),
        pd.DataFrame([asdict(test)]),
        len(liking.people),
        finding=finding,
        method=(
            "Liking was analysed by "
            + (
                "a mixed model with consumers as a random effect (REML, Satterthwaite's df)"
                if fit.within_people
                else "one-way ANOVA"
            )
            + f", followed by Tukey's test (α = {alpha:g})."
            + (" The products had to differ within consumers too." if is_adjusted else "")
        ),
        notes=((ADJUSTED,) if is_adjusted else ()) + unlinked_notes([fit], liking.products),
        claims=tuple(claims),
    )


def fit_liking(liking: LikingScores) -> tuple[MixedFit, ProductTest, bool]:
    """Return the products' fit, their test, and whether the means needed adjusting."""
    ratings = liking.ratings
    scores = ratings[["score"]].to_numpy()
    product = codes_of(ratings["product"], liking.products)
    consumer = codes_of(ratings["consumer"], liking.people)
    [fit] = fit_mixed(scores, product, consumer)
    test = fit.product_test()
    is_adjusted = fit.within_people and len(scores) < len(liking.products) * len(liking.people)
    if is_adjusted:
        test = _weaker(test, product_effect(scores, product, consumer))
    return fit, test, is_adjusted


def _half_widths(fit: MixedFit, alpha: float) -> FloatArray:
    """A difference has √2 times the error of each of its two means."""
    if len(fit.means) == 1:
        return special.stdtrit(fit.df_residual, 1 - alpha / 2) * np.sqrt(fit.covariance[0])
    of_pairs = pd.DataFrame(fit.differences().half_width(1 - alpha))
    return np.sqrt((of_pairs**2).mean().to_numpy() / 2)


def _weaker(mixed: ProductTest, within: ProductEffect) -> ProductTest:
    """The mixed model also compares between people, which misleads where groups of generous raters
    got certain products. So a difference has to show within people as well.
    """
    if within.within_people and within.p[0] > mixed.p:
        return ProductTest(within.f[0], within.df_product, within.df_error, within.p[0])
    return mixed


def _liking_differs(
    means: pd.DataFrame, p: float, pair_p: FloatArray, alpha: float
) -> tuple[str, list[Claim]]:
    """`means` is sorted, and its index gives each product's place in `pair_p`."""
    names = means["product"].map(lambda name: called("product", name))
    highest = means["liking"].iloc[0]
    leaders = means.index[means["liking"] == highest]
    others = means.index[len(leaders) :]
    p_against = pd.Series(pair_p[np.ix_(leaders, others)].max(axis=0), others)
    beaten, rivals = others[p_against < alpha], others[~(p_against < alpha)]
    headline = _who_leads(names[leaders].tolist(), len(beaten), len(others))
    claims = [Claim("liking_means/products", headline, p)] + [
        Claim(
            f"liking_means/{means['product'][leader]}/{means['product'][other]}",
            f"{names[leader]} is liked more than {names[other]}.",
            float(pair_p[leader, other]),
        )
        for leader in leaders
        for other in beaten
    ]
    if beaten.empty:
        standing = "but not clearly above any other product"
    elif rivals.empty:
        standing = f"clearly above {'all others' if len(beaten) > 1 else names[beaten[0]]}"
    else:
        standing = f"clearly above all others except {listing(names[rivals], 12)}"
        if len(beaten) <= len(rivals):
            standing = f"but is clearly above only {listing(names[beaten], 12)}"
    lead = f"{listing(names[leaders])} {'has' if len(leaders) == 1 else 'share'} the highest mean"
    overall = f"The products differ in liking ({p_text(p)})."
    return f"{overall} {lead} ({highest:.2f}), {standing}.", claims


def _who_leads(leaders: list[str], n_beaten: int, n_others: int) -> str:
    """A product is liked most only if it is told from every other."""
    if not n_beaten:
        return "The products differ in liking, but none clearly leads."
    who, is_alone = listing(leaders, 3), len(leaders) == 1
    if n_beaten < n_others:
        return (
            f"{who} {'leads' if is_alone else 'lead'} in liking, clearly ahead of {n_beaten} of "
            f"the {n_others} other products."
        )
    if is_alone and n_others == 1:
        return f"{who} is the better liked of the two products."
    return f"{who} {'is' if is_alone else 'are'} liked most."


def _liking_alike(fit: MixedFit, p: float, alpha: float) -> str:
    if len(fit.means) == 1:
        return f"Mean liking is {fit.means[0]:.2f}. {ONE_PRODUCT}"
    if fit.is_constant:
        return f"Every score is {fit.means[0]:g}, so nothing tells the products apart."
    if np.isnan(p):
        return "This design cannot tell whether liking differs, and needs several consumers."
    return f"No difference in liking was found ({p_text(p)}){could_be_missed([fit], alpha)}."
