"""Which columns hold the times of events, if any do."""

import re

import numpy as np

from tdscore.data import require
from tdscore.readers import roles
from tdscore.readers.plan import how_to_name
from tdscore.readers.proposals import time_evidence as evidence
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.trial_key import named_identities
from tdscore.readers.time_units import unit_of

_NOT_TIMED = "None: the rows are not moments of a tasting"
_MOST_UNNAMED_COLUMNS = 20
_MOST_UNNAMED_TIMES = 6
_FEWEST_MOMENTS = 6
_FEWEST_RATINGS = 1.5  # In the average tasting.
_MOST_OCCASIONS = 10
_MOST_MEASURES = 8
_MANY_TASTINGS = 6
# Times that begin later than this are stamps of the day or the date.
_LATEST_FIRST_TIME = 20_000
_CALENDAR = re.compile(r"\b(days?|weeks?|months?|jours?|semaines?|mois)\b", re.IGNORECASE)


def find_times(draft: Draft, marked: str | None) -> bool:
    """Place the time, or the start and its stop, and return whether the rows are timed events.

    `marked` is the column with START and STOP rows, if there is one.
    """
    is_settled = bool(draft.kind or draft.layout or draft.having("time", "start"))
    _take_named_times(draft, marked)
    if draft.having("time", "start"):
        are_events = is_settled or bool(marked) or _are_events(draft)
        if are_events and draft.column("time"):
            _take_fixed_duration(draft)
        return are_events
    if "time" not in draft.said.absent:
        _find_unnamed_times(draft, marked, is_settled)
    is_found = bool(draft.having("time", "start"))
    require(
        is_found or not is_settled, f"No column is recognised as the time. {how_to_name('time')}"
    )
    return is_found


def _take_named_times(draft: Draft, marked: str | None) -> None:
    def named(role: str) -> str | None:
        is_said = draft.kind or marked
        found = [c for c in draft.named(role) if is_said or evidence.holds_times(draft, c)]
        return draft.column(role) or next(iter(found), None)

    time, start, stop, duration = map(named, ("time", "start", "stop", "duration"))
    is_interval = draft.layout == "intervals" or (
        not draft.layout and not draft.column("time") and (stop or duration) and start
    )
    if is_interval and time and start and marked and not draft.layout:
        is_interval = False  # Beside a time for each click, a start and a stop are the session's.
    if is_interval or (
        not draft.layout and time and stop and not marked and not draft.column("time")
    ):
        found = {"start": start or time, "stop": stop, "duration": duration}
    else:
        with_unit = (c for c in draft.free if unit_of(draft.table, c) and c != duration)
        timed = (c for c in with_unit if marked and evidence.holds_times(draft, c))
        found = {"time": time or start or next(timed, None), "duration": duration}
    draft.uses |= {column: role for role, column in found.items() if column}


def _take_fixed_duration(draft: Draft) -> None:
    """One length for all trials is no evidence of events, but ends those that are found."""
    for column in draft.named("duration"):
        if draft.is_open("duration") and (evidence.times_in(draft, column) > 0).any():
            draft.uses[column] = "duration"


