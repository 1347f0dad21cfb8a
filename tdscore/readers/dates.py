"""The dates of reviews, which put them in order."""

import re

import numpy as np
import pandas as pd

from tdscore.readers.identities import Reading
from tdscore.readers.numbers import is_missing, parse_number

_DAY_OR_MONTH_FIRST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b.*")
_SPREADSHEET_DAYS = (20_000, 80_000)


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
