"""The overall test of whether two sets of dominance curves differ."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import AttributeTrials, BoolArray, FloatArray, IntArray
from tdscore.stats.grid import TimeAxis, dominance_sums, panelist_cells
from tdscore.stats.resampling import stream

_MOST_INTERVALS = 50
_BATCH = 250
_MOST_DRAWS = 100_000
_MOST_LABELS_SHUFFLED = 10_000_000
# The chance that a true p at the level looks clearly to one side of it.
_DOUBT = 1e-4


@dataclass(frozen=True)
class Verdict:
    """`borderline`: `p` is too near the level to call. `untestable`: no data could reach it."""

    outcome: Literal["differ", "not_found", "borderline", "untestable"]
    p: float
    n_permutations: int


def overall_verdict(
    tds: AttributeTrials, product: str, axis: TimeAxis, alpha: float, fewest_draws: int, seed: int
) -> Verdict:
    """Permute `product` with the others within panelist, until p is clearly off `alpha`.

    A panelist's replicates move together, so their own quirks on a product are no evidence.
    """
    cells, cell = panelist_cells(tds)
    coarse = TimeAxis(axis.mode, min(axis.n_intervals, _MOST_INTERVALS), axis.span)
    sums = dominance_sums(tds, coarse, cell).reshape(len(cells), -1)
    if len(sums) < sums.shape[1]:  # The same distances, in fewer columns.
        sums = np.transpose(np.linalg.qr(sums.T, mode="r"))
    n_trials, total = cells["n_trials"].to_numpy(), sums.sum(axis=0)

    def distance(is_first: BoolArray) -> FloatArray:
        chosen = is_first.astype(float)
        n_first, first = (chosen @ n_trials)[:, None], chosen @ sums
        return ((first / n_first - (total - first) / (n_trials.sum() - n_first)) ** 2).sum(axis=1)

    # Those who tasted one product form one block, and swap with each other.
    panelist = pd.factorize(cells["panelist"])[0]
    block = np.where(np.bincount(panelist)[panelist] == 1, 0, panelist + 1)
    observed = (cells["product"] == product).to_numpy()
    threshold = distance(observed[None])[0] * (1 - 1e-9) - 1e-12
    most_draws = max(fewest_draws, min(_MOST_DRAWS, _MOST_LABELS_SHUFFLED // len(cells)))
    rng, n_drawn, as_large, is_clear = stream(seed, "verdict"), 0, 0, False
    while n_drawn < fewest_draws or (not is_clear and n_drawn < most_draws):
        size = min(_BATCH, (fewest_draws if n_drawn < fewest_draws else most_draws) - n_drawn)
        as_large += int((distance(_shuffle(rng, observed, block, size)) >= threshold).sum())
        n_drawn += size
        tails = special.bdtr(as_large, n_drawn, alpha), special.bdtrc(as_large - 1, n_drawn, alpha)
        is_clear = min(tails) < _DOUBT
    p = (as_large + 1) / (n_drawn + 1)
    if _least_p(observed, block) >= alpha:
        return Verdict("untestable", p, n_drawn)
    if not is_clear:
        return Verdict("borderline", p, n_drawn)
    return Verdict("differ" if p < alpha else "not_found", p, n_drawn)


def _shuffle(rng: np.random.Generator, labels: BoolArray, block: IntArray, n: int) -> BoolArray:
    """Return `n` shuffles of the labels, each within its block."""
    by_block = np.argsort(block, kind="stable")
    shuffled = np.empty((n, len(labels)), dtype=bool)
    shuffled[:, by_block] = labels[np.argsort(block + rng.random((n, len(labels))), axis=1)]
    return shuffled


def _least_p(labels: BoolArray, block: IntArray) -> float:
    """Return the smallest p of this design. With equal sides, swapping them ties with the data."""
    sizes, firsts = np.bincount(block), np.bincount(block, weights=labels)
    n_ties = 2 if (sizes == 2 * firsts).all() else 1
    return float(n_ties * np.exp(-np.log(special.comb(sizes, firsts)).sum()))
