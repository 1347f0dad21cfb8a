"""Sheets that hold several tables, or one table in blocks that each have a name."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tdscore.readers.cells import Cells, note_on_rows
from tdscore.readers.roles import role_of

_BLOCK = "(name of the block)"
_MOST_GAPS = 200


def separate_tables(cells: Cells) -> list[Cells]:
    """Cut a sheet where another header names the people, below a gap or right of one."""
    starts = np.flatnonzero(np.diff(cells.rows, prepend=-1) > 1)[:_MOST_GAPS].tolist()
    stops = [*starts, len(cells.rows)][1:]
    headers = {}
    for start, stop in zip(starts, stops, strict=True):
        if found := [row for row in range(start, min(start + 2, stop)) if _people_in(cells, row)]:
            headers[start] = found[0]
    if len({tuple(cells.codes[row]) for row in headers.values()}) < 2:
        return _side_by_side(cells, min(headers.values())) if headers else [cells]
    tables = []
    for start, later in zip(headers, [*list(headers)[1:], len(cells.rows)], strict=True):
        # The next table's title and lists stand in the gap above it.
        rows = slice(start, later if later == len(cells.rows) else stops[starts.index(start)])
        own = Cells(cells.codes[rows], cells.words, cells.rows[rows], cells.lengths[rows])
        tables += _side_by_side(own, headers[start] - start)
    return tables


def _people_in(cells: Cells, row: int) -> list[int]:
    """Return the columns in which a header row names the people. Data and captions have none."""
    words = cells.words[cells.codes[row, :400]]
    if np.count_nonzero(words) < 3 or any(word[:1].isdigit() for word in words[:3]):
        return []
    return [n for n, word in enumerate(words) if role_of(word) == "panelist"]


def _side_by_side(cells: Cells, header: int) -> list[Cells]:
    people, is_filled = _people_in(cells, header), np.count_nonzero(cells.codes, axis=0)
    word = cells.codes[header, people[0]]
    starts = [n for n in people[1:] if cells.codes[header, n] == word and not is_filled[n - 1]]
    if not starts:
        return [cells]
    tables = []
    for start, stop in pairwise([0, *starts, len(is_filled)]):
        codes = cells.codes[:, start:stop]
        rows = np.flatnonzero(codes.any(axis=1))
        lengths = np.full(len(rows), stop - start)
        tables.append(replace(cells, codes=codes[rows], rows=cells.rows[rows], lengths=lengths))
    return tables


def with_blocks_named(cells: Cells, header: int) -> Cells:
    """Where the header is repeated over named blocks, give each row its block's name.

    The name stands in the header's corner, or alone in the row above it.
    """
    codes = cells.codes
    if np.count_nonzero(codes[header, 1:]) < 2:
        return cells
    alike = np.flatnonzero(codes[:, 1] == codes[header, 1])
    starts = alike[(codes[alike, 1:] == codes[header, 1:]).all(axis=1)]
    names, above = codes[starts, 0], np.maximum(starts - 1, 0)
    is_captioned = len(set(names)) == 1 and (np.count_nonzero(codes[above], axis=1) == 1).all()
    if is_captioned:
        names = codes[above].max(axis=1)
    if len(starts) < 2 or starts[0] != header or len(set(names)) < len(starts) or not names.all():
        return cells
    block = names[np.maximum(np.searchsorted(starts, np.arange(len(codes)), "right") - 1, 0)]
    named = np.column_stack([block, codes])
    named[header, :2] = len(cells.words), codes[header, 0] if is_captioned else 0
    keep = np.arange(len(codes)) >= header
    keep[[*starts[1:], *(above if is_captioned else ())]] = False
    notes = note_on_rows("Blocks, whose names are read as a column", cells.rows[starts])
    words = np.append(cells.words, _BLOCK)
    return Cells(
        named[keep], words, cells.rows[keep], cells.lengths[keep] + 1, (*cells.notes, *notes)
    )
