"""The Curves page: differences between curves, durations, and drivers of liking."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.calibration.overall_liking import rated_overall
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
from tdscore.data import BoolArray, Claim, Source, Study, TcataTrials, Trials, codes_of
from tdscore.stats.resampling import stream

_COMPARISONS = ("differences", "durations")
_PAIRS = (*_COMPARISONS, "all_pairs", "control_curves")
_DISTINCT = {"product_spread": 2, "n_panelists": 12}
_SMALL = {"n_products": 4, "n_panelists": 12}
_N_QUICK = 2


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


def _random_panelist(study: Study, seed: int) -> Study:
    """J01 clicks at random."""
    tds, tl = tasks(study)
    is_own = (tds.trials["panelist"] == "J01").to_numpy()[tds.events["trial"]]
    guesses = stream(seed, "guesses").choice(tds.attributes, len(is_own))
    attribute = tds.events["attribute"].mask(is_own, guesses)
    return Study(study.name, replace(tds, events=tds.events.assign(attribute=attribute)), tl)


def _only_bitter_matters(study: Study, seed: int) -> Study:
    """In one tasting, liking is 2 points lower while Bitter is dominant."""
    tds, tl = tasks(study)
    score = (tl.events["score"] - 2).where(tds.events["attribute"] == "Bitter", tl.events["score"])
    return Study(study.name, tds, replace(tl, events=tl.events.assign(score=score)))


def as_tcata(study: Study, seed: int) -> Study:
    """Each attribute stays ticked through the next click's spell, so that two apply at once."""
    tds, tl = tasks(study)
    events = tds.events.assign(stop=tds.events.groupby("trial")["stop"].shift(-1))
    events["stop"] = events["stop"].fillna(tds.events["stop"])
    ticked_again = events.groupby(["trial", "attribute"])["start"].shift(-1)
    events["stop"] = np.fmin(events["stop"], ticked_again)
    tcata = TcataTrials(tds.trials, events, attributes=tds.attributes)
    sources = [Source("TCATA", tcata), Source("Liking", tl)]
    return Study(study.name, sources=sources, settings=study.settings)


def _without_liking(study: Study, seed: int) -> Study:
    """Only the drivers read liking, and preparing it takes time."""
    return study.changed(sources=[s for s in study.sources if s.data.kind != "tl"])


def _identical(name: str, *nuisances: Nuisance, sections: tuple[str, ...] = _PAIRS) -> Scenario:
    make = with_nuisances(
        *nuisances, _without_liking, product_spread=0, n_products=3, n_panelists=24
    )
    return Scenario(f"Identical products, {name}", make, sections, n_quick=_N_QUICK)


def _sound_panel(name: str, *nuisances: Nuisance) -> Scenario:
    make = with_nuisances(*nuisances, _without_liking, **_DISTINCT)
    return Scenario(f"A sound panel, {name}", make, ("temporal_panel",), n_quick=_N_QUICK)


def _unrelated(name: str, *nuisances: Nuisance, simultaneous: bool = False) -> Scenario:
    make = with_nuisances(*nuisances, link=0, simultaneous=simultaneous, n_panelists=12)
    return Scenario(f"No drivers, {name}", make, ("drivers",), n_quick=_N_QUICK)


def _planted(
    name: str,
    make: Callable[[int], Study],
    sections: tuple[str, ...],
    counts: Callable[[Claim], bool],
) -> Scenario:
    return Scenario(name, make, sections, counts, least_power=0.8, n_quick=_N_QUICK)


def _finds_nutty(claim: Claim) -> bool:
    return claim.key == "durations/Nutty" or "/Brew A" in claim.key


def _finds_j01(claim: Claim) -> bool:
    return claim.key == "temporal_panel/J01"


def _is_not_bitter(claim: Claim) -> bool:
    return claim.key != "drivers/Bitter"


def _finds_sweet(claim: Claim) -> bool:
    return claim.key == "drivers/Sweet" and claim.direction == "rises with"


CALIBRATION = Calibration(
    (
        _identical(
            "panelists with quirks, first-click delay, timed from the first click",
            _personal_quirks,
            first_click_delay,
            _from_the_first_click,
        ),
        _identical(
            "two sips, incomplete blocks", incomplete_blocks, two_sips, sections=_COMPARISONS
        ),
        _identical(
            "TCATA, quirks, incomplete blocks", _personal_quirks, incomplete_blocks, as_tcata
        ),
        _sound_panel("TDS"),
        _sound_panel("TCATA", as_tcata),
        _unrelated("fading that differs by product, two sips", _own_fading, two_sips),
        _unrelated(
            "liking that fades from a delayed first click, unrelated product differences, scale "
            "use, incomplete blocks",
            fading_liking,
            first_click_delay,
            unrelated_liking_differences,
            scale_use,
            incomplete_blocks,
        ),
        _unrelated(
            "fading that differs by product, first-click delay, both tasks at once",
            _own_fading,
            first_click_delay,
            simultaneous=True,
        ),
        _unrelated("TCATA, fading that differs by product", _own_fading, as_tcata),
        Scenario(
            "Only Bitter matters, and another attribute is claimed",
            with_nuisances(_only_bitter_matters, link=0, simultaneous=True, **_SMALL),
            ("drivers",),
            _is_not_bitter,
            n_quick=_N_QUICK,
        ),
        Scenario(
            "Overall liking that has other causes",
            rated_overall({}, **_SMALL),
            ("drivers",),
            n_quick=_N_QUICK,
        ),
        Scenario(
            "Overall liking that follows Bitter alone, and another attribute is claimed",
            rated_overall({"Bitter": -6}, n_panelists=40),
            ("drivers",),
            _is_not_bitter,
            n_quick=_N_QUICK,
        ),
        _planted(
            "Overall liking that follows Sweet",
            rated_overall({"Sweet": 6}, n_panelists=40),
            ("drivers",),
            _finds_sweet,
        ),
        _planted(
            "One product is nuttier",
            with_nuisances(_nuttier_first_product, product_spread=0, n_products=3),
            _PAIRS,
            _finds_nutty,
        ),
        _planted(
            "One product is nuttier, TCATA",
            with_nuisances(_nuttier_first_product, as_tcata, product_spread=0, n_products=3),
            _PAIRS,
            _finds_nutty,
        ),
        _planted(
            "One panelist clicks at random",
            with_nuisances(_random_panelist, **_DISTINCT),
            ("temporal_panel",),
            _finds_j01,
        ),
        _planted(
            "One panelist ticks at random, TCATA",
            with_nuisances(_random_panelist, as_tcata, **_DISTINCT),
            ("temporal_panel",),
            _finds_j01,
        ),
        _planted(
            "Sweet raises liking, both tasks at once",
            with_nuisances(fading_liking, simultaneous=True, **_SMALL),
            ("drivers",),
            _finds_sweet,
        ),
        _planted(
            "Sweet raises liking, TCATA, both tasks at once",
            with_nuisances(as_tcata, simultaneous=True, **_SMALL),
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
        "curves": "Names only leaders beyond chance, and says that the order of liking is untested",
        "product_curves": "Is one panel of the curves",
        "attribute_curves": "Gives one attribute's peaks, and says that they are untested",
        "bands": "Describes where curves are above the line, and says that some are by chance",
        "trajectories": "Describes the map, and says that its gaps are untested",
        "transitions": "Counts which attribute follows which",
        "behaviour": "Gives each panelist's averages, and judges no one",
    },
)
