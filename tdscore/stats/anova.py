"""Do products differ? The product effect against product × panelist, with Tukey letters."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from tdscore.data import FloatArray, IntArray
from tdscore.stats.tukey import letters, post_hoc_p


@dataclass(frozen=True, eq=False)
class ProductEffect:
    """Arrays have a last axis of one entry per response. F and p are NaN where untestable."""

    f: FloatArray
    p: FloatArray
    df_product: int
    df_error: int
    means: FloatArray
    letters: list[list[str]]
    within_people: bool


def product_effect(
    values: FloatArray,
    product: IntArray,
    person: IntArray,
    alpha: float = 0.05,
    post_hoc: str = "tukey",
) -> ProductEffect:
    """Test the product effect on `values`, one mean per person and product: (n_cells, n_responses).

    The additive model's residual on cell means is the product × panelist interaction, so on a
    balanced panel F equals the mixed model's. `means` are adjusted for who tasted what. Where
    people do not link all products, the cells are compared as independent groups.
    """
    n_products = int(product.max()) + 1
    for block in (np.unique(person, return_inverse=True)[1], np.zeros_like(person)):
        in_block = sparse.csr_array((np.ones(len(block)), (block, np.arange(len(block)))))
        of_product = sparse.csr_array((np.ones(len(block)), (product, np.arange(len(block)))))
        sizes, incidence = in_block.sum(axis=1), (of_product @ in_block.T).toarray()
        information = np.diag(incidence.sum(axis=1)) - (incidence / sizes) @ incidence.T
        if np.linalg.matrix_rank(information, tol=1e-8) == n_products - 1:
            break
    block_means = in_block @ values / sizes[:, None]
    centred = values - block_means[block]
    inverse = np.linalg.inv(information + 1 / n_products)
    totals = of_product @ centred
    effects = inverse @ totals
    between = (effects * totals).sum(axis=0)
    residual = (centred**2).sum(axis=0) - between
    negligible = 1e-12 * (values**2).sum(axis=0)
    between = np.where(between > negligible, between, 0)
    residual = np.where(residual > negligible, residual, 0)
    df_product, df_error = n_products - 1, len(block) - len(sizes) - n_products + 1
    means = effects + (block_means - incidence.T @ effects / sizes[:, None]).mean(axis=0)
    within = len(sizes) > 1
    if df_product < 1 or df_error < 1:
        untested = np.full(values.shape[1], np.nan)
        blank = [[""] * n_products] * values.shape[1]
        return ProductEffect(untested, untested, df_product, df_error, means, blank, within)
    with np.errstate(divide="ignore", invalid="ignore"):
        f = (between / df_product) / (residual / df_error)
    contrast = np.add.outer(np.diag(inverse), np.diag(inverse)) - 2 * inverse
    lettered = []
    for mean, mse in zip(means.T, residual / df_error, strict=True):
        t = np.subtract.outer(mean, mean).round(9) / np.sqrt((contrast * mse).clip(min=1e-24))
        lettered.append(letters(mean, post_hoc_p(t, n_products, df_error, post_hoc) < alpha))
    p = stats.f.sf(f, df_product, df_error)
    return ProductEffect(f, p, df_product, df_error, means, lettered, within)
