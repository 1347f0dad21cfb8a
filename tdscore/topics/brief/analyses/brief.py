"""The changes that would raise a product's liking most, from whatever a study has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    DataError,
    Progress,
    Result,
    Study,
    analysis,
    listing,
    no_progress,
    require,
)
from tdscore.topics.brief.analyses import answers, models, wording
from tdscore.topics.brief.analyses.evidence import (
    CATA,
    DURATIONS,
    JAR,
    OVER_TIME,
    PROFILE,
    PROFILES,
    SHARES,
    Evidence,
)
from tdscore.topics.brief.analyses.weighing import advised, judged
from tdscore.topics.consumers.analyses.cata_counts import ideal_of
from tdscore.topics.consumers.analyses.cata_lift import cata_lift
from tdscore.topics.consumers.analyses.complaints import jar_shares
from tdscore.topics.consumers.analyses.penalties import penalty_analysis
from tdscore.topics.prediction.analyses.reservoir import fit_reservoir_with_check
from tdscore.topics.prefmap.analyses.attributes import attribute_drivers
from tdscore.topics.prefmap.analyses.conditions import comparable
from tdscore.topics.prefmap.analyses.drivers import sensory_drivers

Datasets = Mapping[str, Any]
"""The data set, or None, for each of `NEEDS`."""
Run = Callable[..., Any]

# What each source describes, and the liking that it explains.
PAIRS = {
    OVER_TIME: ("tds|tcata", "tl"),
    PROFILE: ("qda", "liking"),
    DURATIONS: ("tds|tcata", "liking"),
    SHARES: ("cata", "liking"),
    JAR: ("jar", "liking"),
    CATA: ("cata", "liking"),
}
NEEDS = tuple(dict.fromkeys(need for pair in PAIRS.values() for need in pair))
_PLS_COMPONENTS = 2
NO_SOURCE = (
    "A brief needs liking with QDA, TDS, TCATA, JAR or CATA, or temporal liking with TDS or TCATA."
)


@dataclass(frozen=True, eq=False)
class Brief(Result):
    """`changes` has up to three rows, the one worth most first: attribute, direction (more, less),
    phase (whole, early, middle, late), gain, lower, upper (a 95% interval, in points of liking),
    evidence (the sources that support it), example (a product that has the level), source (which
    gave the numbers), level, target, is_upper_bound, p_adjusted.

    `considered` has every source's changes, each with a verdict. `sources`: source, size, doubt.
    `levels`: source, attribute, phase, product, level.
    """

    changes: pd.DataFrame
    considered: pd.DataFrame
    sources: pd.DataFrame
    levels: pd.DataFrame
    product: str


@analysis
def reformulation_brief(
    study: Study,
    product: str,
    benchmark: str | None = None,
    *,
    n_networks: int = 16,
    n_resamples: int = 100,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Brief:
    """Advise up to three changes to `product`, from the first data set of each kind in `study`.

    A change goes to the level of a rated product, or to that of the `benchmark`. `n_networks`,
    `n_resamples`, `seed` and `progress` are those of `fit_reservoir`.
    """
    require(isinstance(study, Study), "A brief takes a study, such as read_files gives.")
    datasets = {
        need: next((d for d in study.datasets.values() if d.kind in need.split("|")), None)
        for need in NEEDS
    }
    training = {"n_networks": n_networks, "n_resamples": n_resamples, "seed": seed}
    return brief_of(datasets, product, benchmark, training | {"progress": progress}, _directly)


def _directly(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)


def sources_in(datasets: Datasets) -> list[str]:
    possible = [name for name, pair in PAIRS.items() if all(datasets[n] is not None for n in pair)]
    spare = [name for name in PROFILES if name in possible][1:]
    return [name for name in possible if name not in spare]


def samples_in(datasets: Datasets) -> list[str]:
    """Return the samples that some source describes, those that nobody rated first."""
    described, rated = [], set()
    for source in sources_in(datasets):
        data, liking = (datasets[need] for need in PAIRS[source])
        if source in PROFILES:
            data, liking = comparable(data, liking)
        ideal = ideal_of(data)
        if source not in (CATA, SHARES) and ideal in liking.samples:
            ideal = None  # It was tasted, so it is a product of that name.
        described += [name for name in data.samples if name != ideal]
        rated |= {*liking.samples}
    return sorted(dict.fromkeys(described), key=lambda name: name in rated)


def brief_of(
    datasets: Datasets, product: str, benchmark: str | None, training: Mapping[str, Any], run: Run
) -> Brief:
    """Call each part through `run`, so that a page shares the other pages' results."""
    require(sources_in(datasets), NO_SOURCE)
    known = samples_in(datasets)
    for name in (product, benchmark or product):
        require(
            name in known, f"No product named {name} is described. Choose from {listing(known)}."
        )
    require(product != benchmark, "The benchmark must be another product.")
    sources, widths = [], {}
    for source in sources_in(datasets):
        data, liking = (datasets[need] for need in PAIRS[source])
        scores = liking.events if source == OVER_TIME else liking.ratings
        widths[source] = float(np.ptp(scores["score"]))
        try:
            sources.append(_evidence(source, data, liking, (product, benchmark), training, run))
        except DataError as refusal:
            sources.append(Evidence(source, doubt=str(refusal)))
    considered = judged(sources)
    changes = advised(considered, widths)
    levels = pd.concat([one.levels.assign(source=one.source) for one in sources], ignore_index=True)
    return Brief(
        changes,
        considered,
        pd.DataFrame([{"source": s.source, "size": s.size, "doubt": s.doubt} for s in sources]),
        levels,
        product,
        outcome=wording.outcome_of(changes, considered, sources, product, benchmark, widths),
        method=wording.method_of(considered, sources),
        notes=wording.notes_of(changes, considered, levels, sources, product),
    )


def _evidence(
    source: str,
    data: Any,
    liking: Any,
    products: tuple[str, str | None],
    training: Mapping[str, Any],
    run: Run,
) -> Evidence:
    if source == OVER_TIME:
        checked = run(fit_reservoir_with_check, data, liking, **training)
        return run(models.over_time, checked, *products)
    if source in PROFILES:
        drivers = run(sensory_drivers, data, liking, _PLS_COMPONENTS)
        shapes = run(attribute_drivers, data, liking)
        return run(models.from_profile, source, data, liking, drivers, shapes, *products)
    if source == JAR:
        penalties = run(penalty_analysis, data, liking)
        return run(answers.from_complaints, run(jar_shares, data), penalties, *products)
    return run(answers.from_ticks, data, liking, run(cata_lift, data, liking), *products)
