"""Liking from TDS by echo state networks, after Natsume and Okamoto (Appl. Sci. 2025, 15, 948).

u[t] holds the attributes' dominance rates, x[t] a network's state, and y[t] the liking:

    x[t] = (1 − leak) · x[t−1] + leak · tanh(W x[t−1] + Win u[t] + bias),    x[−1] = 0
    y[t] = readout · x[t] + offset[t]
    readout = (C + λ I)⁻¹ c,    λ = ridge × the mean variance of the states

C is the states' covariance, and c their covariance with liking. W, Win and the bias stay random.
The paper prints no equations, so these are the usual ones. By default tdscore departs from it: u
and y are deviations from the products' mean curves, the bias is 0, and the readout is shrunk. The
products' levels, their means over time, count in C and c only by the weight of `random_levels`.

`draw_weights` makes a network, and `state_blocks` steps it. `moments_of` sums what C and c need of
one product's curves, so that `fit_readout` can train on any choice of products without stepping
again. An `Ensemble` averages trained networks.

reservoirpy draws the weights, and is the reference in the tests. It steps one curve at a time,
where here each step is one matrix product for all curves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tdscore.data import (
    BoolArray,
    FloatArray,
    require_range,
)
from tdscore.stats.parallel import in_parallel
from tdscore.stats.resampling import stream

_RECURRENT_CONNECTIVITY = 0.1
_LEAK_STEPS = 1000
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


# The paper states no ridge or connectivity, so those two are tdscore's.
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
        np.zeros_like(bias) if settings.deviations else bias,
    ]
    return np.ascontiguousarray(np.hstack(scaled).T, dtype=np.float32)


def state_blocks(
    weights: FloatArray, leak: float, inputs: FloatArray
) -> Iterator[tuple[slice, FloatArray]]:
    """Yield steps and their states (steps, curves, units), in blocks that fit the cache.

    `inputs` is (curves, steps, n_inputs). The next block overwrites the last.
    """
    units, (n_curves, n_steps, _) = weights.shape[1], inputs.shape
    rate = np.float32(leak)
    block_steps = min(n_steps, max(1, _ROWS_PER_BLOCK // n_curves))
    block = np.empty((block_steps, n_curves, units), dtype=np.float32)
    # A row of `drive` is [x, u, 1], so that one product gives W x + Win u + bias.
    drive = np.ones((n_curves, len(weights)), dtype=np.float32)
    state, change = drive[:, :units], np.empty((n_curves, units), dtype=np.float32)
    state[:] = 0
    for first_step in range(0, n_steps, block_steps):
        steps = range(first_step, min(first_step + block_steps, n_steps))
        previous = state.copy()
        for slot, step in enumerate(steps):
            drive[:, units:-1] = inputs[:, step]
            np.tanh(np.matmul(drive, weights, out=change), out=change)
            change -= previous
            change *= rate
            state[:] = previous = np.add(previous, change, out=block[slot])
        yield slice(steps.start, steps.stop), block[: len(steps)]


@dataclass(frozen=True, eq=False)
class Moments:
    """All that a readout needs of one product's curves, so that they are stepped only once.

    `states` (steps, units) and `target` (steps) are means over the curves, and `weight` is each
    step's. `gram` and `with_target` are weighted sums of products, per curve. `gram` is
    symmetric and takes most of a model's memory, so only its upper triangle is kept.
    """

    states: FloatArray
    target: FloatArray
    weight: FloatArray
    gram: FloatArray
    with_target: FloatArray


def moments_of(
    weights: FloatArray, leak: float, inputs: FloatArray, targets: FloatArray, weight: FloatArray
) -> Moments:
    """Step curves (curves, steps, n_inputs), whose `targets` are (curves, steps)."""
    units, n_curves = weights.shape[1], len(inputs)
    share = np.full(n_curves, 1 / n_curves, dtype=np.float32)
    root = np.sqrt(weight / n_curves).astype(np.float32)
    target = targets.mean(axis=0)
    target_deviations = ((targets - target) * root).T.astype(np.float32)
    means = np.empty((len(weight), units), dtype=np.float32)
    gram, with_target = np.zeros((units, units)), np.zeros(units)
    for steps, states in state_blocks(weights, leak, inputs):
        means[steps] = share @ states
        states -= means[steps, None]
        states *= root[steps, None, None]
        rows = states.reshape(-1, units)
        gram += rows.T @ rows
        with_target += target_deviations[steps].ravel() @ rows
    # The sums above are about the means, which keeps them exact enough in single precision.
    weighted = means.T * weight
    gram += weighted @ means
    return Moments(means, target, weight, gram[_upper(units)], with_target + weighted @ target)


@lru_cache(maxsize=8)
def _upper(units: int) -> BoolArray:
    return np.triu(np.ones((units, units), dtype=bool))


@dataclass(frozen=True, eq=False)
class _Pooled:
    """Some products' covariances, about centres that have a row for each step.

    `discounted` is the part of the covariance that was taken out, as being of the products' levels.
    """

    covariance: FloatArray
    with_target: FloatArray
    discounted: FloatArray
    centre_states: FloatArray
    centre_target: FloatArray


def _pooled(
    products: Sequence[Moments], importance: FloatArray, deviations: bool, level_weight: float
) -> _Pooled:
    """Pool the moments: C = (Σ gram − the centres' own products) / Σ weight, and c likewise."""
    weights = importance[:, None] * np.stack([product.weight for product in products])
    weight = weights.sum(axis=0)
    own_states = np.stack([product.states for product in products])
    own_targets = np.stack([product.target for product in products])
    states = np.einsum("pt,ptu->tu", weights / weight, own_states)
    target = (weights * own_targets).sum(axis=0) / weight
    if not deviations:
        states[:] = np.average(states, axis=0, weights=weight)
        target[:] = np.average(target, weights=weight)
    triangle, with_target = np.zeros_like(products[0].gram), -(weight * target) @ states
    for product, counts_for in zip(products, importance, strict=True):
        triangle += counts_for * product.gram
        with_target += counts_for * product.with_target
    units = states.shape[1]
    gram = np.empty((units, units))
    gram[_upper(units)] = gram.T[_upper(units)] = triangle
    gram -= (states.T * weight) @ states
    levels = (weights[:, None] @ own_states)[:, 0] - weights @ states
    doubted = (1 - level_weight) * levels.T / weights.sum(axis=1)
    discounted = doubted @ levels
    with_target -= doubted @ (weights * (own_targets - target)).sum(axis=1)
    total = weight.sum()
    return _Pooled(
        (gram - discounted) / total, with_target / total, discounted / total, states, target
    )


def fit_readout(
    products: Sequence[Moments],
    importance: FloatArray,
    ridge: float,
    *,
    deviations: bool,
    reliability: float = 1.0,
    level_weight: float = 1.0,
) -> tuple[FloatArray, FloatArray]:
    """Return the ridge readout, and the offset that each step adds to it.

    With `deviations`, states and targets are centred on each step's training mean. Otherwise they
    are centred on their overall mean, which makes the offset an ordinary intercept.
    `importance` weighs each product, and `level_weight` their levels against their shapes. The
    readout is multiplied by `reliability`, the share of the products' differences in liking that
    is not panel noise.
    """
    pooled = _pooled(products, importance, deviations, level_weight)
    readout = reliability * solve_ridge(pooled.covariance, pooled.with_target, ridge)
    return readout, pooled.centre_target - pooled.centre_states @ readout


def resolution_of(
    products: Sequence[Moments],
    importance: FloatArray,
    ridge: float,
    *,
    deviations: bool,
    reliability: float = 1.0,
    level_weight: float = 1.0,
) -> FloatArray:
    """Return the matrix that turns a true readout into the one that would be learned from it.

    Only differences between the products' mean states are counted on to show in liking.
    """
    pooled = _pooled(products, importance, deviations, level_weight)
    between, total = np.zeros_like(pooled.covariance), 0.0
    for product, counts_for in zip(products, importance, strict=True):
        apart = product.states - pooled.centre_states
        between += (apart.T * (counts_for * product.weight)) @ apart
        total += counts_for * product.weight.sum()
    return reliability * solve_ridge(pooled.covariance, between / total - pooled.discounted, ridge)


def solve_ridge(covariance: FloatArray, with_target: FloatArray, ridge: float) -> FloatArray:
    """Solve with a penalty of `ridge` × the mean variance of the inputs."""
    penalty = max(ridge * np.trace(covariance) / len(covariance), 1e-10)
    return np.linalg.solve(covariance + penalty * np.eye(len(covariance)), with_target)


def run_network(
    weights: FloatArray, leak: float, readouts: FloatArray, inputs: FloatArray
) -> FloatArray:
    """Apply readouts (readouts, units) to the states, giving (readouts, curves, steps)."""
    readouts = readouts.astype(np.float32)
    output = np.empty((len(readouts), *inputs.shape[:2]))
    for steps, states in state_blocks(weights, leak, inputs):
        output[..., steps] = (states @ readouts.T).T
    return output


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trained networks. `readouts` is (networks, units), and `offsets` (networks, intervals).

    `centre_tds` is taken off the inputs: the mean TDS of all products, or zeros for raw curves.
    """

    weights: FloatArray
    readouts: FloatArray
    offsets: FloatArray
    leak: float
    centre_tds: FloatArray

    def each_network(self, tds: FloatArray) -> FloatArray:
        """Return the outputs: (networks, curves, intervals)."""
        inputs = (tds - self.centre_tds).astype(np.float32)
        outputs = in_parallel(
            lambda n: run_network(self.weights[n], self.leak, self.readouts[n, None], inputs)[0],
            range(len(self.weights)),
        )
        return np.stack(outputs) + self.offsets[:, None]

    def differences(
        self, tds: FloatArray, changed: FloatArray, parts: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return how each `changed` curve's output differs from that of one: (curves, intervals).

        Also return how its states do, summed over time by `parts`: (networks, curves, units).
        """
        inputs = (np.concatenate([tds[None], changed]) - self.centre_tds).astype(np.float32)

        def step(network: int) -> tuple[FloatArray, FloatArray]:
            output = np.empty(changed.shape[:2])
            moved = np.zeros((len(changed), self.readouts.shape[1]))
            for steps, states in state_blocks(self.weights[network], self.leak, inputs):
                apart = states[:, 1:] - states[:, :1]
                output[:, steps] = (apart @ self.readouts[network].astype(np.float32)).T
                moved += np.tensordot(parts[steps].astype(np.float32), apart, 1)
            return output, moved

        outputs, moved = zip(*in_parallel(step, range(len(self.weights))), strict=True)
        return np.mean(outputs, axis=0), np.stack(moved)

    def __call__(self, tds: FloatArray) -> FloatArray:
        return self.each_network(tds).mean(axis=0)
