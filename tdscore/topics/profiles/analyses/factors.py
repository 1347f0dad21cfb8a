"""Which attributes go with a product factor, such as protein or price."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, Profiles, Result, analysis, listing, require
from tdscore.stats.comparisons import unlinked_notes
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
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import attribute_fits

_EFFECT_COLUMNS = ["factor", "attribute", "level", "effect"]


@dataclass(frozen=True, eq=False)
class FactorEffects(Result):
    """`tests`: factor, attribute, f, df1, df2, p, p_adjusted, differs.

    `effects`: factor, attribute, level, effect, which is in scale points from the average product.
    """

    tests: pd.DataFrame
    effects: pd.DataFrame
    n_products: int


def replicated_factors(factors: pd.DataFrame) -> list[str]:
    """Name the quantities, and the factors with two levels that each have several products."""
    columns = {str(name): as_factor(values) for name, values in factors.items()}
    return [
        name
        for name, values in columns.items()
        if pd.api.types.is_float_dtype(values) or (values.value_counts() > 1).sum() > 1
    ]


def factor_effects(qda: Profiles, factors: pd.DataFrame, alpha: float = 0.05) -> FactorEffects:
    """Test each product factor on each attribute of `qda`, at the level `alpha`.

    `factors` has a row per product and a column per factor, as `study.information.table("product")`
    has. Each is tested allowing for the others, against the variation among products. A product
    counts once, with its mean over the conditions that all products share.
    """
    require(len(factors.columns), "There is no product factor. Add one on the Data page.")
    if qda.multi_condition_products:
        qda = qda.take(in_shared_conditions(qda.evaluations)).with_units(condition="")
    return _effects_on_products(qda, factors, alpha)


@analysis
def _effects_on_products(qda: Profiles, factors: pd.DataFrame, alpha: float) -> FactorEffects:
    factors = factors.reindex(qda.products)
    columns = {str(name): as_factor(values) for name, values in factors.items()}
    fits = attribute_fits(qda)
    tests, effects = _fitted(dict(zip(qda.attributes, fits, strict=True)), columns)
    tests["p_adjusted"] = benjamini_hochberg(tests["p"].to_numpy())
    tests["differs"] = tests["p_adjusted"] < alpha
    span = max(fit.span for fit in fits)
    clear = tests[tests["differs"]].sort_values("p")
    return FactorEffects(
        tests,
        effects,
        len(factors.dropna()),
        finding=" ".join(_finding(name, tests, effects, span, alpha) for name in columns),
        method=(
            "The products' adjusted means were analysed in an additive model of "
            f"{listing(columns)}. Each factor was tested, allowing for any other, against the "
            "variation left among products, with Benjamini and Hochberg's correction over factors "
            f"and attributes (α = {alpha:g}). A factor with over three numeric values is a slope."
        ),
        notes=(*unlinked_notes(fits, qda.products), *unknown_factor_notes(factors)),
        claims=tuple(_claim(row, effects) for row in clear.to_dict("records")),
    )


def _fitted(
    fits: dict[str, MixedFit], factors: dict[str, pd.Series]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    tests, effects = [], []
    for name, factor in factors.items():
        beside = [values for other, values in factors.items() if other != name]
        for attribute, fit in fits.items():
            test = factor_test(fit, factor, beside)
            tests.append({"factor": name, "attribute": attribute, **asdict(test)})
            if not np.isnan(test.p):
                effects += [
                    (name, attribute, f"{level:g}" if isinstance(level, float) else level, effect)
                    for level, effect in level_effects(fit, factor, beside).items()
                ]
    return pd.DataFrame(tests), pd.DataFrame(effects, columns=_EFFECT_COLUMNS)


def _claim(test: dict, effects: pd.DataFrame) -> Claim:
    factor, attribute = test["factor"], test["attribute"]
    own = effects[(effects["factor"] == factor) & (effects["attribute"] == attribute)]
    sentence = f"{attribute} varies with {factor}."
    if len(own) == 2:
        low, high = own.sort_values("effect")["level"]
        sentence = f"{attribute} is higher where {factor} is {high} than where it is {low}."
    return Claim(f"qda_factors/{factor}/{attribute}", sentence, test["p_adjusted"])


def _finding(
    factor: str, tests: pd.DataFrame, effects: pd.DataFrame, span: float, alpha: float
) -> str:
    own = tests[tests["factor"] == factor].dropna(subset="p").sort_values("p")
    if own.empty:
        return cannot_test(factor)
    if own["differs"].any():
        return f"{factor} goes with {listing(own['attribute'][own['differs']], 3)}."
    by_attribute = effects[effects["factor"] == factor].groupby("attribute")["effect"]
    gap = by_attribute.max() - by_attribute.min()
    largest = largest_missed(gap, own.set_index("attribute"), alpha).max()
    return f"No attribute was found to go with {factor}, {could_miss_effect(largest, span)}."
