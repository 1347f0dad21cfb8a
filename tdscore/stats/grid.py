"""Events as exact averages over equal intervals of time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    IntArray,
    LikingTrials,
    Note,
    Trials,
    codes_of,
    count,
    require,
    require_choice,
    require_range,
)

TimeMode = Literal["normalized", "seconds", "from_first_click"]
TIME_MODES: dict[str, str] = {
    "normalized": "normalized time",
    "seconds": "seconds",
    "from_first_click": "normalized time from the first click",
}
PHASES = ("early", "middle", "late")
MAX_INTERVALS = 10_000
_MOST_WHOLE_SECONDS = 1000
_VALUES_A_BLOCK = 500_000
# Cutting out a block reads all the events, so without a limit the time would grow as their square.
_MOST_BLOCKS = 40

AnyTrials = TypeVar("AnyTrials", bound=Trials)


@dataclass(frozen=True)
class TimeAxis:
    """Equal intervals from 0 to `span`, which is 1 or the longest credible trial's seconds.

    By `nearly_over`, in seconds, 95% of every product's trials have ended.
    """

    mode: str
    n_intervals: int
    span: float = 1.0
    nearly_over: float | None = None

    @classmethod
    def of(cls, data: Trials, time: str, n_intervals: int | None) -> "TimeAxis":
        """Return the data's time axis. By default an interval is a second, or a hundredth of it."""
        require_choice("time", time, TIME_MODES)
        span, nearly_over = 1.0, None
        if time == "seconds":
            trials = data.trials[data.answered & ~data.overlong]
            span = float(trials["duration"].max())
            nearly_over = float(trials.groupby("product")["duration"].quantile(0.95, "lower").max())
            if n_intervals is None and span <= _MOST_WHOLE_SECONDS:
                n_intervals = math.ceil(span)
                span = float(n_intervals)
        n_intervals = 100 if n_intervals is None else n_intervals
        require_range("n_intervals", n_intervals, 1, MAX_INTERVALS)
        require(n_intervals == int(n_intervals), "n_intervals is a whole number.")
        return cls(time, int(n_intervals), span, nearly_over)

    @property
    def drawn(self) -> "TimeAxis":
        """The part worth drawing: without a long tail that few trials reach."""
        if self.nearly_over is None or self.nearly_over > 0.8 * self.span:
            return self
        n_intervals = math.ceil(self.nearly_over / self.width)
        return TimeAxis(self.mode, n_intervals, n_intervals * self.width)

    @property
    def width(self) -> float:
        return self.span / self.n_intervals

    @property
    def starts(self) -> FloatArray:
        return (np.arange(self.n_intervals) * self.width).round(10)

    @property
    def label(self) -> str:
        return TIME_MODES[self.mode]

    def phrase(self, start: float, stop: float) -> str:
        """Put a stretch of this axis into a sentence."""
        if self.mode == "seconds":
            return f"from {start:.1f} to {stop:.1f} s"
        return f"from {start:.0%} to {stop:.0%} of the tasting"


def answered_only(data: Trials) -> tuple[Note, ...]:
    """Return the note about trials with no event, which analyses leave out."""
    require(data.answered.any(), "No trial has a selection or a rating.")
    silent = int((~data.answered).sum())
    return (Note(f"Left out: {count(silent, 'trial')} with no response."),) if silent else ()


