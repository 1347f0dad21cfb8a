"""An ensemble of echo state networks, each trained on its own bootstrap curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from tdscore.data import FloatArray, Progress, no_progress, part_of, require, require_range
from tdscore.stats.parallel import in_parallel
from tdscore.topics.prediction.analyses.network import (
    Moments,
    ReservoirSettings,
    draw_weights,
    fit_readout,
    moments_of,
    resolution_of,
    run_network,
    state_blocks,
)
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.splits import without
from tdscore.topics.prediction.analyses.targets import (
    bootstrap,
    mean_curves,
    moment_weights,
    tl_reliability,
    weights_of,
)

_MOST_TRAINING_VALUES = 50_000_000

Fit = tuple[FloatArray, FloatArray]
"""One network's readout and offsets."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`readouts` is (networks, units), and `offsets` (networks, intervals).

    `centre_tds` is the mean TDS of all products, or zeros for raw curves.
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


@dataclass(frozen=True, eq=False)
class Refitted:
    """An ensemble of all the samples, and `refits` without each product.

    `resolution` has each network's `resolution_of` the samples: (networks, units, units).
    """

    ensemble: Ensemble
    refits: dict[str, Ensemble]
    resolution: FloatArray


class Networks:
    """Untrained networks that step each sample's curves once, however many folds train on it.

    `mean_tds` is that of all products. It holds no liking, so every fold may share it.
    """

    def __init__(
        self,
        settings: ReservoirSettings,
        mean_tds: FloatArray,
        n_networks: int,
        n_resamples: int,
        seed: int,
    ) -> None:
        require_range("n_networks", n_networks, 1, 256)
        self._settings, self._n_resamples, self._seed = settings, n_resamples, seed
        n_intervals, n_attributes = mean_tds.shape
        self._centre = mean_tds if settings.deviations else np.zeros_like(mean_tds)
        self._leak = settings.leak_per_step(n_intervals)
        self._weights = np.stack(
            [draw_weights(settings, n_attributes, seed, n) for n in range(n_networks)]
        )
        self._stepped: WeakKeyDictionary[SampleCurves, list[Moments]] = WeakKeyDictionary()

    def train(self, samples: Sequence[SampleCurves], progress: Progress = no_progress) -> Ensemble:
        """Keep what is stepped, for later folds that are not known yet."""
        networks = range(len(self._weights))
        new = [sample for sample in samples if sample not in self._stepped]
        self._require_within_limit(samples)
        for number, sample in enumerate(new):
            share = part_of(progress, number, len(new))
            self._stepped[sample] = in_parallel(partial(self._step, sample), networks, share)
        fit = self._fitter(samples)
        return self._ensemble([fit([self._stepped[one][n] for one in samples]) for n in networks])

    def train_and_refit(
        self, samples: Sequence[SampleCurves], left_out: Sequence[str], progress: Progress
    ) -> Refitted:
        """Train on the samples, and without each product of `left_out`.

        One network is finished before the next, since all their moments would fill the memory.
        """
        self._require_within_limit(samples)
        choices = [samples, *(without(samples, [product]) for product in left_out)]
        fitters, importance = list(map(self._fitter, choices)), weights_of(samples)
        ridge, deviations = self._settings.ridge, self._settings.deviations
        by_network, matrices = [], []
        for network in range(len(self._weights)):
            share = part_of(progress, network, len(self._weights))
            step = partial(self._step, network=network)
            stepped = in_parallel(step, samples, part_of(share, 0, 1.25))
            moments = dict(zip(samples, stepped, strict=True))
            by_network.append(
                [
                    fit([moments[sample] for sample in choice])
                    for fit, choice in zip(fitters, choices, strict=True)
                ]
            )
            matrices.append(resolution_of(stepped, importance, ridge, deviations=deviations))
            share(1)
        whole, *refits = map(self._ensemble, zip(*by_network, strict=True))
        resolution = (self._reliability(samples) * np.stack(matrices)).astype(np.float32)
        return Refitted(whole, dict(zip(left_out, refits, strict=True)), resolution)

    def _require_within_limit(self, samples: Sequence[SampleCurves]) -> None:
        require(
            len(samples) * self._n_resamples * self._centre.size <= _MOST_TRAINING_VALUES,
            "Products × resamples × intervals × attributes is past the limit of "
            f"{_MOST_TRAINING_VALUES:,}. Use fewer resamples or intervals.",
        )

    def _reliability(self, samples: Sequence[SampleCurves]) -> float:
        """Where products differ in liking by little more than noise, so should the predictions."""
        return tl_reliability(samples) if self._settings.deviations else 1.0

    def _fitter(self, samples: Sequence[SampleCurves]) -> Callable[[Sequence[Moments]], Fit]:
        """Return what fits any one network to its moments of these samples."""
        return partial(
            fit_readout,
            importance=weights_of(samples),
            ridge=self._settings.ridge,
            deviations=self._settings.deviations,
            reliability=self._reliability(samples),
        )

    def _ensemble(self, fits: Sequence[Fit]) -> Ensemble:
        readouts = np.stack([readout for readout, _ in fits])
        offsets = np.stack([offset for _, offset in fits])
        return Ensemble(self._weights, readouts, offsets, self._leak, self._centre)

    def _step(self, sample: SampleCurves, network: int) -> Moments:
        published = not self._settings.deviations
        by_share = moment_weights(mean_curves([sample]), np.ones(1))[0]
        weight = np.ones_like(by_share) if published else by_share
        curves = bootstrap(sample, self._n_resamples, self._seed, ("network", network))
        inputs = curves.tds - self._centre.astype(curves.tds.dtype)
        targets = curves.target(published)
        return moments_of(self._weights[network], self._leak, inputs, targets, weight)
