"""Mean liking of each product, with its test and Tukey letters."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    SIZE,
    Claim,
    FloatArray,
    LikingScores,
    Limit,
    Outcome,
    Result,
    analysis,
    called,
    codes_of,
    described,
    listing,
    p_text,
    tested,
)
from tdscore.data.outcome import HEADLINE_WORDS
from tdscore.stats.anova import ProductEffect, anova_table, product_effect
from tdscore.stats.comparisons import (
    ADJUSTED,
    ONE_PRODUCT,
    UNLINKED,
    pair_letters,
    pair_tests,
    unlinked_notes,
    widest_difference,
)
from tdscore.stats.mixed import Differences, MixedFit, ProductTest, fit_mixed
from tdscore.stats.tukey import POST_HOC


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
def liking_means(
    liking: LikingScores, alpha: float = 0.05, *, post_hoc: str = "tukey"
) -> LikingMeans:
    """Compare the products' mean liking, adjusted for who rated what, at the level `alpha`.

    Products that share a letter are not shown to differ. Pairs are compared only where the
    products differ overall.

    `liking` holds the consumers' scores. `post_hoc` is "tukey" for Tukey HSD or "lsd" for
    Fisher's LSD.
    """
    fit, test, is_adjusted = fit_liking(liking)
    half_width = _half_widths(fit, alpha)
    pair_p = np.maximum(pair_tests(fit, post_hoc), test.p)
    means = pd.DataFrame(
        {
            "product": liking.products,
            "n": np.bincount(codes_of(liking.scores["product"], liking.products)),
            "liking": fit.means,
            "letters": pair_letters(fit, pair_p, alpha),
            "lower": fit.means - half_width,
            "upper": fit.means + half_width,
        }
    ).sort_values("liking", ascending=False, kind="stable")
    return LikingMeans(
        means.reset_index(drop=True),
        pd.DataFrame([asdict(test)]),
        len(liking.people),
        outcome=_outcome(liking, means, fit, test, pair_p, alpha, post_hoc),
        method=(
            "Liking was analysed by "
            + (
                "a mixed model with consumers as a random effect (REML, Satterthwaite's df)"
                if fit.within_people
                else "one-way ANOVA"
            )
            + f", followed by {POST_HOC[post_hoc]} (α = {alpha:g})."
            + (" The products had to differ within consumers too." if is_adjusted else "")
        ),
        notes=((ADJUSTED,) if is_adjusted else ()) + unlinked_notes([fit], liking.products),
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
    """Return each mean's half width, from the differences, which have √2 times its error."""
    if len(fit.means) == 1:
        return stats.t.ppf(1 - alpha / 2, fit.df_residual) * np.sqrt(fit.covariance[0])
    of_pairs = pd.DataFrame(fit.differences().half_width(1 - alpha))
    return np.sqrt((of_pairs**2).mean().to_numpy() / 2)


def _weaker(mixed: ProductTest, within: ProductEffect) -> ProductTest:
    """Return the mixed model's test, or that within people if it is weaker.

    The mixed model also compares between people, which misleads where groups of generous raters
    got certain products. So a difference has to show within people as well.
    """
    if within.within_people and within.p[0] > mixed.p:
        return ProductTest(within.f[0], within.df_product, within.df_error, within.p[0])
    return mixed


def liking_anova(liking: LikingScores) -> pd.DataFrame:
    """Return the `anova_table` of the scores."""
    scores = liking.scores
    product, consumer = (pd.factorize(scores[column])[0] for column in ("product", "consumer"))
    return anova_table(scores["score"].to_numpy(), product, consumer, "Consumer")


