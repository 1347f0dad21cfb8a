"""The simplex method for quantile planes, on many problems at once.

A vertex is a plane through three products, its corners. A pivot swaps one corner and lowers the
loss. Only a vertex from which every edge leads clearly up is reported as the one optimum. Ties
are left to the caller.
"""

import numpy as np
from scipy import linalg

from tdscore.data import BoolArray, FloatArray, IntArray
from tdscore.stats.resampling import stream

_MOST_PIVOTS = 40
_LONGEST_STEP = 5  # Products that one step may pass.
_PILOT_DRAWS = 48
_VALUES_AT_ONCE = 60_000
_LEVEL = 1e-6
_NUDGE = 1e-11


def simplex_planes(
    design: FloatArray, scores: FloatArray, quantiles: FloatArray, counts: FloatArray
) -> tuple[FloatArray, BoolArray]:
    """Return planes as (consumers, quantiles, draws, 3), and which are surely the one optimum."""
    own = scores.repeat(len(quantiles), axis=0)
    levels = np.tile(quantiles, len(scores))
    _, by_spread = linalg.qr(design.T, mode="r", pivoting=True)
    pilot = counts[:_PILOT_DRAWS]
    starts = np.broadcast_to(by_spread[:3], (len(own), len(pilot), 3))
    corners, planes, is_sure = _solve_draws(design, own, levels, pilot, starts)
    if len(rest := counts[_PILOT_DRAWS:]):
        # Each further draw starts from the pilot's plane that suits it best.
        residuals = (own[:, None] - planes @ design.T).transpose(0, 2, 1)
        losses = residuals * (levels[:, None, None] - (residuals < 0).astype(float))
        starts = np.take_along_axis(corners, (rest @ losses).argmin(axis=2)[..., None], axis=1)
        _, further, is_further_sure = _solve_draws(design, own, levels, rest, starts)
        planes, is_sure = np.hstack([planes, further]), np.hstack([is_sure, is_further_sure])
    shape = (len(scores), len(quantiles), len(counts))
    return planes.reshape(*shape, 3), is_sure.reshape(shape)


def _solve_draws(
    design: FloatArray, scores: FloatArray, levels: FloatArray, counts: FloatArray, starts: IntArray
) -> tuple[IntArray, FloatArray, BoolArray]:
    """Solve each row of `scores` under each draw, from `starts` (rows, draws, 3)."""
    corners = starts.reshape(-1, 3).T.copy()
    is_sure = np.zeros(corners.shape[1], dtype=bool)
    # Whole numbers put more than three products on a plane, where the simplex could cycle.
    nudges = _NUDGE * stream(0, "nudges").uniform(-1, 1, len(design))
    nudged = scores + np.abs(scores).max(axis=1, keepdims=True, initial=1e-3) * nudges
    row, draw = np.divmod(np.arange(len(is_sure)), len(counts))
    normals = np.cross(design[:, None], design).reshape(-1, 3).T.copy()
    unsolved, size = np.arange(len(is_sure)), _VALUES_AT_ONCE // len(design)
    for _ in range(_MOST_PIVOTS):
        still = []
        for part in np.split(unsolved, range(size, len(unsolved), size)):
            slope, corners[:, part] = _pivot(
                design,
                normals,
                nudged.take(row[part], axis=0),
                levels.take(row[part]),
                counts.take(draw[part], axis=0),
                corners.take(part, axis=1),
            )
            is_sure[part] = slope > _LEVEL
            still.append(part[slope < -_LEVEL])
        if not len(unsolved := np.concatenate(still)):
            break
    planes = np.einsum("tcp,cp->tp", _edges(design, normals, corners), scores[row, corners])
    shape = starts.shape
    return corners.T.reshape(shape), planes.T.reshape(shape), is_sure.reshape(shape[:2])


def _edges(design: FloatArray, normals: FloatArray, corners: IntArray) -> FloatArray:
    """Return what lifts a plane by 1 at one corner and holds the others: (terms, 3, problems).

    `normals` holds the cross product of each pair of products.
    """
    edges = normals.take(corners[[1, 2, 0]] * len(design) + corners[[2, 0, 1]], axis=1)
    edges /= (edges[:, 0] * design.T.take(corners[0], axis=1)).sum(axis=0)
    return edges


def _pivot(
    design: FloatArray,
    normals: FloatArray,
    scores: FloatArray,
    levels: FloatArray,
    weights: FloatArray,
    corners: IntArray,
) -> tuple[FloatArray, IntArray]:
    """Return the loss's steepest slope from each vertex, and the next. It overwrites `scores`."""
    n_problems, n_products = scores.shape
    cells = corners + n_products * np.arange(n_problems)
    edges = _edges(design, normals, corners)
    planes = np.einsum("tcp,cp->tp", edges, scores.take(cells))
    residuals = np.subtract(scores, planes.T @ design.T, out=scores)
    residuals.put(cells, np.inf)
    # Lowering the plane along an edge e changes the loss at the rate Σ c (θ − [r < 0]) uᵀe.
    pull = levels * (design.T @ weights.T) - design.T @ (weights * (residuals < 0)).T
    lowering = np.einsum("tcp,tp->cp", edges, pull)
    slopes = np.vstack([lowering, weights.take(cells) - lowering])
    slope = slopes.min(axis=0)

    moving = np.flatnonzero(slope < -_LEVEL)
    is_lifted, corner = np.divmod(slopes.take(moving, axis=1).argmin(axis=0), 3)
    lifts = (edges[:, corner, moving] * np.where(is_lifted, 1, -1)).T @ design.T
    corners[corner, moving] = _entering(
        lifts, residuals.take(moving, axis=0), weights.take(moving, axis=0), slope[moving]
    )
    return slope, corners


def _entering(
    lifts: FloatArray, residuals: FloatArray, weights: FloatArray, slope: FloatArray
) -> IntArray:
    """Return the product at which the loss stops falling, as the plane moves by `lifts`."""
    n_problems, n_products = lifts.shape
    is_in_play = (weights > 0) & (np.abs(lifts) > 1e-9)
    with np.errstate(all="ignore"):
        nearness = (lifts / residuals).astype(np.float32)
    # Sorting is several times as fast as argsort, so each value's last bits carry its position.
    last_bits = (1 << n_products.bit_length()) - 1
    in_play = nearness.view(np.int32) * is_in_play
    keys = (in_play & ~last_bits) | np.arange(n_products, dtype=np.int32)
    keys.sort(axis=1)
    nearest = np.ascontiguousarray(keys[:, : -_LONGEST_STEP - 1 : -1].T)
    product = nearest & last_bits
    cells = product + n_products * np.arange(n_problems)
    slopes = slope + (weights.take(cells) * np.abs(lifts.take(cells))).cumsum(axis=0)
    n_passed = ((slopes[:-1] < 0) & (nearest[1:] > last_bits)).sum(axis=0)
    return product[n_passed, np.arange(n_problems)]
