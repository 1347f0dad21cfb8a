"""One comparison of batches: each against the rest, within reviewer, and what chance gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special

from tdscore.data import FloatArray, IntArray
from tdscore.stats.parallel import in_parallel

_FEWEST_REVIEWERS = 3
_LABELS_AT_ONCE = 150_000
_BITS = 20
_Z_FOR_80_PERCENT_POWER = 0.84


@dataclass(frozen=True, eq=False)
class Comparison:
    """A row is one reviewer's mean of one batch, less the mean of its block.

    A block holds the rows that may swap batch labels: one reviewer's, or those of all who tasted
    a single batch. Arrays of results are batch × attribute.
    """

    batches: list[str]
    attributes: list[str]
    batch: IntArray
    block: IntArray
    residuals: FloatArray

    @classmethod
    def of(cls, cells: pd.DataFrame) -> "Comparison":
        """Lay out `cells`, which has a column per attribute, indexed by panelist and batch."""
        cells = cells.dropna(how="all")
        reviewer = pd.factorize(cells.index.get_level_values("panelist"))[0]
        batch, names = pd.factorize(cells.index.get_level_values("batch"), sort=True)
        block = pd.factorize(np.where(np.bincount(reviewer)[reviewer] > 1, reviewer, -1))[0]
        residuals = (cells - cells.groupby(block).transform("mean")).to_numpy().round(9)
        order = np.argsort(block, kind="stable")
        return cls(list(names), list(cells), batch[order], block[order], residuals[order])

    @cached_property
    def _filled(self) -> FloatArray:
        return np.nan_to_num(self.residuals)

    @cached_property
    def _counts(self) -> FloatArray:
        """Rows by block and batch."""
        counts = np.zeros((self.block.max() + 1, len(self.batches)))
        np.add.at(counts, (self.block, self.batch), 1)
        return counts

    @cached_property
    def _sizes(self) -> FloatArray:
        return self._counts.sum(axis=1, keepdims=True)

    @cached_property
    def _variance(self) -> FloatArray:
        """The exact variance of each batch's sum over all relabellings."""
        squares = _sums(self._filled**2, self.block)
        pairs = self._counts * (self._sizes - self._counts)
        return (pairs / (self._sizes * (self._sizes - 1)).clip(min=1)).T @ squares

    @cached_property
    def _df(self) -> FloatArray:
        return (self._counts > 0).T @ (self._sizes - 1)

    @cached_property
    def _information(self) -> FloatArray:
        """What a shift of one point adds to a batch's sum. NaN where it would add nothing."""
        is_given = (~np.isnan(self.residuals)).astype(float)
        in_block = _sums(is_given, self.block)[self.block]
        cell = pd.factorize(self.block * len(self.batches) + self.batch)[0]
        in_cell = _sums(is_given, cell)[cell]
        information = _sums(is_given * (1 - in_cell / in_block.clip(min=1)), self.batch)
        return np.where(information > 0, information, np.nan)

    @cached_property
    def shifts(self) -> FloatArray:
        """How far each batch lies above the rest, in points of the scale."""
        return _sums(self._filled, self.batch) / self._information

    @cached_property
    def n_reviewers(self) -> IntArray:
        return _sums((~np.isnan(self.residuals)).astype(float), self.batch).astype(int)

    @cached_property
    def n_detecting(self) -> IntArray:
        """Reviewers whose own score departs in the direction of the batch's shift."""
        agrees = self.residuals * self.shifts[self.batch] > 0
        return _sums(agrees.astype(float), self.batch).astype(int)

    @cached_property
    def statistics(self) -> FloatArray:
        return self._statistics(self.batch[None])[0]

    def largest_by_chance(self, rng: np.random.Generator, n_draws: int) -> FloatArray:
        """Return each attribute's largest statistic under random labels: (n_draws, attribute)."""
        size = max(1, _LABELS_AT_ONCE // len(self.batch))
        # A key is a block, a random number and a label, so that a plain sort shuffles each block.
        keys = (self.block << 2 * _BITS) | self.batch

        def largest(draws: tuple[np.random.Generator, int]) -> FloatArray:
            own, done = draws
            noise = own.integers(1 << _BITS, size=(min(size, n_draws - done), len(keys)))
            labels = np.sort(keys | (noise << _BITS), axis=1) & ((1 << _BITS) - 1)
            return self._statistics(labels).max(axis=1)

        starts = range(0, n_draws, size)
        blocks = list(zip(rng.spawn(len(starts)), starts, strict=True))
        return np.concatenate(in_parallel(largest, blocks))

    def _statistics(self, labels: IntArray) -> FloatArray:
        """Standardise each batch's sum, on a scale near χ²(1) for few reviewers and many alike."""
        n_draws, n_batches = len(labels), len(self.batches)
        groups = labels.T + n_batches * np.arange(n_draws)
        sums = _sums(self._filled, groups).reshape(n_draws, n_batches, -1)
        is_tested = (self._variance > 0) & (self._counts.sum(axis=0)[:, None] >= _FEWEST_REVIEWERS)
        squared_z = sums**2 / np.where(is_tested, self._variance, np.inf)
        return (-self._df * np.log1p(-squared_z / (self._df + 1))).round(9)

    def could_miss(self, threshold: float, alpha: float) -> float:
        """Return the shift that passes `threshold` in 4 studies of 5, on the noisiest attribute.

        It is NaN where no shift could, since there are too few ways to relabel the batches.
        """
        df = self._df.clip(min=1)
        squared_z = (df + 1) * -np.expm1(-threshold / df)
        log_ways = np.log(special.comb(self._sizes, self._counts)).sum(axis=0)[:, None]
        can_tell = (
            (log_ways > np.log(len(self.batches) / alpha))
            & (squared_z < df)
            & (self.n_reviewers >= _FEWEST_REVIEWERS)
        )
        t = np.sqrt((df - 1) * squared_z / np.where(can_tell, df - squared_z, np.nan))
        shifts = (t + _Z_FOR_80_PERCENT_POWER) * np.sqrt(self._variance) / self._information
        return float(np.fmax.reduce(shifts, axis=None))


def _sums(values: FloatArray, groups: IntArray) -> FloatArray:
    """Add up rows by group. With a column of `groups` per draw, a row joins one group in each."""
    per_row = groups.size // len(values)
    starts = per_row * np.arange(len(values) + 1)
    return sparse.csc_array((np.ones(groups.size), groups.ravel(), starts)) @ values