def _outcome(
    liking: LikingScores,
    means: pd.DataFrame,
    fit: MixedFit,
    test: ProductTest,
    pair_p: FloatArray,
    alpha: float,
    post_hoc: str,
) -> Outcome:
    if len(fit.means) == 1:
        return described(f"Mean liking is {fit.means[0]:.1f}.", ONE_PRODUCT)
    if fit.is_constant:
        return described(f"Every score is {fit.means[0]:g}, so nothing tells the products apart.")
    model = f"{'Mixed' if fit.within_people else 'One-way'} ANOVA"
    effects = [
        Claim(
            "liking_means/products",
            "The products",
            "differ in liking",
            "",
            test.p,
            statistic=str(test),
        )
    ]
    details: list[str] = []
    if test.p < alpha:
        top, pairs, details = _standing(means, fit.differences(), pair_p, alpha)
        effects = [*top, *effects, *pairs]
        if top:
            model += f", {test}, {p_text(test.p)}; {POST_HOC[post_hoc]}"
    return tested(
        effects,
        alpha,
        sought="difference in liking",
        test=model,
        needs="several consumers",
        limit=Limit.of_scores(widest_difference([fit], alpha), liking.ratings["score"]),
        details=details,
        caution=UNLINKED if unlinked_notes([fit], liking.products) else "",
    )


def _standing(
    means: pd.DataFrame, gaps: Differences, pair_p: FloatArray, alpha: float
) -> tuple[list[Claim], list[Claim], list[str]]:
    """Return the claim on who is on top, if any, those on whom the leaders beat, and details.

    `means` is sorted, and its index gives each product's place in `gaps` and `pair_p`. A product
    is liked most only if it is told from every other. Otherwise there is a top group.
    """
    names, scores = means["product"].map(lambda name: called("product", name)), means["liking"]
    leaders = means.index[scores == scores.max()]
    p_against = pd.Series(pair_p[leaders].max(axis=0))[means.index]
    beaten, group = means.index[p_against < alpha], means.index[~(p_against < alpha)]
    half_width = gaps.half_width(1 - alpha)

    def above(key: str, direction: str, leader: int, other: int, p: float) -> Claim:
        gap, margin = gaps.estimate[leader, other], half_width[leader, other]
        alone = float(gaps.p[leader, other])
        return Claim(
            key, names[leader], direction, names[other], p, alone, gap, gap - margin, gap + margin
        )

    def scored(products: pd.Index, most: int) -> str:
        return listing((f"{names[n]} ({scores[n]:.1f})" for n in products), most)

    pairs = [
        above(
            f"liking_means/{means['product'][leader]}/{means['product'][other]}",
            "is liked more than",
            leader,
            other,
            pair_p[leader, other],
        )
        for leader in leaders
        for other in beaten
    ]
    lowest = f"The mean is lowest for {scored(means.index[scores == scores.min()], 2)}."
    if beaten.empty:
        highest = (
            f"No pair differs significantly, but the mean is highest for {scored(leaders, 2)}."
        )
        return [], [], [highest, lowest]
    p = float(p_against[beaten].max())
    if len(group) == 1:
        key = f"liking_means/most/{means['product'][group[0]]}"
        direction = f"is liked most ({scores.max():.1f}), {SIZE} ahead of"
        return [above(key, direction, group[0], beaten[0], p)], pairs, [lowest]
    who, share = listing(names[group]), "share the top group in liking"
    rivals = (
        f"There is no clear winner: their means are {listing(scores[group].map('{:.1f}'.format))}."
    )
    if len(f"{who} {share}".split()) > HEADLINE_WORDS:
        who, share = f"{len(group)} of {len(means)} products", f"{share}, with no clear winner"
        rivals = f"That group is {scored(group, 6)}."
    top = Claim("liking_means/top group", who, share, "", p, statistic="leader against the rest")
    last = means.index[-1]
    p_last = float(pair_p[last, group].max())
    if len(beaten) > 1 or len(group) == 2 or p_last >= alpha:
        return [top], pairs, [rivals, lowest]
    direction = f"is liked least ({scores[last]:.1f}), {SIZE} behind"
    least = above(
        f"liking_means/least/{means['product'][last]}", direction, last, group[-1], p_last
    )
    return [least, top], pairs, ["Among the others there is no clear winner."]
