"""Temporal drivers of liking: is liking higher or lower while an attribute is dominant?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    TRIAL_KEY,
    LikingTrials,
    Note,
    Result,
    TdsTrials,
    listing,
    require,
    require_range,
)
from tdscore.liking.panels import pair_tasks, same_names
from tdscore.stats.testing import holm

_N_INTERVALS = 200
_FEWEST_PANELISTS = 3


@dataclass(frozen=True, eq=False)
class LikingDrivers(Result):
    """`drivers`: attribute, n_panelists, effect, lower, upper, p, p_adjusted, direction."""

    drivers: pd.DataFrame
    n_panelists: int


def liking_drivers(
    tds: TdsTrials, tl: LikingTrials, *, products: Sequence[str] | None = None, alpha: float = 0.05
) -> LikingDrivers:
    """Return liking while each attribute is dominant, minus the panelist's mean for that product.

    Tastings that recorded both tasks at once are paired one to one. Separate tastings are paired
    through each panelist's mean curves in normalized time, which weakens every effect.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    tds, tl = same_names(tds, tl)
    both = tds.trials.merge(tl.trials, on=TRIAL_KEY)
    same_length = np.abs(both["duration_x"] - both["duration_y"]) < 0.01
    at_once = len(both) and same_length.all() and both["duration_x"].nunique() > 1
    person_of = {name: name for name in tds.people}
    if at_once:
        tasting = [d.trials["panelist"] + "/" + d.trials["replicate"] for d in (tds, tl)]
        person_of = dict(zip(tasting[0], tds.trials["panelist"], strict=True))
        tds, tl = tds.with_units(panelist=tasting[0]), tl.with_units(panelist=tasting[1])
    pairing = pair_tasks(tds, tl, _N_INTERVALS, products)

    cells = []
    for panel in (p.of(p.did_tds & p.did_tl) for p in pairing.panels):
        deviation = (
            panel.liking
            - panel.rated * (panel.liking.sum(axis=1) / panel.rated.sum(axis=1))[:, None]
        )
        people = [person_of[name] for name in panel.panelists]
        gain, time = (
            pd.DataFrame(np.einsum("pta,pt->pa", panel.tds, curve), columns=pairing.attributes)
            .groupby(people)
            .sum()
            for curve in (deviation, panel.rated)
        )
        cells.append(gain / time.where(time > 1e-6))
    effects = pd.concat(cells).groupby(level=0).mean()
    require(len(effects), "No panelist did both TDS and temporal liking on one product.")

    n, mean = effects.count(), effects.mean()
    error = effects.sem().where(n >= _FEWEST_PANELISTS)
    margin = special.stdtrit(n - 1, 1 - alpha / 2) * error
    p = 2 * special.stdtr(n - 1, -mean.abs().round(9) / error.round(9))
    drivers = pd.DataFrame(
        {"n_panelists": n, "effect": mean, "lower": mean - margin, "upper": mean + margin, "p": p}
    )
    drivers["p_adjusted"] = holm(p.to_numpy())
    direction = np.where(mean > 0, "raises liking", "lowers liking")
    drivers["direction"] = np.where(drivers["p_adjusted"] < alpha, direction, "not shown")
    drivers = drivers.sort_values("effect", ascending=False).rename_axis("attribute").reset_index()

    up, down = (
        drivers["attribute"][drivers["direction"] == d] for d in ("raises liking", "lowers liking")
    )
    clauses = [
        f"{word} with {listing(names)}"
        for word, names in (("higher", up), ("lower", down[::-1]))
        if len(names)
    ]
    separate = Note(
        "TDS and liking come from separate tastings. That weakens every effect, and an attribute "
        "can take the sign of others that peak at the same time."
    )
    return LikingDrivers(
        drivers,
        len(effects),
        finding=f"Liking is {', and '.join(clauses)}."
        if clauses
        else "No attribute is shown to drive liking.",
        method=(
            "For each panelist and product, the time-weighted liking while an attribute was "
            "dominant was centred on their mean liking, from the first rating on, in normalized "
            "time. These were averaged within panelist and tested against 0 across panelists "
            f"(t test, Holm's adjustment, α = {alpha:g})."
        ),
        settings={"alpha": alpha, "simultaneous": bool(at_once)},
        notes=pairing.notes if at_once else (*pairing.notes, separate),
    )
