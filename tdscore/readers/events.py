"""Clicks and intervals as events: one value holding from a start to a stop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import TRIAL_KEY, BoolArray, DataError, FloatArray, IntArray, Note, count, require
from tdscore.data.notes import ASSUMED_LENGTH
from tdscore.readers.identities import Reading, group_trials, trial_name
from tdscore.readers.plan import how_to_name
from tdscore.readers.time_units import are_clock_times, read_times, seconds_per_unit

_USUAL_LENGTHS = (10, 15, 20, 25, 30, 40, 45, 60, 90, 120, 180, 300, 600)
_LONGEST_CREDIBLE_TRIAL = 24 * 3600
TWO_TRIALS = (
    "If these are separate tastings, a replicate column must tell them apart. "
    f"{how_to_name('replicate')}"
)


@dataclass(frozen=True, eq=False)
class RawEvents:
    """`events` has trial, value, start, stop and row, a position in the table. They may overlap."""

    trials: pd.DataFrame
    events: pd.DataFrame


def per_trial(values: FloatArray, trial: IntArray, how: str) -> FloatArray:
    return pd.Series(values).groupby(trial).agg(how).to_numpy()


def _marker_times(
    reading: Reading, trials: pd.DataFrame, trial: IntArray, times: FloatArray, role: str
) -> FloatArray:
    """Return each trial's one time among `times`, which is NaN off the marker rows."""
    first = per_trial(times, trial, "first")
    second = ~np.isnan(times) & (times != first[trial])
    if second.any():
        name = trial_name(trials, trial[second.argmax()])
        problem = f"is a second start or stop of trial {name}. {TWO_TRIALS}"
        reading.table.refuse(second, [reading.plan.column(role)], problem)
    return first


def _origins(
    reading: Reading,
    trials: pd.DataFrame,
    trial: IntArray,
    markers: np.ndarray,
    role: str,
    times: FloatArray,
) -> FloatArray:
    """Return each trial's start. `times` has the time of each row, and then any stop."""
    starts = np.where(markers == "start", times[:, 0], np.nan)
    origin = _marker_times(reading, trials, trial, starts, role)
    first, last = per_trial(times[:, 0], trial, "min"), per_trial(times[:, -1], trial, "max")
    if np.isnan(origin).all() and are_clock_times(first, last):
        words = (
            "Times are of the day and there are no START rows, so each trial starts at its first."
        )
        reading.notes.append(Note(words))
        return first
    if np.isnan(origin).any() and np.nan_to_num(origin).any():
        name = trial_name(trials, int(np.isnan(origin).argmax()))
        raise DataError(f"Trial {name} has no START row, and others start after 0. Add the row.")
    return np.nan_to_num(origin)


def finish(trials: pd.DataFrame, duration: FloatArray, events: pd.DataFrame) -> RawEvents:
    wrong = (duration < 0) | (duration > _LONGEST_CREDIBLE_TRIAL)
    require(
        not wrong.any(),
        f"Trial {trial_name(trials, int(wrong.argmax()))} would last "
        f"{duration[wrong.argmax()]:,.0f} s. Check its START and STOP rows, and the time unit.",
    )
    # Rounding makes times that were typed alike compare alike after subtraction and scaling.
    rounded = events.assign(start=events["start"].round(6), stop=events["stop"].round(6))
    return RawEvents(trials.assign(duration=duration.round(6)), rounded)


def from_clicks(
    reading: Reading, values: pd.Series, markers: np.ndarray, releases: BoolArray
) -> RawEvents:
    """Read a list of clicks as events.

    Each click holds until its release, or else until the next click or the trial's stop.

    In TCATA the next click ends nothing. With no releases at all, a second click is one.

    `values` is missing on rows that are no click.
    """
    table, plan = reading.table, reading.plan
    times = read_times(reading, "time", *(["duration"] if "duration" in plan.columns else []))
    time = times.values[:, 0]
    is_stop, is_click = markers == "stop", values.notna().to_numpy()
    untimed = np.isnan(time) & ((markers == "start") | is_stop | is_click & ~releases)
    table.refuse(untimed, [plan.column("time")], "should be a time. Fill it in or delete the row.")
    trials, trial = group_trials(reading.identities(share=is_stop))
    time = time - _origins(reading, trials, trial, markers, "time", time[:, None])[trial]
    end = _marker_times(reading, trials, trial, np.where(is_stop, time, np.nan), "time")
    if "duration" in plan.columns and np.isnan(end).any():
        end = np.where(np.isnan(end), _trial_durations(times.values[:, 1], trial, time), end)
    last = per_trial(time, trial, "max")
    scale = seconds_per_unit(reading, times.unit, np.fmax(end, last))
    time = time * scale
    end = _with_given_duration(reading, trials, trial, end * scale, time)

    clicks = pd.DataFrame({"trial": trial, "value": values, "start": time, "on": ~releases})
    clicks = clicks.assign(row=np.arange(len(table)))[is_click & ~np.isnan(time)]
    clicks = _without_repeats(reading, clicks, ["trial", "value", "start", "on"])
    outside = clicks["on"] & ~clicks["start"].between(0, end[clicks["trial"]])
    reading.repair("Clicks before the start or after the stop, dropped", clicks["row"][outside])
    clicks = clicks[~outside]
    if plan.kind == "tcata":
        return finish(trials, end, _ticked_events(reading, clicks, end))
    clicks = clicks.sort_values(["trial", "start", "on", "row"])
    following = clicks.groupby(["trial", "value"])[["start", "on"]].shift(-1)
    released = following["start"].where(following["on"].eq(False))
    clicks = clicks[clicks["on"]]
    stop = released[clicks.index].fillna(clicks.groupby("trial")["start"].shift(-1))
    clicks["stop"] = np.fmin(stop, end[clicks["trial"]])
    return finish(trials, end, clicks.drop(columns="on"))


