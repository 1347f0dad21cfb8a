"""Synergies between TDS and liking curves, by supervised non-negative matrix factorization.

After “Synergy Analysis Between the Temporal Dominance of Sensations and Temporal Liking Curves of
Strawberries”, whose matrices are transposed here. A row of X holds one curve's TDS, attribute by
attribute (its equation 8), and that row of Y its liking. The two share the scores S (equation 2):

    [X, Y w] ≈ S [Px, Py w],    S, Px, Py ≥ 0

A row of P = [Px, Py w] is a principal motion, or synergy. `Stack.factorized` minimises

    ½ ‖[X, Y w] − S P‖² + λ ΣS + μ ΣP

The paper has the weights w at 1, and no penalties λ and μ. It predicts a new curve's liking as

    y = x Px⁺ Py    (equation 5)

By default Y is measured from its lowest value at each moment, and w gives the two blocks the same
variance about their means. The scores are scaled to sum to 1, and a new curve's are predicted by
ridge regression on its TDS:

    y = ȳ + r (x − x̄) B Py,    B = (XᵀX + κ I)⁻¹ XᵀS, with X and S centred

r is the `reliability` of the products' differences in liking. The fit is by `hals`: by default to a
rank-32 sketch of the stack, and as published to the stack itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from tdscore.data import DataError, FloatArray, require, require_range
from tdscore.stats.resampling import stream

MAX_SYNERGIES = 10
MAX_ITERATIONS = 3000
_LEAST_SHARE = 0.05
_SUM_TO_ONE_WEIGHT = 1e3
_TOLERANCE = 1e-3
RANK = 32
# As a share of the total variance of the TDS.
_RIDGE = 0.015
_LEAST_VARIANCE = 1e-4
# A start that already fits has no slope to reduce.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class LowRankSketch:
    """A matrix as `coordinates` (rows, rank) on orthonormal `axes` (rank, columns)."""

    coordinates: FloatArray
    axes: FloatArray

    # Makes `array @ sketch` call `__rmatmul__`.
    __array_ufunc__ = None

    @classmethod
    def of(cls, matrix: FloatArray) -> "LowRankSketch":
        """Keep the leading directions, found from a fixed sketch by one power iteration."""
        sketch = stream(0, "sketch").normal(size=(matrix.shape[1], min(RANK, *matrix.shape)))
        rows = np.linalg.qr(matrix @ sketch)[0]
        rows = np.linalg.qr(matrix @ (matrix.T @ rows))[0]
        axes = np.linalg.qr(matrix.T @ rows)[0].T * matrix.any(axis=0)
        return cls(matrix @ axes.T, axes)

    def __matmul__(self, other: FloatArray) -> FloatArray:
        return self.coordinates @ (self.axes @ other)

    def __rmatmul__(self, other: FloatArray) -> FloatArray:
        return other @ self.coordinates @ self.axes


@dataclass(frozen=True, eq=False)
class ScoreRegression:
    """The ridge from stacked TDS to scores: x̄, B (TDS columns, synergies), ȳ and r."""

    mean_tds: FloatArray
    slopes: FloatArray
    mean_liking: FloatArray
    reliability: float


class TooManyComponents(DataError):
    """The data cannot carry so many components, though it could carry fewer."""


@dataclass(frozen=True, eq=False)
class Motions:
    """Principal motions, a row each: `tds` is stacked, and `liking` is its curve.

    They are scaled so that a curve's scores sum to about 1, and so read as rates and liking scores.
    `scores` has a row per training curve. The largest total score comes first. `liking_weight` is
    each moment's weight in the stack.
    """

    tds: FloatArray
    liking: FloatArray
    scores: FloatArray
    liking_weight: FloatArray
    converged: bool
    regression: ScoreRegression | None

    @property
    def published(self) -> bool:
        return self.regression is None

    def joint(self, liking_weight: FloatArray) -> FloatArray:
        """Return the motions as rows of the stack."""
        return np.hstack([self.tds, liking_weight * self.liking])

    def joint_scores(self, tds: FloatArray, liking: FloatArray) -> FloatArray:
        """Return the mixture of motions that best rebuilds both blocks of each curve."""
        stacked = np.hstack([stack(tds), self.liking_weight * liking])
        return mixture(self.joint(self.liking_weight), stacked)

    def __call__(self, tds: FloatArray) -> FloatArray:
        """Predict liking from TDS alone: by the regression, or else by the paper's equation 5."""
        ridge = self.regression
        if ridge is None:
            return stack(tds) @ np.linalg.pinv(self.tds) @ self.liking
        scores = (stack(tds) - ridge.mean_tds) @ ridge.slopes
        return ridge.mean_liking + ridge.reliability * scores @ self.liking


def stack(tds: FloatArray) -> FloatArray:
    """Lay (curves, intervals, attributes) out attribute by attribute: the paper's equation 8."""
    return tds.transpose(0, 2, 1).reshape(len(tds), -1).astype(float)


