"""Which columns may hold the times of events, and how much they behave as times do."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray
from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.names import is_sensory
from tdscore.readers.inference.trials import named_key
from tdscore.readers.inference.weights import FEWEST_MOMENTS, MOST_OCCASIONS
from tdscore.readers.numbers import parse_time
from tdscore.readers.time_units import unit_of

_MOST_LABELS, _MOST_UNNAMED_CLOCKS = 210, 6


def times_in(reading: Candidate, column: str) -> FloatArray:
    own = reading.profile[column]
    is_parsed = not np.isnan(own.numbers[~own.blank]).any()
    return (own.numbers if is_parsed else np.array([parse_time(w) for w in own.words]))[own.level]


def markers_in(reading: Candidate, column: str) -> np.ndarray:
    own = reading.profile[column]
    return np.array([roles.marker_of(word) for word in own.words])[own.level]


def marker_column(reading: Candidate) -> str | None:
    """Return the column that has START or STOP rows among its attributes or scores."""
    for column in [*reading.having("attribute", "score"), *reading.free]:
        own = reading.profile[column]
        marks = {roles.marker_of(word) for word in own.filled_words[:_MOST_LABELS]}
        # Start, Middle and End may be phases that are each scored.
        is_named = roles.role_of(column) == "attribute" or column in reading.uses
        if {"", "stop"} <= marks and (is_named or ("start" in marks and np.ptp(own.counts))):
            return column
    return None


def clocks(reading: Candidate, marked: str | None) -> Iterator[dict[str, str]]:
    """Yield each way to place the time, or a start and its stop, as uses of columns."""

    def holds_times(column: str) -> bool:
        words = reading.profile[column].filled_words[:200]
        return len(words) > 1 and np.isfinite([parse_time(word) for word in words]).mean() > 0.8

    def named(role: str) -> str | None:
        found = [
            c for c in reading.named(role) if reading.corrections.kind or marked or holds_times(c)
        ]
        return reading.column(role) or next(iter(found), None)

    time, start, stop, duration = map(named, ("time", "start", "stop", "duration"))
    if not duration and (time or start):
        duration = next(
            (c for c in reading.named("duration") if reading.profile[c].is_numeric), None
        )
    may_pair = reading.corrections.layout in (None, "intervals") and not reading.column("time")
    # Beside a time for each click, a start and a stop are the session's.
    if may_pair and (
        (start and (stop or duration) and not (time and marked)) or (stop and time and not marked)
    ):
        placed = {"start": start or time, "stop": stop, "duration": duration}
    else:
        placed = {"time": time or start, "duration": duration}
    if time or start:
        yield {column: role for role, column in placed.items() if column}
        return
    key, fewest = named_key(reading), min(FEWEST_MOMENTS, len(reading.table) // 2)
    spare = [c for c in reading.free if c not in key and reading.profile[c].n_levels >= fewest]
    spare = [c for c in spare if not is_sensory(c) and not mentions(c, "calendar")]
    if "time" in reading.corrections.absent or len(spare) > 2 * _MOST_UNNAMED_CLOCKS:
        return
    times = {c: times_in(reading, c) for c in spare if holds_times(c)}
    for column, own in list(times.items())[-_MOST_UNNAMED_CLOCKS:]:
        steps = np.diff(own)
        may_run = (
            marked or unit_of(reading.table, column) or (steps >= 0).mean() > 0.65 or is_grid(own)
        )
        if (may_run or reading.corrections.kind) and not (steps == 1).all():
            yield ({duration: "duration"} if duration else {}) | {column: "time"}
    for start, stop in permutations(list(times)[-_MOST_UNNAMED_CLOCKS:], 2):
        lengths = times[stop] - times[start]
        is_alike = np.nanmax(times[start]) > np.nanmedian(times[stop]) / 5
        if is_alike and not (lengths < 0).any() and len(np.unique(lengths)) > 2:
            yield {start: "start", stop: "stop"}


def is_grid(time: FloatArray) -> bool:
    """Whether times are a few evenly spaced moments, each of which recurs about as often."""
    moments, counts = np.unique(time[np.isfinite(time)], return_counts=True)
    if len(moments) < 3 or counts[0] < 2:
        return False
    steps = np.diff(moments)
    is_even = np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.8
    # Trials of different lengths thin the later moments out, but never add to them.
    return bool(is_even and (np.diff(counts) <= 0).mean() > 0.9)


def weigh_clock(reading: Candidate, time: FloatArray, markers: np.ndarray, trial: IntArray) -> None:
    """Weigh the evidence that a column is a clock. `trial` numbers each row's trial."""
    column = reading.having("time", "start")[0]
    has_unit = bool(unit_of(reading.table, column))
    is_named = roles.role_of(column) in ("time", "start") or column in reading.corrections.uses
    reading.weigh("time is named", (1 if is_named else has_unit - 1) + has_unit / 2)
    times, is_stop = pd.Series(time), markers == "stop"
    if is_stop.any():
        is_last = (times >= times.groupby(trial).transform("max"))[is_stop]
        varies = times.groupby(trial).nunique().median() > 1
        reading.weigh("trials are marked off", is_last.mean() * varies)
    steps = times.groupby(trial).diff().dropna()
    moves = steps[steps != 0]
    reading.weigh(
        "times rise within trials", max(2 * (moves > 0).mean() - 1, 0) if len(moves) else -1
    )
    sizes, n_times = np.bincount(trial), reading.profile[column].n_levels
    is_gridded = is_grid(time) and not is_stop.any()
    is_uneven = np.bincount(sizes).max() < 0.7 * len(sizes) and not is_gridded
    reading.weigh("trials have uneven numbers of events", is_uneven and len(moves) > 0)
    is_few = n_times <= MOST_OCCASIONS and n_times <= sizes.max() and len(sizes) > 1
    if stop := reading.column("stop") or (reading.column("start") and reading.column("duration")):
        chained = pd.Series(time).isin(times_in(reading, stop)).mean()
        reading.weigh("starts pair with stops", 1 if is_named else max(chained, 0.7 * is_uneven))
    persists = is_gridded and n_times >= FEWEST_MOMENTS and _persists(reading, time, trial)
    reading.weigh("states last over many moments", persists)
    is_switched = persists and all(reading.profile[c].is_ticks for c in reading.having("score"))
    reading.weigh(
        "times may be occasions", is_few and not (has_unit or is_stop.any() or is_switched)
    )


def _persists(reading: Candidate, time: FloatArray, trial: IntArray) -> bool:
    """Whether a value changes far less from one moment to the next than between any two."""
    values = reading.having("score", "cata") or reading.having("attribute")
    if not values:
        return False
    own, parts = reading.profile[values[0]], reading.having("attribute")
    series = reading.profile.groups(c for c in parts if c != values[0]) * (trial.max() + 1) + trial
    level = np.nan_to_num(own.values) if own.is_numeric else own.level

    def change(by: FloatArray) -> float:
        order = np.lexsort((by, series))
        steps = np.abs(np.diff(level[order]))[np.diff(series[order]) == 0]
        return float((steps if own.is_numeric else steps > 0).sum())

    return change(time) < 0.65 * change(np.random.default_rng(0).random(len(time)))
