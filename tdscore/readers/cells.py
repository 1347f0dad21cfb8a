"""A sheet as text cells, before any has a meaning."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tdscore.data import IntArray, require

MAX_CELLS = 60_000_000
MAX_COLUMNS = 16_384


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


def check_size(n_rows: int, n_columns: int, limit: int = MAX_CELLS) -> None:
    require(
        n_rows * n_columns <= limit and n_columns <= MAX_COLUMNS,
        f"The sheet spans at least {n_rows:,} rows and {n_columns:,} columns. The limit is "
        f"{limit:,} cells and {MAX_COLUMNS:,} columns. Delete stray cells, or split the file.",
    )


def collect_cells(numbered_rows: Iterable[tuple[int, Sequence[str]]]) -> Cells:
    """Store rows of text, without the empty rows and the spaces around each cell."""
    vocabulary: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    flat, numbers, lengths = array("i"), array("i"), array("i")
    width = 0
    for number, row in numbered_rows:
        if not any(row):
            continue
        if len(row) > width or not len(numbers) % 1024:
            width = max(width, len(row))
            check_size(len(numbers) + 1, width)
        flat.extend(map(vocabulary.__getitem__, row))
        numbers.append(number)
        lengths.append(len(row))
    trimmed = np.array([" ".join(word.split()) for word in vocabulary], dtype=object)
    recode, words = pd.factorize(trimmed)
    row_lengths = np.asarray(lengths)
    codes = np.zeros((len(numbers), width), dtype=np.int32)
    codes[np.arange(width) < row_lengths[:, None]] = recode.astype(np.int32)[np.asarray(flat)]
    filled = codes.any(axis=1)
    return Cells(
        codes if filled.all() else codes[filled],
        words,
        np.asarray(numbers)[filled],
        row_lengths[filled],
    )
