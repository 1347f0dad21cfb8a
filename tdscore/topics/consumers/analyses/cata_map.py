"""The correspondence map of CATA counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import CataTicks, Note, Result, analysis, called, described, listing, require
from tdscore.stats.pca import with_fixed_signs
from tdscore.topics.consumers.analyses.cata_counts import ideal_of, real_ticks
from tdscore.topics.consumers.analyses.tables import by_consumer, on_axes


@dataclass(frozen=True, eq=False)
class CataMap(Result):
    """`points`: kind (product, attribute or ideal), name, axis1, axis2…, in principal coordinates.

    `variance`: axis, eigenvalue, percent.
    """

    points: pd.DataFrame
    variance: pd.DataFrame
    n_consumers: int


@analysis
def cata_map(cata: CataTicks) -> CataMap:
    """Map the counts of `cata` by correspondence analysis. An Ideal product shapes no axis."""
    products, ticks = real_ticks(cata)
    every = pd.DataFrame(np.nansum(ticks, axis=0), products, list(cata.attributes))
    counts = every.loc[every.any(axis=1), every.any()]
    require(min(counts.shape) > 2, "A map needs three products and three attributes with ticks.")
    shares = counts.to_numpy() / counts.to_numpy().sum()
    row_mass, column_mass = shares.sum(axis=1), shares.sum(axis=0)
    expected = np.outer(row_mass, column_mass)
    _, singular, axes = np.linalg.svd((shares - expected) / np.sqrt(expected), full_matrices=False)
    singular = singular[singular > 1e-9]
    require(len(singular), "All products have the same pattern of ticks, so there is no map.")
    standard = with_fixed_signs(axes[: len(singular)].T / np.sqrt(column_mass)[:, None])
    rows = on_axes(shares / row_mass[:, None] @ standard, kind="product", name=counts.index)
    points = [rows, on_axes(standard * singular, kind="attribute", name=counts.columns)]
    if ideal := ideal_of(cata):
        wished = np.nansum(by_consumer(cata, cata.values)[:, cata.products.index(ideal)], axis=0)
        wished = wished[every.any().to_numpy()]
        if wished.any():
            points.append(
                on_axes(wished[None] / wished.sum() @ standard, kind="ideal", name=[ideal])
            )
    percent = 100 * singular**2 / (singular**2).sum()
    unticked = [*every.index.difference(counts.index), *every.columns.difference(counts.columns)]
    left, right = (
        called("product", name) for name in rows.sort_values("axis1")["name"].iloc[[0, -1]]
    )
    pull = pd.Series(column_mass * standard[:, 0] * np.abs(standard[:, 0]), counts.columns)
    return CataMap(
        pd.concat(points, ignore_index=True),
        pd.DataFrame(
            {"axis": np.arange(len(singular)) + 1, "eigenvalue": singular**2, "percent": percent}
        ),
        len(ticks),
        outcome=described(
            f"The map's first axis runs from {left} to {right}.",
            f"That is from {listing(pull[pull < 0].nsmallest(2).index)} to "
            f"{listing(pull[pull > 0].nlargest(2).index)}.",
            f"The map shows {percent[:2].sum():.0f}% of the variation in ticks.",
            method="Correspondence analysis",
        ),
        method="The counts were mapped by correspondence analysis, in principal coordinates.",
        notes=(Note(f"Left off the map, with no tick: {listing(unticked)}."),) if unticked else (),
    )
