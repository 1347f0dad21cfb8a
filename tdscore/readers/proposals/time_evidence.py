"""What the cells of a table with a row per event say about time, whatever its headers."""

from itertools import permutations

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray
from tdscore.readers import roles
from tdscore.readers.numbers import parse_time
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.trial_key import named_identities
from tdscore.readers.states import parse_state

_MOST_LABELS = 210
_FEWEST_MOMENTS = 6
_FEWEST_ROWS = 12


def times_in(draft: Draft, column: str) -> FloatArray:
    own = draft.profile[column]
    return np.array([parse_time(word) for word in own.words])[own.level]


def holds_times(draft: Draft, column: str) -> bool:
    own = draft.profile[column]
    sample = np.array([parse_time(word) for word in own.filled_words[:200]])
    return len(sample) > 1 and np.isfinite(sample).mean() > 0.8


def holds_states(draft: Draft, column: str) -> bool:
    own = draft.profile[column]
    return 1 <= own.n_levels <= 6 and all(parse_state(w) in (0, 1) for w in own.filled_words)


def markers_in(draft: Draft, column: str) -> np.ndarray:
    own = draft.profile[column]
    return np.array([roles.marker_of(word) for word in own.words])[own.level]


def marker_column(draft: Draft) -> str | None:
    """Return the column that has START or STOP rows among its attributes or scores."""
    for column in [*draft.having("attribute", "score"), *draft.free]:
        own = draft.profile[column]
        if own.n_levels > _MOST_LABELS:
            continue
        marks = [roles.marker_of(word) for word in own.filled_words]
        is_named = draft.uses.get(column) == "attribute" or column in draft.named("attribute")
        if "" not in marks or "stop" not in marks:
            continue
        if is_named or ("start" in marks and not _names_phases(draft, column)):
            return column
    return None


def _names_phases(draft: Draft, column: str) -> bool:
    """Start, Middle and End may be phases that are each scored, or answers to a question."""
    own, n_rows = draft.profile[column], len(draft.table)
    is_balanced = n_rows >= _FEWEST_ROWS and own.n_levels <= 5 and not np.ptp(own.counts)
    return is_balanced or draft.profile.n_groups(named_identities(draft)) == n_rows


def running_on(draft: Draft, time: FloatArray, markers: np.ndarray) -> BoolArray | None:
    """Mark each row that goes on from the one above in its trial. None if rows have no order."""
    group = draft.profile.groups(named_identities(draft))
    goes_on = (np.diff(time) >= 0) & (np.diff(group) == 0)
    goes_on &= (markers[:-1] != "stop") & (markers[1:] != "start")
    return goes_on if len(goes_on) and goes_on.mean() >= 0.62 else None


def rises_within_tastings(draft: Draft, column: str) -> bool:
    """Whether nearly every time is later than the one before it in the same tasting."""
    group = draft.profile.groups(named_identities(draft))
    steps = pd.Series(times_in(draft, column)).groupby(group).diff().dropna()
    return bool((steps > 0).mean() > 0.9)


def holds_through(draft: Draft, column: str, goes_on: BoolArray) -> bool:
    """Whether a column keeps its value while time runs on, as a trial's own columns do."""
    changes = np.diff(draft.profile[column].level) != 0
    return bool(
        changes[goes_on].mean()
        <= 0.1 * max(changes[~goes_on].mean() if not goes_on.all() else 0, 0.3)
    )


def is_grid(time: FloatArray) -> bool:
    """Whether times are a few evenly spaced moments, each of which recurs about as often."""
    moments, counts = np.unique(time[np.isfinite(time)], return_counts=True)
    if len(moments) < 3:
        return False
    steps = np.diff(moments)
    is_even = np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.8
    # Trials of different lengths thin the later moments out, but never add to them.
    return bool(is_even and (np.diff(counts) <= 0).mean() > 0.9)


def persists_along(draft: Draft, time: str, value: str) -> bool:
    """Whether a value changes far less from one moment to the next than between any two."""
    level = draft.profile[value].level
    labels = [
        column
        for column in draft.table.columns
        if column not in (time, value) and 2 * draft.profile[column].n_levels <= len(level)
    ]
    group = draft.profile.groups(labels)
    order = np.lexsort((times_in(draft, time), group))
    mixed = np.lexsort((np.random.default_rng(0).random(len(level)), group))
    within = np.diff(group[order]) == 0
    own = draft.profile[value]
    numbers = np.nan_to_num(own.values) if own.is_numeric else None

    def change(rows: np.ndarray) -> float:
        steps = np.diff(level[rows]) != 0 if numbers is None else np.abs(np.diff(numbers[rows]))
        return float(steps[within].sum())

    return within.sum() >= 2 * _FEWEST_ROWS and change(order) < 0.65 * change(mixed)


def interval_pairs(draft: Draft, columns: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of columns that could be a start and its stop, the closest first."""
    times = {column: times_in(draft, column) for column in columns}
    pairs = {}
    for start, stop in permutations(columns, 2):
        lengths = (times[stop] - times[start])[np.isfinite(times[stop] + times[start])]
        if len(lengths) >= _FEWEST_ROWS and (lengths >= 0).all() and len(np.unique(lengths)) > 2:
            chained = pd.Series(times[start]).isin(times[stop]).mean()
            pairs[start, stop] = chained - np.median(lengths) / np.fmax(np.nanmax(times[stop]), 1)
    # Two intensities can be in order on every row. Then their ranges hardly meet, and the people
    # or the products have equally many rows, as they never do of events.
    labels = [draft.profile[c] for c in draft.table.columns if not draft.profile[c].is_numeric]
    is_ragged = len(labels) > 1 and all(np.ptp(own.counts) for own in labels if own.n_levels > 2)
    meeting = [
        (start, stop)
        for start, stop in pairs
        if is_ragged or np.nanmax(times[start]) > np.nanquantile(times[stop], 0.2)
    ]
    return sorted(meeting, key=lambda pair: -pairs[pair])


def unnamed_times(draft: Draft) -> list[str]:
    """Return the free columns with enough distinct times to be a trial's clock."""
    identities = named_identities(draft)
    return [
        column
        for column in draft.free
        if column not in identities
        and not roles.is_liking(column)
        and draft.profile[column].n_levels >= min(_FEWEST_MOMENTS, len(draft.table) // 2)
        and holds_times(draft, column)
        and not (np.diff(times_in(draft, column)) == 1).all()
    ]


def restarts_often(time: FloatArray) -> bool:
    """Whether times rise from row to row and start again, after more rows or fewer.

    Scores rise and fall by turns or, where products come in order, in runs of one length.
    """
    steps = np.diff(time)
    runs = np.diff(np.flatnonzero(steps < 0))
    if len(runs) < 4 or (steps > 0).mean() < 0.7:
        return False
    return bool(np.bincount(runs).max() < 0.6 * len(runs) and np.median(runs) >= 4)
