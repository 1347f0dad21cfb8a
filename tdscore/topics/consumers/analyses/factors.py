"""Does liking go with a product factor, such as origin or dose?"""

from dataclasses import dataclass

import pandas as pd

from tdscore.data import SIZE, Claim, LikingScores, Result, codes_of, listing, require, spoken
from tdscore.stats.factors import (
    factor_outcome,
    factor_tests,
    in_shared_conditions,
    unknown_factor_notes,
)
from tdscore.stats.mixed import MixedFit, f_text, fit_mixed
from tdscore.stats.testing import corrected


@dataclass(frozen=True, eq=False)
class LikingFactors(Result):
    """`tests`: factor, f, df1, df2, p, gap (between its extreme levels), highest, lowest,
    p_adjusted, differs. `products`: factor, level, product, liking.
    """

    tests: pd.DataFrame
    products: pd.DataFrame


def liking_by_factor(
    liking: LikingScores, factors: pd.DataFrame, alpha: float = 0.05
) -> LikingFactors:
    """Test each product factor on `liking`, allowing for the others, at the level `alpha`.

    `factors` has a row per product and a column per factor. The error is the variation among
    products. A product counts once, with its mean over the conditions that all products share.
    """
    require(len(factors.columns), "There is no product factor. Add one on the Data page.")
    fit = _fit_products(liking)
    factors = factors.reindex(liking.products)
    tests = corrected(factor_tests(fit, factors)[0], alpha)
    means = pd.DataFrame({"product": liking.products, "liking": fit.means})
    products = pd.concat(
        means.assign(factor=name, level=factors[name].to_numpy()) for name in factors
    )
    effects = list(map(_claim, tests.sort_values("p").to_dict("records")))
    return LikingFactors(
        tests,
        products[["factor", "level", "product", "liking"]].dropna().reset_index(drop=True),
        outcome=factor_outcome(effects, tests, liking.ratings["score"], alpha, True, "liking"),
        method=(
            f"The products' adjusted mean liking was analysed in an additive model of "
            f"{listing(factors.columns)}, against the variation left among products, with "
            f"Benjamini and Hochberg's correction (α = {alpha:g}). A factor with over three "
            "numbers is a slope."
        ),
        settings={"alpha": alpha},
        notes=unknown_factor_notes(factors),
    )


def _fit_products(liking: LikingScores) -> MixedFit:
    ratings = liking.ratings
    if liking.multi_condition_products:
        ratings = ratings[in_shared_conditions(ratings)]
    product = codes_of(ratings["product"], liking.products)
    consumer = codes_of(ratings["consumer"], liking.people)
    return fit_mixed(ratings[["score"]].to_numpy(), product, consumer)[0]


def _claim(test: dict) -> Claim:
    factor, highest, lowest = spoken(test["factor"]), test["highest"], test["lowest"]
    direction = f"is {SIZE} higher where {factor} is {highest} than {lowest}"
    if test["df1"] > 1:
        direction = f"depends on {factor}, with {highest} {SIZE} above {lowest}"
    return Claim(
        f"liking_factors/{test['factor']}",
        "Liking",
        direction,
        "",
        test["p_adjusted"],
        test["p"],
        test["gap"],
        statistic=f"{factor}: {f_text(test['f'], test['df1'], test['df2'])}",
    )
