"""Does liking go with a product factor, such as origin or dose?"""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, LikingScores, Result, codes_of, listing, require
from tdscore.stats.factors import (
    as_factor,
    cannot_test,
    could_miss_effect,
    factor_test,
    in_shared_conditions,
    largest_missed,
    level_effects,
    unknown_factor_notes,
)
from tdscore.stats.mixed import MixedFit, fit_mixed
from tdscore.stats.testing import benjamini_hochberg, p_text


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
    columns = {str(name): as_factor(values) for name, values in factors.items()}
    tests = pd.DataFrame([_test(fit, name, columns) for name in columns])
    tests["p_adjusted"] = benjamini_hochberg(tests["p"].to_numpy())
    tests["differs"] = tests["p_adjusted"] < alpha
    means = pd.DataFrame({"product": liking.products, "liking": fit.means})
    products = pd.concat(
        means.assign(factor=name, level=factors[name].to_numpy()) for name in factors
    )
    rows = tests.sort_values("p").to_dict("records")
    return LikingFactors(
        tests,
        products[["factor", "level", "product", "liking"]].dropna().reset_index(drop=True),
        finding=" ".join(_finding(row, fit.span, alpha) for row in rows),
        method=(
            f"The products' adjusted mean liking was analysed in an additive model of "
            f"{listing(columns)}, against the variation left among products, with Benjamini and "
            f"Hochberg's correction (α = {alpha:g}). A factor with over three numbers is a slope."
        ),
        settings={"alpha": alpha},
        notes=unknown_factor_notes(factors),
        claims=tuple(
            Claim(f"liking_factors/{row['factor']}", f"{_effect(row)}.", row["p_adjusted"])
            for row in rows
            if row["differs"]
        ),
    )


def _fit_products(liking: LikingScores) -> MixedFit:
    ratings = liking.ratings
    if liking.multi_condition_products:
        ratings = ratings[in_shared_conditions(ratings)]
    product = codes_of(ratings["product"], liking.products)
    consumer = codes_of(ratings["consumer"], liking.people)
    return fit_mixed(ratings[["score"]].to_numpy(), product, consumer)[0]


def _test(fit: MixedFit, name: str, factors: dict[str, pd.Series]) -> dict:
    beside = [values for other, values in factors.items() if other != name]
    test = factor_test(fit, factors[name], beside)
    row = {"factor": name, **asdict(test), "gap": np.nan, "highest": "", "lowest": ""}
    if np.isnan(test.p):
        return row
    effects = level_effects(fit, factors[name], beside)
    effects = effects.rename(lambda level: f"{level:g}" if isinstance(level, float) else level)
    gap = effects.max() - effects.min()
    return row | {"gap": gap, "highest": effects.idxmax(), "lowest": effects.idxmin()}


def _effect(test: dict) -> str:
    if test["df1"] > 1:
        return f"Liking varies with {test['factor']}"
    return (
        f"Products are liked more where {test['factor']} is {test['highest']} than where it is "
        f"{test['lowest']}"
    )


def _finding(test: dict, span: float, alpha: float) -> str:
    if np.isnan(test["p"]):
        return cannot_test(test["factor"])
    if test["differs"]:
        size = "by up to" if test["df1"] > 1 else "by"
        return f"{_effect(test)}, {size} {test['gap']:.2f} points ({p_text(test['p_adjusted'])})."
    missed = could_miss_effect(largest_missed(test["gap"], test, alpha), span)
    return f"Liking was not found to go with {test['factor']}, {missed}."
