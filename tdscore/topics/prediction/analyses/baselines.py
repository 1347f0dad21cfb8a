"""What a model of liking has to beat."""

from collections.abc import Callable, Sequence

import numpy as np

from tdscore.data import FloatArray
from tdscore.topics.prediction.analyses.network import solve_ridge
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.targets import (
    TrainingMean,
    mean_curves,
    moment_weights,
    resample,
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
    curves = resample(samples, n_resamples, seed, "linear")
    inputs = (curves.tds - centre_tds).reshape(-1, centre_tds.shape[1])
    weighted = inputs.T * (curves.rated / curves.rated.sum()).ravel()
    with_target = weighted @ (curves.liking - centre_liking).ravel()
    slopes = solve_ridge(weighted @ inputs, with_target, _LINEAR_RIDGE)
    return lambda tds: centre_liking + (tds - centre_tds) @ slopes
