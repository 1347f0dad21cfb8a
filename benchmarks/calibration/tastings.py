"""Simulated TDS and temporal liking, with the nuisances that real studies have.

Each nuisance takes a study and returns one in which the same things are true, or false, as before.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, LikingTrials, Study, TdsTrials, Trials
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.stats.resampling import stream

Task = TypeVar("Task", bound=Trials)
Nuisance = Callable[[Study, int], Study]


def tastings(seed: int, **design: Any) -> Study:
    """Six products × 24 panelists × 2 replicates, unless `design` gives other fields of `Design`.

    `link=0` makes liking unrelated to the TDS, and `product_spread=0` the products identical.
    """
    planned = replace(Design(n_products=6, seed=seed), **design)
    return Study("Simulated", *_simulated(planned))


@lru_cache(maxsize=256)
def _simulated(design: Design) -> tuple[TdsTrials, LikingTrials]:
    """Neighbouring scenarios put different nuisances on the same studies."""
    return simulate_tds(design), simulate_tl(design)


def tasks(study: Study) -> tuple[TdsTrials, LikingTrials]:
    """Return the files' own data, since `study.tds` would join them anew after each nuisance."""
    by_kind = {source.data.kind: source.data for source in study.sources}
    tds, tl = by_kind["tds"], by_kind["tl"]
    assert isinstance(tds, TdsTrials) and isinstance(tl, LikingTrials)
    return tds, tl


def _with_tasks(study: Study, tds: TdsTrials, tl: LikingTrials) -> Study:
    return Study(study.name, tds, tl, settings=study.settings)


def _of_each_event(data: Trials, column: str, values: FloatArray) -> FloatArray:
    """Spread one value per product or panelist over the events."""
    codes = pd.factorize(data.trials[column], sort=True)[0]
    return values[codes][data.events["trial"]]


def _rescored(study: Study, scores: FloatArray) -> Study:
    tds, tl = tasks(study)
    events = tl.events.assign(score=np.clip(np.round(scores), 1, 9))
    return _with_tasks(study, tds, replace(tl, events=events))


def first_click_delay(study: Study, seed: int) -> Study:
    """Each product is first answered up to 30% of the way through, in both tasks alike."""
    tds, tl = tasks(study)
    delays = stream(seed, "delays").uniform(0, 0.3, len(tds.products))

    def delayed(data: Task) -> Task:
        delay = _of_each_event(data, "product", delays)
        length = data.trials["duration"].to_numpy()[data.events["trial"]]
        moved = {
            end: np.minimum(delay * length + (1 - delay) * data.events[end], length)
            for end in ("start", "stop")
        }
        return replace(data, events=data.events.assign(**moved))

    return _with_tasks(study, delayed(tds), delayed(tl))


def fading_liking(study: Study, seed: int) -> Study:
    """Every product loses three points of liking from start to stop."""
    tl = tasks(study)[1]
    elapsed = tl.events["start"] / tl.trials["duration"].to_numpy()[tl.events["trial"]]
    return _rescored(study, tl.events["score"] + 1.5 - 3 * elapsed)


def unrelated_liking_differences(study: Study, seed: int) -> Study:
    """Products differ in liking, for reasons that the TDS does not show."""
    tl = tasks(study)[1]
    offsets = stream(seed, "offsets").normal(0, 0.8, len(tl.products))
    return _rescored(study, tl.events["score"] + _of_each_event(tl, "product", offsets))


def two_sips(study: Study, seed: int) -> Study:
    """The replicates become sips, so each product's two samples resemble each other."""

    def as_sips(data: Task) -> Task:
        return data.with_units(condition="Sip " + data.trials["replicate"], replicate="1")

    tds, tl = tasks(study)
    return _with_tasks(study, as_sips(tds), as_sips(tl))


def scale_use(study: Study, seed: int) -> Study:
    """Panelists differ in the level and the range of their ratings."""
    tl, rng = tasks(study)[1], stream(seed, "scale use")
    level = _of_each_event(tl, "panelist", rng.normal(0, 1, len(tl.people)))
    width = _of_each_event(tl, "panelist", rng.lognormal(0, 0.4, len(tl.people)))
    return _rescored(study, 5 + level + width * (tl.events["score"] - 5))


def incomplete_blocks(study: Study, seed: int) -> Study:
    """Each panelist tastes a random two thirds of the products."""
    tds, tl = tasks(study)
    order = stream(seed, "blocks").random((len(tds.people), len(tds.products))).argsort(axis=1)
    is_served = pd.DataFrame(order < 2 / 3 * len(tds.products), tds.people, tds.products).stack()

    def served(data: Task) -> Task:
        return data.take(is_served[pd.MultiIndex.from_frame(data.trials[["panelist", "product"]])])

    return _with_tasks(study, served(tds), served(tl))


def with_nuisances(*nuisances: Nuisance, **design: Any) -> Callable[[int], Study]:
    """Return a scenario's `make`. Liking is in whole numbers whatever the nuisances."""

    def make(seed: int) -> Study:
        study = tastings(seed, **design)
        for nuisance in nuisances:
            study = nuisance(study, seed)
        return study

    return make
