"""Seeded resampling, and the test of a statistic against simulated noise."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from tdscore.data import BoolArray, FloatArray, require

_FIRST_DRAWS = 25
_SETTLED_AT = 3  # Monte Carlo standard errors between a statistic and the limit.


def stream(seed: int, *labels: object) -> np.random.Generator:
    """Return the generator for one named purpose, so that order of work changes no draw."""
    require(isinstance(seed, int | np.integer) and seed >= 0, "The seed is a whole number from 0.")
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])


def bootstrap_counts(rng: np.random.Generator, n_items: int, n_draws: int) -> FloatArray:
    """Return how often each item occurs in each resample: (n_draws, n_items)."""
    return rng.multinomial(n_items, np.full(n_items, 1 / n_items), n_draws).astype(float)


@dataclass(frozen=True, eq=False)
class NoiseTest:
    """Each array has one entry per statistic.

    `noise` is its mean under noise, and `p` is one-sided. It would count as beyond noise from
    `limit`. `is_borderline` marks one too close to that for the draws to say on which side it is.
    """

    noise: FloatArray
    p: FloatArray
    limit: FloatArray
    is_borderline: BoolArray
    n_draws: int

    def or_harder(self, other: "NoiseTest", where: BoolArray) -> "NoiseTest":
        """Take the other's verdict on those statistics of `where` for which it is the harder."""
        is_harder = where & (other.p > self.p)
        columns = ("noise", "p", "limit", "is_borderline")
        return replace(
            self,
            **{
                name: np.where(is_harder, getattr(other, name), getattr(self, name))
                for name in columns
            },
        )


def against_noise(
    observed: FloatArray,
    simulate: Callable[[np.random.Generator, int], FloatArray],
    alpha: float,
    most_draws: int,
    least_sd: float = 1e-9,
) -> NoiseTest:
    """Compare statistics with draws of them, which `simulate(rng, n)` gives as (n, statistics).

    The draws double until every verdict at `alpha` is clear of their error, or `most_draws` are
    made. They come from a fixed stream, so the same data always get the same verdict. The
    statistics are means over people, so p comes from a t distribution fitted to the draws.
    """
    rng = stream(0, "noise")
    draws = simulate(rng, _FIRST_DRAWS)
    while True:
        n = len(draws)
        noise = draws.mean(axis=0)
        sd = draws.std(axis=0, ddof=1).clip(min=least_sd) * np.sqrt(1 + 1 / n)
        t, critical = (observed - noise) / sd, stats.t.ppf(1 - alpha, n - 1)
        errors_from_limit = np.abs(t - critical) / np.sqrt((1 + critical**2 / 2) / n)
        if n >= most_draws or (errors_from_limit > _SETTLED_AT).all():
            p = stats.t.sf(t, n - 1)
            return NoiseTest(noise, p, noise + critical * sd, errors_from_limit < 1, n)
        draws = np.concatenate([draws, simulate(rng, min(n, most_draws - n))])
