"""Cells under a header: named columns as text or numbers, with errors that point at a cell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tdscore.data import BoolArray, DataError, FloatArray, IntArray, Note, name_key, require
from tdscore.readers.blocks import with_blocks_named
from tdscore.readers.cells import Cells, note_on_rows
from tdscore.readers.headers import find_header, is_row_of_units, unique_labels
from tdscore.readers.numbers import MAY_BE_THOUSANDS, is_missing, parse_number
from tdscore.readers.roles import role_of
from tdscore.readers.scores import parse_score, parse_tick

_MOST_LEADING_NAMES = 4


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
    parts: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Under a header of two rows: each column's upper heading, which spans several, and its own."""
    units: dict[str, str] = field(default_factory=dict)
    """What a row of units below the header says of each column."""
    name_in_series: str = ""
    """The sheet's name, if other sheets of the workbook have the same headers."""
    title: str = ""
    """The words that stand above the header."""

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
        self, columns: Sequence[str], parse: Callable[[str], float] = parse_score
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

    def switches(
        self, columns: Sequence[str], parse: Callable[[str], float] = parse_tick
    ) -> IntArray:
        """Return a row × column array of 0 and 1, at a byte a cell. Missing is 0."""
        block = self.block(columns)
        states = np.zeros(len(self.words), dtype=np.int8)
        for code in self.words_in(block):
            number = 0 if self.is_blank(self.words[code]) else parse(self.words[code])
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

    def head(self, n_rows: int) -> Self:
        return replace(self, codes=self.codes[:n_rows], rows=self.rows[:n_rows])

    def reworded(self, column: str, words: Mapping[str, str]) -> Self:
        """Return the table with some of one column's words replaced."""
        codes, position = self.codes.copy("F"), self._positions[column]
        old = self.text(column)
        for number, word in enumerate(words, len(self.words)):
            codes[old == word, position] = number
        return replace(self, codes=codes, words=np.append(self.words, list(words.values())))

    def note(self, text: str, positions: ArrayLike) -> list[Note]:
        """Return a note about the rows at these positions, or none if there are none."""
        return note_on_rows(text, self.rows[np.asarray(positions)])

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
    """Find the header, and set aside titles, units, footers and empty columns."""
    require(len(cells.rows), "The file is empty.")
    header = find_header(cells)
    if (named := with_blocks_named(cells, header.last)) is not cells:
        cells, header = named, find_header(named)
    below = slice(header.last + 1, None)
    body, rows, texts = cells.codes[below], cells.rows[below], header.texts
    require(len(body), "The file has a header but no rows of data.")
    length = cells.lengths[header.last]
    if (cells.lengths[below] == length + 1).all() and body[:, length:].any():
        texts = ["", *texts[:-1]]  # R's write.table gives the row names no header cell.
    else:
        spilled = body[:, length:].any(axis=1)
        require(
            not spilled.any(),
            f"Row {rows[spilled.argmax()]} has more cells than the header. Look for a decimal "
            "comma or a separator inside a name, and put that cell in quotes.",
        )
    is_units = np.zeros(len(body), dtype=bool)
    is_units[0] = is_row_of_units(body, cells.words)
    repeated = (body == cells.codes[header.last]).all(axis=1)
    lone = np.count_nonzero(body, axis=1) == 1
    footer = np.logical_and.accumulate(lone[::-1])[::-1]
    keep = ~(is_units | repeated | footer)
    require(keep.any(), "There is no table here: no row below the header has two filled cells.")
    kept = body if keep.all() else body[keep]
    filled = np.flatnonzero(np.array(texts, dtype=bool) | kept.any(axis=0)).tolist()
    labels = dict(zip(filled, unique_labels([texts[c] for c in filled]), strict=True))
    table = Table(
        headers={label: texts[c] for c, label in labels.items()},
        codes=np.asfortranarray(kept[:, filled]),  # It is read a column at a time.
        words=cells.words,
        rows=rows[keep],
        notes=(
            *cells.notes,
            *note_on_rows(
                "Rows of wording, read as part of the header", cells.rows[header.wording]
            ),
            *note_on_rows("Rows of units below the header, skipped", rows[is_units]),
            *note_on_rows("Repeats of the header, skipped", rows[repeated]),
            *note_on_rows("Rows with a single cell below the table, skipped", rows[footer]),
        ),
        parts={labels[c]: parts for c, parts in header.parts.items()},
        title=" ".join(cells.words[np.unique(cells.codes[: header.last, :3])]).strip(),
        units={labels[c]: cells.words[body[0, c]] for c in filled if is_units[0] and body[0, c]},
    )
    return _with_names_carried_down(table)


def _with_names_carried_down(table: Table) -> Table:
    """Fill in names that are written once, at the top of each of several equal blocks of rows."""
    for position, column in enumerate(table.columns[:_MOST_LEADING_NAMES]):
        role, codes = role_of(column), table.codes[:, position]
        is_a_name = role in ("panelist", "product")
        is_a_name |= position == 0 and role is None and table.numeric_share(column) == 0
        sizes = np.diff(np.flatnonzero(codes), append=len(codes))
        if is_a_name and codes[0] and len(sizes) > 1 and (sizes == sizes[0]).all() and sizes[0] > 1:
            notes = table.note(f"Blanks in “{column}”, read as the name above", codes == 0)
            table = replace(table, codes=table.codes.copy("F"), notes=(*table.notes, *notes))
            table.codes[:, position] = codes[codes > 0].repeat(sizes[0])
    return table
