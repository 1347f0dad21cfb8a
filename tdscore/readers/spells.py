"""Clicks, intervals and time columns as *spells*: one value holding from a start to a stop."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import TRIAL_KEY, BoolArray, DataError, FloatArray, IntArray, Note, count, require
from tdscore.readers import roles
from tdscore.readers.identities import Reading, group_trials, trial_name
from tdscore.readers.numbers import parse_time
from tdscore.readers.plan import how_to_name

# No tasting lasts over half an hour, and none in milliseconds lasts under two seconds.
_LONGEST_TRIAL_IN_SECONDS = 2000
_LONGEST_CREDIBLE_TRIAL = 24 * 3600
TWO_TRIALS = (
    "If these are separate tastings, a replicate column must tell them apart. "
    f"{how_to_name('replicate')}"
)


@dataclass(frozen=True, eq=False)
class Spells:
    """`spells` has trial, value, start, stop and row, a position in the table. They may overlap."""

    trials: pd.DataFrame
    spells: pd.DataFrame


def _times(reading: Reading, *role_names: str) -> FloatArray:
    table, columns = reading.table, [reading.plan.column(role) for role in role_names]
    times = table.numbers(columns, parse_time)
    words = table.words[table.words_in(table.block(columns))]
    clocks = [word for word in words if word]
    if len(clocks) > 5 and all(len(word) == 8 and word.endswith(":00") for word in clocks):
        reading.notes.append(Note("Times that a spreadsheet took for h:mm are read as mm:ss."))
        return times / 60
    return times


def _seconds_per_unit(reading: Reading, header: str, lengths: FloatArray) -> float:
    unit = reading.plan.options.time_unit
    known = lengths[np.isfinite(lengths)]
    is_long = len(known) and np.median(known) > _LONGEST_TRIAL_IN_SECONDS
    if unit is None and (roles.in_milliseconds(header) or is_long):
        reading.notes.append(Note("Times are read as milliseconds. The time unit can be changed."))
        unit = "milliseconds"
    return 0.001 if unit == "milliseconds" else 1.0


def _per_trial(values: FloatArray, trial: IntArray, how: str) -> FloatArray:
    return pd.Series(values).groupby(trial).agg(how).to_numpy()


def _marker_times(
    reading: Reading, trials: pd.DataFrame, trial: IntArray, times: FloatArray, role: str
) -> FloatArray:
    """Return each trial's one time among `times`, which is NaN off the marker rows."""
    first = _per_trial(times, trial, "first")
    second = ~np.isnan(times) & (times != first[trial])
    if second.any():
        name = trial_name(trials, trial[second.argmax()])
        problem = f"is a second start or stop of trial {name}. {TWO_TRIALS}"
        reading.table.refuse(second, [reading.plan.column(role)], problem)
    return first


def _origins(
    reading: Reading, trials: pd.DataFrame, trial: IntArray, starts: FloatArray, role: str
) -> FloatArray:
    origin = _marker_times(reading, trials, trial, starts, role)
    if np.isnan(origin).any() and np.nan_to_num(origin).any():
        name = trial_name(trials, int(np.isnan(origin).argmax()))
        raise DataError(f"Trial {name} has no START row, and others start after 0. Add the row.")
    return np.nan_to_num(origin)


def _finish(trials: pd.DataFrame, duration: FloatArray, spells: pd.DataFrame) -> Spells:
    wrong = (duration < 0) | (duration > _LONGEST_CREDIBLE_TRIAL)
    require(
        not wrong.any(),
        f"Trial {trial_name(trials, int(wrong.argmax()))} would last "
        f"{duration[wrong.argmax()]:,.0f} s. Check its START and STOP rows, and the time unit.",
    )
    # Rounding makes times that were typed alike compare alike after subtraction and scaling.
    rounded = spells.assign(start=spells["start"].round(6), stop=spells["stop"].round(6))
    return Spells(trials.assign(duration=duration.round(6)), rounded)


