"""Seeded resampling."""

import zlib

import numpy as np

from tdscore.data import FloatArray, require


def stream(seed: int, *labels: object) -> np.random.Generator:
    """Return the generator for one named purpose, so that order of work changes no draw."""
    require(isinstance(seed, int | np.integer) and seed >= 0, "The seed is a whole number from 0.")
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])


def bootstrap_counts(rng: np.random.Generator, n_items: int, n_draws: int) -> FloatArray:
    """Return how often each item occurs in each resample: (n_draws, n_items)."""
    return rng.multinomial(n_items, np.full(n_items, 1 / n_items), n_draws).astype(float)
