"""A panel's scores by panelist and product, from which every part of the panel check starts."""

from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray, Profiles, codes_of, require
from tdscore.stats.arrays import ratio


@dataclass(frozen=True, eq=False)
class PanelCells:
    """`count` and `mean` are panelist × product × attribute, and `mean` is NaN where untasted.

    `within`, the sum of squares between replicates, and `level` are panelist × attribute.
    `effect` is product × attribute. The two fit mean = level + effect by least squares, on
    `df_product` degrees of freedom an attribute.
    """

    count: FloatArray
    mean: FloatArray
    within: FloatArray
    level: FloatArray
    effect: FloatArray
    df_product: FloatArray

    @property
    def n_products(self) -> FloatArray:
        return (self.count > 0).sum(axis=1)

    @property
    def df_within(self) -> FloatArray:
        return self.count.sum(axis=1) - self.n_products

    @property
    def aligned(self) -> FloatArray:
        """The means without each panelist's level."""
        return self.mean - self.level[:, None]


def centred(cells: FloatArray) -> FloatArray:
    """Take off each panelist's mean over the products that they have."""
    return cells - ratio(np.nansum(cells, axis=1), np.isfinite(cells).sum(axis=1))[:, None]


def squares(cells: FloatArray) -> FloatArray:
    """Sum the squares over products. What is only rounding error becomes 0."""
    return np.nansum(cells**2, axis=1).round(14)


def panel_cells(qda: Profiles) -> PanelCells:
    require(
        qda.people != [""],
        "The panel check needs each panelist's own scores, and this holds product means or "
        "anonymous ratings. The Profiles page compares its products.",
    )
    require(len(qda.people) > 1, "The panel check needs scores from at least two panelists.")
    person = codes_of(qda.evaluations["panelist"], qda.people)
    product = codes_of(qda.evaluations["product"], qda.products)
    shape = (len(qda.people), len(qda.products), len(qda.attributes))
    count, total, within = np.zeros(shape), np.zeros(shape), np.zeros(shape[::2])
    np.add.at(count, (person, product), np.isfinite(qda.values))
    np.add.at(total, (person, product), np.nan_to_num(qda.values))
    mean = ratio(total, count)
    np.add.at(within, person, np.nan_to_num(qda.values - mean[person, product]) ** 2)

    tasted = np.where(count > 0, 1.0, 0.0).transpose(2, 0, 1)
    shares = tasted / tasted.sum(axis=2, keepdims=True).clip(min=1)
    information = tasted.sum(axis=1)[:, None] * np.eye(shape[1]) - tasted.swapaxes(1, 2) @ shares
    inverse = np.linalg.pinv(information, 1e-9, hermitian=True)
    effect = np.einsum("aik,ka->ia", inverse, np.nansum(centred(mean), axis=0))
    level = ratio(np.nansum(mean - effect, axis=1), (count > 0).sum(axis=1))
    df_product = np.einsum("aik,aki->a", inverse, information).round()
    return PanelCells(count, mean, within.round(14), level, effect, df_product)
