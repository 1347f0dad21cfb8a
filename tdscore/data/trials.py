"""Tastings followed over time: TDS, TCATA and temporal liking."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from tdscore.data.dataset import BoolArray, Dataset, FloatArray, IntArray
from tdscore.data.notes import require

TRIAL_KEY = ["product", "panelist", "replicate", "condition"]
OVERLONG = 5
_TRIALS = {**dict.fromkeys(TRIAL_KEY, "str"), "duration": "float64"}
_SPAN = {"start": "float64", "stop": "float64"}


@dataclass(frozen=True, eq=False)
class Trials(Dataset):
    """`trials` has a row per tasting. `events` are in order of trial and start.

    Times are seconds from the trial's start. A *sample* is a product in one condition.
    """

    KEY: ClassVar = TRIAL_KEY
    UNIT: ClassVar = "trial"
    LINK: ClassVar = "trial"
    ALLOWS_OVERLAP: ClassVar = False

    trials: pd.DataFrame
    events: pd.DataFrame

    @cached_property
    def first_clicks(self) -> FloatArray:
        """The seconds to each trial's first click, even of an excluded attribute. NaN for none."""
        first = np.full(len(self), np.nan)
        np.fmin.at(first, self.events["trial"].to_numpy(), self.events["start"].to_numpy())
        if "first_click" in self.trials:
            return np.fmin(first, self.trials["first_click"].to_numpy())
        return first

    @cached_property
    def answered(self) -> BoolArray:
        """Mark the trials that have a click, even of an excluded attribute."""
        return np.isfinite(self.first_clicks)

    @cached_property
    def overlong(self) -> BoolArray:
        """Mark the trials so much longer than is usual for their product as to suggest a slip."""
        duration = self.trials["duration"]
        usual = duration.where(self.answered).groupby(self.trials["product"]).transform("median")
        return (duration > OVERLONG * usual).to_numpy()

    def _contents(self, attributes: Sequence[str]) -> IntArray:
        """Return each trial's digest: the sum of those of its length and its events."""
        digests = pd.util.hash_array(self.trials["duration"].to_numpy())
        events = pd.util.hash_pandas_object(self.events.drop(columns="trial"), index=False)
        np.add.at(digests, self.events["trial"].to_numpy(), events.to_numpy())
        return digests[:, np.newaxis]

    def check(self) -> None:
        super().check()
        trial, start, stop = (self.events[c].to_numpy() for c in ("trial", "start", "stop"))
        duration = self.trials["duration"].to_numpy()
        inside = (start >= 0) & (start < stop) & (stop <= duration[trial])
        earliest = start if self.ALLOWS_OVERLAP else stop
        ordered = (np.diff(trial) > 0) | (np.diff(trial) == 0) & (start[1:] >= earliest[:-1])
        require(inside.all() and ordered.all(), "Events overlap, or lie outside their trial.")


@dataclass(frozen=True, eq=False)
class AttributeTrials(Trials):
    """Each event is a spell of one attribute. `attributes` lists all those offered."""

    FRAMES: ClassVar = {
        "trials": _TRIALS,
        "events": {"trial": "int64", "attribute": "str", **_SPAN},
    }
    DERIVED: ClassVar = {"first_click": "float64"}
    # The task's name, what it calls a selection, and what an attribute is while selected.
    TASK: ClassVar[str]
    MEASURE: ClassVar[str]
    STATE: ClassVar[str]

    @property
    def has_excluded_attributes(self) -> bool:
        return "first_click" in self.trials

    def without_attributes(self, dropped: set[str]) -> Self:
        """Drop attributes with their events. Each trial keeps the time of its first click."""
        kept = super().without_attributes(dropped)
        return self if kept is self else kept.with_units(first_click=self.first_clicks)


@dataclass(frozen=True, eq=False)
class TdsTrials(AttributeTrials):
    """One attribute at a time is dominant."""

    kind: ClassVar = "tds"
    TASK: ClassVar = "TDS"
    MEASURE: ClassVar = "Dominance"
    STATE: ClassVar = "dominant"


@dataclass(frozen=True, eq=False)
class TcataTrials(AttributeTrials):
    """Any number of attributes apply at once."""

    kind: ClassVar = "tcata"
    TASK: ClassVar = "TCATA"
    MEASURE: ClassVar = "Citation"
    STATE: ClassVar = "ticked"
    ALLOWS_OVERLAP: ClassVar = True

    def check_distinct(self) -> None:
        super().check_distinct()
        last_stop = self.events.groupby(["trial", "attribute"])["stop"].shift()
        require(
            not (self.events["start"] < last_stop).any(), "An attribute is ticked twice at once."
        )


@dataclass(frozen=True, eq=False)
class LikingTrials(Trials):
    """Each event is one liking score, and the time for which it stood."""

    kind: ClassVar = "tl"
    FRAMES: ClassVar = {
        "trials": _TRIALS,
        "events": {"trial": "int64", "score": "float64", **_SPAN},
    }
