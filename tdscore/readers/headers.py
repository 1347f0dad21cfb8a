"""The header of a sheet: where it is, its second row, and a row of units below it."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tdscore.data import BoolArray, IntArray
from tdscore.readers.cells import Cells
from tdscore.readers.numbers import is_missing, parse_number, parse_time
from tdscore.readers.roles import role_of
from tdscore.readers.scores import parse_score

_SEARCH_ROWS = 50
_BODY_SAMPLE_ROWS = 30
_MOST_WORDING_ROWS, _FEWEST_BELOW_WORDING = 2, 5
_QUESTION_CODE = re.compile(r"(\d+[_ ])?(?i:q|qid|v|var)\d+([_.#]\w+)*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|-?\d+ ?(-|–|to|à|\.\.+) ?\+?\d+( ?\D+)?|\d+[- ]?(points?|pts?)\b.*"
    r"|%|° ?\w*|[mckµ]?[glms](/\w+)?|secs?|(milli)?seconds?|mins?|minutes?|h|(h?h:)?mm:ss"
    r"|points?|pts|scores?|scale|units?|years?|text|code|id|no\.?|#",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Header:
    """`texts` has a name for each column. `last` is the position of the header's last row."""

    texts: list[str]
    last: int
    parts: dict[int, tuple[str, str]]
    """For each column under a heading that spans several: that heading, and its own."""
    wording: slice = field(default_factory=lambda: slice(0))
    """The positions of the rows that only word the questions."""


def find_header(cells: Cells) -> Header:
    """Find the header. In one of two rows, a heading covers the blank cells to its right."""
    top = _header_position(cells)
    for upper in (top - 1, top):
        if 0 <= upper < len(cells.rows) - 2 and (header := _two_rows(cells, upper, top)):
            return header
    last = top
    while last < top + _MOST_WORDING_ROWS and _is_wording(cells, last + 1):
        last += 1
    texts = list(cells.words[cells.codes[top]])
    if last > top and sum(bool(_QUESTION_CODE.fullmatch(text)) for text in texts) > 1:
        worded = zip(texts, cells.words[cells.codes[top + 1]], strict=True)
        texts = [words if _QUESTION_CODE.fullmatch(code) else code for code, words in worded]
    return Header(texts, last, {}, slice(top + 1, last + 1))


def _is_wording(cells: Cells, position: int) -> bool:
    """Survey tools put each question's wording, and its internal name, in rows below its code."""
    below = cells.codes[position + _MOST_WORDING_ROWS :][:_BODY_SAMPLE_ROWS]
    if len(below) < _FEWEST_BELOW_WORDING or not cells.codes[position].all():
        return False
    words = cells.words[cells.codes[position]]
    if any(is_missing(word) or not np.isnan(parse_score(word)) for word in words):
        return False
    is_number = ~np.isnan(np.vectorize(parse_score, otypes=[float])(cells.words[below]))
    recurs = (below == cells.codes[position]).any()
    is_units = is_row_of_units(cells.codes[position:], cells.words)
    return bool((is_number.mean(axis=0) > 0.5).sum() > 1 and not recurs and not is_units)


def _header_position(cells: Cells) -> int:
    """Return the header's row: the first full one, unless one that names more roles follows."""
    top = cells.codes[:_SEARCH_ROWS]
    filled = np.count_nonzero(top, axis=1)
    n_roles = np.array([len(set(map(role_of, cells.words[row[:60]])) - {None}) for row in top])
    # A data row can name one role by chance, as a START row or an attribute "Duration" does.
    wide = (filled >= 2) & (filled >= np.median(filled) / 2)
    if (n_roles * wide).max() >= 2:
        return int((n_roles * wide).argmax())
    return int((filled >= max(min(2, filled.max()), 0.75 * (filled.max() - 1))).argmax())


def _two_rows(cells: Cells, position: int, top: int) -> Header | None:
    upper, lower = cells.codes[position], cells.codes[position + 1]
    lower = np.where(lower == upper, 0, lower)  # A cell merged downwards fills both rows.
    heading = upper[np.maximum.accumulate(np.where(upper > 0, np.arange(len(upper)), 0))]
    has_both = (heading > 0) & (lower > 0)
    spans = has_both & (np.bincount(heading[has_both], minlength=heading.max() + 1)[heading] > 1)
    if not spans.any() or np.count_nonzero(upper) < 2:
        return None
    repeats = len(set(lower[spans])) < spans.sum()
    tells_apart = len(set(zip(heading[spans], lower[spans], strict=True))) == spans.sum()
    # Under a title, the header is whole by itself. A row of data has no gap under an identifier.
    interlocks = ((upper > 0) & (lower == 0))[: spans.argmax()].any()
    if position == top:
        is_header = _names_columns(cells, position + 1, spans) and (repeats or interlocks)
        is_header |= repeats and interlocks
    else:
        is_header = repeats or interlocks
    if not (is_header and tells_apart):
        return None
    parts = {
        int(column): (cells.words[heading[column]], cells.words[lower[column]])
        for column in np.flatnonzero(spans)
    }
    texts = list(cells.words[np.where(lower > 0, lower, upper)])
    if repeats:
        texts = [" - ".join(parts.get(column, [text])) for column, text in enumerate(texts)]
    return Header(texts, position + 1, parts)


def _names_columns(cells: Cells, position: int, columns: BoolArray) -> bool:
    """Whether a row holds, in these columns, words that the rows below it never do."""
    row = cells.codes[position, columns]
    recurs = (cells.codes[position + 1 : position + 1000, columns] == row).any()
    return not recurs and all(np.isnan(parse_number(word)) for word in cells.words[row])


def is_row_of_units(body: IntArray, words: NDArray[np.object_]) -> bool:
    """Whether the first row gives the units or scales of the numbers below it."""
    first, below = body[0], body[1 : _BODY_SAMPLE_ROWS + 1]
    is_unit = np.array([bool(_UNIT.fullmatch(word)) for word in words[first]])
    is_empty = np.array([is_missing(word) for word in words[first]])
    if is_empty.all():
        return True  # A dash says that a column has no unit.
    if not is_unit.any() or not len(below):
        return False
    is_number = ~np.isnan(np.vectorize(parse_time, otypes=[float])(words[below]))
    numeric = 2 * is_number.sum(axis=0) > np.count_nonzero(below, axis=0)
    names_a_tasting = ((body[1:1000] == first).any(axis=0) & ~is_empty).any()
    holds_a_number = any(not np.isnan(parse_time(word)) for word in words[first])
    is_explained = is_unit | is_empty
    return bool(
        (is_unit & numeric).any()
        and 2 * is_explained[1:].sum() > len(first) - 1
        and not (names_a_tasting or holds_a_number)
    )


def unique_labels(texts: list[str]) -> list[str]:
    """Number the headers that repeat, and name those that are blank."""
    labels: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for number, text in enumerate(texts, 1):
        label = base = text or f"(unnamed column {number})"
        while label in labels:
            seen[base] += 1
            label = f"{base} ({seen[base] + 1})"
        labels[label] = None
    return list(labels)
