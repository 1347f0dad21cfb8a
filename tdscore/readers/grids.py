"""Events from a grid of moments, whether these are columns or rows."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, require
from tdscore.readers.events import TWO_TRIALS, RawEvents, finish, per_trial
from tdscore.readers.identities import Reading, group_trials
from tdscore.readers.time_units import are_clock_times, moment_of, read_times, seconds_per_unit


def time_axis(reading: Reading) -> tuple[list[str], FloatArray]:
    """Return the time columns in order, and their edges in seconds from the first."""
    table, columns = reading.table, reading.plan.having("moment")
    require(len(columns) >= 2, "No columns are headed by times, such as 0.5 or time_0.5s.")
    found = [moment_of(table.headers[column]) for column in columns]
    for column, moment in zip(columns, found, strict=True):
        require(moment, f"The header “{column}” is not a time, such as 0.5 or time_0.5s.")
    moments = list(filter(None, found))
    stated = reading.plan.options.time_unit
    units = [stated or moment.unit for moment in moments]
    times = np.array([moment.time for moment in moments])
    shared = seconds_per_unit(reading, next(filter(None, units), None), np.ptp(times)[None] + 1e-9)
    times *= [seconds_per_unit(reading, unit, times[:0]) if unit else shared for unit in units]
    order = np.argsort(times, kind="stable")
    ordered = [columns[position] for position in order]
    steps = np.diff(times[order])
    require(steps.all(), f"Two columns have the time of “{ordered[steps.argmin()]}”. Rename one.")
    return ordered, np.cumsum([0, *steps, steps[-1]])


def from_time_columns(
    reading: Reading, who: pd.DataFrame, states: IntArray, edges: FloatArray, part: pd.Series
) -> RawEvents:
    """Turn runs of equal non-zero `states` into events, whose value is the state.

    Rows of one trial must differ in `part`.
    """
    trials, trial = group_trials(who)
    key = pd.DataFrame({"trial": trial, "part": part})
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
    events = pd.DataFrame(
        {"trial": trial[row], "value": states[row, first], "start": edges[first], "row": row}
    ).assign(stop=edges[after])
    return _ended(reading, trials, events, np.full(len(trials), edges[-1]))


def from_moments(reading: Reading, states: pd.DataFrame) -> RawEvents:
    """Read a row per moment as events.

    Each row holds until its trial's next moment.

    `states` has row (a position in the table), part and value, which is missing where nothing
    holds. A trial has one value for each part and moment.
    """
    table, column = reading.table, reading.plan.column("time")
    times = read_times(reading, "time")
    time = times.values[:, 0]
    table.refuse(np.isnan(time), [column], "should be a time. Fill it in or delete the row.")
    rows_per_trial = (
        len(np.unique(time)) * states["part"].nunique() * len(time) / max(len(states), 1)
    )
    trials, trial = group_trials(reading.identities(share=1 / max(rows_per_trial, 1)))
    first, last = per_trial(time, trial, "min"), per_trial(time, trial, "max")
    time = time - (first[trial] if are_clock_times(first, last) else _first_moment(time))
    time = (time * seconds_per_unit(reading, times.unit, last - first)).round(6)
    rows = states.assign(trial=trial[states["row"]], start=time[states["row"]])
    repeated = rows.duplicated(["trial", "part", "start", "value"])
    reading.repair("Exact duplicates of an earlier row, dropped", rows["row"][repeated].unique())
    rows = rows[~repeated]
    clashing = rows["row"][rows.duplicated(["trial", "part", "start"])]
    problem = f"repeats an earlier row's moment, with another value. {TWO_TRIALS}"
    table.refuse(np.isin(np.arange(len(table)), clashing), [column], problem)

    grid = rows[["trial", "start"]].drop_duplicates().sort_values(["trial", "start"])
    steps = grid.groupby("trial")["start"].shift(-1) - grid["start"]
    require(steps.notna().any(), f"“{column}” has one time for each trial. Choose another column.")
    # Some programs write no row while nothing is selected, so a long gap is not bridged.
    step = steps.median()
    grid["stop"] = grid["start"] + steps.where(steps < 1.9 * step, step)
    rows = rows.merge(grid).dropna(subset="value").sort_values(["trial", "part", "start"])
    key = ["trial", "part", "value"]
    continues = (rows[key] == rows[key].shift()).all(axis=1)
    continues &= np.isclose(rows["start"], rows["stop"].shift())
    events = rows.groupby((~continues).cumsum()).agg(
        {"trial": "first", "value": "first", "start": "first", "stop": "last", "row": "first"}
    )
    return _ended(reading, trials, events, grid.groupby("trial")["stop"].max().to_numpy())


def _first_moment(time: FloatArray) -> float:
    """Return where a grid of times starts: its first step if it begins there, and else 0."""
    distinct = np.unique(time)
    is_first_step = len(distinct) > 1 and distinct[0] <= np.diff(distinct).min() * 1.001
    return float(distinct[0]) if is_first_step else 0.0


def _ended(
    reading: Reading, trials: pd.DataFrame, events: pd.DataFrame, grid_ends: FloatArray
) -> RawEvents:
    """End each trial after its last active moment, unless the task had a fixed length."""
    if reading.plan.options.fixed_length:
        return finish(trials, grid_ends, events)
    last_active = events.groupby("trial")["stop"].max().reindex(range(len(trials))).to_numpy()
    return finish(trials, np.where(np.isnan(last_active), grid_ends, last_active), events)