def in_blocks(
    data: AnyTrials, group: IntArray, n_values: int
) -> Iterator[tuple[slice, AnyTrials, IntArray]]:
    """Yield a few groups at a time, for work that holds `n_values` numbers for each group.

    Each block is the slice of its groups, their trials, and each trial's group within the block.
    """
    n_groups = int(group.max()) + 1
    size = max(_VALUES_A_BLOCK // n_values, math.ceil(n_groups / _MOST_BLOCKS))
    for first in range(0, n_groups, size):
        is_own = (group >= first) & (group < first + size)
        if is_own.any():
            groups = slice(first, int(group[is_own].max()) + 1)
            yield groups, data if is_own.all() else data.take(is_own), group[is_own] - first


def event_positions(data: Trials, axis: TimeAxis) -> tuple[FloatArray, FloatArray]:
    """Return each event's start and stop on the axis, from 0 to 1."""
    trial = data.events["trial"].to_numpy()
    start, stop = data.events["start"].to_numpy(), data.events["stop"].to_numpy()
    origin = data.first_clicks[trial] if axis.mode == "from_first_click" else 0.0
    length = axis.span if axis.mode == "seconds" else data.trials["duration"].to_numpy()[trial]
    return (start - origin) / (length - origin), (stop - origin) / (length - origin)


def _sums(
    data: Trials, axis: TimeAxis, line: IntArray, n_lines: int, height: FloatArray | float
) -> FloatArray:
    """Sum each event's `height` × its share of each interval into its line: (n_lines, intervals).

    An event is a step up and a step down. Each step is split between two neighbouring intervals,
    and a running sum then gives the exact averages, in time linear in events plus output.
    """
    width = axis.n_intervals + 2
    steps = np.zeros(n_lines * width)
    for position, sign in zip(event_positions(data, axis), (1, -1), strict=True):
        late, whole = np.modf((position.clip(0, 1) * axis.n_intervals).round(10))
        cell = line * width + whole.astype(np.int64)
        np.add.at(steps, cell, sign * height * (1 - late))
        np.add.at(steps, cell + 1, sign * height * late)
    sums = steps.reshape(n_lines, width)
    np.cumsum(sums, axis=1, out=sums)
    sums[(sums > -1e-11) & (sums < 1e-11)] = 0
    return sums[:, : axis.n_intervals]


def dominance_sums(
    tds: AttributeTrials, axis: TimeAxis, group: IntArray, weight: FloatArray | None = None
) -> FloatArray:
    """Sum each group's (weighted) time selected: (n_groups, n_attributes, n_intervals)."""
    n_groups, n_attributes = int(group.max()) + 1, len(tds.attributes)
    attribute = codes_of(tds.events["attribute"], tds.attributes)
    line = group[tds.events["trial"]] * n_attributes + attribute
    height = 1.0 if weight is None else weight[tds.events["trial"]]
    sums = _sums(tds, axis, line, n_groups * n_attributes, height)
    return sums.reshape(n_groups, n_attributes, -1)


def trial_states(tds: AttributeTrials, n_intervals: int) -> FloatArray:
    """Return (n_trials, n_intervals, n_states) in normalized time.

    State 0 is nothing selected. In TCATA every attribute's own 0 says so, and state 0 is empty.
    """
    shares = dominance_sums(tds, TimeAxis.of(tds, "normalized", n_intervals), np.arange(len(tds)))
    nothing = (1 - shares.sum(axis=1, keepdims=True)).clip(min=0)
    if tds.ALLOWS_OVERLAP:
        nothing = np.zeros_like(nothing)
    return np.concatenate([nothing, shares], axis=1).transpose(0, 2, 1)


def tl_sums(tl: LikingTrials, axis: TimeAxis, group: IntArray) -> tuple[FloatArray, FloatArray]:
    """Sum each group's scores, and its trials that have a score: two (n_groups, n_intervals)."""
    line, n_groups = group[tl.events["trial"]], int(group.max()) + 1
    scores = _sums(tl, axis, line, n_groups, tl.events["score"].to_numpy())
    return scores, _sums(tl, axis, line, n_groups, 1.0)


def panelist_cells(data: Trials) -> tuple[pd.DataFrame, IntArray]:
    """Return a row per product and panelist, with `n_trials`, and each trial's row."""
    product = codes_of(data.trials["product"], data.products)
    panelist = codes_of(data.trials["panelist"], data.people)
    _, first, cell, n_trials = np.unique(
        product * len(data.people) + panelist,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    cells = data.trials.loc[first, ["product", "panelist"]].reset_index(drop=True)
    return cells.assign(n_trials=n_trials), cell