def _ticked_events(reading: Reading, clicks: pd.DataFrame, end: FloatArray) -> pd.DataFrame:
    clicks = clicks.sort_values(["trial", "start", "row"])
    if "score" not in reading.plan.columns:
        clicks["on"] = clicks.groupby(["trial", "value"]).cumcount() % 2 == 0
        reading.repair("Second clicks, read as un-ticking", clicks["row"][~clicks["on"]])
    stop = clicks.groupby(["trial", "value"])["start"].shift(-1)
    clicks["stop"] = np.fmin(stop, end[clicks["trial"]])
    return clicks[clicks["on"]].drop(columns="on")


def _trial_durations(durations: FloatArray, trial: IntArray, time: FloatArray) -> FloatArray:
    """Read a duration column as the trial's length, or else as the length of each click."""
    is_per_trial = (per_trial(durations, trial, "nunique") <= 1).all()
    return per_trial(durations if is_per_trial else time + durations, trial, "max")


def _with_given_duration(
    reading: Reading, trials: pd.DataFrame, trial: IntArray, end: FloatArray, time: FloatArray
) -> FloatArray:
    unknown, given = np.isnan(end), reading.plan.options.duration
    if not unknown.any():
        return end
    if not given:
        last = np.nan_to_num(per_trial(time, trial, "max")[unknown]).round(6)
        first, latest = int(unknown.argmax()), last.max()
        text = (
            f"There is no stop time for {count(unknown.sum(), 'trial')}, such as "
            f"{trial_name(trials, first)} from row {reading.table.rows[trial == first][0]}. The "
            f"latest click is at {latest:g} s. How long did a trial last?"
        )
        usual = np.nanmedian(end) if not unknown.all() else 0
        lengths = [float(s) for s in (usual, *_USUAL_LENGTHS) if s >= latest and s > 0][:5]
        lengths = lengths or [float(np.floor(latest) + 1)]
        if reading.plan.kind == "tl" and unknown.all():
            lengths = [*_after_the_last_ballot(time, last), *lengths]
        choices = {f"{length:g} s": length for length in lengths}
        hint = "For another length, add STOP rows or give the trial length (in Python, duration=)."
        given = reading.doubts.choose("duration", text, choices, hint)
    first_rows = np.unique(trial, return_index=True)[1]
    reading.repair(f"{ASSUMED_LENGTH}, given {given:g} s", first_rows[unknown])
    return np.where(unknown, given, end)


def _after_the_last_ballot(time: FloatArray, last: FloatArray) -> list[float]:
    """Return a stop just after the last set time of rating, if most people rate last then.

    That rating should count, and for little, so it gets the shortest step between set times. A
    long hold would outweigh the recorded ratings.
    """
    moments, n_ratings = np.unique(time[~np.isnan(time)].round(6), return_counts=True)
    most = max(len(last) / 2, 1)
    set_times = moments[n_ratings > most]
    if len(set_times) < 2 or (last == last.max()).sum() <= most:
        return []
    return [round(float(last.max() + np.diff(set_times).min()), 3)]


def _without_repeats(reading: Reading, rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    repeated = rows.duplicated(key)
    reading.repair("Exact duplicates of an earlier row, dropped", rows["row"][repeated])
    return rows[~repeated]


def from_intervals(reading: Reading, values: pd.Series, markers: np.ndarray) -> RawEvents:
    """Read intervals as events. A trial ends at its last stop, unless it has a duration."""
    table, plan = reading.table, reading.plan
    end_role = "duration" if "duration" in plan.columns and "stop" not in plan.columns else "stop"
    has_length = end_role == "stop" and "duration" in plan.columns
    times = read_times(reading, "start", end_role, *(["duration"] if has_length else []))
    start, stop = times.values[:, 0], times.values[:, 1]
    stop = start + stop if end_role == "duration" else stop
    columns = [plan.column("start"), plan.column(end_role)]
    is_event = values.notna().to_numpy() & ~(np.isnan(start) & np.isnan(stop))
    untimed = np.isnan([start, stop]).T & is_event[:, None]
    table.refuse(untimed, columns, "should be a time. Fill it in or delete the row.")
    table.refuse(is_event & (stop < start), columns[1:], "is before the start. Correct the row.")
    reading.repair("Rows with no times, skipped", values.notna() & ~is_event)

    as_written = [table.text(plan.columns[role]) for role in TRIAL_KEY if role in plan.columns]
    event_ends = pd.Series(stop).groupby(as_written).transform("max")
    trials, trial = group_trials(reading.identities(share=(stop - start) / event_ends))
    origin = _origins(reading, trials, trial, markers, "start", np.c_[start, stop])[trial]
    start, stop = start - origin, stop - origin
    table.refuse(is_event & (start < 0), columns[:1], "is before the trial's start. Correct it.")
    end = np.nan_to_num(per_trial(np.fmax(start, stop), trial, "max"))
    if has_length and (per_trial(times.values[:, 2], trial, "nunique") == 1).all():
        end = np.fmax(end, per_trial(times.values[:, 2], trial, "max"))
    scale = seconds_per_unit(reading, times.unit, end)
    events = pd.DataFrame(
        {"trial": trial, "value": values, "start": start * scale, "stop": stop * scale}
    ).assign(row=np.arange(len(table)))[is_event]
    lasts = events["stop"] > events["start"]
    lasting = _without_repeats(reading, events[lasts], ["trial", "value", "start", "stop"])
    events = pd.concat([lasting, events[~lasts]])
    return finish(trials, end * scale, events)
