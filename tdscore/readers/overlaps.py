"""Spells into events: one at a time, or for TCATA one at a time of each attribute."""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import require
from tdscore.readers.identities import Reading
from tdscore.readers.spells import TWO_TRIALS, Spells

# Rounding and slow releases overlap for a few percent of the time; TCATA for about half of it.
PERVASIVE = 0.2
_BRIEF = 0.03
_OVERLAP_ADVICE = {
    "tds": "Several attributes are on at once for {share:.0%} of the time, so this is TCATA "
    "data. Import it as that kind (in Python, read_tcata).",
    "tl": "Several scores stand at once for {share:.0%} of the time.",
}


def overlap_share(spells: pd.DataFrame) -> float:
    """Return the time that spells spend on top of others, as a share of the time they cover."""
    lasting = spells[spells["stop"] > spells["start"]].sort_values(["trial", "start"])
    doubled = _doubled(lasting, ["trial"]).sum()
    covered = (lasting["stop"] - lasting["start"]).sum() - doubled
    return min(1.0, doubled / covered) if covered > 0 else 0.0


def _reach(spells: pd.DataFrame, within: list[str]) -> pd.Series:
    """Return the latest stop of the spells before each one, which are in order of start."""
    return spells.groupby(within)["stop"].cummax().groupby([spells[c] for c in within]).shift()


def _doubled(spells: pd.DataFrame, within: list[str]) -> pd.Series:
    return (
        (np.minimum(_reach(spells, within), spells["stop"]) - spells["start"])
        .clip(lower=0)
        .fillna(0)
    )


def _lasting(reading: Reading, read: Spells) -> pd.DataFrame:
    spells = read.spells.sort_values(["trial", "start", "stop", "value"])
    empty = spells["stop"] <= spells["start"]
    reading.repair("Selections that last no time, dropped", spells["row"][empty])
    require(not empty.all(), "No trial has a selection that lasts any time.")
    return spells[~empty]


def to_ticks(reading: Reading, read: Spells) -> pd.DataFrame:
    """Drop spells of no length, and join those of one attribute that touch or overlap."""
    spells, own = _lasting(reading, read), ["trial", "value"]
    doubled = _doubled(spells, own)
    reading.table.refuse(
        np.isin(np.arange(len(reading.table)), spells["row"][doubled > 0])
        & (doubled.sum() > _BRIEF * (spells["stop"] - spells["start"]).sum()),
        [reading.plan.column("panelist")],
        f"has an attribute ticked twice at once. {TWO_TRIALS}",
    )
    reading.repair("Ticks of an attribute that was already on, joined", spells["row"][doubled > 0])
    opens = ~(spells["start"] <= _reach(spells, own))
    run = opens.groupby([spells[column] for column in own]).cumsum().rename("run")
    joined = spells.groupby([*own, run]).agg({"start": "min", "stop": "max"}).reset_index()
    return joined.sort_values(["trial", "start", "stop", "value"])


def to_events(reading: Reading, read: Spells) -> pd.DataFrame:
    """Drop spells of no length, let the newer of two overlapping ones win, and note both."""
    spells = _lasting(reading, read)
    doubled = _doubled(spells, ["trial"])
    if doubled.any():
        share = overlap_share(spells)
        has_replicates = reading.plan.columns.keys() & {"replicate", "session"}
        advice = "" if has_replicates else f" {TWO_TRIALS}"
        require(share <= PERVASIVE, _OVERLAP_ADVICE[reading.plan.kind].format(share=share) + advice)
        reading.repair("Brief overlaps, won by the newer selection", spells["row"][doubled > 0])
        tangled = spells["trial"].isin(spells["trial"][doubled > 0])
        pieces = [
            piece for _, trial in spells[tangled].groupby("trial") for piece in _newest_wins(trial)
        ]
        spells = pd.concat([spells[~tangled], pd.DataFrame(pieces)]).sort_values(["trial", "start"])
    return spells.drop(columns="row")


def _newest_wins(trial: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Sweep one trial. Of two spells that start together the shorter came first, so it wins."""
    spells = trial.to_dict("records")
    waiting = list(enumerate(spells))[::-1]
    active: list[tuple[float, float, int]] = []
    pieces: list[tuple[int, float, float]] = []
    for start, stop in pairwise(np.unique(trial[["start", "stop"]])):
        while waiting and waiting[-1][1]["start"] <= start:
            index, spell = waiting.pop()
            heapq.heappush(active, (-spell["start"], spell["stop"], index))
        while active and active[0][1] <= start:
            heapq.heappop(active)
        if active:
            continues = pieces and pieces[-1][0] == active[0][2]
            pieces.append((active[0][2], pieces.pop()[1] if continues else start, stop))
    return (spells[index] | {"start": start, "stop": stop} for index, start, stop in pieces)