def _are_events(draft: Draft) -> bool:
    """Tell events from scores with a time stamp, a storage time or an attribute called Onset."""
    column = (draft.having("time") or draft.having("start"))[0]
    if _CALENDAR.search(column):
        return False
    if attributes := draft.named("attribute"):
        return _are_attribute_events(draft, column, attributes[0])
    identities, profile = named_identities(draft), draft.profile
    spare = [c for c in draft.free if c not in identities]
    numeric = [c for c in spare if profile[c].is_numeric]
    time = evidence.times_in(draft, column)
    if not np.isfinite(time).any() or np.nanmin(time) > _LATEST_FIRST_TIME:
        return False
    if not identities and len(numeric) == len(spare) >= 3:
        is_one_series = len(time) >= _FEWEST_MOMENTS and profile[column].n_levels == len(time)
        if is_one_series and evidence.is_grid(time):
            return True
    measures = [
        c
        for c in numeric
        if not profile.fixes(identities, c) and not evidence.holds_states(draft, c)
    ]
    has_key = all(draft.column(role) or draft.named(role) for role in ("panelist", "product"))
    n_tastings = profile.n_groups(identities)
    if n_tastings == len(time) > 1:
        return False
    if draft.column("stop"):
        return len(measures) <= _MOST_MEASURES and (len(measures) <= 1 or len(numeric) < len(spare))
    n_times = profile.n_groups([*identities, column]) / n_tastings
    has_liking = has_key and n_times >= _FEWEST_RATINGS and any(map(roles.is_liking, measures))
    if n_times < 2:
        return has_liking and _is_liking_over_time(draft, column, measures)
    if profile[column].n_levels <= _MOST_OCCASIONS and not unit_of(draft.table, column):
        is_long = profile[column].n_levels >= _FEWEST_MOMENTS
        likely = is_long or (has_liking and len(measures) == 1)
        return (likely or len(numeric) == 1) and _ask_if_moments(draft, column, likely=likely)
    if evidence.is_grid(time) and profile[column].n_levels < len(time):
        return True
    # Clicks do not come in equal numbers, as bites, replicates and prompted ratings do.
    is_even = n_tastings >= _MANY_TASTINGS and not np.ptp(np.bincount(profile.groups(identities)))
    if not is_even and (len(measures) <= 2 if has_key else evidence.restarts_often(time)):
        return True
    return has_liking and _is_liking_over_time(draft, column, measures)


def _is_liking_over_time(draft: Draft, column: str, measures: list[str]) -> bool:
    """Tell timed ratings of liking from bites or replicates that each have a response time."""
    profile, identities = draft.profile, named_identities(draft)
    if evidence.rises_within_tastings(draft, column):
        return len(measures) == 1 or _ask_if_moments(draft, column, likely=True)
    n_rows = len(draft.table)
    most_rows = np.bincount(profile.groups(identities)).max()
    are_rows_labelled = any(
        profile[c].n_levels <= most_rows and profile.n_groups([*identities, c]) == n_rows
        for c in draft.free
        if not roles.is_liking(c)
    )
    if are_rows_labelled or len(measures) > 2:
        return False
    return _ask_if_moments(draft, column, likely=True)


def _are_attribute_events(draft: Draft, column: str, attribute: str) -> bool:
    """A long table of scores or ticks has one row for each attribute of a tasting."""
    profile, scores = draft.profile, draft.named("score")
    series = [*named_identities(draft), attribute]
    if _scores_each_attribute_once(draft, attribute):
        return False
    if not scores or profile[scores[0]].n_levels == 1 or draft.column("stop"):
        return True
    n_times = profile.n_groups([*series, column]) / profile.n_groups(series)
    if not evidence.holds_states(draft, scores[0]) and not _all_liking(draft, attribute):
        if profile[column].n_levels <= _MOST_OCCASIONS and not unit_of(draft.table, column):
            return n_times >= _FEWEST_MOMENTS and _ask_if_moments(draft, column, likely=False)
        return n_times >= _FEWEST_MOMENTS or bool(draft.column("duration"))
    own = profile[column]
    is_few = own.n_levels < _FEWEST_MOMENTS and n_times == own.n_levels > 1
    if is_few and not unit_of(draft.table, column):
        return _ask_if_moments(draft, column, likely=False)
    is_stamp = profile.fixes([c for c in draft.free if c != scores[0] and c != attribute], column)
    return n_times > 1 and not (is_stamp and _is_dated(draft, column))


def _scores_each_attribute_once(draft: Draft, attribute: str) -> bool:
    profile, identities, n_rows = draft.profile, named_identities(draft), len(draft.table)
    n_tastings = profile.n_groups(identities)
    return (
        n_tastings >= _MANY_TASTINGS
        and profile.n_groups([*identities, attribute]) == n_rows
        and n_rows >= 0.95 * n_tastings * profile[attribute].n_levels
        and any(profile[c].is_numeric and not profile.fixes(identities, c) for c in draft.free)
    )


