"""Reservoirs trained on bootstrap curves of any choice of products, and the paper's tuning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tdscore.data import (
    FloatArray,
    Progress,
    no_progress,
    part_of,
    require,
    require_range,
    split_progress,
)
from tdscore.methods.reservoir import (
    Ensemble,
    Moments,
    ReservoirSettings,
    draw_weights,
    fit_readout,
    moments_of,
    resolution_of,
)
from tdscore.stats.parallel import in_parallel
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.splits import (
    FEWEST_PRODUCTS,
    Fold,
    folds,
    leaving_out,
    products_of,
    without,
)
from tdscore.topics.prediction.analyses.targets import (
    TrainingMean,
    bootstrap,
    mean_curves,
    mean_liking,
    moment_weights,
    tl_reliability,
    weight_of_levels,
    weights_of,
)

_MOST_TRAINING_VALUES = 50_000_000

Fit = tuple[FloatArray, FloatArray]
"""One network's readout and offsets."""
_SMALLEST_GAIN = 0.01
_MOST_ROUNDS = 5
_MOST_FOLDS = 6
_NETWORKS, _RESAMPLES = 2, 20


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
        """Train on the samples, and keep their moments for later folds."""
        networks = range(len(self._weights))
        new = [sample for sample in samples if sample not in self._stepped]
        self._require_within_limit(samples)
        for number, sample in enumerate(new):
            share = part_of(progress, number, len(new))
            self._stepped[sample] = in_parallel(partial(self._step, sample), networks, share)
        fitting = self._fitting(samples)
        by_network = ([self._stepped[one][n] for one in samples] for n in networks)
        return self._ensemble([fit_readout(moments, **fitting) for moments in by_network])

    def train_and_refit(
        self, samples: Sequence[SampleCurves], left_out: Sequence[str], progress: Progress
    ) -> tuple[Ensemble, dict[str, Ensemble], FloatArray]:
        """Return the ensemble, its refits without each of `left_out`, and its resolution.

        One network is finished before the next, since all their moments would fill the memory.
        """
        self._require_within_limit(samples)
        choices = [samples, *(without(samples, [product]) for product in left_out)]
        fittings = list(map(self._fitting, choices))
        by_network, matrices = [], []
        for network in range(len(self._weights)):
            stepping, fitting = split_progress(
                part_of(progress, network, len(self._weights)), [4, 1]
            )
            step = partial(self._step, network=network)
            stepped = in_parallel(step, samples, stepping)
            moments = dict(zip(samples, stepped, strict=True))
            by_network.append(
                [
                    fit_readout([moments[sample] for sample in choice], **own)
                    for own, choice in zip(fittings, choices, strict=True)
                ]
            )
            matrices.append(resolution_of(stepped, **fittings[0]))
            fitting(1)
        whole, *refits = map(self._ensemble, zip(*by_network, strict=True))
        resolution = np.stack(matrices).astype(np.float32)
        return whole, dict(zip(left_out, refits, strict=True)), resolution

    def _require_within_limit(self, samples: Sequence[SampleCurves]) -> None:
        require(
            len(samples) * self._n_resamples * self._centre.size <= _MOST_TRAINING_VALUES,
            "Products × resamples × intervals × attributes is past the limit of "
            f"{_MOST_TRAINING_VALUES:,}. Use fewer resamples or intervals.",
        )

    def _fitting(self, samples: Sequence[SampleCurves]) -> dict[str, Any]:
        """Return the arguments with which any one network's readout is fitted to these samples."""
        deviations = self._settings.deviations
        return {
            "importance": weights_of(samples),
            "ridge": self._settings.ridge,
            "deviations": deviations,
            "reliability": tl_reliability(samples) if deviations else 1.0,
            "level_weight": weight_of_levels(samples) if deviations else 1.0,
        }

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
