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
    run_network,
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

    def read(self, tds: FloatArray, readouts: FloatArray) -> FloatArray:
        """Apply readouts (networks, readouts, units): (networks, readouts, curves, intervals)."""
        inputs = (tds - self.centre_tds).astype(np.float32)
        outputs = in_parallel(
            lambda n: run_network(self.weights[n], self.leak, readouts[n], inputs),
            range(len(self.weights)),
        )
        return np.stack(outputs)

    def each_network(self, tds: FloatArray) -> FloatArray:
        """Return the outputs: (networks, curves, intervals)."""
        return self.read(tds, self.readouts[:, None])[:, 0] + self.offsets[:, None]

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

    def train(self, samples: Sequence[SampleCurves], progress: Progress = no_progress) -> Ensemble:
        require(
            len(samples) * self._n_resamples * self._centre.size <= _MOST_TRAINING_VALUES,
            "Products × resamples × intervals × attributes is past the limit of "
            f"{_MOST_TRAINING_VALUES:,}. Use fewer resamples or intervals.",
        )
        new = [sample for sample in samples if sample not in self._stepped]
        for number, sample in enumerate(new):
            self._stepped[sample] = self._step(sample, part_of(progress, number, len(new)))
        importance, settings = weights_of(samples), self._settings
        # Where products differ in liking by little more than noise, so should the predictions.
        reliability = tl_reliability(samples) if settings.deviations else 1.0
        fits = [
            fit_readout(
                products,
                importance,
                settings.ridge,
                deviations=settings.deviations,
                reliability=reliability,
            )
            for products in zip(*(self._stepped[sample] for sample in samples), strict=True)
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
