"""Cells under a header: named columns as text or numbers, with errors that point at a cell."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tdscore.data import BoolArray, DataError, FloatArray, IntArray, Note, name_key, require
from tdscore.readers.cells import Cells
from tdscore.readers.numbers import MAY_BE_THOUSANDS, is_missing, parse_number, parse_switch
from tdscore.readers.roles import role_of

_HEADER_SEARCH_ROWS = 50
_MOST_ROWS_IN_A_NOTE = 1000


@dataclass(frozen=True, eq=False)
class Table:
    """The rows below the header. `headers` maps each column's unique label to its header text."""

    headers: dict[str, str]
    codes: IntArray
    words: NDArray[np.object_]
    rows: IntArray
    notes: tuple[Note, ...] = ()
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """Per role, the names that other sheets of the workbook give to its codes."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.headers)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {label: position for position, label in enumerate(self.headers)}

    def block(self, columns: Sequence[str]) -> IntArray:
        """Return the word codes of some columns."""
        return self.codes[:, [self._positions[column] for column in columns]]

    def words_in(self, block: IntArray) -> IntArray:
        """Return the distinct codes of a block."""
        used = np.zeros(len(self.words), dtype=bool)
        used[block] = True
        return np.flatnonzero(used)

    def text(self, column: str, convert: Callable[[str], object] = str) -> NDArray[np.object_]:
        """Return a column's words, each distinct one passed through `convert` once."""
        inverse, distinct = pd.factorize(self.block([column])[:, 0])
        return np.array([convert(word) for word in self.words[distinct]], dtype=object)[inverse]

    def numbers(
        self, columns: Sequence[str], parse: Callable[[str], float] = parse_number
    ) -> FloatArray:
        """Return a row × column array, with NaN where a value is marked missing."""
        block = self.block(columns)
        used = self.words_in(block)
        values = np.full(len(self.words), np.nan)
        values[used] = [parse(word) for word in self.words[used]]
        unread = [
            code for code in used[np.isnan(values[used])] if not self.is_blank(self.words[code])
        ]
        if unread:
            self.refuse(np.isin(block, unread), columns, "is not a number. Correct or empty it.")
        self._refuse_thousands(block, columns, used, values)
        return values[block]

    def switches(self, columns: Sequence[str]) -> IntArray:
        """Return a row × column array of 0 and 1, at a byte a cell. Missing is 0."""
        block = self.block(columns)
        states = np.zeros(len(self.words), dtype=np.int8)
        for code in self.words_in(block):
            number = 0 if self.is_blank(self.words[code]) else parse_switch(self.words[code])
            if number not in (0, 1):
                self.refuse(block == code, columns, "should be 0 or 1. Correct it.")
            states[code] = number
        return states[block]

    @staticmethod
    def is_blank(word: str) -> bool:
        """Whether a word stands for no value, where a number is expected."""
        return is_missing(word) or name_key(word) == "none"

    def _refuse_thousands(
        self, block: IntArray, columns: Sequence[str], used: IntArray, values: FloatArray
    ) -> None:
        """Beside 850 and 920, "1,200" is unlikely to mean 1.2, and nothing in the file says."""
        numeric = used[~np.isnan(values[used])]
        whole = np.array([self.words[code].isdigit() for code in numeric], dtype=bool)
        marked = numeric[~whole]
        if (
            whole.any()
            and len(marked)
            and values[marked].max() * 2 < values[numeric[whole]].max() < 1000
            and all(MAY_BE_THOUSANDS.fullmatch(word) for word in self.words[marked])
        ):
            problem = "may have a decimal or a thousands mark. Save it without thousands marks."
            self.refuse(np.isin(block, marked), columns, problem)

    def numeric_share(self, column: str) -> float:
        """Return the share of numbers among a column's first filled cells; NaN if it has none."""
        codes = self.block([column])[:, 0]
        distinct, counts = np.unique(codes[codes > 0][:500], return_counts=True)
        filled = np.array([not self.is_blank(self.words[code]) for code in distinct], dtype=bool)
        numeric = ~np.isnan([parse_number(word) for word in self.words[distinct]])
        return counts[numeric].sum() / counts[filled].sum() if filled.any() else np.nan

    def where(self, keep: BoolArray) -> Self:
        return replace(self, codes=self.codes[keep], rows=self.rows[keep])

    def note(self, text: str, positions: ArrayLike) -> list[Note]:
        """Return a note about the rows at these positions, or none if there are none."""
        rows = self.rows[np.asarray(positions)]
        if not len(rows):
            return []
        listed = tuple(np.unique(rows)[:_MOST_ROWS_IN_A_NOTE].tolist())
        return [Note(f"{text}: {len(rows):,}.", listed)]

    def refuse(self, wrong: ArrayLike, columns: Sequence[str], problem: str) -> None:
        """Raise about the first marked cell, if any is marked."""
        marked = np.asarray(wrong, dtype=bool).reshape(len(self), -1)
        if marked.any():
            position, column = np.unravel_index(marked.argmax(), marked.shape)
            self.fail(int(position), columns[int(column)], problem)

    def fail(self, position: int, column: str, problem: str) -> NoReturn:
        word = self.words[self.codes[position, self._positions[column]]]
        value = f"“{word[:60]}”" if word else "the empty cell"
        raise DataError(f"Row {self.rows[position]}, column “{column}”: {value} {problem}")

    def preview(self, n_rows: int = 8, n_columns: int = 40) -> pd.DataFrame:
        """Return the top left corner as decoded text, indexed by source row."""
        corner = self.words[self.codes[:n_rows, :n_columns]]
        return pd.DataFrame(corner, self.rows[:n_rows], self.columns[:n_columns], dtype="str")