def mixture(motions: FloatArray, curves: FloatArray, *, roughly: bool = False) -> FloatArray:
    """Return the non-negative scores, summing to 1, that best rebuild each curve.

    `roughly` only sets negative scores to 0, which will do for a start.
    """
    basis, triangle = np.linalg.qr(motions.T)
    weight = _SUM_TO_ONE_WEIGHT * np.abs(triangle).max()
    system = np.vstack([triangle, np.full(len(motions), weight)])
    targets = np.column_stack([curves @ basis, np.full(len(curves), weight)])
    scores = targets @ np.linalg.pinv(system).T
    if roughly:
        scores = scores.clip(min=0)
    for row in np.flatnonzero((scores < 0).any(axis=1)):
        scores[row] = optimize.nnls(system, targets[row])[0]
    return scores / scores.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Stack:
    """Curves laid out for factorizing, a row each: their TDS, then their weighted liking.

    The liking is measured from `floor`. As published there is no `sketch`.
    """

    joint: FloatArray
    sketch: LowRankSketch | None
    liking_weight: FloatArray
    floor: FloatArray
    reliability: float

    @classmethod
    def of(
        cls,
        tds: FloatArray,
        liking: FloatArray,
        *,
        rated: FloatArray | None = None,
        reliability: float = 1.0,
        published: bool = False,
    ) -> "Stack":
        """Stack the curves. Unless `published`, w evens the blocks and follows who `rated`."""
        n_tds, weight = tds[0].size, np.ones(liking.shape[1])
        joint = np.empty((len(tds), n_tds + len(weight)))
        stacked = joint[:, :n_tds]
        # As `stack` does, but in place, since the stack is the largest array here.
        for columns, rates in zip(
            np.hsplit(stacked, tds.shape[2]), np.moveaxis(tds, 2, 0), strict=True
        ):
            columns[:] = rates
        if published:
            joint[:, n_tds:] = liking
            return cls(joint.clip(min=0, out=joint), None, weight, np.zeros_like(weight), 1.0)
        if rated is not None:
            weight = np.sqrt(rated.clip(min=_LEAST_SHARE))
        weight *= _spread(stacked) / _spread(weight * liking)
        # From 0, a higher liking would be fitted by larger scores, and not by another mixture.
        floor = liking.min(axis=0)
        joint[:, n_tds:] = weight * (liking - floor)
        np.maximum(joint, 0, out=joint)
        return cls(joint, LowRankSketch.of(joint), weight, floor, reliability)

    @property
    def _n_tds(self) -> int:
        return self.joint.shape[1] - len(self.liking_weight)

    def factorized(
        self, n_synergies: int, sparseness: float = 0.0, max_iterations: int = MAX_ITERATIONS
    ) -> Motions:
        """Return the principal motions, from a start that is the same at every run."""
        require_range("n_synergies", n_synergies, 1, MAX_SYNERGIES)
        require_range("sparseness", sparseness, 0, 1)
        n_rows, n_columns = self.joint.shape
        n_tds, coordinates = self._n_tds, self.sketch.coordinates if self.sketch else self.joint
        corners = _extreme_rows(coordinates, n_synergies)
        start = self.joint[corners]
        # μ is `sparseness` × a sixth of the mean rate a motion, for each curve. The 6 only sets the
        # length of the scale from 0 to 1.
        penalty = sparseness * self.joint[:, :n_tds].mean() / n_synergies / 6 if sparseness else 0
        # Unpenalised scores would grow until the motions' penalty meant nothing.
        penalties = (n_columns * penalty * start.mean() * n_synergies, n_rows * penalty)
        scores, motions, converged = hals(
            self.sketch or self.joint,
            mixture(coordinates[corners], coordinates, roughly=True),
            start,
            penalties,
            max_iterations,
        )
        mass = motions[:, :n_tds].sum(axis=1)
        if not (mass * scores.sum(axis=0) > 1e-9).all():
            require(
                n_synergies > 1, "No component is left with any weight. Ask for less sparseness."
            )
            raise TooManyComponents(
                f"Fewer than {n_synergies} components are left with any weight. Ask for fewer, or "
                "for less sparseness."
            )
        mass = _unit_sizes(scores, mass)
        order = np.argsort(-(scores * mass).sum(axis=0), kind="stable")
        motions = (motions / mass[:, None])[order]
        scores, regression = (scores * mass)[:, order], None
        if self.sketch:
            scores /= scores.sum(axis=1, keepdims=True).clip(min=_ROUNDING)
            regression = self._regression(self.sketch, scores)
        liking = self.floor + motions[:, n_tds:] / self.liking_weight
        return Motions(
            motions[:, :n_tds], liking, scores, self.liking_weight, converged, regression
        )

    def _regression(self, sketch: LowRankSketch, scores: FloatArray) -> ScoreRegression:
        """Solve the ridge on the sketch's coordinates, where it has 32 unknowns a synergy."""
        axes, centre = sketch.axes[:, : self._n_tds], sketch.coordinates.mean(axis=0)
        centred = sketch.coordinates - centre
        gram = centred.T @ centred @ (axes @ axes.T)
        penalty = max(_RIDGE * np.trace(gram), _ROUNDING) * np.eye(len(gram))
        slopes = axes.T @ np.linalg.solve(gram + penalty, centred.T @ scores)
        liking = self.floor + self.joint[:, self._n_tds :].mean(axis=0) / self.liking_weight
        return ScoreRegression(centre @ axes, slopes, liking, self.reliability)


