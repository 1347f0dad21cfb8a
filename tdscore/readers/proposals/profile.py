"""What each column holds, over all its rows, and which other columns fix it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray, IntArray, name_key
from tdscore.readers.scores import parse_score
from tdscore.readers.table import Table


@dataclass(frozen=True, eq=False)
class Column:
    """`level` numbers each row's word among the distinct `words`, which `counts` counts."""

    level: IntArray
    words: list[str]
    counts: IntArray
    blank: BoolArray
    numbers: FloatArray
    """The number that each word stands for, or NaN."""

    @cached_property
    def n_levels(self) -> int:
        return int((~self.blank).sum())

    @cached_property
    def n_filled(self) -> int:
        return int(self.counts[~self.blank].sum())

    @cached_property
    def scale(self) -> FloatArray:
        """The distinct numbers, in order."""
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.counts[~np.isnan(self.numbers)].sum() >= max(self.n_filled / 2, 1))

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and bool((self.scale % 1 == 0).all())

    @property
    def filled(self) -> BoolArray:
        return ~self.blank[self.level]

    @property
    def values(self) -> FloatArray:
        return self.numbers[self.level]

    @property
    def filled_words(self) -> list[str]:
        return [word for word, blank in zip(self.words, self.blank, strict=True) if not blank]


class Profile:
    """A table's columns, each profiled when first asked for. Spellings of a name are one level."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns: dict[str, Column] = {}
        self._parsed: dict[str, tuple[bool, float]] = {}

    def __getitem__(self, column: str) -> Column:
        if column not in self._columns:
            level, codes = pd.factorize(self._table.block([column])[:, 0])
            words = list(self._table.words[codes])
            blank, numbers = zip(*map(self._parse, words), strict=True)
            self._columns[column] = Column(
                level.astype(np.int32),
                words,
                np.bincount(level),
                np.array(blank),
                np.array(numbers),
            )
        return self._columns[column]

    def _parse(self, word: str) -> tuple[bool, float]:
        if word not in self._parsed:
            number = parse_score(word)
            is_blank = np.isnan(number) and Table.is_blank(word) and name_key(word) != "none"
            self._parsed[word] = (bool(is_blank), number)
        return self._parsed[word]

    def groups(self, columns: Iterable[str | None]) -> IntArray:
        """Number each row's combination of these columns, from 0."""
        group = np.zeros(len(self._table), dtype=np.int64)
        for column in filter(None, columns):
            group = pd.factorize(group * len(self[column].words) + self[column].level)[0]
        return group

    def n_groups(self, columns: Iterable[str | None]) -> int:
        return int(self.groups(columns).max()) + 1

    def fixes(self, by: Iterable[str | None], column: str) -> bool:
        """Whether rows that agree on some columns always agree on another."""
        given = list(by)
        return self.n_groups([*given, column]) == self.n_groups(given)

    def constancy(self, by: Iterable[str | None], column: str) -> tuple[float, float]:
        """Say how constant a column is within groups of rows.

        Return the share of a group's further filled rows that repeat one of its values, and the
        log10 of the chance that a free column with these frequencies would repeat so often.
        """
        own = self[column]
        group, level = self.groups(by)[own.filled], own.level[own.filled]
        n_further = len(group) - len(pd.unique(group))
        if not n_further:
            return 0.0, 0.0
        n_repeats = len(group) - len(pd.unique(group * len(own.words) + level))
        agreement = float(((own.counts[~own.blank] / own.n_filled) ** 2).sum())
        return n_repeats / n_further, n_repeats * float(np.log10(agreement))