def find_table(cells: Cells) -> Table:
    """Find the header, and set aside titles, footers and empty columns."""
    require(len(cells.rows), "The file is empty.")
    top = _header_position(cells)
    header, body = cells.codes[top], cells.codes[top + 1 :]
    rows, lengths = cells.rows[top + 1 :], cells.lengths[top + 1 :]
    require(len(body), "The file has a header but no rows of data.")
    if (lengths == cells.lengths[top] + 1).all() and body[:, -1].any():
        # R's write.table gives the row names no header cell.
        header = np.roll(header, 1)
    else:
        spilled = body[:, cells.lengths[top] :].any(axis=1)
        require(
            not spilled.any(),
            f"Row {rows[spilled.argmax()]} has more cells than the header. Look for a decimal "
            "comma or a separator inside a name, and put that cell in quotes.",
        )
    repeated = (body == header).all(axis=1)
    lone = np.count_nonzero(body, axis=1) == 1
    footer = np.logical_and.accumulate(lone[::-1])[::-1]
    keep = ~(repeated | footer)
    require(keep.any(), "There is no table here: no row below the header has two filled cells.")
    filled = (header > 0) | body[keep].any(axis=0)
    whole = Table(_label_columns(cells.words[header], filled), body[:, filled], cells.words, rows)
    notes = whole.note("Repeats of the header, skipped", repeated)
    notes += whole.note("Rows with a single cell below the table, skipped", footer)
    return replace(whole if keep.all() else whole.where(keep), notes=tuple(notes))


def _header_position(cells: Cells) -> int:
    """The first full row, unless one naming more roles follows it."""
    top = cells.codes[:_HEADER_SEARCH_ROWS]
    filled = np.count_nonzero(top, axis=1)
    n_roles = np.array([len(set(map(role_of, cells.words[row[:60]])) - {None}) for row in top])
    # A data row can name one role by chance, as a START row or an attribute "Duration" does.
    wide = (filled >= 2) & (filled >= np.median(filled) / 2)
    if (n_roles * wide).max() >= 2:
        return int((n_roles * wide).argmax())
    return int((filled >= max(min(2, filled.max()), 0.75 * (filled.max() - 1))).argmax())


def _label_columns(texts: NDArray[np.object_], filled: BoolArray) -> dict[str, str]:
    headers: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for number, text in enumerate(texts[filled], 1):
        label = base = text or f"(unnamed column {number})"
        while label in headers:
            seen[base] += 1
            label = f"{base} ({seen[base] + 1})"
        headers[label] = text
    return headers