def _spread(block: FloatArray) -> float:
    """Return the root of a block's total variance about its mean curve."""
    variance = np.einsum("ij,ij", block, block) / len(block) - np.square(block.mean(axis=0)).sum()
    return float(np.sqrt(max(variance, _LEAST_VARIANCE)))


def _unit_sizes(scores: FloatArray, mass: FloatArray) -> FloatArray:
    """Return the factors that make each curve's scores sum most nearly to 1.

    Equal TDS mass would do if all products were first clicked as early, but otherwise it lifts
    the liking of a late motion. It serves where the curves do not settle the factors.
    """
    equal_mass = mass / (scores @ mass).mean()
    factors = np.linalg.lstsq(scores * equal_mass, np.ones(len(scores)))[0]
    return equal_mass * factors if (factors > 0.5).all() and (factors < 2).all() else equal_mass


def _extreme_rows(joint: FloatArray, n_rows: int) -> list[int]:
    """Pick curves that span the others, by successive projection.

    A factorization is not unique: any wider cone fits as well. Starting from the data's own
    corners gives the narrow one, whose motions look like products, and the same one at every run.
    """
    residual = joint - joint.mean(axis=0)
    chosen: list[int] = []
    for _ in range(n_rows):
        lengths = np.einsum("ij,ij->i", residual, residual)
        if chosen and lengths.max() <= 1e-10 * np.square(joint[0]).sum():
            raise TooManyComponents(
                f"The curves vary too little to carry {n_rows} components. Ask for {len(chosen)}."
            )
        chosen.append(int(lengths.argmax()))
        corner = residual[chosen[-1]].copy()
        residual -= (
            corner if len(chosen) == 1 else np.outer(residual @ corner / lengths.max(), corner)
        )
    return chosen


def matched_cosines(first: FloatArray, second: FloatArray) -> FloatArray:
    """Pair two sets of motions, and return each of the first's cosine with its partner.

    Each set's mean is removed first, since raw non-negative curves all look alike.
    """
    a = first - first.mean(axis=0)
    b = second - second.mean(axis=0)
    cosines = a @ b.T / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))
    return cosines[optimize.linear_sum_assignment(cosines, maximize=True)]


def hals(
    matrix: LowRankSketch | FloatArray,
    scores: FloatArray,
    motions: FloatArray,
    penalties: tuple[float, float],
    max_iterations: int,
) -> tuple[FloatArray, FloatArray, bool]:
    """Minimise the objective by hierarchical alternating least squares, and say if it converged.

    `scores` (rows, k) and `motions` (k, columns) are the start, and `penalties` are λ and μ. The
    updates and the rule for stopping are those of scikit-learn's `NMF`, the reference in the tests.
    Curves that all look alike converge slowly, so the steps gather momentum (Ang and Gillis, Neural
    Computation 2019, 31, 417).
    """
    on_scores, on_motions = penalties
    s, p = np.ascontiguousarray(scores.T), motions  # Sᵀ and P, a row for each synergy.
    ahead_s, ahead_p = s, p
    rounding = _ROUNDING * np.vdot(s @ s.T, p @ p.T)
    first_slope, last_loss, run = 0.0, np.inf, 0
    for iteration in range(max_iterations):
        wanted = (matrix @ ahead_p.T).T - on_scores
        new_s, s_slope = _sweep(ahead_s, ahead_p @ ahead_p.T, wanted)
        overlap, wanted = new_s @ new_s.T, new_s @ matrix - on_motions
        new_p, p_slope = _sweep(ahead_p, overlap, wanted)
        if iteration == 0:
            first_slope = s_slope + p_slope
        if s_slope + p_slope <= max(_TOLERANCE * first_slope, rounding):
            return new_s.T, new_p, True
        loss = np.vdot(overlap @ new_p / 2 - wanted, new_p) + on_scores * new_s.sum()
        run = run + 1 if loss < last_loss else 1
        momentum = (run - 1) / (run + 2)
        ahead_s = new_s + momentum * (new_s - s)
        ahead_p = new_p + momentum * (new_p - p)
        s, p, last_loss = new_s, new_p, loss
    return s.T, p, False


def _sweep(factor: FloatArray, overlap: FloatArray, wanted: FloatArray) -> tuple[FloatArray, float]:
    """Solve for each row in turn. Also return the size of the projected gradient."""
    size = overlap.diagonal().clip(min=1e-30)
    pulls, new = overlap / size[:, None], factor.copy()
    for row, pull, target in zip(new, pulls, wanted / size[:, None], strict=True):
        row += target - pull @ new
        np.maximum(row, 0, out=row)
    return new, float(size @ np.abs(new - factor).sum(axis=1))
