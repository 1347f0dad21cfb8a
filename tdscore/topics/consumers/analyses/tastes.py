"""Do tastes differ at all? Segments formed on half the products must hold on the other half."""

import numpy as np
from scipy.cluster import hierarchy

from tdscore.data import FloatArray
from tdscore.stats.noise import NoiseTest, against_noise
from tdscore.stats.resampling import stream
from tdscore.topics.consumers.analyses.tables import mean_of

TASTES_ALPHA = 0.025
_FEWEST_PRODUCTS = 6
_N_SPLITS, _N_SEGMENTS = 6, 3
_MOST_TESTED, _MOST_PANELS = 200, 100


def tastes_test(scores: FloatArray, means: FloatArray) -> NoiseTest | None:
    """Test `scores` (consumers, products) against panels in which tastes are shuffled away.

    `means` are the products'. Returns None where there are too few products to halve.
    """
    if len(means) < _FEWEST_PRODUCTS:
        return None
    rng = stream(0, "tastes differ")
    scores = scores[np.sort(rng.permutation(len(scores))[:_MOST_TESTED])]
    orders = rng.permuted(np.tile(np.arange(len(means)), (_N_SPLITS, 1)), axis=1)
    splits = [np.array_split(order, 2) for order in orders]

    def held(panel: FloatArray) -> float:
        halves = [[_own_tastes(panel[:, half], means[half]) for half in split] for split in splits]
        return float(np.mean([_held_by(a, b) + _held_by(b, a) for a, b in halves]) / 2)

    departures = scores - means - mean_of(scores - means, 1)

    def shuffled(rng: np.random.Generator, n_panels: int) -> FloatArray:
        return np.array([[held(means + rng.permuted(departures, axis=0))] for _ in range(n_panels)])

    return against_noise(np.array([held(scores)]), shuffled, TASTES_ALPHA, _MOST_PANELS, 1e-4)


def _own_tastes(scores: FloatArray, means: FloatArray) -> FloatArray:
    """Take out each consumer's level, and their slope on the means, and scale what is left.

    Otherwise people who only stretch the scale differently would pass for segments.
    """
    usual = np.where(np.isnan(scores), np.nan, means)
    own, usual = (np.nan_to_num(values - mean_of(values, 1)) for values in (scores, usual))
    slope = (own * usual).sum(axis=1) / np.square(usual).sum(axis=1).clip(min=1e-12)
    left = (own - slope[:, None] * usual).round(9)
    return left / np.linalg.norm(left, axis=1, keepdims=True).clip(min=1e-6)


def _held_by(forming: FloatArray, testing: FloatArray) -> float:
    """Return the share of `testing`'s variance that lies between the segments of `forming`."""
    segment = hierarchy.fcluster(hierarchy.ward(forming), _N_SEGMENTS, "maxclust")
    is_member = np.equal.outer(np.unique(segment), segment)
    centred = testing - testing.mean(axis=0)
    between = (np.square(is_member @ centred).sum(axis=1) / is_member.sum(axis=1)).sum()
    return float(between / max(np.square(centred).sum(), 1e-12))
