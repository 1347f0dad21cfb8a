"""How a column depends on others, and how often a free column would do so by accident."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import IntArray
from tdscore.readers.inference.profile import Profile

Given = Iterable[str | None]


@dataclass(frozen=True)
class _CrossTable:
    """The counts of a column's levels within groups of rows. Only filled cells are listed."""

    cells: IntArray
    cell_group: IntArray
    cell_level: IntArray
    groups: IntArray
    levels: IntArray

    @classmethod
    def of(cls, group: IntArray, level: IntArray) -> "_CrossTable":
        group, level = pd.factorize(group)[0], pd.factorize(level)[0]
        n_levels = int(level.max()) + 1
        cell, ids = pd.factorize(group * n_levels + level)
        counts = (np.bincount(codes) for codes in (group, level))
        return cls(np.bincount(cell), ids // n_levels, ids % n_levels, *counts)

    @property
    def agreement(self) -> float:
        """The chance that any two rows have the same level."""
        return float(((self.levels / self.levels.sum()) ** 2).sum())


def _n_pairs(counts: IntArray) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)


def chance_of_crossing(profile: Profile, given: Given, column: str) -> float:
    """Return the chance that a free column spreads its levels this evenly over the groups."""
    table = _CrossTable.of(profile.groups(given), profile[column].level)
    n_rows, n_groups, n_levels = int(table.groups.sum()), len(table.groups), len(table.levels)
    if n_levels < 2 or n_groups == n_rows:
        return 1.0
    chances = [1.0]
    ties, expected_ties = _n_pairs(table.cells), _n_pairs(table.groups) * table.agreement
    if ties <= 0.1 * expected_ties and 2 * n_levels <= n_rows:
        chances.append(special.pdtr(ties, expected_ties))
    if n_groups > 1:
        expected = table.groups[table.cell_group] * table.levels[table.cell_level] / n_rows
        chi_square = float((table.cells**2.0 / expected).sum() - n_rows)
        df = (n_groups - 1) * (n_levels - 1)
        if chi_square <= 0.3 * df:
            half_a_swap = 2 * n_groups * n_levels / n_rows
            chances.append(special.chdtr(df, max(chi_square, 0) + half_a_swap))
    return float(min(chances))


def chance_of_constancy(profile: Profile, given: Given, column: str) -> float:
    """Return the chance that a free column is this constant within groups, or 1 if it is not."""
    own = profile[column]
    if own.n_levels < 2:
        return 1.0
    given = list(given)
    if profile.n_groups([*given, column]) > 1.5 * profile.n_groups(given):
        return 1.0
    table = _CrossTable.of(profile.groups(given)[own.filled], own.level[own.filled])
    n_pairs = _n_pairs(table.groups)
    n_differing = n_pairs - _n_pairs(table.cells)
    if not n_pairs or n_differing > 0.05 * n_pairs * (1 - table.agreement):
        return 1.0
    return float(table.agreement ** (own.n_filled - len(table.cells)))


def chance_of_order(profile: Profile, given: Given, column: str) -> float:
    """Return the chance that a free column has 1…k, or 0…k, once each in a group. Else 1."""
    own = profile[column]
    if not own.is_whole or own.n_levels < 2 or own.scale[0] not in (0, 1):
        return 1.0
    table = _CrossTable.of(profile.groups(given)[own.filled], own.level[own.filled])
    n_repeats = own.n_filled - len(table.cells)
    if own.scale[-1] > table.groups.max() + (own.n_filled < len(own.level)) or (
        n_repeats > 0.02 * own.n_filled
    ):
        return 1.0
    sizes = np.minimum(table.groups, own.n_levels)
    arrangements = special.gammaln(own.n_levels + 1) - special.gammaln(own.n_levels - sizes + 1)
    return math.exp((arrangements - sizes * math.log(own.n_levels)).sum())


def effect_of(profile: Profile, column: str, measures: Sequence[str]) -> float:
    """Return the median F of a column's effect on some measures; about 1 where it has none."""
    level, ratios = profile[column].level, []
    for measure in [m for m in measures if m != column][:20]:
        values = pd.Series(profile[measure].values).dropna()
        means = values.groupby(level[values.index]).transform("mean")
        n_levels, within = len(set(level[values.index])), ((values - means) ** 2).sum()
        if 1 < n_levels < len(values) and within > 0:
            between = ((means - values.mean()) ** 2).sum() / (n_levels - 1)
            ratios.append(between / within * (len(values) - n_levels))
    return float(np.median(ratios)) if ratios else 1.0
