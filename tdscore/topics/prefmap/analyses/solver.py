"""Exact quantile regression for many small problems at once.

An optimum with p coefficients passes through p products. So every such plane is a candidate, for
all consumers together, and a bootstrap draw is only another weighting of the same residuals.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy import optimize, sparse

from tdscore.data import BoolArray, FloatArray, IntArray, Progress, no_progress, require
from tdscore.stats.parallel import in_parallel
from tdscore.stats.resampling import bootstrap_counts

MOST_ENUMERATED = 25
_VALUES_AT_ONCE = 500_000
_PROGRAMMES_AT_ONCE = 100
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class QuantileFits:
    """`coefficients` is (consumers, quantiles, draws, p); `tied` marks several best planes."""

    coefficients: FloatArray
    tied: BoolArray


def check_loss(residuals: FloatArray, quantile: float | FloatArray) -> FloatArray:
    return residuals * np.where(residuals < 0, quantile - 1, quantile)


def fit_quantiles(
    design: FloatArray,
    scores: FloatArray,
    quantiles: FloatArray,
    counts: FloatArray | None = None,
    progress: Progress = no_progress,
) -> QuantileFits:
    """Minimise the check loss for each consumer, quantile and draw.

    `design` is (products, p), or (consumers, products, p) if each has their own. `scores` is
    (consumers, products), and `counts` (draws, products) says how often each product is drawn.
    Tied optima give the mean of the distinct optimal vertices, which is optimal too.
    """
    n_products, n_terms = design.shape[-2:]
    counts = np.ones((1, n_products)) if counts is None else counts
    if n_products > MOST_ENUMERATED:
        each = np.broadcast_to(design, (len(scores), n_products, n_terms))
        fits = in_parallel(
            lambda c: _by_programme(each[c], scores[c], quantiles, counts),
            range(len(scores)),
            progress,
        )
        return QuantileFits(
            _snapped(np.stack(fits), scores),
            np.zeros((len(scores), len(quantiles), len(counts)), bool),
        )

    subsets = _subsets(n_products, n_terms)
    shared = _inverses(design[subsets]) if design.ndim == 2 else None
    # A plane through a product that was not drawn is no vertex of that draw's problem.
    undrawn = np.where((counts[:, subsets] > 0).all(axis=2), 0.0, np.inf)
    size = max(1, _VALUES_AT_ONCE // (len(subsets) * max(len(counts), n_products)))

    def solve(rows: slice) -> tuple[FloatArray, BoolArray]:
        own = design if shared else design[rows]
        inverse, is_plane = shared or _inverses(own[:, subsets])
        return _by_enumeration(
            own, inverse, is_plane, scores[rows], subsets, quantiles, counts, undrawn
        )

    blocks = [slice(start, start + size) for start in range(0, len(scores), size)]
    solved = [solve(blocks[0])] if len(blocks) == 1 else in_parallel(solve, blocks, progress)
    coefficients = np.concatenate([block for block, _ in solved])
    tied = np.concatenate([block for _, block in solved])
    return QuantileFits(_snapped(coefficients, scores), tied)


@lru_cache(maxsize=32)
def _subsets(n_products: int, n_terms: int) -> IntArray:
    return np.array(list(combinations(range(n_products), n_terms)))


def _inverses(corners: FloatArray) -> tuple[FloatArray, BoolArray]:
    if corners.shape[-1] == 2:  # Each consumer has their own lines, and LAPACK is slow on so many.
        (a, b), (c, d) = np.moveaxis(corners, (-2, -1), (0, 1))
        determinant = a * d - b * c
        is_line = np.abs(determinant) > 1e-7
        adjugate = np.stack([d, -b, -c, a], axis=-1).reshape(corners.shape)
        return adjugate / np.where(is_line, determinant, 1)[..., None, None], is_line
    is_plane = np.abs(np.linalg.det(corners)) > 1e-7
    return np.linalg.inv(
        np.where(is_plane[..., None, None], corners, np.eye(corners.shape[-1]))
    ), is_plane


def _by_enumeration(
    design: FloatArray,
    inverse: FloatArray,
    is_plane: BoolArray,
    scores: FloatArray,
    subsets: IntArray,
    quantiles: FloatArray,
    counts: FloatArray,
    undrawn: FloatArray,
) -> tuple[FloatArray, BoolArray]:
    planes = np.einsum("...ij,...j->...i", inverse, scores[:, subsets])
    residuals = scores[:, :, None] - design @ planes.transpose(0, 2, 1)
    tolerance = _TOLERANCE * np.abs(scores).max(axis=1, initial=1e-3)[:, None, None]
    # Subsets that give one plane pass through the same products, which name it as a bit mask.
    plane_id = (2.0 ** np.arange(scores.shape[1]) @ (np.abs(residuals) <= tolerance)).astype(
        np.int64
    )
    barred = undrawn + np.where(is_plane, 0.0, np.inf)[..., None, :]
    coefficients, tied = [], []
    for quantile in quantiles:
        loss = counts @ check_loss(residuals, quantile)
        loss += barred
        problem, subset = np.divmod(
            np.flatnonzero(loss <= loss.min(axis=2, keepdims=True) + tolerance), len(subsets)
        )
        consumer = problem // len(counts)
        _, distinct = np.unique(
            problem << MOST_ENUMERATED | plane_id[consumer, subset], return_index=True
        )
        starts = np.flatnonzero(np.diff(problem[distinct], prepend=-1))
        n_vertices = np.diff(starts, append=len(distinct))
        total = np.add.reduceat(planes[consumer[distinct], subset[distinct]], starts)
        coefficients.append((total / n_vertices[:, None]).reshape(len(scores), len(counts), -1))
        tied.append((n_vertices > 1).reshape(len(scores), -1))
    return np.stack(coefficients, axis=1), np.stack(tied, axis=1)


def _by_programme(
    design: FloatArray, scores: FloatArray, quantiles: FloatArray, counts: FloatArray
) -> FloatArray:
    """Solve the dual linear programmes, many side by side. Their multipliers are the planes."""
    quantile = np.repeat(quantiles, len(counts))[:, None]
    weights = np.tile(counts, (len(quantiles), 1))
    planes = []
    for start in range(0, len(weights), _PROGRAMMES_AT_ONCE):
        q, w = (
            quantile[start : start + _PROGRAMMES_AT_ONCE],
            weights[start : start + _PROGRAMMES_AT_ONCE],
        )
        solution = optimize.linprog(
            -np.tile(scores, len(w)),
            A_eq=sparse.kron(sparse.eye_array(len(w)), design.T, format="csc"),
            b_eq=np.zeros(len(w) * design.shape[1]),
            bounds=np.column_stack([((q - 1) * w).ravel(), (q * w).ravel()]),
            method="highs-ds",
            options={"presolve": False},
        )
        require(solution.success, f"A quantile regression could not be solved: {solution.message}")
        planes.append(-solution.eqlin.marginals)
    return np.concatenate(planes).reshape(len(quantiles), len(counts), -1)


def _snapped(coefficients: FloatArray, scores: FloatArray) -> FloatArray:
    """Exact zeros are common on integer scales, and rounding must not give them a sign."""
    size = np.abs(scores).max(axis=1)[:, None, None, None]
    coefficients[np.abs(coefficients) <= _TOLERANCE * size] = 0
    return coefficients


def full_rank_draws(rng: np.random.Generator, design: FloatArray, n_draws: int) -> FloatArray:
    """Resample products, and draw again wherever those drawn lie on one line."""
    counts, pending = np.zeros((n_draws, len(design))), np.arange(n_draws)
    while len(pending):
        counts[pending] = bootstrap_counts(rng, len(design), len(pending))
        pending = pending[~spans_plane(design, counts[pending] > 0)]
    return counts


def spans_plane(design: FloatArray, present: BoolArray) -> BoolArray:
    """Mark the rows of `present` whose products determine all the coefficients."""
    return np.linalg.det(np.einsum("dn,ni,nj->dij", present * 1.0, design, design)) > 1e-8
