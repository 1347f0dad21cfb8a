"""Do consumers' tastes differ, and do they form segments that a single cluster would not give?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster import hierarchy

from tdscore.data import FloatArray
from tdscore.stats.resampling import NoiseTest, against_noise, stream
from tdscore.topics.consumers.analyses.tables import mean_of

# The ends of a scale make smooth tastes cluster a little, which doubles the false alarms.
ALPHA = 0.02
MOST_SEGMENTS = 12
_MOST_TESTED = 300
_PILOT_DRAWS = 40
_MOST_DRAWS = 400

NullModel = Callable[[np.random.Generator], FloatArray]
TASTES_ALPHA = 0.01
_FEWEST_PRODUCTS = 6
_N_SPLITS, _N_SEGMENTS = 6, 3
_MOST_IN_HALVES, _MOST_PANELS = 200, 100


@dataclass(frozen=True)
class SingleClusterTest:
    """Shares of the differences between consumers that lie between segments.

    `explained` is the panel's and `noise` a crowd's. From `limit`, the panel's would be claimed.
    """

    explained: float
    noise: float
    limit: float
    p: float
    is_borderline: bool


def tastes_of(deviations: FloatArray) -> FloatArray:
    """Take out each consumer's level. A product that they did not rate is then average to them."""
    n_rated = np.isfinite(deviations).sum(axis=-1, keepdims=True).clip(min=1)
    return np.nan_to_num(deviations - np.nansum(deviations, axis=-1, keepdims=True) / n_rated)


def single_cluster_test(deviations: FloatArray, n_segments: int) -> SingleClusterTest:
    """Test `deviations` (consumers, products) from the means against the harder of two crowds.

    One is normal, with the same covariance: its tastes vary smoothly. The other has each product's
    scores shuffled, since scores that pile up at the scale's ends cluster without any taste.
    """
    tested = np.sort(stream(0, "segments").permutation(len(deviations))[:_MOST_TESTED])
    deviations = deviations[tested]
    tastes = tastes_of(deviations)
    spreads = np.linalg.svd(tastes - tastes.mean(axis=0), compute_uv=False)[: len(tastes) - 1]

    def smooth(rng: np.random.Generator) -> FloatArray:
        normal = rng.normal(size=(len(tastes), len(spreads)))
        return np.linalg.qr(normal - normal.mean(axis=0)).Q * spreads

    def shuffled(rng: np.random.Generator) -> FloatArray:
        return tastes_of(rng.permuted(deviations, axis=0))

    against = partial(_against, _between_segments(tastes), n_segments)
    return max(against(smooth), against(shuffled), key=lambda test: test.p)


def _between_segments(tastes: FloatArray) -> FloatArray:
    """Return the share between 2, 3… segments.

    Each of Ward's merges adds half its squared height to the sum of squares within groups.
    """
    _, _, heights, _ = hierarchy.ward(tastes).T
    between = np.cumsum(heights[::-1] ** 2)
    return between[: MOST_SEGMENTS - 1] / max(between[-1], 1e-18)


def _against(shares: FloatArray, n_segments: int, crowd: NullModel) -> SingleClusterTest:
    """Let each crowd try every number of segments and keep its best, as an analyst may."""

    def of_crowds(rng: np.random.Generator, n_crowds: int) -> FloatArray:
        return np.array([_between_segments(crowd(rng)) for _ in range(n_crowds)])

    pilot = of_crowds(stream(0, "pilot crowds"), _PILOT_DRAWS)
    usual, sd = pilot.mean(axis=0), pilot.std(axis=0, ddof=1).clip(min=1e-6)

    def best_excess(rng: np.random.Generator, n_crowds: int) -> FloatArray:
        return ((of_crowds(rng, n_crowds) - usual) / sd).max(axis=1, keepdims=True)

    own = n_segments - 2
    test = against_noise(((shares - usual) / sd)[[own]], best_excess, ALPHA, _MOST_DRAWS, 1e-3)
    return SingleClusterTest(
        explained=float(shares[own]),
        noise=float(usual[own]),
        limit=min(float(usual[own] + test.limit[0] * sd[own]), 1),
        p=float(test.p[0]),
        is_borderline=bool(test.is_borderline[0]),
    )


def tastes_test(scores: FloatArray, means: FloatArray) -> NoiseTest | None:
    """Test `scores` (consumers, products) against panels that share one taste.

    `means` are the products'. Returns None where there are too few products to halve.
    """
    if len(means) < _FEWEST_PRODUCTS:
        return None
    rng = stream(0, "tastes differ")
    scores = scores[np.sort(rng.permutation(len(scores))[:_MOST_IN_HALVES])]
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
