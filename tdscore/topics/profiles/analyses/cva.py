"""Canonical variate analysis: the axes that best separate products, given the panel's scatter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, stats

from tdscore.data import FloatArray, IntArray, Profiles, codes_of, require
from tdscore.stats.pca import with_fixed_signs
from tdscore.stats.testing import holm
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
    """Return how the panelists' profiles scatter around the products' means.

    `means` is product × attribute, with no blank, and may leave some attributes out.
    """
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


@dataclass(frozen=True, eq=False)
class Variates:
    """`axes` is (attributes, axes). `p` tests that each axis, or a later one, separates products.

    `pairs`: product, other, t2, p, p_adjusted.
    """

    axes: FloatArray
    eigenvalues: FloatArray
    p: FloatArray
    pairs: pd.DataFrame


def canonical_variates(means: pd.DataFrame, scatter: Scatter) -> Variates:
    """Solve Bv = λWv with vᵀWv = 1, for product × attribute `means`. Checked against CSUtils."""
    n_products, n_attributes = means.shape
    require(
        scatter.df >= n_attributes + 2,
        f"CVA of {n_attributes} attributes needs more panelists' own scores than this study has. "
        "Use PCA.",
    )
    spread = means.std().to_numpy()
    residuals = scatter.residuals / spread
    within = residuals.T @ residuals
    require(
        linalg.eigvalsh(within)[0] > 1e-8 * max(np.trace(within), 1),
        "CVA cannot be worked out, since an attribute copies others or every panelist agrees on "
        "it exactly. Use PCA, or exclude that attribute.",
    )
    n = scatter.n_effective
    centred = (means.to_numpy() - np.average(means, axis=0, weights=n)) / spread
    eigenvalues, axes = linalg.eigh(centred.T * n @ centred, within)
    rank = min(n_products - 1, int((eigenvalues > 1e-10 * eigenvalues[-1]).sum()))
    eigenvalues, axes = eigenvalues[::-1][:rank], axes[:, ::-1][:, :rank]
    return Variates(
        with_fixed_signs(axes) / spread[:, None],
        eigenvalues,
        _bartlett(eigenvalues, n_products, n_attributes, scatter.df),
        _hotelling(means, centred @ axes, scatter),
    )


def _bartlett(eigenvalues: FloatArray, n_products: int, n_attributes: int, df: int) -> FloatArray:
    """Return Bartlett's p for each axis. One counts only if those before it do."""
    earlier = np.arange(len(eigenvalues))
    remaining = np.log1p(eigenvalues)[::-1].cumsum()[::-1]
    statistic = (df - (n_attributes - n_products + 2) / 2) * remaining
    p = stats.chi2.sf(statistic, (n_attributes - earlier) * (n_products - 1 - earlier))
    return np.maximum.accumulate(p)


def _hotelling(means: pd.DataFrame, scores: FloatArray, scatter: Scatter) -> pd.DataFrame:
    """Distance on all the axes is Mahalanobis' distance on all the attributes."""
    first, second = np.triu_indices(len(means), 1)
    n, n_attributes = scatter.n_effective, means.shape[1]
    squared_distance = scatter.df * ((scores[first] - scores[second]) ** 2).sum(axis=1)
    t2 = squared_distance / (1 / n[first] + 1 / n[second])
    df2 = scatter.df - n_attributes + 1
    p = stats.f.sf(t2 * df2 / (scatter.df * n_attributes), n_attributes, df2)
    pairs = {"product": means.index[first], "other": means.index[second], "t2": t2, "p": p}
    return pd.DataFrame(pairs).assign(p_adjusted=holm(p))
