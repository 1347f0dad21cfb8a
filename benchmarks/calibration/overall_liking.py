"""Simulated overall liking, from the people who did a TDS or TCATA task."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from tdscore.data import AttributeTrials, LikingScores, Study
from tdscore.demo import Design, simulate_tds
from tdscore.stats.resampling import stream


def with_overall_liking(
    tds: AttributeTrials, worth: Mapping[str, float], seed: int, product_spread: float = 0.7
) -> LikingScores:
    """Score each product from 1 to 9, by what each person perceived in it.

    An attribute that fills a whole tasting adds its `worth`. People have levels of their own, and
    products have other causes of liking, with an SD of `product_spread`.
    """
    rng, trials, events = stream(seed, "overall liking"), tds.trials, tds.events
    felt = (events["stop"] - events["start"]) * events["attribute"].map(worth).fillna(0)
    by_trial = felt.groupby(events["trial"]).sum().reindex(trials.index, fill_value=0)
    mood = (by_trial / trials["duration"]).groupby([trials["product"], trials["panelist"]]).mean()
    cells = mood.rename("score").reset_index()
    cells["score"] += rng.normal(5 - mood.mean(), 1, len(cells))
    for column, spread in (("product", product_spread), ("panelist", 0.8)):
        codes, names = pd.factorize(cells[column])
        cells["score"] += rng.normal(0, spread, len(names))[codes]
    cells["score"] = cells["score"].round().clip(1, 9)
    return LikingScores(cells.rename(columns={"panelist": "consumer"}))


def rated_overall(
    worth: Mapping[str, float], other_causes: float = 0.7, **design: Any
) -> Callable[[int], Study]:
    """Return a scenario's `make`, for a study of TDS and overall liking alone."""

    def make(seed: int) -> Study:
        tds = simulate_tds(Design(seed=seed, **design))
        return Study("Simulated", tds, liking=with_overall_liking(tds, worth, seed, other_causes))

    return make
