"""What a model of liking has to beat."""

from collections.abc import Callable, Sequence

import numpy as np

from tdscore.data import FloatArray
from tdscore.liking.network import solve_ridge
from tdscore.liking.panels import Panel, resample, score_range, training_mean

Predictor = Callable[[FloatArray], FloatArray]
"""From TDS curves (curves, intervals, attributes) to liking curves (curves, intervals)."""

_LINEAR_RIDGE = 0.1


def mean_curve(panels: Sequence[Panel]) -> Predictor:
    """Ignore the TDS, and give every product the training products' mean liking curve."""
    _, liking = training_mean(panels)
    return lambda tds: np.tile(liking, (len(tds), 1))


def linear(panels: Sequence[Panel], n_resamples: int, seed: int) -> Predictor:
    """Ridge from this moment's TDS deviation to this moment's liking deviation, with no memory."""
    centre_tds, centre_liking = training_mean(panels)
    tds, liking = resample(panels, n_resamples, seed, "linear")
    inputs = (tds - centre_tds).reshape(-1, tds.shape[-1])
    with_target = inputs.T @ (liking - centre_liking).ravel() / len(inputs)
    slopes = solve_ridge(inputs.T @ inputs / len(inputs), with_target, _LINEAR_RIDGE)
    return lambda new: np.clip(centre_liking + (new - centre_tds) @ slopes, *score_range(panels))
