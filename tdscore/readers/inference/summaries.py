"""Rows and columns that sum up the others, whatever they are called."""

import warnings
from collections.abc import Sequence

import numpy as np

from tdscore.data import FloatArray, listing, name_key
from tdscore.readers.hints import mentions, series_shape, shape_of
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.clocks import marker_column
from tdscore.readers.vocabulary import PREVIEWS

_MOST_SUMMARIES, _MOST_ROWS_TO_SUM = 8, 20_000
_FEWEST_CELLS_TO_TELL = 8
_SUMMARY = "Rows of totals or means"
_MEANS = frozenset(["mean", "average", "avg", "moyenne", "total"])
# Under these labels, rows that are not what they say are likely a person's.
_ALSO_NAMES = frozenset(["max", "min", "sum"])


def skip_other_rows(reading: Candidate) -> None:
    """Set aside previews, the summaries below a table, and a "Mean" among the people."""
    for column in [c for c in reading.table.columns[:3] if reading.profile[c].n_levels <= 5]:
        is_preview = reading.table.text(column, lambda word: name_key(word).startswith(PREVIEWS))
        reading.skip(is_preview.astype(bool), "Previews of the survey")
    profile, table = reading.profile, reading.table
    last = table.words[table.codes[-1, :4]]
    is_timed = marker_column(reading) or len(table) > _MOST_ROWS_TO_SUM
    if is_timed and not any(mentions(word, "summary") for word in last):
        return
    numeric = [column for column in table.columns if profile[column].is_numeric]
    if not numeric:
        return
    values = np.column_stack([profile[column].values for column in numeric[:200]])
    tail = table.words[table.codes[-_MOST_SUMMARIES - 20 :, :4]]
    labels = [next((word for word in row if word), "") for row in tail]
    is_summary = np.arange(len(table)) >= len(table) - n_summaries(reading, values, labels)
    for column in reading.named("panelist")[:1]:
        is_summary |= table.text(column, lambda word: name_key(word) in _MEANS).astype(bool)
    reading.skip(is_summary, _SUMMARY)


def n_summaries(reading: Candidate, values: FloatArray, labels: Sequence[str]) -> int:
    """Count the last rows of `values` that sum up those above. `labels` name the last rows."""
    shape, known = series_shape(labels), set(map(name_key, reading.products))
    for n_last in range(min(_MOST_SUMMARIES, len(values) - 2), 0, -1):
        body, last, names = values[:-n_last], values[-n_last:], labels[-n_last:]
        is_named = [mentions(name, "summary") and name not in labels[:-n_last] for name in names]
        if (shape and shape_of(names[0]) == shape) or (names[0] and names[0] in labels[:-n_last]):
            continue
        if not is_named[0] and (name_key(names[0]) in known or not _is_mean_or_sum(last[0], body)):
            continue
        statistics = _statistics(body)
        fits = [[name for name, own in statistics.items() if _fits(row, own)] for row in last]
        if not all(named or fit for named, fit in zip(is_named, fits, strict=True)):
            continue
        weight = _weight(last[0], body, statistics[fits[0][0]]) if fits[0] else "none"
        if fits[0] and (is_named[0] or weight == "sure"):
            return n_last
        has_fraction = bool(np.nansum(last[0] % 1))
        is_long = np.isfinite(last[0]).sum() >= _FEWEST_CELLS_TO_TELL
        if weight == "some" and (shape or has_fraction or is_long):
            return _ask(reading, names, is_likely=bool(shape) and has_fraction)
        if is_named[0] and len(names[0]) > 2:  # SD and N may as well be initials.
            is_a_person = name_key(names[0]) in _ALSO_NAMES and len(set(names)) == 1
            if n_last > 1 and not is_a_person:
                return n_last
            return _ask(reading, names, is_likely=not is_a_person)
    return 0


def _weight(row: FloatArray, body: FloatArray, statistic: FloatArray) -> str:
    """Say what a fit proves: "sure", "some" or "none". Among equal scores, any is their mean."""
    spread = np.fmax.reduce(body, axis=0) - np.fmin.reduce(body, axis=0)
    is_telling = spread > 10 * np.abs(row - statistic) + 1e-9
    n_telling, has_fraction = is_telling.sum(), bool((row[is_telling] % 1).any())
    if n_telling >= _FEWEST_CELLS_TO_TELL and np.ptp(row[is_telling]):
        return "sure"
    if has_fraction and (not np.nansum(body % 1) or (n_telling > 2 and len(body) > 2)):
        return "sure"
    return "some" if n_telling else "none"


def _ask(reading: Candidate, names: Sequence[str], is_likely: bool) -> int:
    text = f"{listing(dict.fromkeys(names))}: is this a summary of the rest, to be left out?"
    meanings = {"Yes, leave it out": len(names), "No, it holds results": 0}
    order = meanings if is_likely else dict(reversed(meanings.items()))
    return reading.doubts.choose(f"summary:{names[0]}", text, order)


def _is_mean_or_sum(row: FloatArray, body: FloatArray) -> bool:
    total = np.nansum(body, axis=0)
    return _fits(row, total) or _fits(row, total / np.maximum(np.isfinite(body).sum(axis=0), 1))


def _statistics(body: FloatArray) -> dict[str, FloatArray]:
    with warnings.catch_warnings(action="ignore"):  # An empty column has no mean.
        sd, n = np.nanstd(body, axis=0, ddof=1), np.isfinite(body).sum(axis=0).astype(float)
        found = {"mean": np.nanmean(body, axis=0), "sum": np.nansum(body, axis=0), "sd": sd, "n": n}
        found |= {"min": np.nanmin(body, axis=0), "max": np.nanmax(body, axis=0)}
        return found | {"se": sd / np.sqrt(n), "median": np.nanmedian(body, axis=0)}


def _fits(row: FloatArray, statistic: FloatArray) -> bool:
    filled = np.isfinite(row)
    is_near = np.abs(row - statistic)[filled] <= 0.0501
    return bool(filled.any() and is_near.mean() >= 0.9)
