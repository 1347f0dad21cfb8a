"""How the panelists' own profiles scatter around the products' means."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, stats

from tdscore.data import FloatArray, IntArray, Profiles, codes_of
from tdscore.topics.profiles.analyses.means import panelist_means

FEWEST_FOR_AN_ELLIPSE = 4
_TURN = np.linspace(0, 2 * np.pi, 49)


@dataclass(frozen=True, eq=False)
class Scatter:
    """`residuals` has a row per panelist and product, or per anonymous evaluation.

    It is free of the product's mean and the panelist's level, and has `df` degrees of freedom.
    `product` is each row's. `efficiency` is 1 unless people taste only some of the products.
    """

    residuals: FloatArray
    product: IntArray
    df: int
    efficiency: float

    @property
    def n_effective(self) -> FloatArray:
        """How many panelists of a complete design each product's mean is worth."""
        return np.bincount(self.product) * self.efficiency

    def ellipse(self, product: int, projection: FloatArray, level: float) -> FloatArray:
        """Return the outline of a mean's confidence region, around 0. It is empty with few people.

        `projection` (attributes, 2) takes a profile to the map. The covariance is what resampling
        panelists tends to, so it needs no seed, and Hotelling's radius allows for a small panel.
        """
        points = self.residuals[self.product == product] @ projection / self.efficiency
        n = len(points)
        if n < FEWEST_FOR_AN_ELLIPSE:
            return np.empty((0, 2))
        variance, axes = linalg.eigh(points.T @ points / (n * (n - 1)))
        squared_radius = 2 * (n - 1) / (n - 2) * stats.f.ppf(level, 2, n - 2)
        circle = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
        return circle * np.sqrt(squared_radius * variance.clip(min=0)) @ axes.T


def scatter_around(means: pd.DataFrame, qda: Profiles) -> Scatter:
    """`means` is product × attribute, with no blank, and may leave some attributes out."""
    if len(qda.people) > 1:
        cells = panelist_means(qda)[means.columns].dropna(how="all")
    else:
        each = pd.MultiIndex.from_arrays([qda.evaluations["product"], np.arange(len(qda))])
        cells = pd.DataFrame(qda.values, each, qda.attributes)[means.columns].dropna(how="all")
    product = codes_of(cells.index.get_level_values(0).to_series(), list(means.index))
    person = pd.factorize(cells.index.get_level_values(1))[0]
    residuals = cells - means.to_numpy()[product]
    n_products, n_people = len(means), person.max() + 1
    df, efficiency = len(cells) - n_products, 1.0
    if len(cells) >= 1.5 * n_people:
        residuals -= residuals.groupby(person).transform("mean")
        df -= n_people - 1
        efficiency = (1 - n_people / len(cells)) / (1 - 1 / n_products)
    # A blank adds nothing to the sum of squares, so the attribute's other residuals make up for it.
    df_left = (df - residuals.isna().sum()).clip(lower=1)
    residuals = residuals.fillna(0) * np.sqrt(max(df, 1) / df_left)
    return Scatter(residuals.to_numpy(), product, int(df), efficiency)
