"""Each product's path through the plane of the first two principal components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Result, called, require
from tdscore.stats.frames import long_frame
from tdscore.stats.pca import principal_plane
from tdscore.temporal.curves import DominanceCurves
from tdscore.temporal.grid import TimeAxis


@dataclass(frozen=True, eq=False)
class Trajectories(Result):
    """`paths`: product, time, pc1, pc2. `loadings`: attribute, pc1, pc2."""

    paths: pd.DataFrame
    loadings: pd.DataFrame
    explained: tuple[float, float]
    n_trials: int
    axis: TimeAxis


def product_trajectories(curves: DominanceCurves) -> Trajectories:
    """PCA of product × time rows of dominance rates, centred and not scaled."""
    products, attributes = list(curves.limits["product"]), list(curves.rates["attribute"].unique())
    rates = curves.rates["rate"].to_numpy().reshape(len(products), len(attributes), -1)
    scores, loadings, explained = principal_plane(
        rates.transpose(0, 2, 1).reshape(-1, len(attributes))
    )
    require(explained[0] > 0, "The rates never change, so there is no path to draw.")
    paths = scores.reshape(len(products), -1, 2)
    first = [attributes[i] for i in (loadings[:, 0].argmin(), loadings[:, 0].argmax())]
    finding = (
        f"The map shows {explained.sum():.0%} of the variation, mostly {first[1]} against "
        f"{first[0]}."
    )
    if len(products) > 1:
        spread = rates.var(axis=0).sum(axis=0)
        widest = curves.axis.starts[spread.argmax()]
        apart = np.square(rates - rates.mean(axis=0)).sum(axis=(1, 2)).argmax()
        finding += (
            f" Products are furthest apart {curves.axis.phrase(widest, widest + curves.axis.width)}"
        )
        finding += (
            f", and {called('product', products[apart])} strays most." if len(products) > 2 else "."
        )
    return Trajectories(
        long_frame(
            {"pc1": paths[..., 0], "pc2": paths[..., 1]}, product=products, time=curves.axis.starts
        ),
        pd.DataFrame({"attribute": attributes, "pc1": loadings[:, 0], "pc2": loadings[:, 1]}),
        (float(explained[0]), float(explained[1])),
        int(curves.limits["n_trials"].sum()),
        curves.axis,
        finding=finding,
        method=(
            f"Dominance rates in {curves.axis.n_intervals} intervals of {curves.axis.label} "
            "formed a product × time by attribute table, which was centred, not scaled, and "
            "analysed by PCA."
        ),
        settings=curves.settings,
    )
