"""The ANOVA table that labs report: product, person, their interaction, and error."""

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import FloatArray, IntArray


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
