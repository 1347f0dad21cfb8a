"""The overall test of whether two sets of curves differ, for one pair or for many."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special, stats

from tdscore.data import AttributeTrials, BoolArray, FloatArray, IntArray, Progress, no_progress
from tdscore.stats.grid import TimeAxis, dominance_sums, in_blocks, panelist_cells
from tdscore.stats.resampling import stream
from tdscore.stats.testing import holm

Ruling = Literal["differ", "not_found", "borderline", "untestable"]

_MOST_INTERVALS = 50
_BATCH = 250
_MOST_DRAWS = 100_000
_MOST_LABELS_SHUFFLED = 10_000_000
# The swaps of 14 panelists, who are the fewest that can tell 24 products apart.
_MOST_COUNTED = 2**14
# The chance that a true p at the level looks clearly to one side of it.
_DOUBT = 1e-4
_TOO_SMALL_TO_DRAW = 1e-6


@dataclass(frozen=True)
class PairTest:
    """`borderline`: p is too near the level to call. `untestable`: no data could reach it."""

    outcome: Ruling
    p: float
    p_adjusted: float
    n_permutations: int
    is_exact: bool


def cell_curves(data: AttributeTrials, axis: TimeAxis) -> tuple[pd.DataFrame, FloatArray]:
    """Return a row per product and panelist, and each one's summed curves, end to end."""
    cells, cell = panelist_cells(data)
    coarse = TimeAxis(axis.mode, min(axis.n_intervals, _MOST_INTERVALS), axis.span)
    sums = np.empty((len(cells), len(data.attributes), coarse.n_intervals))
    for rows, part, own_cell in in_blocks(data, cell, sums[0].size):
        sums[rows] = dominance_sums(part, coarse, own_cell)
    return cells, sums.reshape(len(cells), -1)


