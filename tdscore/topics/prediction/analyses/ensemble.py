"""An ensemble of echo state networks, each trained on its own bootstrap curves."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from tdscore.topics.prediction.analyses.targets import (
    bootstrap,
    mean_curves,
    moment_weights,
    tl_reliability,
    weights_of,
)

_MOST_TRAINING_VALUES = 50_000_000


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

    def step(self, samples: Sequence[SampleCurves], progress: Progress = no_progress) -> None:
        """Step the curves of those samples that have not been stepped yet."""
        require(
            len(samples) * self._n_resamples * self._centre.size <= _MOST_TRAINING_VALUES,
            "Products × resamples × intervals × attributes is past the limit of "
            f"{_MOST_TRAINING_VALUES:,}. Use fewer resamples or intervals.",
        )
        new = [sample for sample in samples if sample not in self._stepped]
        for number, sample in enumerate(new):
            self._stepped[sample] = self._step(sample, part_of(progress, number, len(new)))

    def _moments(self, samples: Sequence[SampleCurves]) -> list[tuple[Moments, ...]]:
        """Return each network's moments of all the samples."""
        return list(zip(*(self._stepped[sample] for sample in samples), strict=True))

    def _reliability(self, samples: Sequence[SampleCurves]) -> float:
        """Where products differ in liking by little more than noise, so should the predictions."""
        return tl_reliability(samples) if self._settings.deviations else 1.0

    def resolution(self, samples: Sequence[SampleCurves]) -> FloatArray:
        """Return each network's `resolution_of` stepped samples: (networks, units, units)."""
        importance, settings = weights_of(samples), self._settings
        matrices = [
            resolution_of(products, importance, settings.ridge, deviations=settings.deviations)
            for products in self._moments(samples)
        ]
        return (self._reliability(samples) * np.stack(matrices)).astype(np.float32)

    def train(self, samples: Sequence[SampleCurves], progress: Progress = no_progress) -> Ensemble:
        self.step(samples, progress)
        importance, settings = weights_of(samples), self._settings
        reliability = self._reliability(samples)
        fits = [
            fit_readout(
                products,
                importance,
                settings.ridge,
                deviations=settings.deviations,
                reliability=reliability,
            )
            for products in self._moments(samples)
        ]
        readouts = np.stack([readout for readout, _ in fits])
        offsets = np.stack([offset for _, offset in fits])
        return Ensemble(self._weights, readouts, offsets, self._leak, self._centre)

    def _step(self, sample: SampleCurves, progress: Progress) -> list[Moments]:
        published = not self._settings.deviations
        by_share = moment_weights(mean_curves([sample]), np.ones(1))[0]
        weight = np.ones_like(by_share) if published else by_share

        def step(network: int) -> Moments:
            curves = bootstrap(sample, self._n_resamples, self._seed, ("network", network))
            inputs = curves.tds - self._centre.astype(curves.tds.dtype)
            targets = curves.target(published)
            return moments_of(self._weights[network], self._leak, inputs, targets, weight)

        return in_parallel(step, range(len(self._weights)), progress)
