"""A sheet as text cells, before any has a meaning."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tdscore.data import IntArray, Note, require

MAX_CELLS = 60_000_000
MAX_COLUMNS = 16_384
# One stray cell far to the right would make a small file into a huge block of empty cells.
_MAX_SPARSE_CELLS = 10_000_000
_SPARSE = 10
_MOST_ROWS_IN_A_NOTE = 1000


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell (r, c) reads `words[codes[r, c]]`, and code 0 is the empty cell.

    Sensory files repeat few words many times, so each is stored and parsed once. `rows` holds
    each row's number in the source, and `lengths` how many cells the source gave it.
    """

    codes: IntArray
    words: NDArray[np.object_]
    rows: IntArray
    lengths: IntArray
    notes: tuple[Note, ...] = ()


def note_on_rows(text: str, rows: ArrayLike) -> list[Note]:
    """Return a note that counts and lists these source rows, or none if there are none."""
    numbers = np.asarray(rows)
    if not len(numbers):
        return []
    listed = tuple(np.unique(numbers)[:_MOST_ROWS_IN_A_NOTE].tolist())
    return [Note(f"{text}: {len(numbers):,}.", listed)]


def check_size(n_rows: int, n_columns: int, limit: int = MAX_CELLS) -> None:
    require(
        n_rows * n_columns <= limit and n_columns <= MAX_COLUMNS,
        f"The sheet spans at least {n_rows:,} rows and {n_columns:,} columns. The limit is "
        f"{limit:,} cells and {MAX_COLUMNS:,} columns. Delete stray cells, or split the file.",
    )


def collect_cells(numbered_rows: Iterable[tuple[int, Sequence[str]]]) -> Cells:
    """Store rows of text, without the empty rows and the spaces around each cell."""
    vocabulary: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    flat, numbers, lengths, stored = array("i"), array("i"), array("i"), array("i")
    width = 0
    for number, row in numbered_rows:
        if not any(row):
            continue
        length = len(row)
        while not row[length - 1]:
            length -= 1
        if length > width or not len(numbers) % 1024:
            width = max(width, length)
            check_size(len(numbers) + 1, width)
        flat.extend(map(vocabulary.__getitem__, row[:length]))
        numbers.append(number)
        lengths.append(len(row))
        stored.append(length)
    if len(numbers) * width > _SPARSE * len(flat):
        check_size(len(numbers), width, _MAX_SPARSE_CELLS)
    trimmed = np.array([" ".join(word.split()) for word in vocabulary], dtype=object)
    recode, words = pd.factorize(trimmed)
    codes = np.zeros((len(numbers), width), dtype=np.int32)
    is_stored = np.arange(width) < np.asarray(stored)[:, None]
    codes[is_stored] = recode.astype(np.int32)[np.asarray(flat)]
    filled = codes.any(axis=1)
    return Cells(
        codes if filled.all() else codes[filled],
        words,
        np.asarray(numbers)[filled],
        np.asarray(lengths)[filled],
    )
