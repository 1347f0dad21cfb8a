"""An ensemble of echo state networks, each trained on its own bootstrap curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray, Progress, no_progress, require, require_range
from tdscore.liking.network import ReservoirSettings, draw_weights, fit_readout, run_network
from tdscore.liking.panels import Panel, resample, score_range, training_mean
from tdscore.stats.parallel import in_parallel

_MOST_TRAINING_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`centre_tds` and `centre_liking` are the training mean curves, or zeros for raw curves."""

    weights: FloatArray
    readouts: FloatArray
    leak: float
    centre_tds: FloatArray
    centre_liking: FloatArray
    scale: tuple[float, float]

    def each_network(self, tds: FloatArray) -> FloatArray:
        """Return (networks, curves, intervals), clipped to the liking scale."""
        inputs = (tds - self.centre_tds).astype(np.float32)
        outputs = in_parallel(
            lambda n: run_network(self.weights[n], self.leak, self.readouts[n], inputs),
            range(len(self.weights)),
        )
        return np.clip(self.centre_liking + np.stack(outputs), *self.scale)

    def __call__(self, tds: FloatArray) -> FloatArray:
        return self.each_network(tds).mean(axis=0)


def train_ensemble(
    panels: Sequence[Panel],
    settings: ReservoirSettings,
    n_networks: int,
    n_resamples: int,
    seed: int,
    progress: Progress = no_progress,
) -> Ensemble:
    require_range("n_networks", n_networks, 1, 256)
    require(
        len(panels) * n_resamples * panels[0].tds[0].size <= _MOST_TRAINING_VALUES,
        "Products × resamples × intervals × attributes is past the limit of "
        f"{_MOST_TRAINING_VALUES:,}. Use fewer resamples or intervals.",
    )
    centre_tds, centre_liking = (mean * settings.deviations for mean in training_mean(panels))
    n_intervals, n_attributes = centre_tds.shape
    leak = settings.leak_per_step(n_intervals)
    weights = np.stack([draw_weights(settings, n_attributes, seed, n) for n in range(n_networks)])

    def train(network: int) -> FloatArray:
        tds, liking = resample(panels, n_resamples, seed, ("network", network))
        tds -= centre_tds.astype(tds.dtype)
        targets, intercept = liking - centre_liking, not settings.deviations
        return fit_readout(
            weights[network], leak, tds, targets, settings.ridge, intercept=intercept
        )

    readouts = np.stack(in_parallel(train, range(n_networks), progress))
    return Ensemble(weights, readouts, leak, centre_tds, centre_liking, score_range(panels))