def from_clicks(
    reading: Reading, values: pd.Series, markers: np.ndarray, releases: BoolArray
) -> Spells:
    """Each click holds until its release, or else until the next click or the trial's stop.

    `values` is missing on rows that are no click.
    """
    table, plan = reading.table, reading.plan
    time = _times(reading, "time")[:, 0]
    is_stop, is_click = markers == "stop", values.notna().to_numpy()
    untimed = np.isnan(time) & ((markers == "start") | is_stop | is_click & ~releases)
    table.refuse(untimed, [plan.column("time")], "should be a time. Fill it in or delete the row.")
    trials, trial = group_trials(reading.identities(share=is_stop))
    starts = np.where(markers == "start", time, np.nan)
    time = time - _origins(reading, trials, trial, starts, "time")[trial]
    end = _marker_times(reading, trials, trial, np.where(is_stop, time, np.nan), "time")
    if "duration" in plan.columns and np.isnan(end).any():
        end = np.where(np.isnan(end), _trial_durations(reading, trial, time), end)
    scale = _seconds_per_unit(
        reading, plan.column("time"), np.fmax(end, _per_trial(time, trial, "max"))
    )
    time, end = time * scale, _with_given_duration(reading, trials, trial, end * scale)

    clicks = pd.DataFrame({"trial": trial, "value": values, "start": time, "on": ~releases})
    clicks = clicks.assign(row=np.arange(len(table)))[is_click & ~np.isnan(time)]
    clicks = _without_repeats(reading, clicks, ["trial", "value", "start", "on"])
    outside = clicks["on"] & ~clicks["start"].between(0, end[clicks["trial"]])
    reading.repair("Clicks before the start or after the stop, dropped", clicks["row"][outside])
    clicks = clicks[~outside].sort_values(["trial", "start", "on", "row"])
    following = clicks.groupby(["trial", "value"])[["start", "on"]].shift(-1)
    released = following["start"].where(following["on"].eq(False))
    clicks = clicks[clicks["on"]]
    stop = released[clicks.index].fillna(clicks.groupby("trial")["start"].shift(-1))
    clicks["stop"] = np.fmin(stop, end[clicks["trial"]])
    return _finish(trials, end, clicks.drop(columns="on"))


def _trial_durations(reading: Reading, trial: IntArray, time: FloatArray) -> FloatArray:
    """Read a duration column as the trial's length, or else as the length of each click."""
    durations = _times(reading, "duration")[:, 0]
    is_per_trial = (_per_trial(durations, trial, "nunique") <= 1).all()
    return _per_trial(durations if is_per_trial else time + durations, trial, "max")


def _with_given_duration(
    reading: Reading, trials: pd.DataFrame, trial: IntArray, end: FloatArray
) -> FloatArray:
    unknown, given = np.isnan(end), reading.plan.options.duration
    if not unknown.any():
        return end
    first = int(unknown.argmax())
    require(
        given and given > 0,
        f"There is no stop time for {count(unknown.sum(), 'trial')}, such as "
        f"{trial_name(trials, first)} from row {reading.table.rows[trial == first][0]}, and the "
        "last click is not the end. Add STOP rows or a duration column, or give the trial length "
        "(in Python, duration=).",
    )
    first_rows = np.unique(trial, return_index=True)[1]
    reading.repair(f"Trials with no stop time, given {given:g} s", first_rows[unknown])
    return np.where(unknown, float(given or 0), end)


