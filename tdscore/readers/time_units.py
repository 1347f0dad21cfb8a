"""Times in cells and in headers, and the unit that they are in."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray, Note, name_key
from tdscore.readers.identities import Reading
from tdscore.readers.numbers import parse_number, parse_time
from tdscore.readers.table import Table

_SECONDS = {"milliseconds": 0.001, "seconds": 1.0, "minutes": 60.0, "days": 86_400.0}
_UNIT_WORDS = {
    unit: re.compile(rf"(?<![^\W\d_])({words})(?![^\W\d_])")
    for unit, words in {
        "milliseconds": r"ms|msecs?|millis|millisec\w*",
        "minutes": r"mins?|mn|minut\w+",
        "seconds": r"(?<!')s|secs?|sek|seg|se[ckg][ou]nd\w*",
    }.items()
}
_MOMENT = re.compile(
    r"(?P<label>\D*?)(?P<time>\d+(?::\d\d)*(?:[.,]\d+)?(?:e[+-]\d+)?)[_(\[]?"
    r"(?P<unit>ms|sec|s|min)?[)\]]?"
)
# No tasting lasts over half an hour, and none lasts under two seconds.
_LONGEST_IN_SECONDS, _SHORTEST_IN_SECONDS = 2000, 2
_LONGEST_IN_DAYS = _LONGEST_IN_SECONDS / _SECONDS["days"]
_CLOCK_LEAD = 30


@dataclass(frozen=True)
class Moment:
    """A header such as `time_0.5s`: its label, its time, and its unit if it has one."""

    label: str
    time: float
    unit: str | None


def moment_of(header: str) -> Moment | None:
    match = _MOMENT.fullmatch(name_key(header))
    if not match or math.isnan(time := parse_time(match["time"])):
        return None
    label = "" if match["label"].strip("_.-") == "s" else match["label"]  # S1 is a sample.
    unit = "seconds" if ":" in match["time"] else unit_in(match["unit"] or label)
    # R puts an X before a header that is a number.
    return Moment(match["label"].strip("_.=-:").removeprefix("x"), time, unit)


def moment_columns(table: Table, columns: list[str]) -> dict[str, Moment]:
    """Return the longest series of columns whose headers differ only in a number."""
    series: dict[str, dict[str, Moment]] = defaultdict(dict)
    for column in columns:
        if moment := moment_of(table.headers[column]):
            series[moment.label][column] = moment
    return max(series.values(), key=len, default={})


def unit_in(text: str) -> str | None:
    """Return the unit of time that a header names."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return next((unit for unit, words in _UNIT_WORDS.items() if words.search(spaced)), None)


def unit_of(table: Table, column: str) -> str | None:
    return unit_in(f"{table.headers[column]} {table.units.get(column, '')}")


@dataclass(frozen=True, eq=False)
class Times:
    """A row × column array, in `unit` if the file or the analyst says which."""

    values: FloatArray
    unit: str | None


def read_times(reading: Reading, *role_names: str) -> Times:
    """Read columns of times. Those written with a unit or as mm:ss need no other word on it."""
    table, columns = reading.table, [reading.plan.column(role) for role in role_names]
    values = table.numbers(columns, parse_time)
    words = [w for w in table.words[table.words_in(table.block(columns))] if not table.is_blank(w)]
    says_hours = re.search(r"h+:m+", columns[0], re.IGNORECASE)
    if len(words) > 5 and not says_hours and all(re.fullmatch(r"\d\d:\d\d:00", w) for w in words):
        reading.notes.append(Note("Times that a spreadsheet took for h:mm are read as mm:ss."))
        return Times(values / 60, "seconds")
    if any(math.isnan(parse_number(word)) for word in words):
        return Times(values, "seconds")
    if reading.plan.options.time_unit:
        return Times(values, reading.plan.options.time_unit)
    units = [unit_of(table, column) for column in columns]
    first = next(filter(None, units), None)
    if first is None:
        return Times(values, None)
    return Times(values * [_SECONDS[unit or first] / _SECONDS[first] for unit in units], first)


def seconds_per_unit(reading: Reading, unit: str | None, lengths: FloatArray) -> float:
    """Go by the unit that is stated, and only without one by the `lengths` of the trials."""
    known = lengths[np.isfinite(lengths) & (lengths > 0)]
    if unit or not len(known):
        return _SECONDS[unit or "seconds"]
    usual = float(np.median(known))
    if usual > _LONGEST_IN_SECONDS or usual < _LONGEST_IN_DAYS:
        unit = "milliseconds" if usual > 1 else "days"
        words = "milliseconds" if usual > 1 else "a spreadsheet's fractions of a day"
        reading.notes.append(Note(f"Times are read as {words}. The time unit can be changed."))
        return _SECONDS[unit]
    if usual < _SHORTEST_IN_SECONDS:
        text = f"Times are read as seconds, so a usual trial lasts only {usual:.3g} s."
        reading.notes.append(Note(f"{text} The time unit can be changed."))
    return 1.0


def are_clock_times(first: FloatArray, last: FloatArray) -> bool:
    """Whether trials begin so late, beside their length, that the times are of the day."""
    timed = np.isfinite(first) & (last > first)
    if not timed.any():
        return False
    lead, length = np.median(first[timed]), np.median((last - first)[timed])
    is_late = lead > _LONGEST_IN_SECONDS or length < _LONGEST_IN_DAYS
    return bool(is_late and lead > _CLOCK_LEAD * length)
