"""Product means and tests from the mixed model, with Satterthwaite's degrees of freedom."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, stats

from tdscore.data import BoolArray, FloatArray, IntArray
from tdscore.stats import reml
from tdscore.stats.linking import links_of

_VALUES_AT_ONCE = 150_000
_NEGLIGIBLE = 1e-10
_LEAST_EFFICIENCY = 0.65
_FINEST_STEP = 1e-4
# A person variance so large that people's levels are in effect fixed.
_FIXED_PEOPLE = (14.0, 0.0)


@dataclass(frozen=True)
class ProductTest:
    """The F test of the product effect. All are NaN where there is nothing to test."""

    f: float = np.nan
    df1: float = np.nan
    df2: float = np.nan
    p: float = np.nan

    def __str__(self) -> str:
        return f_text(self.f, self.df1, self.df2)


def f_text(f: float, df1: float, df2: float) -> str:
    return f"F({round(df1, 1):g}, {round(df2, 1):g}) = {f:.1f}"


@dataclass(frozen=True, eq=False)
class Differences:
    """Differences between products, in arrays of one shape. `se` is NaN where there is no test."""

    estimate: FloatArray
    se: FloatArray
    df: FloatArray

    @property
    def p(self) -> FloatArray:
        """Each one's own two-sided p."""
        return 2 * stats.t.sf(np.abs(self.estimate) / self.se, self.df)

    def half_width(self, level: float) -> FloatArray:
        """Return half the width of each one's own confidence interval."""
        return stats.t.ppf((1 + level) / 2, self.df) * self.se


@dataclass(frozen=True, eq=False)
class MixedFit:
    """One response's fit. `means` is NaN for a product without scores.

    `covariance` is that of the means, and NaN where the scores are constant or leave no error.
    `covariance_slopes` (2, products, products) is its gradient in the two variance ratios, and
    `ratio_covariance` (2, 2) is theirs. `within_people` and `has_interaction` say that the design
    shows the person and the product × person variance.

    `sets` numbers the sets of products that people link, with -1 for a product without scores.
    Nothing is tested across sets, since the gap between two may be that between their tasters.
    For that reason too, products that are `thinly_linked` are compared only within people.
    """

    means: FloatArray
    covariance: FloatArray
    covariance_slopes: FloatArray
    ratio_covariance: FloatArray
    df_residual: float
    within_people: bool
    has_interaction: bool
    is_constant: bool
    sets: IntArray
    thinly_linked: bool

    @property
    def linked(self) -> BoolArray:
        """Mark the pairs of two products that can be compared: (products, products)."""
        same_set = np.equal.outer(self.sets, self.sets) & (self.sets >= 0)
        return same_set & ~np.eye(len(self.sets), dtype=bool)

    @property
    def span(self) -> float:
        """The gap between the highest and the lowest mean, or 0 with no scores."""
        return float(np.nan_to_num(np.fmax.reduce(self.means) - np.fmin.reduce(self.means)))

    def product_test(self) -> ProductTest:
        """Test that all linked products have one mean, as lmerTest's `anova` does."""
        earlier = np.tril(self.linked)
        later = np.flatnonzero(earlier.any(axis=1))
        if not len(later) or np.isnan(self.covariance).any():
            return ProductTest()
        identity = np.eye(len(self.means))
        contrasts = identity[later] - identity[earlier[later].argmax(axis=1)]
        variance, rotation = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)
        contrasts = rotation.T @ contrasts
        f = np.mean((contrasts @ np.nan_to_num(self.means)) ** 2 / variance)
        df = self._df(variance, ((contrasts @ self.covariance_slopes) * contrasts).sum(axis=2))
        if df.min() > 2:
            expectation = (df / (df - 2)).sum()
            df2 = 2 * expectation / (expectation - len(df))
        else:
            df2 = df.min()
        return ProductTest(float(f), len(df), float(df2), float(stats.f.sf(f, len(df), df2)))

    def differences(self) -> Differences:
        """Give row minus column, for every two products. Their errors hold no person's level."""
        estimate = np.subtract.outer(self.means, self.means)
        variance = np.where(self.linked, _of_differences(self.covariance), np.nan)
        df = self._df(variance, _of_differences(self.covariance_slopes))
        return Differences(estimate, np.sqrt(variance), df)

    def against_the_others(self) -> Differences:
        """Compare each product with the average of the others that it is linked to."""
        n_others = self.linked.sum(axis=1)
        contrasts = np.eye(len(n_others)) - self.linked / n_others.clip(min=1)[:, None]
        estimate = np.where(n_others > 0, contrasts @ np.nan_to_num(self.means), np.nan)
        variance = np.where(n_others > 0, (contrasts @ self.covariance * contrasts).sum(1), np.nan)
        df = self._df(variance, (contrasts @ self.covariance_slopes * contrasts).sum(axis=2))
        return Differences(estimate, np.sqrt(variance), df)

    def _df(self, variance: FloatArray, gradient: FloatArray) -> FloatArray:
        relative = gradient / variance
        from_ratios = np.einsum("i...,ij,j...->...", relative, self.ratio_covariance, relative)
        return (2 / (from_ratios + 2 / max(self.df_residual, 1))).clip(min=1)


