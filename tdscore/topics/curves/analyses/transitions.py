"""Which attribute follows which."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    Outcome,
    Result,
    analysis,
    called,
    codes_of,
    described,
    in_a_headline,
    listing,
    require,
)
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest

START, STOP = "(start)", "(stop)"


@dataclass(frozen=True, eq=False)
class Transitions(Result):
    """`transitions`: source, target, count, probability.

    `states`: state, share_of_trials, mean_time; when it is first chosen, in normalized time.
    """

    transitions: pd.DataFrame
    states: pd.DataFrame
    n_trials: int


def distinct_clicks(tds: AttributeTrials) -> pd.DataFrame:
    """Return the events without repeats of the attribute that was already dominant."""
    if tds.ALLOWS_OVERLAP:
        return tds.events
    steps = tds.events[["trial", "attribute"]]
    return tds.events[(steps != steps.shift()).any(axis=1)]


@analysis
def attribute_transitions(tds: AttributeTrials, product: str) -> Transitions:
    """Return the share of departures from each attribute that go to each other, or to the stop.

    `product` names one product of the trials in `tds`.
    """
    require(not tds.ALLOWS_OVERLAP, "Transitions need TDS, where one attribute follows another.")
    tds, notes = usable(tds, [product])
    clicks, states = distinct_clicks(tds), np.array([START, *tds.attributes, STOP], dtype=object)
    state = pd.Series(codes_of(clicks["attribute"], tds.attributes) + 1, clicks.index)
    by_trial = state.groupby(clicks["trial"])
    counts = np.zeros((len(states), len(states)), dtype=int)
    np.add.at(counts, (0, by_trial.first()), 1)
    np.add.at(counts, (state, by_trial.shift(-1, fill_value=len(states) - 1)), 1)
    counts[0, -1] = len(tds) - by_trial.ngroups  # Trials of excluded attributes alone.
    source, target = np.nonzero(counts)
    seen = counts[source, target]
    transitions = pd.DataFrame({"source": states[source], "target": states[target], "count": seen})
    transitions["probability"] = seen / counts.sum(axis=1)[source]
    used = clicks.groupby("attribute")["trial"].nunique().reindex(tds.attributes, fill_value=0)
    firsts = clicks.drop_duplicates(["trial", "attribute"])
    elapsed = firsts["start"] / tds.trials["duration"].to_numpy()[firsts["trial"]]
    mean_time = elapsed.groupby(firsts["attribute"]).mean().reindex(tds.attributes)

    return Transitions(
        transitions,
        pd.DataFrame(
            {
                "state": states,
                "share_of_trials": [1, *(used / len(tds)), 1],
                "mean_time": [0, *mean_time, 1],
            }
        ),
        len(tds),
        outcome=_description(product, pd.DataFrame(counts, states, states)),
        method=(
            "Repeated clicks on one attribute were collapsed, and start and stop added. Each "
            "transition's count was divided by all departures from its first state."
        ),
        notes=tuple(notes),
    )


def _description(product: str, counts: pd.DataFrame) -> Outcome:
    """Describe the commonest first and last attributes, and the commonest change."""
    n_trials, attributes = counts.loc[START].sum(), counts.index[1:-1]
    opening, closing = counts.loc[START, attributes], counts.loc[attributes, STOP]
    if not opening.any():
        return described(f"Only excluded attributes were chosen for {called('product', product)}.")

    changes = counts.loc[attributes, attributes].stack()
    top = [f"from {first} to {then}" for first, then in highest(changes)]
    commonest = (
        f"The commonest {'change is' if len(top) == 1 else 'changes are'} {listing(top, 2)}."
    )
    return described(
        in_a_headline(
            lambda n: (
                f"{called('product', product)} most often opens with "
                f"{listing(highest(opening), n)}, and closes with {listing(highest(closing), n)}."
            )
        ),
        f"That is in {opening.max() / n_trials:.0%} and {closing.max() / n_trials:.0%} of trials.",
        commonest if changes.any() else "",
    )
