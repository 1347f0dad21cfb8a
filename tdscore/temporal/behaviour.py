"""How panelists use the task: delay, clicks, attributes and repeatability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Note, Result, TdsTrials, called
from tdscore.temporal.curves import usable
from tdscore.temporal.grid import panelist_cells, trial_states
from tdscore.temporal.similarity import similarity, state_weights
from tdscore.temporal.transitions import distinct_clicks

_N_INTERVALS = 10


@dataclass(frozen=True, eq=False)
class PanelistBehaviour(Result):
    """`panelists`: panelist, n_trials, first_click, duration, clicks, attributes, repeatability.

    `between_panelists` is the similarity of two panelists on one product, to judge that by.
    """

    panelists: pd.DataFrame
    between_panelists: float


def trial_behaviour(tds: TdsTrials) -> pd.DataFrame:
    """Return each trial's first-click delay, duration, changes of attribute and attributes used."""
    clicks = distinct_clicks(tds).groupby("trial")
    return pd.DataFrame(
        {
            "first_click": clicks["start"].min(),
            "duration": tds.trials["duration"],
            "clicks": clicks.size(),
            "attributes": clicks["attribute"].nunique(),
        }
    )


def panelist_behaviour(tds: TdsTrials) -> PanelistBehaviour:
    """Average each panelist's trials. Repeatability is the similarity of successive replicates."""
    tds, notes = usable(tds)
    panelist = tds.trials["panelist"]
    panelists = trial_behaviour(tds).groupby(panelist).mean().reindex(tds.people)
    panelists.insert(0, "n_trials", panelist.value_counts())

    states, weights = trial_states(tds, _N_INTERVALS), state_weights(tds, None)
    cell, product = panelist_cells(tds)[1], pd.factorize(tds.trials["product"])[0]
    order = np.lexsort((tds.trials["replicate"], cell))
    first, second = order[:-1], order[1:]
    alike = similarity(states[first], states[second], "euclidean", weights)
    is_replicate = cell[first] == cell[second]
    is_neighbour = ~is_replicate & (product[first] == product[second])
    own = pd.Series(alike[is_replicate]).groupby(panelist.to_numpy()[first[is_replicate]]).mean()
    panelists["repeatability"] = own
    between = float(alike[is_neighbour].mean()) if is_neighbour.any() else np.nan

    typical = panelists.median()
    finding = (
        f"The typical panelist first clicks after {typical['first_click']:.1f} s and makes "
        f"{typical['clicks']:.1f} selections of {typical['attributes']:.1f} attributes. "
        f"{called('panelist', panelists['first_click'].idxmax())} is slowest to start "
        f"({panelists['first_click'].max():.1f} s)."
    )
    if own.empty:
        notes.append(Note("Repeatability needs two replicates of a product by one panelist."))
    elif np.isfinite(between):
        finding += (
            f" A panelist's replicates have a similarity of {own.mean():.2f}, against "
            f"{between:.2f} between panelists."
        )
    return PanelistBehaviour(
        panelists.rename_axis("panelist").reset_index(),
        between,
        finding=finding,
        method=(
            "Delay to the first click, duration, selections (repeats collapsed) and attributes "
            "used were averaged over each panelist's trials. Repeatability is the mean similarity "
            f"index (R = {_N_INTERVALS}) between successive replicates of a product."
        ),
        settings={"n_intervals": _N_INTERVALS},
        notes=tuple(notes),
    )