def _without_repeats(reading: Reading, rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    repeated = rows.duplicated(key)
    reading.repair("Exact duplicates of an earlier row, dropped", rows["row"][repeated])
    return rows[~repeated]


def from_intervals(reading: Reading, values: pd.Series, markers: np.ndarray) -> Spells:
    """The trial ends at its last stop."""
    table, plan = reading.table, reading.plan
    end_role = "duration" if "duration" in plan.columns and "stop" not in plan.columns else "stop"
    start, stop = _times(reading, "start", end_role).T
    stop = start + stop if end_role == "duration" else stop
    columns = [plan.column("start"), plan.column(end_role)]
    is_spell = values.notna().to_numpy() & ~(np.isnan(start) & np.isnan(stop))
    untimed = np.isnan([start, stop]).T & is_spell[:, None]
    table.refuse(untimed, columns, "should be a time. Fill it in or delete the row.")
    table.refuse(is_spell & (stop < start), columns[1:], "is before the start. Correct the row.")
    reading.repair("Rows with no times, skipped", values.notna() & ~is_spell)

    as_written = [table.text(plan.columns[role]) for role in TRIAL_KEY if role in plan.columns]
    spell_ends = pd.Series(stop).groupby(as_written).transform("max")
    trials, trial = group_trials(reading.identities(share=(stop - start) / spell_ends))
    starts = np.where(markers == "start", start, np.nan)
    origin = _origins(reading, trials, trial, starts, "start")[trial]
    start, stop = start - origin, stop - origin
    table.refuse(is_spell & (start < 0), columns[:1], "is before the trial's start. Correct it.")
    end = np.nan_to_num(_per_trial(np.fmax(start, stop), trial, "max"))
    scale = _seconds_per_unit(reading, columns[0], end)
    spells = pd.DataFrame(
        {"trial": trial, "value": values, "start": start * scale, "stop": stop * scale}
    ).assign(row=np.arange(len(table)))[is_spell]
    lasts = spells["stop"] > spells["start"]
    lasting = _without_repeats(reading, spells[lasts], ["trial", "value", "start", "stop"])
    spells = pd.concat([lasting, spells[~lasts]])
    return _finish(trials, end * scale, spells)


def time_axis(reading: Reading) -> tuple[list[str], FloatArray]:
    """Return the time columns in order, and their edges in seconds from the first."""
    table, columns = reading.table, reading.plan.values
    require(len(columns) >= 2, "No columns are headed by times, such as 0.5 or time_0.5s.")
    matches = [roles.time_header(table.headers[column]) for column in columns]
    for column, match in zip(columns, matches, strict=True):
        require(match, f"The header “{column}” is not a time, such as 0.5 or time_0.5s.")
    times = np.array([parse_time(match["time"]) for match in matches if match])
    order = np.argsort(times, kind="stable")
    ordered = [columns[position] for position in order]
    steps = np.diff(times[order])
    require(steps.all(), f"Two columns have the time of “{ordered[steps.argmin()]}”. Rename one.")
    edges = np.cumsum([0, *steps, steps[-1]])
    return ordered, edges * _seconds_per_unit(reading, ordered[0], edges[-1:])


def from_time_columns(
    reading: Reading, who: pd.DataFrame, states: IntArray, edges: FloatArray, per_trial: pd.Series
) -> Spells:
    """Turn runs of equal non-zero `states` into spells, whose value is the state.

    Rows of one trial must differ in `per_trial`.
    """
    trials, trial = group_trials(who)
    key = pd.DataFrame({"trial": trial, "part": per_trial})
    repeated = key.duplicated().to_numpy()
    if repeated.any():
        original = key.assign(row=key.index).groupby(["trial", "part"])["row"].transform("first")
        differs = repeated.copy()
        differs[repeated] = (states[repeated] != states[original[repeated]]).any(axis=1)
        problem = f"repeats an earlier row's trial, with other values. {TWO_TRIALS}"
        reading.table.refuse(differs, [reading.plan.column("panelist")], problem)
        reading.repair("Exact duplicates of an earlier row, dropped", repeated)
    padded = np.pad(states, ((0, 0), (1, 1)))
    changed = (padded[:, 1:] != padded[:, :-1]) & ~repeated[:, None]
    row, first = np.nonzero(changed & (padded[:, 1:] != 0))
    _, after = np.nonzero(changed & (padded[:, :-1] != 0))
    spells = pd.DataFrame(
        {"trial": trial[row], "value": states[row, first], "start": edges[first], "row": row}
    ).assign(stop=edges[after])
    last_active = spells.groupby("trial")["stop"].max().reindex(range(len(trials)))
    if reading.plan.options.fixed_length:
        last_active[:] = edges[-1]
    return _finish(trials, last_active.fillna(edges[-1]).to_numpy(), spells)
