"""Are segments more distinct than those cut from one crowd?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.cluster import hierarchy

from tdscore.data import FloatArray
from tdscore.stats.noise import against_noise
from tdscore.stats.resampling import stream

# The ends of a scale make smooth tastes cluster a little, which doubles the false alarms.
ALPHA = 0.02
MOST_SEGMENTS = 12
_MOST_TESTED = 300
_PILOT_DRAWS = 40
_MOST_DRAWS = 400

NullModel = Callable[[np.random.Generator], FloatArray]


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
