"""Models of liking: the classic ones on the map, the choice among them, and PLS regression."""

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


@dataclass(frozen=True, eq=False)
class PlsFit:
    """`coefficients` (per SD) and `vip` are (responses, attributes)."""

    centre: FloatArray
    sd: FloatArray
    level: FloatArray
    coefficients: FloatArray
    vip: FloatArray

    def predict(self, profiles: FloatArray) -> FloatArray:
        """Return (responses, products) for `profiles` (products, attributes)."""
        return self.level + self.coefficients @ ((profiles - self.centre) / self.sd).T


def fit_pls(profiles: FloatArray, responses: FloatArray, n_components: int) -> PlsFit:
    """Regress each row of `responses` on the standardised columns of `profiles`.

    This is scikit-learn's `PLSRegression`, which would take seconds over a permutation test. A
    component with nothing left to explain adds nothing.
    """
    centre, sd = profiles.mean(axis=0), profiles.std(axis=0, ddof=1)
    sd[sd < 1e-12] = 1
    x, level = (profiles - centre) / sd, responses.mean(axis=1, keepdims=True)
    left = responses - level
    coefficients, importance = np.zeros((2, len(responses), x.shape[1]))
    earlier: list[tuple[FloatArray, FloatArray]] = []
    for _ in range(n_components):
        weights = left @ x
        weights = _over(weights, np.sqrt(_dots(weights, weights)))
        rotation = weights - sum(_dots(loading, weights) * own for own, loading in earlier)
        scores = rotation @ x.T
        size = _dots(scores, scores)
        slope = _over(_dots(scores, left), size)
        earlier.append((rotation, _over(scores @ x, size)))
        left = left - slope * scores
        coefficients += slope * rotation
        importance += slope**2 * size * weights**2
    vip = np.sqrt(x.shape[1] * _over(importance, importance.sum(axis=1, keepdims=True)))
    return PlsFit(centre, sd, level, coefficients, vip)


def _dots(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->i", first, second)[:, None]


def _over(values: FloatArray, sizes: FloatArray) -> FloatArray:
    return values / np.where(sizes > 1e-12, sizes, np.inf)
