"""Which attributes go with a product factor, such as protein or price."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tdscore.data import (
    Claim,
    Profiles,
    Result,
    analysis,
    codes_of,
    in_order,
    listing,
    require,
    spoken,
)
from tdscore.stats.comparisons import unlinked_notes
from tdscore.stats.factors import (
    as_factor,
    factor_outcome,
    factor_tests,
    in_shared_conditions,
    unknown_factor_notes,
)
from tdscore.stats.mixed import f_text
from tdscore.stats.testing import corrected, correction_over
from tdscore.topics.profiles.analyses.means import attribute_fits


@dataclass(frozen=True, eq=False)
class FactorEffects(Result):
    """`tests`: factor, attribute, f, df1, df2, p, p_adjusted, differs, significance.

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


def factor_effects(
    qda: Profiles, factors: pd.DataFrame, alpha: float = 0.05, *, correct: bool = True
) -> FactorEffects:
    """Test each product factor on each attribute of `qda`, at the level `alpha`.

    `factors` has a row per product and a column per factor, as `study.information.table("product")`
    has. Each is tested allowing for the others, against the variation among products. A product
    counts once, with its mean over the conditions that all products share.
    Without `correct`, p is not corrected over the attributes.
    """
    require(len(factors.columns), "There is no product factor. Add one on the Data page.")
    if qda.multi_condition_products:
        qda = qda.take(in_shared_conditions(qda.evaluations)).with_units(condition="")
    return _effects_on_products(qda, factors, alpha, correct)


@analysis
def _effects_on_products(
    qda: Profiles, factors: pd.DataFrame, alpha: float, correct: bool
) -> FactorEffects:
    factors = factors.reindex(qda.products)
    fits = attribute_fits(qda)
    each = zip(*(factor_tests(fit, factors) for fit in fits), strict=True)
    tests, effects = (_by_factor(tables, qda.attributes, factors) for tables in each)
    sized = corrected(tests, alpha, correct)
    return FactorEffects(
        sized.drop(columns=["gap", "highest", "lowest"]),
        effects,
        len(factors.dropna()),
        outcome=factor_outcome(
            [_claim(row) for row in sized.sort_values("p").to_dict("records")],
            sized,
            qda.ratings["score"],
            alpha,
            correct,
            "the profile",
        ),
        method=(
            "The products' adjusted means were analysed in an additive model of "
            f"{listing(factors.columns)}. Each factor was tested, allowing for any other, "
            "against the variation left among products, "
            f"{correction_over('factors and attributes', alpha, correct)}. A factor with over "
            "three numeric values is a slope."
        ),
        notes=(*unlinked_notes(fits, qda.products), *unknown_factor_notes(factors)),
    )


def _by_factor(
    tables: Sequence[pd.DataFrame], attributes: Sequence[str], factors: pd.DataFrame
) -> pd.DataFrame:
    """Join the attributes' tables, in the order of the factors."""
    for table, attribute in zip(tables, attributes, strict=True):
        table.insert(1, "attribute", attribute)
    joined = pd.concat([table for table in tables if len(table)] or tables)
    place = codes_of(joined["factor"], list(map(str, factors.columns)))
    return joined.iloc[place.argsort(kind="stable")].reset_index(drop=True)


def _claim(test: dict) -> Claim:
    factor, attribute = test["factor"], test["attribute"]
    subject, direction = spoken(factor), "goes with differences in"
    if test["df1"] == 1:
        # All attributes are told from one level, so that one sentence can list them.
        other, level = in_order([test["lowest"], test["highest"]])
        subject = f"With {spoken(factor)} {level}, not {other}, products"
        direction = f"have {'more' if level == test['highest'] else 'less'}"
    return Claim(
        f"qda_factors/{factor}/{attribute}",
        subject,
        direction,
        attribute,
        test["p_adjusted"],
        test["p"],
        test["gap"],
        statistic=f_text(test["f"], test["df1"], test["df2"]),
    )
