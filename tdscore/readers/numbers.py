"""Numbers, times and dates as people write them."""

import datetime
import math
import re

import numpy as np
import pandas as pd

from tdscore.data import name_key
from tdscore.readers.identities import Reading

_MISSING = frozenset(
    {"", "na", "n/a", "n.a", "#n/a", "#na", "<na>", "nan", "null", "nd", "-", "--"}
    | {"?", "missing", "\\n"}
)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,'’])\d{3}((?P=mark)\d{3})*([.,]\d+)?")
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]?\d(?:[.,]\d+)?)")
_SPELLED_TIME = re.compile(
    r"(?:(?P<h>\d+) ?h ?)?(?:(?P<min>[\d.,]+) ?(?:min|mn|m(?!s)|') ?)?"
    r"(?:(?P<s>[\d.,]+) ?(?P<unit>ms|sec|s|\")?)?"
)
_HALF_DAY = re.compile(r"(?P<hours>\d\d?):(?P<rest>\d\d:[\d.,]+) ?(?P<half>[ap])m", re.IGNORECASE)
MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DAY_OR_MONTH_FIRST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b.*")
_SPREADSHEET_DAYS = (20_000, 80_000)


def is_missing(word: str) -> bool:
    return name_key(word) in _MISSING


def parse_number(word: str) -> float:
    """Return the number, or NaN. A single comma or point is the decimal mark."""
    text = word.lower().replace("−", "-").removeprefix("'")
    if not text.isascii():
        text = " ".join(name_key(part) for part in text.split())
    if not _PLAIN.fullmatch(text):
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        elif _SPACED.fullmatch(text):
            text = text.replace(" ", "")
        else:
            return math.nan
    number = float(text.replace(",", "."))
    return number if abs(number) < 1e15 else math.nan


def parse_time(word: str) -> float:
    """Return a bare number as it is, and `1 min 12 s`, `mm:ss` or a clock time in seconds."""
    if not math.isnan(number := parse_number(word)):
        return number
    if word and (spelled := _SPELLED_TIME.fullmatch(word)):
        whole_hours, mins, rest = (parse_number(spelled[part] or "0") for part in ("h", "min", "s"))
        return 3600 * whole_hours + 60 * mins + (rest / 1000 if spelled["unit"] == "ms" else rest)
    if half_day := _HALF_DAY.fullmatch(word):
        hour = int(half_day["hours"]) % 12 + (12 if half_day["half"] in "pP" else 0)
        word = f"{hour}:{half_day['rest']}"
    if clock := _CLOCK.fullmatch(word):
        hours, minutes, seconds = clock.groups("0")
        return 3600 * int(hours) + 60 * int(minutes) + parse_number(seconds)
    try:
        moment = datetime.datetime.fromisoformat(word)
    except ValueError:
        return math.nan
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def read_dates(reading: Reading) -> pd.Series:
    """01/02/2024 is read as the rest of its column shows, or else as the analyst says."""
    table, column = reading.table, reading.plan.column("date")
    codes, words = pd.factorize(table.text(column))
    pairs = [(int(m[1]), m[2], int(m[3])) for m in map(_DAY_OR_MONTH_FIRST.fullmatch, words) if m]
    shown = {
        first > 12 or mark == "."
        for first, mark, second in pairs
        if mark == "." or max(first, second) > 12
    }
    day_first = reading.plan.options.day_first
    if day_first is None and len(shown) == 1:
        day_first = shown.pop()
    dates = _parse(words, day_first is not False)
    unread = dates.isna().to_numpy() & ~np.array([is_missing(word) for word in words])
    table.refuse(unread[codes], [column], "is not a date. Write it as 2024-12-31.")
    if day_first is None and (shown or not dates.rank().equals(_parse(words, False).rank())):
        unclear = np.array([bool(_DAY_OR_MONTH_FIRST.fullmatch(word)) for word in words])
        problem = "may have the day or the month first. Say which (in Python, day_first=)."
        table.refuse(unclear[codes], [column], problem)
    return dates.take(codes).reset_index(drop=True)


def _parse(words: np.ndarray, day_first: bool) -> pd.Series:
    text = pd.Series(words, dtype="str")
    # Told that the day is first, pandas would swap it in 2024-01-02 as well.
    swap = text.str.fullmatch(_DAY_OR_MONTH_FIRST.pattern.replace(r"\2", "[/.-]")) & day_first
    days = text.map(parse_number).astype(float)
    serial = days.between(*_SPREADSHEET_DAYS)
    dates = pd.concat(
        [
            pd.to_datetime(text[swap], format="mixed", dayfirst=True, errors="coerce", utc=True),
            pd.to_datetime(text[~swap & ~serial], format="mixed", errors="coerce", utc=True),
            pd.to_datetime(days[serial], unit="D", origin="1899-12-30", utc=True),
        ]
    )
    return dates.sort_index().dt.tz_localize(None)
