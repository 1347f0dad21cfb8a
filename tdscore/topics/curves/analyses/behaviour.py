"""How panelists use the task: delay, clicks, attributes and repeatability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import AttributeTrials, Note, Result, analysis, codes_of, described
from tdscore.methods.similarity import similarity, state_weights
from tdscore.stats.anova import product_effect
from tdscore.stats.grid import in_blocks, panelist_cells, trial_states
from tdscore.topics.curves.analyses.transitions import distinct_clicks
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest, named, product_range

_N_INTERVALS = 10


@dataclass(frozen=True, eq=False)
class PanelistBehaviour(Result):
    """`panelists`: panelist, n_trials, first_click, duration, clicks, attributes, repeatability.

    `between_panelists` is the similarity of two panelists on one product, to judge that by.
    """

    panelists: pd.DataFrame
    between_panelists: float


def trial_behaviour(tds: AttributeTrials) -> pd.DataFrame:
    """Return each trial's first-click delay, duration, changes of attribute and attributes used."""
    clicks = distinct_clicks(tds).groupby("trial")
    return pd.DataFrame(
        {
            "first_click": tds.first_clicks,
            "duration": tds.trials["duration"],
            "clicks": clicks.size().reindex(tds.trials.index, fill_value=0),
            "attributes": clicks["attribute"].nunique().reindex(tds.trials.index, fill_value=0),
        }
    )


def delay_notes(tds: AttributeTrials, time: str, alpha: float) -> list[Note]:
    """Warn where products are first answered at different times, which moves every attribute."""
    if time == "from_first_click":
        return []
    cells, cell = panelist_cells(tds)
    effect = product_effect(
        pd.DataFrame(tds.first_clicks).groupby(cell).mean().to_numpy(),
        codes_of(cells["product"], tds.products),
        codes_of(cells["panelist"], tds.people),
        alpha,
    )
    if not effect.p[0] < alpha:
        return []
    delays = product_range(pd.Series(effect.means[:, 0], tds.products), 1, " s")
    return [
        Note(
            f"The mean wait for the first click {delays}. That alone can make products differ "
            "here, unless time is counted from the first click."
        )
    ]


def _neighbours(tds: AttributeTrials) -> pd.DataFrame:
    """Compare each trial with the product's next: the panelist's own replicate, or another's."""
    cell, product = panelist_cells(tds)[1], pd.factorize(tds.trials["product"])[0]
    order = np.lexsort((tds.trials["replicate"], cell))
    is_same_product = product[order[:-1]] == product[order[1:]]
    first, second = order[:-1][is_same_product], order[1:][is_same_product]
    states = trial_states(tds, _N_INTERVALS)
    weights = state_weights(np.ones(len(tds.attributes)), can_overlap=tds.ALLOWS_OVERLAP)
    return pd.DataFrame(
        {
            "panelist": tds.trials["panelist"].to_numpy()[first],
            "is_replicate": cell[first] == cell[second],
            "similarity": similarity(states[first], states[second], "euclidean", weights),
        }
    )


@analysis
def panelist_behaviour(tds: AttributeTrials) -> PanelistBehaviour:
    """Average each panelist's trials. Repeatability is the similarity of successive replicates.

    `tds` holds TDS or TCATA trials.
    """
    tds, notes = usable(tds)
    panelist = tds.trials["panelist"]
    panelists = trial_behaviour(tds).groupby(panelist).mean().reindex(tds.people)
    panelists.insert(0, "n_trials", panelist.value_counts())

    product = codes_of(tds.trials["product"], tds.products)
    n_values = 4 * _N_INTERVALS * len(tds.attributes) * int(np.bincount(product).max())
    pairs = pd.concat(_neighbours(part) for _, part, _ in in_blocks(tds, product, n_values))
    own = pairs[pairs["is_replicate"]].groupby("panelist")["similarity"].mean()
    panelists["repeatability"] = own
    between = float(pairs["similarity"][~pairs["is_replicate"]].mean())

    typical = panelists.median()
    details = []
    if own.empty:
        notes.append(Note("Repeatability needs two replicates of a product by one panelist."))
    elif np.isfinite(between):
        details.append(
            f"A panelist's replicates have a similarity of {own.mean():.2f}, against "
            f"{between:.2f} between panelists."
        )
    if len(slowest := highest(panelists["first_click"], 1)) < len(panelists):
        wait = panelists["first_click"].max()
        details.append(f"The longest mean wait is {wait:.1f} s, for {named('panelist', slowest)}.")
    return PanelistBehaviour(
        panelists.rename_axis("panelist").reset_index(),
        between,
        outcome=described(
            f"The typical panelist starts after {typical['first_click']:.1f} s, and makes "
            f"{typical['clicks']:.1f} selections of {typical['attributes']:.1f} attributes.",
            *details,
            method="Medians over panelists",
        ),
        method=(
            "Delay to the first click, duration, selections (repeats collapsed) and attributes "
            "used were averaged over each panelist's trials. Repeatability is the mean similarity "
            f"index (R = {_N_INTERVALS}) between successive replicates of a product."
        ),
        notes=tuple(notes),
    )
