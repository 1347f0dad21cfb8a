"""What a model of liking has to beat."""

from collections.abc import Callable, Sequence

import numpy as np

from tdscore.data import FloatArray
from tdscore.methods.reservoir import solve_ridge
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.targets import (
    TrainingMean,
    each_resampled,
    mean_curves,
    moment_weights,
    weights_of,
)

Predictor = Callable[[FloatArray], FloatArray]
"""From TDS curves (curves, intervals, attributes) to a model's output (curves, intervals)."""

_LINEAR_RIDGE = 0.1


def mean_curve(samples: Sequence[SampleCurves]) -> Predictor:
    """Ignore the TDS, and give every product the training products' mean liking curve."""
    liking = TrainingMean.of(samples).liking
    return lambda tds: np.tile(liking, (len(tds), 1))


def linear(samples: Sequence[SampleCurves], n_resamples: int, seed: int) -> Predictor:
    """Ridge from this moment's TDS deviation to this moment's liking deviation, with no memory."""
    means = mean_curves(samples)
    weights = moment_weights(means, weights_of(samples))
    centre_tds = np.einsum("pt,pta->ta", weights / weights.sum(axis=0), means.tds)
    centre_liking = np.average(means.liking, axis=0, weights=weights)
    n_attributes, total = centre_tds.shape[1], 0.0
    gram, with_target = np.zeros((n_attributes, n_attributes)), np.zeros(n_attributes)
    for curves in each_resampled(samples, n_resamples, seed, "linear"):
        inputs = (curves.tds - centre_tds).reshape(-1, n_attributes)
        weighted = inputs.T * curves.rated.ravel()
        gram += weighted @ inputs
        with_target += weighted @ (curves.liking - centre_liking).ravel()
        total += curves.rated.sum()
    slopes = solve_ridge(gram / total, with_target / total, _LINEAR_RIDGE)
    return lambda tds: centre_liking + (tds - centre_tds) @ slopes
