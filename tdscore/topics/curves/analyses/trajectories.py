"""Each product's path through the plane of the first two principal components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Result, analysis, described, require
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import TimeAxis
from tdscore.stats.pca import principal_plane
from tdscore.topics.curves.analyses.curves import RateCurves
from tdscore.topics.curves.analyses.wording import highest, named


@dataclass(frozen=True, eq=False)
class Trajectories(Result):
    """`paths`: product, time, pc1, pc2. `loadings`: attribute, pc1, pc2."""

    paths: pd.DataFrame
    loadings: pd.DataFrame
    explained: tuple[float, float]
    n_trials: int
    axis: TimeAxis


@analysis
def product_trajectories(curves: RateCurves) -> Trajectories:
    """PCA of product × time rows of rates, centred and not scaled.

    `curves` is from `dominance_curves` or `citation_curves`.
    """
    products, attributes = list(curves.limits["product"]), list(curves.rates["attribute"].unique())
    rates = curves.rates["rate"].to_numpy().reshape(len(products), len(attributes), -1)
    scores, loadings, explained = principal_plane(
        rates.transpose(0, 2, 1).reshape(-1, len(attributes))
    )
    require(explained[0] > 0, "The rates never change, so there is no path to draw.")
    paths = scores.reshape(len(products), -1, 2)
    first_axis = pd.Series(loadings[:, 0], attributes)
    contrast = f"more {first_axis.idxmax()} to the right"
    if first_axis.min() < -0.1:
        contrast += f" and more {first_axis.idxmin()} to the left"
    sentences = _gaps_between(products, rates, curves.axis) if len(products) > 1 else []
    sentences.append(f"The map has {contrast}.")
    return Trajectories(
        long_frame(
            {"pc1": paths[..., 0], "pc2": paths[..., 1]}, product=products, time=curves.axis.starts
        ),
        pd.DataFrame({"attribute": attributes, "pc1": loadings[:, 0], "pc2": loadings[:, 1]}),
        (float(explained[0]), float(explained[1])),
        int(curves.limits["n_trials"].sum()),
        curves.axis,
        outcome=described(*sentences, method=f"PCA, {explained.sum():.0%} of the variance"),
        method=(
            f"{curves.MEASURE} rates in {curves.axis.n_intervals} intervals of {curves.axis.label} "
            "formed a product × time by attribute table, which was centred, not scaled, and "
            "analysed by PCA."
        ),
        notes=curves.trial_notes,
    )


def _gaps_between(products: list[str], rates: FloatArray, axis: TimeAxis) -> list[str]:
    """Describe where the paths part. `rates` is (products, attributes, intervals)."""
    squares = np.square(rates - rates.mean(axis=0)).sum(axis=1)
    if squares.max() < 1e-12:
        return ["The products' paths coincide."]
    widest = highest(pd.Series(squares.sum(axis=0), axis.starts))
    when = "in several parts of the tasting"
    if len(widest) == 1:
        when = axis.phrase(widest[0], widest[0] + axis.width)
    sentences = [f"The paths are furthest apart {when}."]
    furthest = highest(pd.Series(squares.sum(axis=1), products))
    if len(furthest) < len(products):
        sentences.append(f"Furthest from the average path: {named('product', furthest)}.")
    return sentences
