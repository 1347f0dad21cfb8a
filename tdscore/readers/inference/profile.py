"""What each column holds, over all its rows, and which other columns fix it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray, IntArray, name_key
from tdscore.readers.inference.weights import TOP_OF_ANY_SCALE
from tdscore.readers.numbers import is_missing
from tdscore.readers.scores import MISSING_CODES, grades_of, jar_levels, parse_score, parse_tick
from tdscore.readers.table import Table

_DATE = re.compile(r"\d[-/.:]\d+[-/.:]\d|\d [^\W\d]{3,9},? \d{4}|\d, \d{4}")
_SERIAL_DAYS = (30_000, 60_000)
_MOST_STEPS, _MOST_NAMES = 20, 1000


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
    def points(self) -> FloatArray:
        """The scale without any usual code for "missing", of which -1 may as well be a score."""
        kept = self.scale[~np.isin(self.scale, MISSING_CODES[1:])]
        return kept if len(kept) else self.scale

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.counts[~np.isnan(self.numbers)].sum() >= max(self.n_filled / 2, 1))

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and bool((self.scale % 1 == 0).all())

    @cached_property
    def is_ticks(self) -> bool:
        """Whether it holds only 0 and 1, or words for them."""
        given = (word for word in self.filled_words if parse_score(word) not in MISSING_CODES[1:])
        return 0 < self.n_levels <= 6 and all(parse_tick(word) in (0, 1) for word in given)

    @cached_property
    def is_jar_words(self) -> bool:
        return jar_levels(self.filled_words) is not None

    @property
    def holds_answers(self) -> bool:
        return self.is_numeric or self.is_ticks or self.is_jar_words or self.is_graded

    @cached_property
    def is_graded(self) -> bool:
        return grades_of(self.filled_words) is not None

    @property
    def is_even(self) -> bool:
        """Whether its values recur about equally often, as those of a design do."""
        return bool(self.counts.min() >= max(self.counts.max() / 2, 2))

    @cached_property
    def is_measured(self) -> bool:
        """Whether it holds decimals on a scale, which no header can turn into labels."""
        is_free = self.n_levels > _MOST_STEPS or not self.is_even
        is_decimal = self.is_numeric and bool((self.scale % 1 != 0).mean() > 0.25)
        return is_decimal and is_free and self.points[-1] <= TOP_OF_ANY_SCALE

    @cached_property
    def is_dated(self) -> bool:
        """Whether it holds dates or time stamps, written out or as a spreadsheet's serial days."""
        if self.is_numeric:
            return bool(self.scale[0] > _SERIAL_DAYS[0] and self.scale[-1] < _SERIAL_DAYS[1])
        return self.n_levels > 0 and all(map(_DATE.search, self.filled_words[:3]))

    @property
    def is_constant(self) -> bool:
        """A few names in another spelling do not make a column vary."""
        n_usual = self.counts[~self.blank].max(initial=0)
        return self.n_levels < 2 or (not self.holds_answers and n_usual > 0.9 * self.n_filled)

    @property
    def is_three_digit(self) -> bool:
        return self.is_whole and self.scale[0] > 100 and self.scale[-1] < 1000

    @property
    def is_unique(self) -> bool:
        return self.n_levels == len(self.level)

    @property
    def filled(self) -> BoolArray:
        return ~self.blank[self.level]

    @property
    def values(self) -> FloatArray:
        return self.numbers[self.level]

    @cached_property
    def filled_words(self) -> list[str]:
        return [word for word, blank in zip(self.words, self.blank, strict=True) if not blank]


class Profile:
    """A table's columns, each profiled when first asked for."""

    def __init__(self, table: Table) -> None:
        self._n_groups: dict[frozenset[str | None], int] = {}
        self.table = table
        self._columns: dict[str, Column] = {}
        self._parsed: dict[str, tuple[bool, float]] = {}

    def __getitem__(self, column: str) -> Column:
        if column not in self._columns:
            level, codes = pd.factorize(self.table.block([column])[:, 0])
            words = list(self.table.words[codes])
            if len(words) < _MOST_NAMES and np.isnan(self._parse(words[-1])[1]):
                spelling = pd.factorize(np.array(list(map(name_key, words)), dtype=object))[0]
                level, words = spelling[level], [words[n] for n in np.unique(spelling, True)[1]]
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
            self._parsed[word] = (is_missing(word), parse_score(word))
        return self._parsed[word]

    def groups(self, columns: Iterable[str | None]) -> IntArray:
        """Number each row's combination of these columns, from 0."""
        named = [self[column] for column in columns if column]
        group = named[0].level.astype(np.int64) if named else np.zeros(len(self.table), np.int64)
        for own in named[1:]:
            group = pd.factorize(group * len(own.words) + own.level)[0]
        return group

    def n_groups(self, columns: Iterable[str | None]) -> int:
        if (key := frozenset(columns)) not in self._n_groups:
            self._n_groups[key] = int(self.groups(key).max()) + 1
        return self._n_groups[key]

    def fixes(self, by: Iterable[str | None], column: str) -> bool:
        """Whether rows that agree on some columns always agree on another."""
        given = list(by)
        return self.n_groups([*given, column]) == self.n_groups(given)
