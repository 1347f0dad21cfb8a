"""Numbers and times as people write them."""

import datetime
import math
import re

from tdscore.data import name_key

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