class Permutations:
    """Swaps one product with the others within panelist, on the distance between mean curves.

    A panelist's replicates move together, so their own quirks on a product are no evidence.
    Those who tasted one product swap with each other.

    With the sums centred, the distance is a multiple of the squared sum of the first side's cells.
    That sum is one step for each 1 in a draw: a constant, a move from a panelist's opening cell to
    another, or a lone cell.

    The index of `cells` gives their rows of `sums`. The steps are made anew for each round of
    draws, since every pair's at once would take many times the memory of `sums`.
    """

    def __init__(self, cells: pd.DataFrame, sums: FloatArray, product: str, seed: int) -> None:
        panelist, n_trials = pd.factorize(cells["panelist"])[0], cells["n_trials"].to_numpy()
        is_first = (cells["product"] == product).to_numpy()
        n_cells = np.bincount(panelist)
        is_lone = n_cells[panelist] == 1
        can_move = ~is_lone & (np.bincount(panelist, is_first)[panelist] > 0)
        movable = np.flatnonzero(can_move)[np.argsort(panelist[can_move], kind="stable")]
        _, starts, block, self._sizes = np.unique(
            panelist[movable], return_index=True, return_inverse=True, return_counts=True
        )
        rank = np.arange(len(movable)) - starts[block]
        self._block, self._rank = block[rank > 0], rank[rank > 0].astype(np.int16)
        self._opening, self._moved, self._is_lone = movable[starts], movable[rank > 0], is_lone
        self._sums, self._rows, self._cell_trials = sums, cells.index.to_numpy(), n_trials
        self._trial_steps, self._lone = self._as_steps(n_trials), is_first[is_lone]

        steps = self._curve_steps()
        observed = np.concatenate([[1.0], is_first[self._moved], self._lone])
        self._threshold = self._distance(observed[None], steps)[0] * (1 - 1e-9) - 1e-12
        self._rng, self._as_large, self.n_drawn = stream(seed, "verdict"), 0, 0
        self.most_draws = min(_MOST_DRAWS, _MOST_LABELS_SHUFFLED // len(cells))
        n_ways = math.prod(self._sizes.tolist()) * math.comb(len(self._lone), self._lone.sum())
        self._can_count, self.is_exact = n_ways <= _MOST_COUNTED, False
        self.least_p, self._most_p = _least_p(self._sizes, self._lone), 1.0
        if len(self._moved) and len(movable) + len(self._lone) == len(cells):
            self._most_p = self._bound(steps, np.minimum.reduceat(n_trials[movable], starts).sum())

    def _as_steps(self, values: np.ndarray) -> FloatArray:
        constant = values[self._opening].sum(axis=0, keepdims=True)
        moves = values[self._moved] - values[self._opening[self._block]]
        return np.concatenate([constant, moves, values[self._is_lone]], dtype=float)

    def _curve_steps(self) -> FloatArray:
        sums = self._sums[self._rows]
        sums -= np.outer(self._cell_trials, sums.sum(axis=0) / self._cell_trials.sum())
        return self._as_steps(sums)

    @property
    def p(self) -> float:
        if self.is_exact:
            return self._as_large / self.n_drawn
        return min((self._as_large + 1) / (self.n_drawn + 1), self._most_p)

    @property
    def p_range(self) -> tuple[float, float]:
        """Return the limits between which the p of all permutations lies."""
        if self.is_exact:
            return self.p, self.p
        large, small = self._as_large, self.n_drawn - self._as_large
        low = stats.beta.ppf(_DOUBT, large, small + 1) if large else 0.0
        high = stats.beta.ppf(1 - _DOUBT, large + 1, small) if small else 1.0
        return max(low, self.least_p), max(min(high, self._most_p), self.least_p)

    def draw(self, n_draws: int) -> None:
        """Draw so many more permutations or, if there are few in all, count each one once."""
        if self.is_exact or self._most_p < _TOO_SMALL_TO_DRAW:
            return
        steps = self._curve_steps()
        gram = steps @ steps.T if len(steps) < steps.shape[1] else None
        for picks, lone in self._every() if self._can_count else self._random(n_draws):
            moves = picks.take(self._block, axis=1) == self._rank
            draws = np.hstack([np.ones((len(picks), 1)), moves, lone])
            self._as_large += int((self._distance(draws, steps, gram) >= self._threshold).sum())
            self.n_drawn += len(draws)
        self.is_exact = self._can_count

    def _random(self, n_draws: int) -> Iterator[tuple[np.ndarray, BoolArray]]:
        """Yield batches of each panelist's cell on the first side, and the lone cells on it."""
        for done in range(0, n_draws, _BATCH):
            size = min(_BATCH, n_draws - done)
            picks = (self._rng.random((size, len(self._sizes))) * self._sizes).astype(np.int16)
            yield picks, self._rng.permuted(np.tile(self._lone, (size, 1)), axis=1)

    def _every(self) -> Iterator[tuple[np.ndarray, BoolArray]]:
        """Yield every permutation, as `_random` yields some."""
        chosen = np.array(list(combinations(range(len(self._lone)), self._lone.sum())), dtype=int)
        shape = (*self._sizes, len(chosen))
        for done in range(0, math.prod(shape), _BATCH):
            numbers = np.arange(done, min(done + _BATCH, math.prod(shape)))
            ways = np.column_stack(np.unravel_index(numbers, shape))
            lone = np.zeros((len(ways), len(self._lone)), dtype=bool)
            np.put_along_axis(lone, chosen[ways[:, -1]], True, axis=1)
            yield ways[:, :-1], lone

    def _scale(self, n_first: FloatArray) -> FloatArray:
        return (1 / n_first + 1 / (self._cell_trials.sum() - n_first)) ** 2

    def _distance(
        self, draws: FloatArray, steps: FloatArray, gram: FloatArray | None = None
    ) -> FloatArray:
        if gram is None:
            squares = np.square(draws @ steps).sum(axis=1)
        else:
            squares = np.einsum("ds,ds->d", draws @ gram, draws)
        return squares * self._scale(draws @ self._trial_steps)

    def _bound(self, steps: FloatArray, fewest_first: FloatArray) -> float:
        """Return a p that the true one cannot exceed, so that a plain difference needs no draws.

        Swaps of two cells are random signs, whose quadratic form has the tail of Hsu, Kakade and
        Zhang (2012). Lone cells are taken at their worst.
        """
        if (self._sizes > 2).any():
            return 1.0
        moves, lone = np.split(steps[1:] / 2, [len(self._block)])
        reach = np.sqrt(max(self._threshold, 0) / self._scale(fewest_first))
        excess = max(reach - np.linalg.norm(lone, axis=1).sum(), 0) ** 2 - np.square(moves).sum()
        if excess <= 0 or not moves.any():
            return 1.0
        spread = np.linalg.norm(moves @ moves.T if len(moves) < moves.shape[1] else moves.T @ moves)
        return float(np.exp(-(((np.sqrt(1 + 2 * excess / spread) - 1) / 2) ** 2)))


def verdicts(
    tests: Sequence[Permutations], alpha: float, fewest_draws: int, progress: Progress = no_progress
) -> list[PairTest]:
    """Draw until every p, adjusted over `tests` by Holm's method, is clearly off `alpha`."""
    for number, test in enumerate(tests):
        progress(0.5 * number / len(tests))
        test.draw(fewest_draws)
    while True:
        low, high = (holm(np.array(ends)) for ends in zip(*(t.p_range for t in tests), strict=True))
        is_open = (low < alpha) & (high >= alpha)
        waiting = [
            t for t in compress(tests, is_open) if not t.is_exact and 0 < t.n_drawn < t.most_draws
        ]
        if not waiting:
            break
        for test in waiting:
            progress(1 - 0.5 * len(waiting) / len(tests))
            test.draw(min(test.n_drawn, test.most_draws - test.n_drawn))
    is_untestable = holm(np.array([test.least_p for test in tests])) >= alpha
    outcomes = np.select(
        [is_untestable, is_open, high < alpha], ["untestable", "borderline", "differ"], "not_found"
    )
    adjusted = holm(np.array([test.p for test in tests]))
    return [
        PairTest(outcome, test.p, p, test.n_drawn, test.is_exact)
        for outcome, test, p in zip(outcomes.tolist(), tests, adjusted.tolist(), strict=True)
    ]


def _least_p(sizes: IntArray, lone: BoolArray) -> float:
    """Return the smallest p of this design. With equal sides, swapping them ties with the data."""
    n_ties = 2 if (sizes == 2).all() and len(lone) == 2 * lone.sum() else 1
    log_ways = np.log(sizes).sum() + np.log(special.comb(len(lone), lone.sum()))
    return float(n_ties * np.exp(-log_ways))
