"""One echo state network, stepped for all curves at once.

    x[t] = (1 − leak) · x[t−1] + leak · tanh(W x[t−1] + Win u[t] + bias),    x[−1] = 0

reservoirpy draws the weights and is the reference in the tests. It steps one curve at a time and
keeps state between calls; here each step is one matrix product and nothing is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tdscore.data import FloatArray, require_range
from tdscore.stats.resampling import stream

_RECURRENT_CONNECTIVITY = 0.1
_LEAK_STEPS = 1000
_CURVES_AT_ONCE = 512
_ROWS_PER_BLOCK = 2048


@dataclass(frozen=True)
class ReservoirSettings:
    """`leak` is per step of 1,000, and `ridge` is a multiple of the mean state variance.

    With `deviations`, the network learns how products depart from the training mean curves, and
    has no bias and no intercept, so that an average product gets the average liking.
    """

    units: int = 128
    leak: float = 1 - 0.9**0.1
    spectral_radius: float = 0.7
    input_scaling: float = 0.5
    input_connectivity: float = 1.0
    ridge: float = 1.0
    deviations: bool = True

    def __post_init__(self) -> None:
        require_range("units", self.units, 16, 1024)
        require_range("leak", self.leak, 1e-5, 1)
        require_range("spectral_radius", self.spectral_radius, 0, 2)
        require_range("input_scaling", self.input_scaling, 1e-4, 100)
        require_range("ridge", self.ridge, 1e-9, 1e6)

    def leak_per_step(self, n_intervals: int) -> float:
        """Return the leak that forgets as fast, in time, on another grid."""
        return 1 - (1 - self.leak) ** (_LEAK_STEPS / n_intervals)


PUBLISHED = ReservoirSettings(
    leak=0.03,
    spectral_radius=0.9,
    input_scaling=2.0,
    input_connectivity=0.1,
    ridge=0.01,
    deviations=False,
)


@lru_cache(maxsize=64)
def _unit_weights(
    units: int, n_inputs: int, input_connectivity: float, seed: int, network: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    from reservoirpy import mat_gen

    rng = stream(seed, "weights", network)
    dense = {"seed": rng, "sparsity_type": "dense"}
    recurrent = mat_gen.normal(units, units, connectivity=_RECURRENT_CONNECTIVITY, **dense)
    inputs = mat_gen.bernoulli(units, n_inputs, connectivity=input_connectivity, **dense)
    bias = mat_gen.bernoulli(units, 1, connectivity=input_connectivity, **dense)
    # reservoirpy's own scaling iterates from a random start, so its last digits vary by run.
    return recurrent / max(np.abs(np.linalg.eigvals(recurrent)).max(), 1e-6), inputs, bias


def draw_weights(settings: ReservoirSettings, n_inputs: int, seed: int, network: int) -> FloatArray:
    """Return W, Win and the bias, transposed and stacked: (units + n_inputs + 1, units)."""
    recurrent, inputs, bias = _unit_weights(
        settings.units, n_inputs, settings.input_connectivity, seed, network
    )
    scaled = [
        recurrent * settings.spectral_radius,
        inputs * settings.input_scaling,
        bias * (not settings.deviations),
    ]
    return np.ascontiguousarray(np.hstack(scaled).T, dtype=np.float32)


def state_blocks(
    weights: FloatArray, leak: float, inputs: FloatArray
) -> Iterator[tuple[slice, slice, FloatArray]]:
    """Yield curves, steps and their states (steps, curves, units), in blocks that fit the cache.

    `inputs` is (curves, steps, n_inputs). The next block overwrites the last.
    """
    units, n_steps = weights.shape[1], inputs.shape[1]
    rate = np.float32(leak)
    for first_curve in range(0, len(inputs), _CURVES_AT_ONCE):
        curves = slice(first_curve, first_curve + _CURVES_AT_ONCE)
        n_curves = len(inputs[curves])
        block_steps = max(1, _ROWS_PER_BLOCK // n_curves)
        block = np.empty((block_steps, n_curves, units), dtype=np.float32)
        drive = np.ones((n_curves, len(weights)), dtype=np.float32)
        state, change = np.zeros((2, n_curves, units), dtype=np.float32)
        for first_step in range(0, n_steps, block_steps):
            steps = range(first_step, min(first_step + block_steps, n_steps))
            for slot, step in enumerate(steps):
                drive[:, :units] = state
                drive[:, units:-1] = inputs[curves, step]
                np.tanh(np.matmul(drive, weights, out=change), out=change)
                change -= state
                change *= rate
                state = np.add(state, change, out=block[slot])
            yield curves, slice(steps.start, steps.stop), block[: len(steps)]


def fit_readout(
    weights: FloatArray,
    leak: float,
    inputs: FloatArray,
    targets: FloatArray,
    ridge: float,
    *,
    intercept: bool,
) -> FloatArray:
    """Return the ridge readout, its intercept last. Sums are float64, and no state is stored."""
    units = weights.shape[1]
    sums = np.zeros((units + 2, units + 2))
    rows = np.ones((_ROWS_PER_BLOCK, units + 2))
    for curves, steps, states in state_blocks(weights, leak, inputs):
        filled = rows[: states.shape[0] * states.shape[1]]
        filled[:, :units] = states.reshape(-1, units)
        filled[:, units] = targets[curves, steps].T.ravel()
        sums += filled.T @ filled
    means = sums[-1, :-1] / targets.size * intercept
    moments = sums[:-1, :-1] / targets.size - np.outer(means, means)
    readout = solve_ridge(moments[:units, :units], moments[:units, units], ridge)
    return np.append(readout, means[units] - means[:units] @ readout)


def solve_ridge(covariance: FloatArray, with_target: FloatArray, ridge: float) -> FloatArray:
    """Solve with a penalty of `ridge` × the mean variance of the inputs."""
    penalty = max(ridge * np.trace(covariance) / len(covariance), 1e-10)
    return np.linalg.solve(covariance + penalty * np.eye(len(covariance)), with_target)


def run_network(
    weights: FloatArray, leak: float, readout: FloatArray, inputs: FloatArray
) -> FloatArray:
    """Return the network's output for each curve and step."""
    output = np.empty(inputs.shape[:2])
    for curves, steps, states in state_blocks(weights, leak, inputs):
        output[curves, steps] = (states @ readout[:-1]).T + readout[-1]
    return output
