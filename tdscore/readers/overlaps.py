"""Spells into events that never overlap."""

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
_PERVASIVE = 0.2
_OVERLAP_ADVICE = {
    "tds": "Several attributes are on at once for {share:.0%} of the time, so this is TCATA "
    "data. tdscore reads TDS, in which one attribute is dominant at a time.",
    "tl": "Several scores stand at once for {share:.0%} of the time.",
}


def to_events(reading: Reading, read: Spells) -> pd.DataFrame:
    """Drop spells of no length, let the newer of two overlapping ones win, and note both."""
    spells = read.spells.sort_values(["trial", "start", "stop", "value"])
    empty = spells["stop"] <= spells["start"]
    reading.repair("Selections that last no time, dropped", spells["row"][empty])
    spells = spells[~empty]

    reach = spells.groupby("trial")["stop"].cummax().groupby(spells["trial"]).shift()
    doubled = (np.minimum(reach, spells["stop"]) - spells["start"]).clip(lower=0).fillna(0)
    if doubled.any():
        share = min(1, doubled.sum() / ((spells["stop"] - spells["start"]).sum() - doubled.sum()))
        has_replicates = reading.plan.columns.keys() & {"replicate", "session"}
        advice = "" if has_replicates else f" {TWO_TRIALS}"
        require(
            share <= _PERVASIVE, _OVERLAP_ADVICE[reading.plan.kind].format(share=share) + advice
        )
        reading.repair("Brief overlaps, won by the newer selection", spells["row"][doubled > 0])
        tangled = spells["trial"].isin(spells["trial"][doubled > 0])
        pieces = [
            piece for _, trial in spells[tangled].groupby("trial") for piece in _newest_wins(trial)
        ]
        spells = pd.concat([spells[~tangled], pd.DataFrame(pieces)]).sort_values(["trial", "start"])

    require(len(spells), "No trial has a selection that lasts any time.")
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
