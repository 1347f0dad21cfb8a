"""CATA ticks and JAR answers as numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdscore.data import FloatArray, IntArray, Note, listing, name_key, require
from tdscore.data.dataset import check_limits
from tdscore.readers.identities import Reading
from tdscore.readers.scales import read_scores
from tdscore.readers.scores import (
    MISSING_CODES,
    grades_of,
    jar_excesses,
    jar_levels,
    joined_terms,
    parse_score,
    parse_tick,
)

_JAR_TOPS = (3, 5, 7, 9)


def _words(reading: Reading, column: str) -> list[str]:
    table = reading.table
    words = table.words[table.words_in(table.block([column]))]
    return [word for word in words if not table.is_blank(word)]


def with_grades_numbered(reading: Reading, columns: Sequence[str]) -> Reading:
    """Put numbers in place of intensities in words, such as low, medium and high."""
    table = reading.table
    for column in columns:
        if table.numeric_share(column) == 0 and (grades := grades_of(_words(reading, column))):
            scale = listing(
                f"{word} = {grades[word]}" for word in sorted(grades, key=grades.__getitem__)
            )
            reading.notes.append(Note(f"In “{column}”, {scale}."))
            table = table.reworded(column, {word: str(grade) for word, grade in grades.items()})
    return replace(reading, table=table)


def read_ticks(reading: Reading, columns: Sequence[str]) -> tuple[FloatArray, list[str]]:
    """Return a row × term array of 0 and 1, and the terms."""
    table = reading.table
    lists = [c for c in columns if _is_a_list(_words(reading, c))]
    boxes = [column for column in columns if column not in lists]
    ticks = table.numbers(boxes, parse_tick) if boxes else np.empty((len(table), 0))
    if (is_code := np.isin(ticks, MISSING_CODES)).any():
        reading.repair("Codes for no answer, read as missing", np.nonzero(is_code)[0])
    if boxes and set(np.unique(ticks[~np.isnan(ticks)])) == {1, 2}:
        meanings = {"1 is a tick": 1, "2 is a tick": 2}
        tick = reading.doubts.choose(
            "tick", "The CATA answers are 1 and 2. Which is a tick?", meanings
        )
        ticks = np.where(np.isnan(ticks), np.nan, ticks == tick)
    problem = "is neither 0 nor 1. Correct it, or give the column another use."
    if boxes:
        table.refuse(~np.isin(ticks, [0, 1]) & ~np.isnan(ticks) & ~is_code, boxes, problem)
    if not (ticks == 0).any():  # Only the ticks were written.
        ticks = np.nan_to_num(ticks)
    ticks[is_code] = np.nan
    parts, names = [ticks], [table.headers[column] for column in boxes]
    for column in lists:
        listed, terms = _listed_ticks(reading, column)
        parts.append(listed)
        names += [f"{column}: {term}" if term in names else term for term in terms]
    return np.hstack(parts), names


def _is_a_list(words: Sequence[str]) -> bool:
    return 2 * sum(math.isnan(parse_tick(word)) for word in words) > len(words)


def _listed_ticks(reading: Reading, column: str) -> tuple[FloatArray, list[str]]:
    lists = joined_terms(_words(reading, column))
    spellings = {name_key(term): term for terms in reversed(lists.values()) for term in terms}
    position = {key: n for n, key in enumerate(sorted(spellings))}
    check_limits(list(position))
    ticks = np.zeros((len(reading.table), len(position)))
    for row, word in enumerate(reading.table.text(column)):
        ticks[row, [position[name_key(term)] for term in lists.get(word, ())]] = 1
    return ticks, [spellings[key] for key in position]


def read_jar(reading: Reading, columns: Sequence[str], rows: IntArray) -> FloatArray:
    """Return a row × question array in which 0 is just right."""
    levels = {column: _worded_levels(reading, column) for column in columns}
    answers = np.full((len(reading.table), len(columns)), np.nan)
    numbered = [n for n, column in enumerate(columns) if not levels[column]]
    if numbered:
        scores = read_scores(reading, [columns[n] for n in numbered], rows[:, numbered])
        answers[:, numbered] = scores - _middle(reading, scores)
    for n, column in enumerate(columns):
        if own := levels[column]:
            words = reading.table.text(column)
            unknown = [word for word in _words(reading, column) if word not in own]
            problem = "is not too little, just right or too much. Correct or empty it."
            reading.table.refuse(np.isin(words, unknown), [column], problem)
            answers[:, n] = [own.get(word, np.nan) for word in words]
    return answers


def _worded_levels(reading: Reading, column: str) -> dict[str, float]:
    """Return the level of each JAR word in a column, and ask where the poles are unclear.

    Nothing says which of "too sour" and "too sweet" is the scale's low end.
    """
    words = _words(reading, column)
    if not any(math.isnan(parse_score(word)) for word in words):
        return {}
    levels = jar_levels(words) or {}
    excesses = jar_excesses(levels)
    poles = sorted(set(excesses.values()))
    if len(poles) == 2 and len({np.sign(level) for level in levels.values()} - {0}) == 1:
        poles.sort(key=lambda pole: name_key(pole)[:4] in name_key(column))
        text = f"In “{column}”, which answer is the low end of the scale?"
        low = reading.doubts.choose(f"low end:{column}", text, {f"Too {p}": p for p in poles})
        return {w: abs(n) * (-1 if excesses.get(w) == low else 1) for w, n in levels.items()}
    return levels


def _middle(reading: Reading, scores: FloatArray) -> float:
    """Return the score that means just right."""
    points = np.unique(scores[~np.isnan(scores)])
    if not len(points) or points[0] < 0:
        return 0
    lowest = 0 if points[0] == 0 else 1
    n_points = next((n for n in _JAR_TOPS if points[-1] < lowest + n), None)
    require(
        n_points and not (points % 1).any(),
        f"JAR answers run from {points[0]:g} to {points[-1]:g}, which is no scale of "
        f"{listing(_JAR_TOPS).replace('and', 'or')} points. Give those columns another use.",
    )
    middle = lowest + (n_points or 0) // 2
    reading.notes.append(Note(f"On the JAR scale, {middle} is read as just right."))
    return middle
