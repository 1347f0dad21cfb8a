"""What two quantiles say about a consumer: quadrants, concordance and direction of preference."""

from dataclasses import dataclass

import numpy as np

from tdscore.data import BoolArray, FloatArray
from tdscore.methods.quantile_regression import fit_quantiles

ON_AN_AXIS = "on an axis"
NO_DIRECTION = "no direction"
QUADRANTS = ("Q1", "Q2", "Q3", "Q4", ON_AN_AXIS)
CONCORDANCES = ("concordant", "discordant", ON_AN_AXIS)
PATTERNS = ("diverging", "converging", "parallel", NO_DIRECTION)


@dataclass(frozen=True, eq=False)
class Directions:
    """Per consumer: the two lines (2, [intercept, slope]), and what the gap between them does.

    `delta` is the gap at the third quartile of s minus that at the first, and `gap` their mean.
    All are NaN where least squares gives no direction.
    """

    lines: FloatArray
    delta: FloatArray
    gap: FloatArray
    crossing: BoolArray


def least_squares(design: FloatArray, scores: FloatArray) -> FloatArray:
    coefficients = scores @ np.linalg.pinv(design).T
    coefficients[np.abs(coefficients) <= 1e-10 * np.abs(scores).max(axis=1, keepdims=True)] = 0
    return coefficients


def quadrant(slopes: FloatArray) -> np.ndarray:
    """Name the quadrant of each (pc1, pc2), anticlockwise from (+, +)."""
    x, y = slopes.T
    number = np.select([x * y == 0, (x > 0) & (y > 0), y > 0, x < 0], [4, 0, 1, 2], 3)
    return np.array(QUADRANTS, dtype=object)[number]


def concordance(lower: FloatArray, upper: FloatArray) -> np.ndarray:
    """Discordant means strictly opposite signs, on either component."""
    signs = np.sign(lower) * np.sign(upper)
    number = np.select([(signs < 0).any(axis=1), (signs == 0).any(axis=1)], [1, 2], 0)
    return np.array(CONCORDANCES, dtype=object)[number]


def along_preference(positions: FloatArray, slopes: FloatArray) -> FloatArray:
    """Project products on each consumer's steepest ascent, s = u·β/‖β‖: (consumers, products)."""
    return slopes @ positions.T / np.linalg.norm(slopes, axis=1, keepdims=True)


def directions(design: FloatArray, scores: FloatArray, pair: FloatArray) -> Directions:
    """Fit both quantile lines along each consumer's direction of preference (equation 11)."""
    slopes = least_squares(design, scores)[:, 1:]
    has_direction = slopes.any(axis=1)
    lines, ends = np.full((len(scores), 2, 2), np.nan), np.full((len(scores), 4), np.nan)
    if has_direction.any():
        s = along_preference(design[:, 1:], slopes[has_direction])
        own_design = np.stack([np.ones_like(s), s], axis=2)
        lines[has_direction] = fit_quantiles(own_design, scores[has_direction], pair).coefficients[
            :, :, 0
        ]
        ends[has_direction] = np.quantile(s, [0, 0.25, 0.75, 1], axis=1).T
    between = lines[:, 1] - lines[:, 0]
    gaps = (between[:, :1] + between[:, 1:] * ends).round(9)
    _, first_quartile, third_quartile, _ = gaps.T
    return Directions(
        lines,
        third_quartile - first_quartile,
        (first_quartile + third_quartile) / 2,
        gaps.min(axis=1) < 0,
    )


def pattern(delta: FloatArray, gap: FloatArray, parallel_within: float) -> np.ndarray:
    """Parallel means |Δ| is at most `parallel_within` × the panel's median gap."""
    limit = parallel_within * np.median(gap[~np.isnan(gap)]) if np.isfinite(gap).any() else 0
    number = np.select([np.isnan(delta), np.abs(delta) <= limit + 1e-9, delta > 0], [3, 2, 0], 1)
    return np.array(PATTERNS, dtype=object)[number]
