"""Training a reservoir, after the paper's neighbourhood search inside the training products."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from tdscore.data import FloatArray, Progress, no_progress, part_of
from tdscore.topics.prediction.analyses.ensemble import Ensemble, Networks
from tdscore.topics.prediction.analyses.network import ReservoirSettings
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.splits import (
    FEWEST_PRODUCTS,
    Fold,
    folds,
    leaving_out,
    products_of,
)
from tdscore.topics.prediction.analyses.targets import TrainingMean, mean_curves, mean_liking

_SMALLEST_GAIN = 0.01
_MOST_ROUNDS = 5
_MOST_FOLDS = 6
_NETWORKS, _RESAMPLES = 2, 20


class ReservoirTrainer:
    """Trains on any choice of one study's samples, and shares the stepping between the choices."""

    def __init__(
        self,
        start: ReservoirSettings,
        mean_tds: FloatArray,
        n_networks: int,
        n_resamples: int,
        tune: bool,
        seed: int,
    ) -> None:
        self._start, self.tune, self.seed = start, tune, seed
        self.n_networks, self.n_resamples = n_networks, n_resamples
        networks = partial(Networks, mean_tds=mean_tds, seed=seed)
        self.networks = lru_cache(4)(
            partial(networks, n_networks=n_networks, n_resamples=n_resamples)
        )
        self._scouts = lru_cache(64)(
            partial(networks, n_networks=_NETWORKS, n_resamples=_RESAMPLES)
        )

    def __call__(
        self, samples: Sequence[SampleCurves], progress: Progress = no_progress
    ) -> Ensemble:
        settings, rest = self.tuned(samples, progress)
        return self.networks(settings).train(samples, rest)

    def tuned(
        self, samples: Sequence[SampleCurves], progress: Progress
    ) -> tuple[ReservoirSettings, Progress]:
        """Tune if asked, on these samples' liking and no other. Also return the progress left."""
        if not self.tune:
            return self._start, progress
        return self._search(samples, part_of(progress, 0, 2)), part_of(progress, 1, 2)

    def _search(self, samples: Sequence[SampleCurves], progress: Progress) -> ReservoirSettings:
        """Move to the best neighbour until the held-out RMSE falls by less than 0.01."""
        inner = [
            (fold.train, TrainingMean.of(fold.train), mean_curves(fold.test))
            for fold in _inner_folds(samples, self.seed)
        ]

        errors: dict[ReservoirSettings, float] = {}

        def measure(settings: ReservoirSettings, progress: Progress) -> float:
            each: list[float] = []
            for number, (train, training, test) in enumerate(inner):
                step = part_of(progress, number, len(inner))
                step(0)
                output = self._scouts(settings).train(train, step)(test.tds)
                predicted = training.as_liking(output, published=not settings.deviations)
                each.extend(np.sqrt(mean_liking((predicted - test.liking) ** 2, test.rated)))
            return float(np.mean(each))

        best = self._start
        for round_number in range(_MOST_ROUNDS):
            neighbours = list(_neighbours(best))
            new = [one for one in dict.fromkeys([best, *neighbours]) if one not in errors]
            this_round = part_of(progress, round_number, _MOST_ROUNDS)
            for number, settings in enumerate(new):
                errors[settings] = measure(settings, part_of(this_round, number, len(new)))
            challenger = min(neighbours, key=errors.__getitem__)
            if errors[best] - errors[challenger] < _SMALLEST_GAIN:
                break
            best = challenger
        return best


def _inner_folds(samples: Sequence[SampleCurves], seed: int) -> list[Fold]:
    products = products_of(sorted(samples, key=lambda sample: sample.label))
    if len(products) < FEWEST_PRODUCTS:
        return list(folds(samples, "panelists", 2, seed))
    n_folds = min(len(products), _MOST_FOLDS)
    return [leaving_out(str(n), products[n::n_folds], samples) for n in range(n_folds)]


def _neighbours(settings: ReservoirSettings) -> Iterator[ReservoirSettings]:
    for factor, step in ((0.5, -0.2), (2, 0.2)):
        yield replace(settings, units=int(np.clip(settings.units * factor, 32, 256)))
        yield replace(settings, leak=float(np.clip(settings.leak * factor, 1e-3, 1)))
        yield replace(
            settings, input_scaling=float(np.clip(settings.input_scaling * factor, 0.01, 16))
        )
        radius = np.clip(settings.spectral_radius + step, 0.1, 1.3)
        yield replace(settings, spectral_radius=round(float(radius), 2))
