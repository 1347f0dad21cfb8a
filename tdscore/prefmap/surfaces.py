"""The classic preference map: a response surface per consumer, and the share satisfied."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import spatial, special

from tdscore.data import FloatArray, Note, Result, called, count, listing, require, require_choice
from tdscore.prefmap.space import SensoryMap
from tdscore.stats.frames import long_frame

# Each model's terms, as combinations of 1, x, y, x², y² and xy.
_TERMS = {
    "vector": np.eye(6)[:, :3],
    "circular": np.column_stack([np.eye(6)[:, :3], [0, 0, 0, 1, 1, 0]]),
    "elliptic": np.eye(6)[:, :5],
    "quadratic": np.eye(6),
}
_SPARE_PRODUCTS = 2
_GRID = 61


@dataclass(frozen=True, eq=False)
class PreferenceSurfaces(Result):
    """`consumers`: consumer, model, r2, p, point (ideal, anti-ideal, saddle), point_pc1, point_pc2.

    `grid`: pc1, pc2, share, among_products. `best_profile`: attribute, at_best, mean.
    """

    consumers: pd.DataFrame
    grid: pd.DataFrame
    best: tuple[float, float]
    best_profile: pd.DataFrame
    space: SensoryMap


def _powers(points: FloatArray) -> FloatArray:
    x, y = points.T
    return np.column_stack([np.ones(len(x)), x, y, x**2, y**2, x * y])


def _carried(points: FloatArray) -> list[str]:
    return [
        model
        for model, terms in _TERMS.items()
        if len(points) >= terms.shape[1] + _SPARE_PRODUCTS
        and np.linalg.matrix_rank(_powers(points) @ terms, tol=1e-6) == terms.shape[1]
    ] or ["vector"]


def available_models(space: SensoryMap) -> list[str]:
    """Return the models that the products can carry, with two degrees of freedom to spare."""
    return _carried(space.design[:, 1:])


def preference_surfaces(
    space: SensoryMap, model: str = "best", alpha: float = 0.05
) -> PreferenceSurfaces:
    """`best` gives each consumer the richest model whose last term passes a nested F test."""
    require_choice("model", model, ("best", *_TERMS))
    require(
        model == "best" or model in available_models(space),
        f"{len(space.products)} products cannot carry the {model} model. Use "
        f"{listing(available_models(space))}.",
    )
    points, ratings = space.design[:, 1:], space.liking.to_numpy().T
    surfaces, fits = (
        np.zeros((len(ratings), 6)),
        pd.DataFrame({"consumer": space.liking.columns, "model": "", "r2": 0.0, "p": 0.0}),
    )
    for rows, rated in space.rating_groups():
        surfaces[rows], chosen, r2, p = _fit(
            points[rated], ratings[np.ix_(rows, rated)], model, alpha
        )
        for column, values in (("model", chosen), ("r2", r2), ("p", p)):
            fits.loc[rows, column] = values

    axis = np.linspace(-1, 1, _GRID) * np.abs(points).max() * 1.15
    grid = long_frame({}, pc1=axis, pc2=axis)
    spots = grid.to_numpy()
    satisfied = sum(
        (_powers(spots) @ block.T > 1e-9).sum(axis=1)
        for block in np.split(surfaces, range(500, len(surfaces), 500))
    )
    grid["share"] = satisfied / len(surfaces)
    grid["among_products"] = spatial.Delaunay(points).find_simplex(spots) >= 0
    top = grid[grid["among_products"]].nlargest(1, "share", keep="all")[["pc1", "pc2", "share"]]
    *best, share = top.loc[((top - top.mean()) ** 2).sum(axis=1).idxmin()]
    loadings = space.loadings
    lift = loadings[["pc1", "pc2"]] @ best
    contrasts = " and ".join(
        f"{word} {listing(loadings['attribute'][largest.index])}"
        for word, change in (("more", lift), ("less", -lift))
        if len(largest := change[change > 0].nlargest(2))
    )
    nearest = space.products["product"][np.linalg.norm(points - best, axis=1).argmin()]
    explained = (fits["p"] < alpha).mean()
    return PreferenceSurfaces(
        fits.join(_stationary_points(surfaces, fits["model"])),
        grid,
        (float(best[0]), float(best[1])),
        loadings[["attribute", "mean"]].assign(at_best=loadings["mean"] + lift * loadings["sd"]),
        space,
        finding=(
            f"The best point satisfies {share:.0%} of consumers. It is nearest to "
            f"{called('product', nearest)}, and has {contrasts or 'nothing more'} than the mean "
            "product."
        ),
        method=(
            f"{space.method} Each was fitted by "
            + (
                f"the richest of the {listing(available_models(space))} models whose last term "
                f"passed an F test (α = {alpha:g})"
                if model == "best"
                else f"the {model} model"
            )
            + ". The map shows the share of consumers predicted above their own mean, and the best "
            "point is sought among the products, not beyond them."
        ),
        settings={"model": model, "alpha": alpha, **space.settings},
        notes=(
            *space.notes,
            Note(
                f"The model is significant for {explained:.0%} of {count(len(fits), 'consumer')}; "
                "all count on the map."
            ),
        ),
    )


def _fit(
    points: FloatArray, scores: FloatArray, model: str, alpha: float
) -> tuple[FloatArray, np.ndarray, FloatArray, FloatArray]:
    carried = _carried(points)
    if model != "best":
        carried = [name for name in carried if _TERMS[name].shape[1] <= _TERMS[model].shape[1]][-1:]
    total = np.square(scores).sum(axis=1)
    surfaces, chosen = np.zeros((len(scores), 6)), np.empty(len(scores), dtype=object)
    r2, p = np.zeros((2, len(scores)))
    simpler = None
    for name in carried:
        design = _powers(points) @ _TERMS[name]
        coefficients = scores @ np.linalg.pinv(design).T
        error = np.square(scores - coefficients @ design.T).sum(axis=1).clip(min=1e-12 * total)
        df = len(points) - design.shape[1]
        is_better = np.ones(len(scores), dtype=bool)
        if simpler is not None:
            is_better = special.fdtrc(1, df, ((simpler - error) / (error / df)).clip(min=0)) < alpha
        f = ((total - error) / (design.shape[1] - 1) / (error / df)).clip(min=0)
        surfaces[is_better], chosen[is_better] = (coefficients @ _TERMS[name].T)[is_better], name
        r2[is_better], p[is_better] = (
            (1 - error / total)[is_better],
            special.fdtrc(design.shape[1] - 1, df, f)[is_better],
        )
        simpler = error
    return surfaces, chosen, r2, p


def _stationary_points(surfaces: FloatArray, model: pd.Series) -> pd.DataFrame:
    _, x, y, xx, yy, xy = surfaces.T
    determinant = 4 * xx * yy - xy**2
    determinant[(model == "vector") | (np.abs(determinant) < 1e-12)] = np.nan
    point = np.select(
        [np.isnan(determinant), determinant < 0, xx < 0], ["", "saddle", "ideal"], "anti-ideal"
    )
    return pd.DataFrame(
        {
            "point": point,
            "point_pc1": (xy * y - 2 * yy * x) / determinant,
            "point_pc2": (xy * x - 2 * xx * y) / determinant,
        }
    )