def _is_dated(draft: Draft, column: str) -> bool:
    return bool(np.nanmin(evidence.times_in(draft, column), initial=np.inf) > _LATEST_FIRST_TIME)


def _all_liking(draft: Draft, attribute: str) -> bool:
    return all(map(roles.is_liking, draft.profile[attribute].filled_words))


def _ask_if_moments(draft: Draft, column: str, *, likely: bool) -> bool:
    text = f"What does “{column}” count?"
    meanings = {"Separate tastings, as after storage": False, "Moments within one tasting": True}
    meanings = dict(reversed(meanings.items())) if likely else meanings
    return draft.doubts.choose(f"moments:{column}", text, meanings, "For moments, use read_tl.")


def _find_unnamed_times(draft: Draft, marked: str | None, is_settled: bool) -> None:
    is_sure = is_settled or bool(marked)
    if len(draft.table.columns) > _MOST_UNNAMED_COLUMNS and not is_sure:
        return
    if not is_sure and 2 * draft.profile.n_groups(named_identities(draft)) > len(draft.table):
        return
    columns = [column for column in evidence.unnamed_times(draft) if column != marked]
    if len(columns) > _MOST_UNNAMED_TIMES and not is_sure:
        return
    readings: dict[str, dict[str, str]] = {}
    if draft.layout in ("", "intervals"):
        for start, stop in evidence.interval_pairs(draft, columns[: 2 * _MOST_UNNAMED_TIMES]):
            readings[f"“{start}” to “{stop}”"] = {start: "start", stop: "stop"}
    if marked and draft.layout != "intervals":
        clocks = _clocks_by_markers(draft, marked, columns)
        readings = {f"“{column}”": {column: "time"} for column in clocks} or readings
    elif draft.layout != "intervals":
        clocks = [c for c in columns if _runs_as_time(draft, c)]
        if is_settled and not (clocks or readings):
            clocks = columns
        readings |= {f"“{column}”": {column: "time"} for column in clocks}
    if len(readings) == 1 and marked:
        draft.uses |= next(iter(readings.values()))
    elif readings:
        choices = readings if is_sure else readings | {_NOT_TIMED: {}}
        text = "Which of these gives the time within each tasting?"
        draft.uses |= draft.doubts.choose("time", text, choices, how_to_name("time"))


def _clocks_by_markers(draft: Draft, marked: str, columns: list[str]) -> list[str]:
    """Return the columns that are filled on the STOP rows, and are later there than before."""
    markers = evidence.markers_in(draft, marked)
    is_stop, is_click = markers == "stop", markers == ""

    def is_clock(column: str) -> bool:
        time = evidence.times_in(draft, column)
        stops, clicks = time[is_stop & np.isfinite(time)], time[is_click & np.isfinite(time)]
        if len(stops) <= 0.9 * is_stop.sum() or not len(clicks):
            return False
        follows_clicks = np.count_nonzero(np.diff(time)[is_stop[1:]] > 0) > 0.9 * len(stops)
        return bool(follows_clicks or stops.mean() - clicks.mean() > 0.3 * np.nanstd(time))

    return sorted(filter(is_clock, columns), key=lambda column: -draft.profile[column].n_levels)


def _runs_as_time(draft: Draft, column: str) -> bool:
    time = evidence.times_in(draft, column)
    if 2 * draft.profile[column].n_levels > len(time) or not evidence.is_grid(time):
        return evidence.restarts_often(time) and not _counts_up(time)
    others = [c for c in draft.free if c != column and c not in named_identities(draft)]
    return any(evidence.persists_along(draft, column, other) for other in others)


def _counts_up(time: np.ndarray) -> bool:
    """Whether a column mostly steps by one, as the numbers of people and products do."""
    return bool((np.diff(time) == 1).mean() > 0.6)
