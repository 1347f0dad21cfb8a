"""Partial least squares with one response, for many responses at once."""

from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray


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
