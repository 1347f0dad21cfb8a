"""Within one product, does a panelist's liking follow their own TDS?"""

import numpy as np

from tdscore.data import FloatArray
from tdscore.methods.reservoir import ReservoirSettings, draw_weights, state_blocks
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.targets import own_deviations

FEWEST_IN_BOTH = 5
"""With fewer panelists in both tasks, there are too few pairings for a test."""
_N_COMPONENTS = 32
_MOST_DRAWS = 20_000
_ENOUGH_AS_LARGE = 500
_VALUES_AT_ONCE = 2_000_000
_MOST_TABLED = 400
# The analyst's seed is not used, so that it cannot change a verdict.
_SEED = 0


def within_product_p(sample: SampleCurves) -> float:
    """Permute whose liking goes with whose TDS. Return NaN if too few panelists did both.

    The statistic is the variance that a ridge readout of the panelists' own reservoir states
    explains. It is linear in the pairing, so every permutation is refitted exactly, by a sum.
    """
    both = sample.did_tds & sample.did_tl
    if both.sum() < FEWEST_IN_BOTH:
        return np.nan
    sample = sample.of(both)
    liking = own_deviations(sample).round(9).astype(np.float32)
    states, people = _whitened_states(sample), np.arange(len(liking))
    # A table of every pair of people is faster, but grows as their square.
    products = liking @ states if len(people) <= _MOST_TABLED else None

    def explained(pairings: np.ndarray) -> FloatArray:
        if products is None:
            return np.square(np.tensordot(liking[pairings], states, 2)).sum(axis=1)
        return np.square(products[people, pairings].sum(axis=1)).sum(axis=1)

    observed, rng = explained(people[None])[0], stream(_SEED, "pairings")
    batch = int(np.clip(_VALUES_AT_ONCE // states[:, 0].size, 1, 1000))
    n_as_large, n_drawn = 1, 1
    while n_drawn < _MOST_DRAWS and n_as_large < _ENOUGH_AS_LARGE:
        pairings = rng.permuted(np.tile(people, (batch, 1)), axis=1)
        n_as_large += int((explained(pairings) >= observed * (1 - 1e-5)).sum())
        n_drawn += batch
    return n_as_large / n_drawn


def _whitened_states(sample: SampleCurves) -> FloatArray:
    """Return (panelists, intervals, components), scaled as the ridge readout scales them."""
    settings, (n_people, n_intervals, n_attributes) = ReservoirSettings(), sample.tds.shape
    weights = draw_weights(settings, n_attributes, _SEED, 0)
    states = np.empty((n_intervals, n_people, settings.units), dtype=np.float32)
    inputs = sample.tds - sample.tds.mean(axis=0)
    for steps, block in state_blocks(weights, settings.leak_per_step(n_intervals), inputs):
        states[steps] = block - block.mean(axis=1, keepdims=True)
    rows = states.reshape(-1, settings.units)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    penalty = max(settings.ridge * variances.mean(), 1e-10)
    scaled = axes[:, -_N_COMPONENTS:] / np.sqrt(variances[-_N_COMPONENTS:].clip(min=0) + penalty)
    return np.ascontiguousarray((states @ scaled).transpose(1, 0, 2))
