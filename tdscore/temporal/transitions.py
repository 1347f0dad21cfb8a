"""Which attribute follows which."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Result, TdsTrials, called, codes_of
from tdscore.temporal.curves import usable

START, STOP = "(start)", "(stop)"


@dataclass(frozen=True, eq=False)
class Transitions(Result):
    """`transitions`: source, target, count, probability. `states`: state, share_of_trials."""

    transitions: pd.DataFrame
    states: pd.DataFrame
    n_trials: int


def distinct_clicks(tds: TdsTrials) -> pd.DataFrame:
    """Return the events without repeats of the attribute that was already dominant."""
    steps = tds.events[["trial", "attribute"]]
    return tds.events[(steps != steps.shift()).any(axis=1)]


def attribute_transitions(tds: TdsTrials, product: str) -> Transitions:
    """Return the share of departures from each attribute that go to each other, or to the stop."""
    tds, notes = usable(tds, [product])
    clicks, states = distinct_clicks(tds), np.array([START, *tds.attributes, STOP], dtype=object)
    state = pd.Series(codes_of(clicks["attribute"], tds.attributes) + 1, clicks.index)
    by_trial = state.groupby(clicks["trial"])
    counts = np.zeros((len(states), len(states)), dtype=int)
    np.add.at(counts, (0, by_trial.first()), 1)
    np.add.at(counts, (state, by_trial.shift(-1, fill_value=len(states) - 1)), 1)
    source, target = np.nonzero(counts)
    seen = counts[source, target]
    transitions = pd.DataFrame({"source": states[source], "target": states[target], "count": seen})
    transitions["probability"] = seen / counts.sum(axis=1)[source]
    used = clicks.groupby("attribute")["trial"].nunique().reindex(tds.attributes, fill_value=0)

    opening, closing = counts[0].argmax(), counts[:, -1].argmax()
    finding = (
        f"{called('product', product)} most often opens with {states[opening]} "
        f"({counts[0, opening] / len(tds):.0%} of trials) and closes with {states[closing]} "
        f"({counts[closing, -1] / len(tds):.0%})."
    )
    if (between := counts[1:-1, 1:-1]).any():
        first, then = np.unravel_index(between.argmax(), between.shape)
        finding += f" The commonest change is from {states[first + 1]} to {states[then + 1]}."
    return Transitions(
        transitions,
        pd.DataFrame({"state": states, "share_of_trials": [1, *(used / len(tds)), 1]}),
        len(tds),
        finding=finding,
        method=(
            "Repeated clicks on one attribute were collapsed, and start and stop added. Each "
            "transition's count was divided by all departures from its first state."
        ),
        settings={"product": product},
        notes=tuple(notes),
    )
