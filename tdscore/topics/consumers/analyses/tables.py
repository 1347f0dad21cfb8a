"""Consumers' answers as consumer × product arrays, and slopes that count each consumer once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import BoolArray, Evaluations, FloatArray, LikingScores, codes_of, require
from tdscore.stats.arrays import ratio

FEWEST_CONSUMERS = 5
"""No claim rests on a smaller group."""


def by_consumer(answers: Evaluations, values: FloatArray) -> FloatArray:
    """Average `values`, a row per evaluation, into (consumers, products, columns), NaN if none."""
    consumer = codes_of(answers.evaluations["consumer"], answers.people)
    product = codes_of(answers.evaluations["product"], answers.products)
    means = pd.DataFrame(values).groupby([consumer, product]).mean()
    cells = np.full((len(answers.people), len(answers.products), values.shape[1]), np.nan)
    cells[means.index.get_level_values(0), means.index.get_level_values(1)] = means
    return cells


def liking_beside(
    answers: Evaluations, liking: LikingScores, products: Sequence[str]
) -> FloatArray:
    """Return the liking that the consumers of `answers` gave: (consumers, products)."""
    scores = liking.table().T.reindex(index=answers.people, columns=products).to_numpy()
    require(
        np.isfinite(scores).any(),
        "No liking score has the consumer and product of one of these answers. Use the same names "
        "in both files, or choose another measure of liking.",
    )
    return scores


def mean_of(values: FloatArray, axis: int) -> FloatArray:
    """Return the mean of what is known, keeping the axis."""
    return ratio(
        np.nansum(values, axis, keepdims=True), np.isfinite(values).sum(axis, keepdims=True)
    )


def is_monadic(tasted: BoolArray) -> bool:
    """Say whether most consumers had one product, so that people cannot be their own controls."""
    n_tasted = tasted.sum(axis=1)
    return bool((n_tasted == 1).sum() > (n_tasted > 1).sum())


def residuals(values: FloatArray) -> FloatArray:
    """Take each product's and consumer's level out of (consumers, products), by least squares."""
    tasted = np.isfinite(values)
    if is_monadic(tasted):
        return values - mean_of(values, 0)
    centred = values - mean_of(values, 1)
    weights = tasted / tasted.sum(axis=1, keepdims=True).clip(min=1)
    information = np.diag(tasted.sum(axis=0)) - weights.T @ tasted
    effects = np.linalg.lstsq(information, np.nansum(centred, axis=0), rcond=1e-10)[0]
    return centred - effects + (weights @ effects)[:, None]


@dataclass(frozen=True)
class Estimate:
    """An effect on liking. `se` and `df` are NaN where too few consumers show it."""

    value: float = np.nan
    se: float = np.nan
    df: float = np.nan

    @classmethod
    def across_consumers(cls, value: float, errors: FloatArray, weights: FloatArray) -> "Estimate":
        """Estimate from each consumer's share of the error, and `weights` of the information."""
        n_effective = weights.sum() ** 2 / (weights**2).sum()
        if n_effective < FEWEST_CONSUMERS:
            return cls(value)
        se = np.sqrt((errors**2).sum() * n_effective / (n_effective - 1))
        return cls(value, max(float(se), 1e-9), float(n_effective - 1))

    @property
    def p(self) -> float:
        return float(2 * stats.t.sf(abs(self.value) / self.se, self.df))

    def limits(self, alpha: float) -> tuple[float, float]:
        half_width = float(stats.t.ppf(1 - alpha / 2, self.df)) * self.se
        return self.value - half_width, self.value + half_width


def adjusted_slope(cause: FloatArray, liking: FloatArray) -> Estimate:
    """Regress liking on `cause` within consumers and products. Both are (consumers, products)."""
    both = np.isfinite(cause) & np.isfinite(liking)
    x = np.nan_to_num(residuals(np.where(both, cause, np.nan)))
    y = np.nan_to_num(residuals(np.where(both, liking, np.nan)))
    weights = (x**2).sum(axis=1)
    if weights.sum() < 1e-9:
        return Estimate()
    slope = float((x * y).sum() / weights.sum())
    errors = (x * (y - slope * x)).sum(axis=1) / weights.sum()
    return Estimate.across_consumers(slope, errors, weights)


def on_axes(coordinates: FloatArray, **names: object) -> pd.DataFrame:
    """Return a map's points: the columns that name them, then axis1, axis2…."""
    axes = {f"axis{number}": column for number, column in enumerate(coordinates.T, 1)}
    return pd.DataFrame(names | axes)
