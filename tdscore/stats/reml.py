"""REML for score ~ product + (1 | person) + (1 | product:person), for many responses at once.

The model needs only each cell's count n and mean m, and the sum of squares within cells. With a
and b the person and interaction variances over the error variance, and for each person:

    w = n / (1 + b·n)    s = Σw    P = diag(w) − a·wwᵀ / (1 + a·s)
    M = ΣP    β = M⁻¹ΣPm    RSS = within + Σ(m − β)ᵀP(m − β)
    deviance = Σlog(1 + b·n) + Σlog(1 + a·s) + log det M + ν·log RSS

The search runs on log(1 + ratio × the largest count), on which the deviance is nearly quadratic.
"""

from dataclasses import dataclass

import numpy as np

from tdscore.data import BoolArray, FloatArray

_STEP = 1e-3
_LARGEST_POSITION = 16.0
_MOST_ITERATIONS = 50
_MOST_HALVINGS = 12
_CONVERGED = 1e-6


@dataclass(frozen=True, eq=False)
class Cells:
    """`count` and `mean` are (responses, people, products), and 0 in an empty cell.

    Per response, `within` is the sum of squares within cells, and `df` is scores minus products.
    """

    count: FloatArray
    mean: FloatArray
    within: FloatArray
    df: FloatArray

    def of(self, responses: BoolArray) -> "Cells":
        """Keep some of the responses."""
        return Cells(
            self.count[responses], self.mean[responses], self.within[responses], self.df[responses]
        )


@dataclass(frozen=True, eq=False)
class Solution:
    """`means` is (responses, products), and `covariance` (responses, products, products).

    `cell_error` is the mean square that products are tested against: σ²(1 + b·n), at the mean n.
    """

    means: FloatArray
    covariance: FloatArray
    deviance: FloatArray
    cell_error: FloatArray


def solve(cells: Cells, position: FloatArray) -> Solution:
    """Fit the means at given variance ratios. `position` is (responses, [person, interaction])."""
    a = np.expm1(position[:, :1]) / cells.count.sum(axis=2).max(axis=1)[:, None]
    b = np.expm1(position[:, 1]) / cells.count.max(axis=(1, 2))
    inflation = 1 + b[:, None, None] * cells.count
    weight = cells.count / inflation
    person_weight, product_weight = weight.sum(axis=2), weight.sum(axis=1)
    shrunk = (weight * (a / (1 + a * person_weight))[..., None]).transpose(0, 2, 1)
    information = -shrunk @ weight
    diagonal = np.arange(weight.shape[2])
    # A product without scores gets a 1, which leaves the others and the determinant alone.
    information[:, diagonal, diagonal] += np.where(product_weight > 0, product_weight, 1)
    weighted = weight * cells.mean
    totals = weighted.sum(axis=1)[..., None] - shrunk @ weighted.sum(axis=2, keepdims=True)
    means = np.linalg.solve(information, totals)[..., 0]

    residual = cells.mean - means[:, None]
    level = (weight * residual).sum(axis=2) / np.where(person_weight > 0, person_weight, 1)
    rss = (
        cells.within
        + (weight * (residual - level[..., None]) ** 2).sum(axis=(1, 2))
        + (person_weight * level**2 / (1 + a * person_weight)).sum(axis=1)
    ).clip(min=1e-18)
    deviance = (
        np.log(inflation).sum(axis=(1, 2))
        + np.log1p(a * person_weight).sum(axis=1)
        + np.linalg.slogdet(information).logabsdet
        + cells.df * np.log(rss)
    )
    error_variance = rss / cells.df.clip(min=1)
    covariance = error_variance[:, None, None] * np.linalg.inv(information)
    usual_count = cells.count.sum(axis=(1, 2)) / np.count_nonzero(cells.count, axis=(1, 2))
    return Solution(means, covariance, deviance, error_variance * (1 + b * usual_count))


@dataclass(frozen=True, eq=False)
class Slopes:
    """How a solution changes with the position, by central differences.

    `gradient` (responses, 2) and `hessian` (responses, 2, 2) are of the deviance. `covariance` is
    (responses, 2, products, products).
    """

    at: Solution
    gradient: FloatArray
    hessian: FloatArray
    covariance: FloatArray


def slopes(cells: Cells, position: FloatArray) -> Slopes:
    """Differentiate the deviance, and the covariance of the means."""
    at = solve(cells, position)
    gradient, hessian = np.zeros((len(position), 2)), np.zeros((len(position), 2, 2))
    covariance = []
    for axis, step in enumerate(_STEP * np.eye(2)):
        up, down = solve(cells, position + step), solve(cells, position - step)
        gradient[:, axis] = (up.deviance - down.deviance) / (2 * _STEP)
        hessian[:, axis, axis] = (up.deviance + down.deviance - 2 * at.deviance) / _STEP**2
        covariance.append((up.covariance - down.covariance) / (2 * _STEP))
    up, down = solve(cells, position + _STEP), solve(cells, position - _STEP)
    along_both = (up.deviance + down.deviance - 2 * at.deviance) / _STEP**2
    hessian[:, 0, 1] = hessian[:, 1, 0] = (along_both - np.trace(hessian, axis1=1, axis2=2)) / 2
    return Slopes(at, gradient, hessian, np.stack(covariance, axis=1))


def inverse_curvature(hessian: FloatArray, free: BoolArray) -> FloatArray:
    """Invert the free part of each Hessian, made positive so that a Newton step goes downhill."""
    both_free = free[:, :, None] & free[:, None, :]
    curvature, axes = np.linalg.eigh(np.where(both_free, hessian, np.eye(2)))
    inverse = (axes / np.abs(curvature).clip(min=1e-4)[:, None]) @ axes.transpose(0, 2, 1)
    return np.where(both_free, inverse, 0)


def is_interior(position: FloatArray) -> BoolArray:
    """Mark the ratios that were estimated away from their bounds."""
    return (position > 0) & (position < _LARGEST_POSITION)


def minimise(cells: Cells, estimable: BoolArray, held: FloatArray) -> FloatArray:
    """Find each response's position by projected Newton steps. The rest stays at `held`."""
    position = np.where(estimable, [2.0, 0.5], held)
    moving = np.count_nonzero(estimable, axis=1) > 0
    for _ in range(_MOST_ITERATIONS):
        if not moving.any():
            break
        start = position[moving]
        position[moving] = _newton_step(cells.of(moving), start, estimable[moving])
        moving[moving] = np.abs(position[moving] - start).max(axis=1) > _CONVERGED
    return position


def _newton_step(cells: Cells, position: FloatArray, estimable: BoolArray) -> FloatArray:
    local = slopes(cells, position)
    at_a_bound = np.where(local.gradient > 0, position <= 0, position >= _LARGEST_POSITION)
    inverse = inverse_curvature(local.hessian, estimable & ~at_a_bound)
    step = -(inverse @ local.gradient[..., None])[..., 0]
    step /= (np.abs(step).max(axis=1, keepdims=True) / 3).clip(min=1)
    reached, pending = position.copy(), np.abs(step).max(axis=1) > _CONVERGED
    for halving in range(_MOST_HALVINGS):
        if not pending.any():
            break
        trial = (position + step / 2**halving).clip(0, _LARGEST_POSITION)
        accepted = pending & (solve(cells, trial).deviance <= local.at.deviance)
        reached[accepted] = trial[accepted]
        pending &= ~accepted
    return reached
