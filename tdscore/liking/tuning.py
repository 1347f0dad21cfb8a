"""The paper's neighbourhood search, scored inside the training products alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tdscore.data import Progress, no_progress
from tdscore.liking.ensemble import train_ensemble
from tdscore.liking.network import ReservoirSettings
from tdscore.liking.panels import Panel, mean_curves
from tdscore.liking.splits import FEWEST_PRODUCTS, Fold, folds

_SMALLEST_GAIN = 0.01
_MOST_ROUNDS = 5
_MOST_FOLDS = 6
_NETWORKS, _RESAMPLES = 2, 20


def tune_settings(
    panels: Sequence[Panel], start: ReservoirSettings, seed: int, progress: Progress = no_progress
) -> ReservoirSettings:
    """Move to the best neighbour until the held-out RMSE falls by less than 0.01."""
    inner = _inner_folds(panels, seed)

    @cache
    def error(settings: ReservoirSettings) -> float:
        errors = []
        for fold in inner:
            progress(done)
            tds, liking = mean_curves(fold.test)
            predicted = train_ensemble(fold.train, settings, _NETWORKS, _RESAMPLES, seed)(tds)
            errors.extend(np.sqrt(np.mean((predicted - liking) ** 2, axis=1)))
        return float(np.mean(errors))

    best = start
    for round_number in range(_MOST_ROUNDS):
        done = round_number / _MOST_ROUNDS
        challenger = min(_neighbours(best), key=error)
        if error(best) - error(challenger) < _SMALLEST_GAIN:
            break
        best = challenger
    return best


def _inner_folds(panels: Sequence[Panel], seed: int) -> list[Fold]:
    if len(panels) < FEWEST_PRODUCTS:
        return list(folds(panels, "panelists", 2, seed))
    n_folds = min(len(panels), _MOST_FOLDS)
    return [
        Fold(
            str(n), [p for i, p in enumerate(panels) if i % n_folds != n], list(panels[n::n_folds])
        )
        for n in range(n_folds)
    ]


def _neighbours(settings: ReservoirSettings) -> Iterator[ReservoirSettings]:
    for factor, step in ((0.5, -0.2), (2, 0.2)):
        yield replace(settings, units=int(np.clip(settings.units * factor, 32, 256)))
        yield replace(settings, leak=float(np.clip(settings.leak * factor, 1e-3, 1)))
        yield replace(
            settings, input_scaling=float(np.clip(settings.input_scaling * factor, 0.01, 16))
        )
        radius = np.clip(settings.spectral_radius + step, 0.1, 1.3)
        yield replace(settings, spectral_radius=round(float(radius), 2))
