"""Do tastes differ at all? Segments formed on half the products must hold on the other half."""

import numpy as np
from scipy.cluster import hierarchy

from tdscore.data import FloatArray
from tdscore.stats.noise import NoiseTest, against_noise
from tdscore.stats.resampling import stream
from tdscore.topics.consumers.analyses.tables import mean_of

TASTES_ALPHA = 0.01
_FEWEST_PRODUCTS = 6
_N_SPLITS, _N_SEGMENTS = 6, 3
_MOST_TESTED, _MOST_PANELS = 200, 100


def tastes_test(scores: FloatArray, means: FloatArray) -> NoiseTest | None:
    """Test `scores` (consumers, products) against panels that share one taste.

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

    def of_one_taste(rng: np.random.Generator, n_panels: int) -> FloatArray:
        return np.array([[held(_with_one_taste(scores, means, rng))] for _ in range(n_panels)])

    return against_noise(np.array([held(scores)]), of_one_taste, TASTES_ALPHA, _MOST_PANELS, 1e-4)


def _with_one_taste(scores: FloatArray, means: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Deal each consumer's own scores out again, by their slope on the means and by noise alone.

    That keeps how they use the scale, whose ends squeeze some people's scores and not others'.
    """
    left = _left_of(scores, means)
    noise = np.sqrt(np.square(left).sum(axis=1) / (np.isfinite(scores).sum(axis=1) - 2).clip(min=1))
    felt = scores - left + (noise[:, None] + 1e-6) * rng.normal(size=scores.shape)
    return np.take_along_axis(np.sort(scores), felt.argsort().argsort(), axis=1)


def _left_of(scores: FloatArray, means: FloatArray) -> FloatArray:
    """Take out each consumer's level, and their slope on the means. What is missing leaves 0."""
    usual = np.where(np.isnan(scores), np.nan, means)
    own, usual = (np.nan_to_num(values - mean_of(values, 1)) for values in (scores, usual))
    slope = (own * usual).sum(axis=1) / np.square(usual).sum(axis=1).clip(min=1e-12)
    return (own - slope[:, None] * usual).round(9)


def _own_tastes(scores: FloatArray, means: FloatArray) -> FloatArray:
    """Scale what is left, or people who only stretch the scale would pass for segments."""
    left = _left_of(scores, means)
    return left / np.linalg.norm(left, axis=1, keepdims=True).clip(min=1e-6)


def _held_by(forming: FloatArray, testing: FloatArray) -> float:
    """Return the share of `testing`'s variance that lies between the segments of `forming`."""
    segment = hierarchy.fcluster(hierarchy.ward(forming), _N_SEGMENTS, "maxclust")
    is_member = np.equal.outer(np.unique(segment), segment)
    centred = testing - testing.mean(axis=0)
    between = (np.square(is_member @ centred).sum(axis=1) / is_member.sum(axis=1)).sum()
    return float(between / max(np.square(centred).sum(), 1e-12))
