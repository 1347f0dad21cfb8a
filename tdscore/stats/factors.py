"""Product factors, tested against the variation among the products themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    BoolArray,
    Claim,
    FloatArray,
    Limit,
    Note,
    Outcome,
    listing,
    require,
    spoken,
    tested,
)
from tdscore.stats.mixed import MixedFit, ProductTest
from tdscore.stats.testing import correction


def as_factor(values: pd.Series) -> pd.Series:
    """Return text as numbers if it is a quantity, such as price: over three distinct numbers."""
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    is_quantity = np.isfinite(numbers).sum() == values.count() and numbers.nunique() > 3
    return numbers if is_quantity else values


def factor_tests(fit: MixedFit, factors: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test each column of `factors`, allowing for the others. Its rows are the fit's products.

    Return the tests (factor, f, df1, df2, p, gap, highest, lowest), in which the gap is between
    the two extreme levels, and the effects (factor, level, effect).
    """
    columns = {str(name): as_factor(values) for name, values in factors.items()}
    tests, effects = [], []
    for name, factor in columns.items():
        beside = [values for other, values in columns.items() if other != name]
        test, ends = factor_test(fit, factor, beside), (np.nan, "", "")
        if not np.isnan(test.p):
            own = _level_effects(fit, factor, beside)
            own = own.rename(lambda level: f"{level:g}" if isinstance(level, float) else level)
            ranked = own.sort_values(kind="stable").index
            ends = (own.max() - own.min(), ranked[-1], ranked[0])
            effects += [(name, level, effect) for level, effect in own.items()]
        tests.append((name, *astuple(test), *ends))
    return (
        pd.DataFrame(tests, columns=["factor", "f", "df1", "df2", "p", "gap", "highest", "lowest"]),
        pd.DataFrame(effects, columns=["factor", "level", "effect"]),
    )


def factor_test(fit: MixedFit, factor: pd.Series, beside: Sequence[pd.Series] = ()) -> ProductTest:
    """Test whether the products' means go with a factor, allowing for those `beside` it.

    Each series has a value per product of the fit, in its order, with NaN where unknown. Text is
    levels, and floats are a slope. The error is the variation among products that the factors
    leave, and no less than the means' own. Against people's error, any split of products that
    differ would be significant. All is NaN where no products are left to show that variation.
    """
    is_known = _known(fit, factor, *beside)
    if is_known.sum() < 3:
        return ProductTest()
    means = fit.means[is_known] - fit.means[is_known].mean()
    without = _allowed_for(fit, beside, is_known)
    rss_without, df_without = _residual(without, means)
    rss, df2 = _residual(np.column_stack([without, _columns(factor[is_known])]), means)
    df1 = df_without - df2
    if not df1 or not df2 or np.ptp(means) < 1e-9:
        return ProductTest()
    covariance = fit.covariance[np.ix_(is_known, is_known)]
    error_left = np.trace(covariance - without @ np.linalg.pinv(without) @ covariance) / df_without
    f = max(rss_without - rss, 0) / df1 / np.nanmax([rss / df2, error_left, 1e-12])
    return ProductTest(float(f), df1, df2, float(stats.f.sf(f, df1, df2)))


def _level_effects(fit: MixedFit, factor: pd.Series, beside: Sequence[pd.Series]) -> pd.Series:
    """Return how far each level lies from the average product, in the model of `factor_test`.

    A quantity's levels are its lowest and highest values.
    """
    is_known = _known(fit, factor, *beside)
    own = factor[is_known]
    columns = _columns(own)
    design = np.column_stack([columns, _allowed_for(fit, beside, is_known)])
    coefficients = np.linalg.lstsq(design, fit.means[is_known], rcond=1e-10)[0]
    fitted = columns @ coefficients[: columns.shape[1]]
    effects = pd.Series(fitted - fitted.mean(), own.to_numpy()).groupby(level=0).first()
    return effects.iloc[[0, -1]] if pd.api.types.is_float_dtype(factor) else effects


def largest_missed(gap: Any, test: Mapping[str, Any] | pd.DataFrame, alpha: float) -> Any:
    """Return the upper limit of the `gap` between levels, from the test's f, df1 and df2.

    A gap's standard error is the gap over √F, exactly so with two levels.
    """
    critical = stats.f.ppf(1 - alpha, test["df1"], test["df2"])
    return gap * (1 + np.sqrt(critical / np.maximum(test["f"], 1e-30)))


def factor_outcome(
    effects: Sequence[Claim],
    tests: pd.DataFrame,
    scores: pd.Series,
    alpha: float,
    correct: bool,
    on: str,
) -> Outcome:
    """Judge the `effects` `on` something, of `tests`: factor, f, df1, df2, p, differs and gap."""
    by_factor = tests.groupby(tests["factor"].map(spoken), sort=False)
    is_tested, differs = by_factor["p"].count() > 0, by_factor["differs"].any()
    names = differs.index[is_tested] if is_tested.any() else differs.index
    rest = []
    if differs.any() and (unshown := list(differs.index[is_tested & ~differs])):
        rest.append(f"no significant effect of {' or '.join(unshown)}")
    if is_tested.any() and (untested := list(differs.index[~is_tested])):
        rest.append(f"no way to test {' or '.join(untested)}")
    return tested(
        effects,
        alpha,
        sought=f"effect of {' or '.join(names)} on {on}",
        test=f"ANOVA of the products' means, {correction(correct)}",
        needs="several products at a level, and levels that no other chosen factor repeats",
        limit=Limit.of_scores(
            largest_missed(tests["gap"].astype(float), tests, alpha).max(), scores
        ),
        caution=f"These products show {', and '.join(rest)}." if rest else "",
    )


def unknown_factor_notes(factors: pd.DataFrame) -> tuple[Note, ...]:
    """Name the products, in the rows of `factors`, that lack one."""
    unknown = listing(factors.index[factors.isna().any(axis=1)])
    return (Note(f"Left out, since a factor is not known for them: {unknown}."),) if unknown else ()


def in_shared_conditions(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows of the conditions that all products were tasted in."""
    served = pd.crosstab(rows["product"], rows["condition"]) > 0
    shared = served.columns[served.all()]
    require(len(shared), "Testing a factor needs a condition that all products were tasted in.")
    return rows["condition"].isin(shared)


def _known(fit: MixedFit, *factors: pd.Series) -> BoolArray:
    return np.all([~np.isnan(fit.means), *(factor.notna() for factor in factors)], axis=0)


def _allowed_for(fit: MixedFit, beside: Sequence[pd.Series], is_known: BoolArray) -> FloatArray:
    """Return a column for each linked set of products, and those of the other factors."""
    sets = np.equal.outer(fit.sets[is_known], np.unique(fit.sets[is_known])).astype(float)
    return np.column_stack([sets, *(_columns(one[is_known]) for one in beside)])


def _columns(factor: pd.Series) -> FloatArray:
    if pd.api.types.is_float_dtype(factor):
        return (factor - factor.mean()).to_numpy()[:, None]
    codes, levels = pd.factorize(factor)
    return np.eye(len(levels))[codes]


def _residual(design: FloatArray, means: FloatArray) -> tuple[float, int]:
    """Return the sum of squares that the design leaves, and its degrees of freedom."""
    coefficients, _, rank, _ = np.linalg.lstsq(design, means, rcond=1e-10)
    return float(((means - design @ coefficients) ** 2).sum()), len(means) - int(rank)
