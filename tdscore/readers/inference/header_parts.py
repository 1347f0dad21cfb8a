"""The parts of the columns' names, such as the product and the question in "Tea A - Liking"."""

import re
from collections import Counter, defaultdict
from itertools import groupby

from tdscore.readers import roles
from tdscore.readers.hints import mentions, splits
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.names import is_question

Parts = dict[str, tuple[str, ...]]
"""Each column's parts, as many for one as for another."""
_MOST_COLUMNS = 5000
_MARKS = (r"\s+[-–|/]\s+|:\s*", r"_+", r"\.", r"-", r"\s+", r"[\W_]+")


def parts_of(reading: Candidate, n_parts: int) -> Parts:
    """Cut the names of the columns of answers into so many parts, where they have them."""
    headers = {c: reading.table.headers[c] for c in reading.free if reading.table.headers[c]}
    if n_parts == 1:
        return {c: (text,) for c, text in headers.items() if reading.profile[c].holds_answers}
    if n_parts == 2 and (grid := two_parts(reading)):
        return grid
    cuts = [{c: tuple(re.split(mark, text)) for c, text in headers.items()} for mark in _MARKS]
    return max(({c: p for c, p in cut.items() if len(p) == n_parts} for cut in cuts), key=len)


def two_parts(reading: Candidate) -> Parts:
    """Find headers that repeat, whole or in part, as questions do from product to product."""
    headers = {c: reading.table.headers[c] for c in reading.free if reading.table.headers[c]}
    if len(headers) > _MOST_COLUMNS:
        return {}
    halves = {column: splits(text) for column, text in headers.items()}
    found = _repeated(reading, headers) or _grid(reading, halves) or _one_question(reading, halves)
    return found if sum(reading.profile[column].holds_answers for column in found) > 1 else {}


def with_stragglers(reading: Candidate, parts: Parts, side: int) -> Parts:
    """Add the questions that were asked of only some of the names on one `side`."""
    names = {pair[side] for pair in parts.values()}
    halves = ((c, pair) for c in reading.free for pair in splits(reading.table.headers[c]))
    every = {column: pair for column, pair in halves if pair[side] in names} | parts
    return {column: every[column] for column in reading.table.columns if column in every}


def n_runs(parts: Parts, side: int) -> int:
    return sum(1 for _ in groupby(pair[side] for pair in parts.values()))


def _repeated(reading: Candidate, headers: dict[str, str]) -> Parts:
    """Split the headers of a form that asks the same questions of each product in turn."""
    n_uses, seen, parts = Counter(headers.values()), Counter[str](), {}
    n_blocks = max(n_uses.values(), default=0)
    for column, text in headers.items():
        seen[text] += 1
        if n_uses[text] == n_blocks > 1:
            parts[column] = (f"Product {seen[text]}", text)
    return dict(parts) if 3 * len(parts) >= len(headers) else {}


def _grid(reading: Candidate, halves: dict[str, list[tuple[str, str]]]) -> Parts:
    """Find the most columns of answers in which some beginnings all have the same endings."""
    endings: dict[str, dict[str, str]] = defaultdict(dict)
    for column, pairs in halves.items():
        for first, second in pairs:
            endings[first][second] = column
    n_beginnings = Counter(second for own in endings.values() for second in own)
    alike = defaultdict(list)
    for first, own in endings.items():
        alike[frozenset(second for second in own if n_beginnings[second] > 1)].append(first)
    grids: list[Parts] = []
    for seconds, firsts in alike.items():
        if len(seconds) > 1 and len(firsts) > 1:
            grid = {endings[a][b]: (a, b) for a in firsts for b in seconds}
            grids.append({column: grid[column] for column in halves if column in grid})

    def merit(grid: Parts) -> tuple[int, int, int]:
        """Rank a split of the headers. A cut at a mark such as " - " beats one at a space."""
        n_answers = sum(reading.profile[column].holds_answers for column in grid)
        n_breaks = min(n_runs(grid, n) - len({pair[n] for pair in grid.values()}) for n in (0, 1))
        marks = (c[c.find(a) + len(a) : c.rfind(b)] for c, (a, b) in grid.items())
        return n_answers, -n_breaks, sum(len(mark.replace(" ", "", 1)) for mark in marks)

    return max(grids, key=merit, default={})


def _one_question(reading: Candidate, halves: dict[str, list[tuple[str, str]]]) -> Parts:
    """Find "Liking A", "Liking B" and so on."""
    found: dict[tuple[int, str], Parts] = defaultdict(dict)
    for column, pairs in halves.items():
        for pair in pairs if reading.profile[column].is_numeric else ():
            for side in (0, 1):
                is_asked = roles.is_hedonic(pair[side]) or mentions(pair[side], "rating")
                if is_asked and not is_question(pair[1 - side]):
                    found[side, pair[side]][column] = pair
    best = max(found, key=lambda key: (len(found[key]), len(key[1])), default=None)
    return found[best] if best else {}
