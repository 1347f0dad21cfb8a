"""The Curves page: differences between curves, durations, and drivers of liking."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import (
    Nuisance,
    fading_liking,
    first_click_delay,
    incomplete_blocks,
    scale_use,
    tasks,
    two_sips,
    unrelated_liking_differences,
    with_nuisances,
)
from tdscore.data import BoolArray, Claim, Study, Trials, codes_of
from tdscore.stats.resampling import stream

_COMPARISONS = ("differences", "durations")
_N_QUICK = 3


def _from_the_first_click(study: Study, seed: int) -> Study:
    """A delay really does shorten every attribute, except on this clock."""
    clock = {"time": "from_first_click", "duration_time": "from_first_click"}
    return study.changed(settings={"curves": clock})


def _personal_quirks(study: Study, seed: int) -> Study:
    """Each panelist often finds an attribute of their own in each product, in every replicate."""
    (tds, tl), rng = tasks(study), stream(seed, "quirks")
    cell = tds.trials.groupby(["product", "panelist"]).ngroup().to_numpy()
    own = rng.choice(tds.attributes, cell.max() + 1)[cell[tds.events["trial"]]]
    attribute = tds.events["attribute"].mask(rng.random(len(own)) < 0.3, own)
    return Study(study.name, replace(tds, events=tds.events.assign(attribute=attribute)), tl)


def _own_fading(study: Study, seed: int) -> Study:
    """Each product loses up to three points of liking, at a rate of its own."""
    tds, tl = tasks(study)
    rows = tl.events.join(tl.trials, on="trial")
    rates = stream(seed, "own fading").uniform(0, 3, len(tl.products))
    fall = rates[codes_of(rows["product"], tl.products)] * (rows["start"] / rows["duration"] - 0.5)
    events = tl.events.assign(score=(rows["score"] - fall).round().clip(1, 9))
    return Study(study.name, tds, replace(tl, events=events))


def _nuttier_first_product(study: Study, seed: int) -> Study:
    """A fifth of the clicks on the first product go to Nutty."""
    tds, tl = tasks(study)
    is_first = (tds.trials["product"] == tds.products[0]).to_numpy()[tds.events["trial"]]
    is_moved = is_first & (stream(seed, "nutty").random(len(is_first)) < 0.2)
    attribute = np.where(is_moved, "Nutty", tds.events["attribute"])
    return Study(study.name, replace(tds, events=tds.events.assign(attribute=attribute)), tl)


def _liked_sweet_spells(study: Study, seed: int) -> Study:
    """In one third of each product, half the clicks go to Sweet and liking is 2 points higher."""
    (tds, tl), rng = tasks(study), stream(seed, "sweet spells")

    def in_spell(data: Trials) -> BoolArray:
        trial = data.events["trial"].to_numpy()
        third = 3 * data.events["start"].to_numpy() // data.trials["duration"].to_numpy()[trial]
        return third == codes_of(data.trials["product"], data.products)[trial] % 3

    is_moved = in_spell(tds) & (rng.random(len(tds.events)) < 0.5)
    attribute = tds.events["attribute"].mask(is_moved, "Sweet")
    score = tl.events["score"].mask(in_spell(tl), tl.events["score"] + 2)
    return Study(
        study.name,
        replace(tds, events=tds.events.assign(attribute=attribute)),
        replace(tl, events=tl.events.assign(score=score)),
    )


def _identical(name: str, *nuisances: Nuisance) -> Scenario:
    make = with_nuisances(*nuisances, product_spread=0)
    return Scenario(f"Identical products, {name}", make, _COMPARISONS, n_quick=_N_QUICK)


def _unrelated(name: str, *nuisances: Nuisance, simultaneous: bool = False) -> Scenario:
    make = with_nuisances(*nuisances, link=0, simultaneous=simultaneous)
    return Scenario(f"No drivers, {name}", make, ("drivers",), n_quick=_N_QUICK)


def _planted(
    name: str,
    make: Callable[[int], Study],
    sections: tuple[str, ...],
    counts: Callable[[Claim], bool],
) -> Scenario:
    return Scenario(name, make, sections, counts, least_power=0.8, n_quick=_N_QUICK)


def _finds_nutty(claim: Claim) -> bool:
    return claim.key in ("durations/Nutty", "differences/Brew A/Brew B")


def _finds_sweet(claim: Claim) -> bool:
    return claim.key == "drivers/Sweet" and "higher" in claim.sentence


CALIBRATION = Calibration(
    (
        _identical("panelists with quirks on each product", _personal_quirks),
        _identical(
            "first-click delay, timed from the first click",
            first_click_delay,
            _from_the_first_click,
        ),
        _identical("two sips", two_sips),
        _identical("incomplete blocks", incomplete_blocks),
        _unrelated("first-click delay", first_click_delay),
        _unrelated("fading liking", fading_liking),
        _unrelated("fading liking, both tasks at once", fading_liking, simultaneous=True),
        _unrelated(
            "liking that fades from a delayed first click", fading_liking, first_click_delay
        ),
        _unrelated(
            "fading that differs by product, both tasks at once", _own_fading, simultaneous=True
        ),
        _unrelated("unrelated product differences in liking", unrelated_liking_differences),
        _unrelated("two sips", two_sips),
        _unrelated("scale use and whole-number scores", scale_use),
        _unrelated("incomplete blocks", incomplete_blocks),
        _planted(
            "One product is nuttier",
            with_nuisances(_nuttier_first_product, product_spread=0),
            _COMPARISONS,
            _finds_nutty,
        ),
        _planted(
            "Sweet raises liking, both tasks at once",
            with_nuisances(fading_liking, simultaneous=True),
            ("drivers",),
            _finds_sweet,
        ),
        _planted(
            "Sweet raises liking, and its timing differs by product, separate tastings",
            with_nuisances(_liked_sweet_spells, fading_liking, link=0),
            ("drivers",),
            _finds_sweet,
        ),
    ),
    {
        "curves": "Describes the order of attributes and of mean liking, and says it is untested",
        "bands": "Describes where curves are above the line, and says that some are by chance",
        "trajectories": "Describes the map, and says that its gaps are untested",
        "transitions": "Counts which attribute follows which",
        "behaviour": "Gives each panelist's averages, and judges no one",
    },
)