def _of_differences(covariance: FloatArray) -> FloatArray:
    own = np.diagonal(covariance, axis1=-2, axis2=-1)
    return own[..., :, None] + own[..., None, :] - 2 * covariance


def fit_mixed(
    values: FloatArray, product: IntArray, person: IntArray, weights: FloatArray | None = None
) -> list[MixedFit]:
    """Fit score ~ product + (1 | person) + (1 | product:person) to each column, by REML.

    `values` is (evaluations, responses), with NaN for a blank. `product` and `person` are codes
    from 0. `weights` are relative precisions, and 0 or NaN leaves an evaluation out. A variance
    that the design cannot show is 0, so anonymous ratings get a one-way test. Checked against
    lmerTest, which differs only where the error would be less than that of rounding the scores.
    """
    shape = (int(person.max()) + 1, int(product.max()) + 1)
    rows = np.arange(len(values))
    in_cell = sparse.csr_array(
        (np.ones(len(rows)), (np.ravel_multi_index((person, product), shape), rows)),
        shape=(shape[0] * shape[1], len(rows)),
    )
    weights = np.ones(len(values)) if weights is None else np.nan_to_num(weights)
    weights = weights / (weights.max() or 1)
    size = max(1, _VALUES_AT_ONCE // max(max(shape) * shape[1], len(values)))
    fits, rounding = [], rounding_variance(values)
    for start in range(0, values.shape[1], size):
        block = values[:, start : start + size]
        is_used = ~np.isnan(block) & (weights > _NEGLIGIBLE)[:, None]
        standard, centre, spread = _standardised(block, is_used)
        weight = np.where(is_used, weights[:, None], 0)
        fits += _fit(*_cells(standard, weight, in_cell, shape), centre, spread, rounding)
    return fits


def rounding_variance(values: FloatArray) -> float:
    """Return step² / 12, for the largest step that all scores are apart by. No error is less."""
    levels = pd.unique(values.ravel())
    steps = np.rint(levels[np.abs(levels) < 1e12] / _FINEST_STEP).astype(np.int64)
    return (_FINEST_STEP * float(np.gcd.reduce(np.diff(steps), initial=0))) ** 2 / 12


def _standardised(
    values: FloatArray, is_used: BoolArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return standard scores, which let one tolerance serve every scale, their centre and SD."""
    used = np.where(is_used, values, 0)
    n_scores = is_used.sum(axis=0).clip(min=1)
    centre = used.sum(axis=0) / n_scores
    centred = np.where(is_used, used - centre, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / n_scores)
    spread[spread <= _NEGLIGIBLE * np.abs(centre)] = 0
    return np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 0), centre, spread


def _cells(
    values: FloatArray, weight: FloatArray, in_cell: sparse.csr_array, shape: tuple[int, int]
) -> tuple[reml.Cells, BoolArray]:
    """Summarise the scores by person and product, and mark the responses with replicates."""
    count = in_cell @ weight
    mean = in_cell @ (weight * values) / np.where(count > 0, count, 1)
    within = (weight * (values - in_cell.T @ mean) ** 2).sum(axis=0)
    # Replicates that never differ are copies, and count once.
    is_replicated = within > _NEGLIGIBLE
    n_scores = in_cell @ np.where(weight > 0, 1.0, 0.0)
    n_counted = np.where(is_replicated, n_scores, n_scores.clip(max=1))
    count = (count * n_counted / n_scores.clip(min=1)).T.reshape(-1, *shape)
    df = n_counted.sum(axis=0) - count.any(axis=1).sum(axis=1)
    return reml.Cells(count, mean.T.reshape(-1, *shape), within, df), is_replicated


def _fit(
    cells: reml.Cells,
    is_replicated: BoolArray,
    centre: FloatArray,
    spread: FloatArray,
    rounding: float,
) -> list[MixedFit]:
    is_filled = cells.count > 0
    is_scored = is_filled.sum(axis=1) > 0
    cells.count[~is_scored.any(axis=1), 0, 0] = 1  # Keeps a blank response solvable.
    links = [links_of(tasted) for tasted in is_filled]
    thinly_linked = np.array([link.efficiency < _LEAST_EFFICIENCY for link in links])
    n_levels = is_filled.any(axis=2).sum(axis=1) - [link.n_sets for link in links]
    cells.df[thinly_linked] -= n_levels[thinly_linked]
    has_error = (spread > 0) & (cells.df > 0)
    shares_products = has_error & (is_filled.sum(axis=1) > 1).any(axis=1)
    within_people = shares_products & (is_filled.sum(axis=2) > 1).any(axis=1)
    has_interaction = shares_products & is_replicated
    estimable = np.column_stack([within_people & ~thinly_linked, has_interaction])
    position = reml.minimise(cells, estimable, np.where(thinly_linked[:, None], _FIXED_PEOPLE, 0))
    local = reml.slopes(cells, position)
    ratio_covariance = 2 * reml.inverse_curvature(
        local.hessian, estimable & reml.is_interior(position)
    )
    # Rounded, so that means which tie stay tied in any order of the rows.
    means = (centre[:, None] + spread[:, None] * local.at.means).round(10)
    means[~is_scored] = np.nan
    variance = np.where(has_error, spread**2, np.nan)
    # Three people who all differ by one point leave no error, but their scores were rounded.
    shortfall = np.nan_to_num(rounding - variance * local.at.cell_error).clip(min=0)
    n_scores = cells.count.sum(axis=1)
    added = (
        np.eye(n_scores.shape[1])
        * (shortfall[:, None] / np.where(n_scores > 0, n_scores, 1))[:, None]
    )
    is_raised = shortfall > 0
    df_interaction = (is_filled.sum(axis=(1, 2)) - is_scored.sum(axis=1) - n_levels).clip(min=1)
    df = np.where(is_raised & within_people, df_interaction, cells.df)
    ratio_covariance[is_raised] = 0
    return [
        MixedFit(
            means[response],
            variance[response] * local.at.covariance[response] + added[response],
            variance[response] * local.covariance[response],
            ratio_covariance[response],
            float(df[response]),
            within_people=bool(within_people[response]),
            has_interaction=bool(has_interaction[response]),
            is_constant=bool(spread[response] == 0 and is_scored[response].any()),
            sets=links[response].sets,
            thinly_linked=bool(thinly_linked[response]),
        )
        for response in range(len(means))
    ]
