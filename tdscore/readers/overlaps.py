"""Raw events put in order: one at a time, or for TCATA one at a time of each attribute."""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import require
from tdscore.readers.events import TWO_TRIALS, RawEvents
from tdscore.readers.identities import Reading

# Rounding and slow releases overlap for a few percent of the time; TCATA for about half of it.
PERVASIVE = 0.2
_BRIEF = 0.03
_OVERLAP_ADVICE = {
    "tds": "Several attributes are on at once for {share:.0%} of the time, so this is TCATA "
    "data. Import it as that kind (in Python, read_tcata).",
    "tl": "Several scores stand at once for {share:.0%} of the time.",
}


def overlap_share(events: pd.DataFrame) -> float:
    """Return the time that events spend on top of others, as a share of the time they cover."""
    lasting = events[events["stop"] > events["start"]].sort_values(["trial", "start"])
    doubled = _doubled(lasting, ["trial"]).sum()
    covered = (lasting["stop"] - lasting["start"]).sum() - doubled
    return min(1.0, doubled / covered) if covered > 0 else 0.0


def _reach(events: pd.DataFrame, within: list[str]) -> pd.Series:
    """Return the latest stop of the events before each one, which are in order of start."""
    return events.groupby(within)["stop"].cummax().groupby([events[c] for c in within]).shift()


def _doubled(events: pd.DataFrame, within: list[str]) -> pd.Series:
    return (
        (np.minimum(_reach(events, within), events["stop"]) - events["start"])
        .clip(lower=0)
        .fillna(0)
    )


def _lasting(reading: Reading, read: RawEvents) -> pd.DataFrame:
    events = read.events.sort_values(["trial", "start", "stop", "value"])
    empty = events["stop"] <= events["start"]
    reading.repair("Selections that last no time, dropped", events["row"][empty])
    require(not empty.all(), "No trial has a selection that lasts any time.")
    return events[~empty]


def to_ticks(reading: Reading, read: RawEvents) -> pd.DataFrame:
    """Drop events of no length, and join those of one attribute that touch or overlap."""
    events, own = _lasting(reading, read), ["trial", "value"]
    doubled = _doubled(events, own)
    reading.table.refuse(
        np.isin(np.arange(len(reading.table)), events["row"][doubled > 0])
        & (doubled.sum() > _BRIEF * (events["stop"] - events["start"]).sum()),
        [reading.plan.column("panelist")],
        f"has an attribute ticked twice at once. {TWO_TRIALS}",
    )
    reading.repair("Ticks of an attribute that was already on, joined", events["row"][doubled > 0])
    opens = ~(events["start"] <= _reach(events, own))
    run = opens.groupby([events[column] for column in own]).cumsum().rename("run")
    joined = events.groupby([*own, run]).agg({"start": "min", "stop": "max"}).reset_index()
    return joined.sort_values(["trial", "start", "stop", "value"])


def to_events(reading: Reading, read: RawEvents) -> pd.DataFrame:
    """Drop events of no length, let the newer of two overlapping ones win, and note both."""
    events = _lasting(reading, read)
    doubled = _doubled(events, ["trial"])
    if doubled.any():
        share = overlap_share(events)
        has_replicates = reading.plan.columns.keys() & {"replicate", "session"}
        advice = "" if has_replicates else f" {TWO_TRIALS}"
        require(share <= PERVASIVE, _OVERLAP_ADVICE[reading.plan.kind].format(share=share) + advice)
        reading.repair("Brief overlaps, won by the newer selection", events["row"][doubled > 0])
        tangled = events["trial"].isin(events["trial"][doubled > 0])
        pieces = [
            piece for _, trial in events[tangled].groupby("trial") for piece in _newest_wins(trial)
        ]
        events = pd.concat([events[~tangled], pd.DataFrame(pieces)]).sort_values(["trial", "start"])
    return events.drop(columns="row")


def _newest_wins(trial: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Sweep one trial. Of two events that start together the shorter came first, so it wins."""
    events = trial.to_dict("records")
    waiting = list(enumerate(events))[::-1]
    active: list[tuple[float, float, int]] = []
    pieces: list[tuple[int, float, float]] = []
    for start, stop in pairwise(np.unique(trial[["start", "stop"]])):
        while waiting and waiting[-1][1]["start"] <= start:
            index, event = waiting.pop()
            heapq.heappush(active, (-event["start"], event["stop"], index))
        while active and active[0][1] <= start:
            heapq.heappop(active)
        if active:
            continues = pieces and pieces[-1][0] == active[0][2]
            pieces.append((active[0][2], pieces.pop()[1] if continues else start, stop))
    return (events[index] | {"start": start, "stop": stop} for index, start, stop in pieces)
