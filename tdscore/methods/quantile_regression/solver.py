"""The choice of solver, and those by enumeration and by linear programme.

In enumeration, every plane through p products is a candidate for all consumers together, and a
bootstrap draw is only another weighting of the same residuals. The candidates are screened in
single precision, and those that may be best are then compared exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np
from scipy import sparse

from tdscore.data import BoolArray, FloatArray, IntArray, Progress, no_progress, require
from tdscore.methods.quantile_regression.simplex import simplex_planes
from tdscore.stats.parallel import in_parallel
from tdscore.stats.resampling import bootstrap_counts

MOST_ENUMERATED = 40
# The simplex pays from so many products, with draws and without, and so many candidates in all.
_FEWEST_FOR_SIMPLEX, _FEWEST_WITHOUT_DRAWS = 14, 8
_FEWEST_CANDIDATES = 40_000
_PROBLEMS_AT_ONCE = 40_000
_VALUES_AT_ONCE = 400_000
_FEWEST_DRAWS_AT_ONCE = 256
_PROGRAMMES_AT_ONCE = 100
_TOLERANCE = 1e-9
# Single precision sums 40 positive terms to within 3e-6 of their total.
_SCREENING_ERROR = 1e-5
_FAR_AWAY = 1e15


@dataclass(frozen=True, eq=False)
class QuantileFits:
    """`coefficients` is (consumers, quantiles, draws, p); `tied` marks several best planes."""

    coefficients: FloatArray
    tied: BoolArray


def check_loss(residuals: FloatArray, quantile: float | FloatArray) -> FloatArray:
    """Return ρ of each residual."""
    return residuals * np.where(residuals < 0, quantile - 1, quantile)


def fit_quantiles(
    design: FloatArray,
    scores: FloatArray,
    quantiles: FloatArray,
    counts: FloatArray | None = None,
    progress: Progress = no_progress,
) -> QuantileFits:
    """Minimise the check loss for each consumer, quantile and draw.

    `design` is (products, p), or (consumers, products, 2) if each has their own line. `scores` is
    (consumers, products), and `counts` (draws, products) says how often each product is drawn.
    Tied optima give the mean of the distinct optimal vertices, which is optimal too. Past 40
    products they give one of them, and are not marked as `tied`.
    """
    n_products, n_terms = design.shape[-2:]
    counts = np.ones((1, n_products)) if counts is None else counts
    fewest = _FEWEST_FOR_SIMPLEX if len(counts) > 1 else _FEWEST_WITHOUT_DRAWS
    is_small = len(scores) * len(counts) * comb(n_products, 3) < _FEWEST_CANDIDATES
    if design.ndim == 3 or n_terms != 3 or n_products < fewest or is_small:
        return _exhaustively(design, scores, quantiles, counts, progress)

    size = max(1, _PROBLEMS_AT_ONCE // (len(quantiles) * len(counts)))
    solved = in_parallel(
        lambda own: simplex_planes(design, own, quantiles, counts),
        np.split(scores, range(size, len(scores), size)),
        progress,
    )
    coefficients, is_sure = map(np.concatenate, zip(*solved, strict=True))
    tied = np.zeros(is_sure.shape, dtype=bool)
    unsure = np.flatnonzero(~is_sure.all(axis=(1, 2)))
    # Enumeration serves many consumers at once, but a programme costs as much for each draw.
    groups = unsure[:, None] if n_products > MOST_ENUMERATED else unsure[None]
    for rows in groups if len(unsure) else ():
        draws = np.flatnonzero(~is_sure[rows].all(axis=(0, 1)))
        settled = _exhaustively(
            design, scores[rows], quantiles, counts[draws], lambda _: progress(1)
        )
        cells = np.ix_(rows, np.arange(len(quantiles)), draws)
        coefficients[cells], tied[cells] = settled.coefficients, settled.tied
    return QuantileFits(_snapped(coefficients, scores), tied)


def _exhaustively(
    design: FloatArray,
    scores: FloatArray,
    quantiles: FloatArray,
    counts: FloatArray,
    progress: Progress,
) -> QuantileFits:
    """Solve by enumeration or, where there are too many products for that, by programme."""
    n_products, n_terms = design.shape[-2:]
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
    if design.ndim == 2:
        subsets = subsets[np.abs(np.linalg.det(design[subsets])) > 1e-7]
        through = _plane_operator(design, subsets)
    # A plane through a product that was not drawn is no vertex of that draw's problem.
    is_vertex = np.logical_and.reduce((counts.T > 0)[subsets], axis=1)
    size = max(1, _VALUES_AT_ONCE // (len(subsets) * max(len(counts), n_products)))

    def solve(rows: slice) -> tuple[FloatArray, BoolArray]:
        planes: FloatArray
        if design.ndim == 2:
            own, planes = design, (scores[rows] @ through).reshape(-1, n_terms, len(subsets))
        else:
            own, planes = design[rows], _lines(design[rows], scores[rows], subsets)
        return _by_enumeration(own, planes, scores[rows], quantiles, counts, is_vertex)

    blocks = [slice(start, start + size) for start in range(0, len(scores), size)]
    solved = [solve(blocks[0])] if len(blocks) == 1 else in_parallel(solve, blocks, progress)
    coefficients = np.concatenate([block for block, _ in solved])
    tied = np.concatenate([block for _, block in solved])
    return QuantileFits(_snapped(coefficients, scores), tied)


@lru_cache(maxsize=32)
def _subsets(n_products: int, n_terms: int) -> IntArray:
    return np.array(list(combinations(range(n_products), n_terms)))


def _plane_operator(design: FloatArray, subsets: IntArray) -> FloatArray:
    """Return the matrix that turns scores into the planes through each subset, term by term."""
    operator = np.zeros((*design.shape, len(subsets)))
    inverses = np.linalg.inv(design[subsets])
    operator[subsets, :, np.arange(len(subsets))[:, None]] = inverses.transpose(0, 2, 1)
    return operator.reshape(len(design), -1)


def _lines(design: FloatArray, scores: FloatArray, pairs: IntArray) -> FloatArray:
    """Return (consumers, intercept and slope, pairs). A pair with no line gets a hopeless one."""
    first, second = pairs.T
    x = design[..., 1]
    run = x[:, second] - x[:, first]
    is_line = np.abs(run) > 1e-7
    slope = (scores[:, second] - scores[:, first]) / np.where(is_line, run, np.inf)
    intercept = np.where(is_line, scores[:, first] - slope * x[:, first], _FAR_AWAY)
    return np.stack([intercept, slope], axis=1)


def _by_enumeration(
    design: FloatArray,
    planes: FloatArray,
    scores: FloatArray,
    quantiles: FloatArray,
    counts: FloatArray,
    is_vertex: BoolArray,
) -> tuple[FloatArray, BoolArray]:
    """Return the mean of each problem's best planes, and whether there are several.

    `planes` is (consumers, p, subsets), and `is_vertex` (subsets, draws).
    """
    residuals = design @ planes
    np.subtract(scores[:, :, None], residuals, out=residuals)
    tolerance = _TOLERANCE * np.abs(scores).max(axis=1, initial=1e-3)
    shape = (len(scores), len(quantiles), len(counts))
    found = []
    for level, first_draw, loss in _rough_losses(residuals, quantiles, counts):
        limit = loss.min(axis=1) * (1 + _SCREENING_ERROR) + 2 * tolerance[:, None]
        rest, draw = np.divmod(
            np.flatnonzero(loss <= limit.astype(loss.dtype)[:, None]), loss.shape[2]
        )
        consumer, subset = np.divmod(rest, loss.shape[1])
        draw += first_draw
        problem = (consumer * len(quantiles) + level) * len(counts) + draw
        found.append(np.stack([problem, consumer, subset])[:, is_vertex[subset, draw]])
    problem, consumer, subset = np.concatenate(found, axis=1)

    is_best = np.bincount(problem)[problem] == 1
    close = np.flatnonzero(~is_best)
    _, levels, draws = np.unravel_index(problem[close], shape)
    own = residuals[consumer[close], :, subset[close]]
    exact = np.einsum("ij,ij->i", counts[draws], check_loss(own, quantiles[levels, None]))
    is_best[close[_distinct_optima(problem[close], exact, own, tolerance[consumer[close]])]] = True

    problem, best = problem[is_best], planes[consumer[is_best], :, subset[is_best]]
    n_vertices = np.bincount(problem)
    means = np.column_stack([np.bincount(problem, term) / n_vertices for term in best.T])
    return means.reshape(*shape, -1), (n_vertices > 1).reshape(shape)


def _rough_losses(
    residuals: FloatArray, quantiles: FloatArray, counts: FloatArray
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Yield a quantile's position, a first draw, and losses as (consumers, subsets, draws)."""
    if len(counts) == 1:
        signed, absolute = counts[0] @ residuals, counts[0] @ np.abs(residuals)
        for level, quantile in enumerate(quantiles):
            yield level, 0, (absolute / 2 + (quantile - 0.5) * signed)[..., None]
        return
    single, weights = residuals.astype(np.float32), counts.T.astype(np.float32)
    size = max(_FEWEST_DRAWS_AT_ONCE, _VALUES_AT_ONCE // residuals.shape[2])
    for level, quantile in enumerate(quantiles.tolist()):
        losses = np.maximum(quantile * single, (quantile - 1) * single).transpose(0, 2, 1)
        for start in range(0, len(counts), size):
            yield level, start, losses @ weights[:, start : start + size]


def _distinct_optima(
    problem: IntArray, loss: FloatArray, residuals: FloatArray, tolerance: FloatArray
) -> IntArray:
    """Return the positions of the candidates with their problem's least loss, each plane once."""
    least = np.full(problem.max(initial=0) + 1, np.inf)
    np.minimum.at(least, problem, loss)
    optimal = np.flatnonzero(loss <= least[problem] + tolerance)
    # Subsets that give one plane pass through the same products, which name it as a bit mask.
    touches = np.abs(residuals[optimal]) <= tolerance[optimal, None]
    plane = (touches @ 2.0 ** np.arange(residuals.shape[1])).astype(np.int64)
    return optimal[np.unique(problem[optimal] << MOST_ENUMERATED | plane, return_index=True)[1]]


def _by_programme(
    design: FloatArray, scores: FloatArray, quantiles: FloatArray, counts: FloatArray
) -> FloatArray:
    """Solve the dual linear programmes, many side by side. Their multipliers are the planes."""
    from scipy import optimize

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
    """Set coefficients that are 0 but for rounding to 0, so that they have no sign."""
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
