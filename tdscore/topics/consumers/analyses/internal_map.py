"""The internal preference map: products placed by who likes them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    count,
    described,
    require,
)
from tdscore.stats.arrays import ratio
from tdscore.stats.pca import principal_components
from tdscore.stats.resampling import stream
from tdscore.topics.consumers.analyses.tables import on_axes

_LEAST_RATED = 0.75
_SHUFFLES = 30


@dataclass(frozen=True, eq=False)
class InternalMap(Result):
    """`products`: product, axis1, axis2…. `variance`: axis, eigenvalue, percent.

    `consumers`: consumer, axis1, axis2…, the correlations of their liking with each axis.
    """

    products: pd.DataFrame
    consumers: pd.DataFrame
    variance: pd.DataFrame


@analysis
def internal_map(liking: LikingScores) -> InternalMap:
    """Map `liking` by a PCA of products × consumers, each consumer centred and not scaled.

    A consumer needs scores for three quarters of the products. The rest are filled in.
    """
    require(len(liking.products) > 2, "A map needs three products or more. See the Liking tab.")
    table = liking.table()
    kept = table.loc[:, table.notna().mean() >= _LEAST_RATED]
    require(
        kept.shape[1] >= max(2, table.shape[1] / 2) and kept.count(axis=1).all(),
        "The internal map needs several consumers, most of whom rated three quarters of the "
        "products. With fewer, it would show who tasted what. See the Liking tab.",
    )
    filled = _filled(kept)
    centred = filled - filled.mean(axis=0)
    scores, loadings, shares = principal_components(centred)
    require(len(shares), "No consumer scores one product above another, so there is no map.")
    lengths = np.linalg.norm(scores, axis=0)
    correlations = ratio(loadings * lengths, np.linalg.norm(centred, axis=0).round(9)[:, None])
    notes = []
    if n_left_out := table.shape[1] - kept.shape[1]:
        notes.append(Note(f"Left out, with too few scores: {count(n_left_out, 'consumer')}."))
    if gaps := int(kept.isna().sum(axis=None)):
        notes.append(
            Note(f"Filled from the product's and consumer's levels: {count(gaps, 'score')}.")
        )
    variance = {"eigenvalue": lengths**2 / len(scores), "percent": 100 * shares}
    return InternalMap(
        on_axes(scores, product=liking.products),
        on_axes(correlations, consumer=kept.columns),
        pd.DataFrame({"axis": np.arange(1, len(shares) + 1), **variance}),
        outcome=_description(pd.Series(scores[:, 0], liking.products), centred, shares),
        method="Liking was centred per consumer, not scaled, and mapped by PCA of the products.",
        notes=tuple(notes),
    )


def _filled(table: pd.DataFrame) -> FloatArray:
    """Fill each gap with the product's mean, plus how far its consumer scores above others."""
    means = table.mean(axis=1)
    expected = np.add.outer(means.to_numpy(), table.sub(means, axis=0).mean().to_numpy())
    return np.where(table.isna(), expected, table)


def _description(first_axis: pd.Series, centred: FloatArray, shares: FloatArray) -> Outcome:
    shuffled = stream(0, "internal map").permuted(np.tile(centred, (_SHUFFLES, 1, 1)), axis=1)
    squares = np.linalg.svd(shuffled, compute_uv=False) ** 2
    noise = squares[:, :2].sum() / squares.sum()
    ends = [first_axis.idxmax(), first_axis.idxmin()]
    gap = np.subtract(*centred[first_axis.index.get_indexer(ends)]).round(9)
    right, left = (called("product", name) for name in ends)
    return described(
        f"The map's first axis runs from {left} to {right}.",
        f"{np.mean(gap > 0):.0%} of consumers scored {right} higher, and {np.mean(gap < 0):.0%} "
        f"{left}.",
        f"The map shows {shares[:2].sum():.0%} of the variance, where random scores would give "
        f"about {noise:.0%}.",
        method="PCA of liking, centred by consumer",
    )
