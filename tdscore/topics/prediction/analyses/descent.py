"""Non-negative factors by coordinate descent, on a matrix kept as two thin ones.

The objective, the updates and the rule for stopping are those of scikit-learn's `NMF`, which is
the reference in the tests. Here a step does not touch the whole matrix, and gathers momentum (Ang
and Gillis, Neural Computation 2019, 31, 417), since curves that all look alike converge slowly.
"""

from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray
from tdscore.stats.resampling import stream

TOLERANCE = 1e-3
_RANK = 32
# A start that already fits has no slope to reduce.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Thin:
    """A matrix as `coordinates` (rows, rank) on orthonormal `axes` (rank, columns)."""

    coordinates: FloatArray
    axes: FloatArray

    @classmethod
    def of(cls, matrix: FloatArray) -> "Thin":
        """Keep the leading directions, found from a fixed sketch by one power iteration."""
        sketch = stream(0, "sketch").normal(size=(matrix.shape[1], min(_RANK, *matrix.shape)))
        rows = np.linalg.qr(matrix @ sketch)[0]
        rows = np.linalg.qr(matrix @ (matrix.T @ rows))[0]
        axes = np.linalg.qr(matrix.T @ rows)[0].T * matrix.any(axis=0)
        return cls(matrix @ axes.T, axes)


def descend(
    matrix: Thin,
    scores: FloatArray,
    motions: FloatArray,
    penalties: tuple[float, float],
    max_iterations: int,
) -> tuple[FloatArray, FloatArray, bool]:
    """Improve `scores` (rows, k) and `motions` (k, columns), and say whether they converged.

    `penalties` are the L1 weights of the scores and of the motions.
    """
    on_scores, on_motions = penalties
    coordinates, axes = matrix.coordinates, matrix.axes
    left, right = np.ascontiguousarray(scores.T), motions
    ahead_left, ahead_right = left, right
    rounding = _ROUNDING * np.square(coordinates).sum()
    first_slope, last_loss, run = 0.0, np.inf, 0
    for iteration in range(max_iterations):
        wanted = ahead_right @ axes.T @ coordinates.T - on_scores
        new_left, left_slope = _sweep(ahead_left, ahead_right @ ahead_right.T, wanted)
        overlap, wanted = new_left @ new_left.T, new_left @ coordinates @ axes - on_motions
        new_right, right_slope = _sweep(ahead_right, overlap, wanted)
        if iteration == 0:
            first_slope = left_slope + right_slope
        if left_slope + right_slope <= max(TOLERANCE * first_slope, rounding):
            return new_left.T, new_right, True
        loss = np.vdot(overlap @ new_right / 2 - wanted, new_right) + on_scores * new_left.sum()
        run = run + 1 if loss < last_loss else 1
        momentum = (run - 1) / (run + 2)
        ahead_left = new_left + momentum * (new_left - left)
        ahead_right = new_right + momentum * (new_right - right)
        left, right, last_loss = new_left, new_right, loss
    return left.T, right, False


def _sweep(factor: FloatArray, overlap: FloatArray, wanted: FloatArray) -> tuple[FloatArray, float]:
    """Solve for each row in turn. Also return the size of the projected gradient."""
    size = overlap.diagonal().clip(min=1e-30)
    pulls, new = overlap / size[:, None], factor.copy()
    for row, pull, target in zip(new, pulls, wanted / size[:, None], strict=True):
        row += target - pull @ new
        np.maximum(row, 0, out=row)
    return new, float(size @ np.abs(new - factor).sum(axis=1))
