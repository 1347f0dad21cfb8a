"""The classic models of liking on the map, and the choice among them for each consumer."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import stats

from tdscore.data import FloatArray, IntArray
from tdscore.stats.resampling import stream
from tdscore.topics.prefmap.analyses.space import rating_groups

# Each model's terms, as combinations of 1, x, y, x², y² and xy. Each adds one to the last.
TERMS = {
    "vector": np.eye(6)[:, :3],
    "circular": np.column_stack([np.eye(6)[:, :3], [0, 0, 0, 1, 1, 0]]),
    "elliptic": np.eye(6)[:, :5],
    "quadratic": np.eye(6),
}
_SPARE_PRODUCTS = 2
_RANDOM_CONSUMERS = 20_000


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Per consumer: the `coefficients` of `powers`, the `model`'s name, its R² and its p.

    Where the model was chosen, p allows for the choice.
    """

    coefficients: FloatArray
    model: np.ndarray
    r2: FloatArray
    p: FloatArray


def powers(points: FloatArray) -> FloatArray:
    """Return 1, x, y, x², y² and xy for each point."""
    x, y = points.T
    return np.column_stack([np.ones(len(x)), x, y, x**2, y**2, x * y])


def carried_models(points: FloatArray) -> list[str]:
    """Return the models that the products can carry, with two degrees of freedom to spare."""
    carried = ["vector"]
    for model, terms in list(TERMS.items())[1:]:
        rank = np.linalg.matrix_rank(powers(points) @ terms, tol=1e-6)
        if rank < terms.shape[1] or len(points) < rank + _SPARE_PRODUCTS:
            break
        carried.append(model)
    return carried


def fit_surfaces(points: FloatArray, ratings: FloatArray, model: str, alpha: float) -> Surfaces:
    """Fit centred `ratings` (consumers, products), each on the products that were rated."""
    coefficients, names = np.zeros((len(ratings), 6)), np.empty(len(ratings), dtype=object)
    r2, p = np.zeros((2, len(ratings)))
    for rows, rated in rating_groups(ratings):
        fit = _fit_complete(points[rated], ratings[np.ix_(rows, rated)], model, alpha)
        coefficients[rows], names[rows] = fit.coefficients, fit.model
        r2[rows], p[rows] = fit.r2, fit.p
    return Surfaces(coefficients, names, r2, p)


def _fit_complete(points: FloatArray, scores: FloatArray, model: str, alpha: float) -> Surfaces:
    models = carried_models(points)
    if model != "best":
        models = models[: list(TERMS).index(model) + 1]
    planes = np.stack(
        [scores @ (TERMS[name] @ np.linalg.pinv(powers(points) @ TERMS[name])).T for name in models]
    )
    total = np.square(scores).sum(axis=1).clip(min=1e-18)
    unexplained = np.square(scores - planes @ powers(points).T).sum(axis=2) / total
    unexplained = np.where(total > 1e-18, unexplained, 1).clip(1e-12, 1)
    if model == "best":
        chosen = _chosen(unexplained, len(points), alpha)
    else:
        chosen = np.full(len(scores), len(models) - 1)
    p = _model_p(unexplained, chosen, len(points))
    if model == "best" and len(models) > 1:
        by_chance = _chosen_p_of_random_liking(len(points), len(models), alpha)
        # The bounds hold exactly, and take over where the draws are too few.
        p = (np.searchsorted(by_chance, p) / len(by_chance)).clip(p, len(models) * p)
    consumers = np.arange(len(scores))
    r2 = 1 - unexplained[chosen, consumers]
    return Surfaces(planes[chosen, consumers], np.array(models)[chosen], r2, p)


def _chosen(unexplained: FloatArray, n_products: int, alpha: float) -> IntArray:
    """Return the richest model whose last term passes. `unexplained` is (models, consumers).

    The terms share `alpha`, so that only that share of straight-line consumers gets a curve.
    """
    chosen = np.zeros(unexplained.shape[1], dtype=int)
    for rank in range(1, len(unexplained)):
        df = n_products - 3 - rank
        f = df * (unexplained[rank - 1] / unexplained[rank] - 1)
        chosen[f > stats.f.ppf(1 - alpha / (len(unexplained) - 1), 1, df)] = rank
    return chosen


def _model_p(unexplained: FloatArray, chosen: IntArray, n_products: int) -> FloatArray:
    df_model, df_error = 2 + chosen, n_products - 3 - chosen
    left = unexplained[chosen, np.arange(len(chosen))]
    return stats.f.sf((1 - left) / df_model / (left / df_error), df_model, df_error)


@lru_cache(maxsize=64)
def _chosen_p_of_random_liking(n_products: int, n_models: int, alpha: float) -> FloatArray:
    """Return, sorted, the p of the chosen model for consumers whose liking is random.

    Each term then takes an independent χ² from the total, wherever the products lie.
    """
    parts = stream(0, "random liking").chisquare(1, (n_products - 1, _RANDOM_CONSUMERS))
    unexplained = 1 - parts.cumsum(axis=0)[1 : 1 + n_models] / parts.sum(axis=0)
    return np.sort(_model_p(unexplained, _chosen(unexplained, n_products, alpha), n_products))
