"""Least-squares ANOVA of products and people: the product effect, and the usual table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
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


def anova_table(scores: FloatArray, product: IntArray, person: IntArray, noun: str) -> pd.DataFrame:
    """Return source, df, ss, ms, f and p for one response, by least squares. `noun` names people.

    Each main effect allows for the other (type II sums of squares). With replicates both are tested
    against their interaction, since people are a random effect. Where nobody scored two products,
    or one person scored all, it is the one-way table.
    """
    is_scored = ~np.isnan(scores)
    scores = scores[is_scored]
    product, person = (pd.factorize(codes[is_scored])[0] for codes in (product, person))
    if not len(scores):
        return _table({})
    total = _within(scores, np.zeros_like(product))
    by_product, by_person = _within(scores, product), _within(scores, person)
    by_cell = _within(scores, pd.factorize(person * (product.max() + 1) + product)[0])
    if by_person[1] == by_cell[1] or not person.max():
        return _table({"Product": total - by_product, "Error": by_product, "Total": total})
    additive = _additive(scores, product, person, by_person)
    sources = {"Product": by_person - additive, noun: by_product - additive}
    if by_cell[1]:
        return _table(
            sources | {f"Product × {noun}": additive - by_cell, "Error": by_cell, "Total": total}
        )
    return _table(sources | {"Error": additive, "Total": total})


def _within(scores: FloatArray, group: IntArray) -> FloatArray:
    """Return the sum of squares within groups, and its degrees of freedom."""
    means = np.bincount(group, scores) / np.bincount(group)
    return np.array([np.square(scores - means[group]).sum(), len(scores) - len(means)])


def _additive(
    scores: FloatArray, product: IntArray, person: IntArray, by_person: FloatArray
) -> FloatArray:
    """Return what product + person leaves, as `_within` does."""
    counts = np.zeros((person.max() + 1, product.max() + 1))
    np.add.at(counts, (person, product), 1)
    n_scores = counts.sum(axis=1)
    totals = np.bincount(product, scores - (np.bincount(person, scores) / n_scores)[person])
    information = np.diag(counts.sum(axis=0)) - counts.T @ (counts / n_scores[:, None])
    effects, _, rank, _ = np.linalg.lstsq(information, totals, rcond=1e-10)
    return by_person - [effects @ totals, rank]


def _table(sources: dict[str, FloatArray]) -> pd.DataFrame:
    ss, df = np.reshape(list(sources.values()), (-1, 2)).T
    ss, names = ss.round(10).clip(min=0), list(sources)
    ms = np.where(df > 0, ss / df.clip(min=1), np.nan)
    # The last two rows are the error and the total. An interaction stands just above them.
    error, f, p = len(names) - 2, *np.full((2, len(names)), np.nan)
    for row in range(error):
        against = error - 1 if len(names) == 5 and row < 2 else error
        if ms[against] > 0:
            f[row] = ms[row] / ms[against]
            p[row] = stats.f.sf(f[row], df[row], df[against])
    ms[-1:] = np.nan
    return pd.DataFrame({"source": names, "df": df.astype(int), "ss": ss, "ms": ms, "f": f, "p": p})
