"""Canonical variate analysis: the axes that best separate products, given the panel's scatter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, stats

from tdscore.data import FloatArray, require
from tdscore.stats.pca import with_fixed_signs
from tdscore.stats.testing import holm
from tdscore.topics.profiles.analyses.scatter import Scatter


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
    """An axis counts only if those before it do."""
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
