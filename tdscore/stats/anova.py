"""Do products differ? The product effect against product × panelist, with Tukey letters."""

import string
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse, special

from tdscore.data import BoolArray, FloatArray, IntArray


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
    values: FloatArray, product: IntArray, person: IntArray, alpha: float = 0.05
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
    between, residual = (np.where(ss > negligible, ss, 0) for ss in (between, residual))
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
    limit = _tukey_quantile(alpha, n_products, df_error) * np.sqrt(contrast.clip(0) / 2)
    letters = [
        _letters(mean, np.abs(np.subtract.outer(mean, mean)) > limit * np.sqrt(mse) + 1e-9)
        for mean, mse in zip(means.T, residual / df_error, strict=True)
    ]
    p = special.fdtrc(df_product, df_error, f)
    return ProductEffect(f, p, df_product, df_error, means, letters, within)


@lru_cache(maxsize=64)
def _tukey_quantile(alpha: float, n_groups: int, df: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - alpha, n_groups, df))


def _letters(means: FloatArray, differs: BoolArray) -> list[str]:
    """Two products share a letter exactly when they do not differ. The highest mean has "a"."""
    order = np.argsort(-means, kind="stable")
    alike = ~differs[np.ix_(order, order)]
    uncovered, groups = alike.copy(), []
    while uncovered.any():
        members = np.zeros(len(order), dtype=bool)
        pair = np.argwhere(uncovered)[0]
        members[pair] = True
        fits = alike[pair].all(axis=0)
        while (fits & ~members).any():
            joining = (fits & ~members).argmax()
            members[joining] = True
            fits &= alike[joining]
        uncovered[np.ix_(members, members)] = False
        groups.append(members)
    names = [string.ascii_lowercase[i % 26] + str(i // 26 or "") for i in range(len(groups))]
    by_rank = [
        "".join(name for name, members in zip(names, groups, strict=True) if members[rank])
        for rank in range(len(order))
    ]
    return [by_rank[rank] for rank in np.argsort(order)]
