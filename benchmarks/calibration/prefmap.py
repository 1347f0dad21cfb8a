"""The QR-PREFMAP page on simulated panels and consumer tests."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.overall_liking import rated_overall
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim, Study
from tdscore.data.information import facts_from_table

_QUANTILE_SECTIONS = ("prefmap", "arrows")
_DRIVER_SECTIONS = ("preference_overview", "attribute_drivers", "sensory_drivers", "contour")
_MAP_SECTIONS = (*_QUANTILE_SECTIONS, *_DRIVER_SECTIONS, "driver_scatter")
# No claim rests on the bootstrap, so it gets the fewest draws.
_SETTINGS = {"prefmap": {"n_boot": 20}, "consumers": {"n_segments": 2}}


def _study(test: ConsumerTest, seed: int) -> Study:
    return test.study(seed).changed(settings=_SETTINGS)


def _with_towns(first: ConsumerTest, second: ConsumerTest, seed: int) -> Study:
    """Take every other consumer from each test. One seed gives both the same products."""
    study = first.study(seed)
    ratings, people = study.first("liking").ratings, study.first("liking").people
    other = ratings if second == first else second.study(seed).first("liking").ratings
    towns = pd.DataFrame({"Town": np.resize(["North", "South"], len(people))}, people)
    is_north = ratings["consumer"].isin(people[::2])
    liking = replace(
        study.first("liking"),
        ratings=ratings.assign(score=ratings["score"].where(is_north, other["score"])),
        facts=facts_from_table("consumer", towns),
    )
    return Study("Simulated", qda=study.qda, liking=liking, settings=_SETTINGS)


def _null(name: str, test: ConsumerTest, sections: tuple[str, ...]) -> Scenario:
    make = (
        partial(_with_towns, test, test) if "pattern_people" in sections else partial(_study, test)
    )
    return Scenario(name, make, sections, n_quick=2)


def _planted(name: str, test: ConsumerTest, *keys: str, sections: tuple[str, ...]) -> Scenario:
    make = partial(_study, test)
    return Scenario(name, make, sections, _has_key(keys), least_power=0.8, n_quick=2)


def _has_key(keys: tuple[str, ...]) -> Callable[[Claim], bool]:
    return lambda claim: claim.key.startswith(keys)


CALIBRATION = Calibration(
    scenarios=(
        _null(
            "Random whole-number scores",
            ConsumerTest(sensory=0, error="uniform"),
            _MAP_SECTIONS,
        ),
        _null(
            "People who use the scale differently",
            ConsumerTest(sensory=0, scale_use=True),
            _MAP_SECTIONS,
        ),
        _null("Incomplete blocks", ConsumerTest(sensory=0, n_tasted=6), _MAP_SECTIONS),
        _null(
            "Differences in liking that have nothing to do with the map",
            ConsumerTest(off_map=1, scale_use=True),
            _MAP_SECTIONS,
        ),
        _null(
            "Distinct segments, whose tastes the panel's scores do not hold",
            ConsumerTest(sensory=0, slope=1.5, n_tastes=2),
            ("segment_drivers", "segment_scatter", "preference_overview"),
        ),
        _null(
            "Whole-number liking that follows the map, with tastes that vary smoothly",
            ConsumerTest(slope=1),
            (*_QUANTILE_SECTIONS, "pattern_people"),
        ),
        Scenario(
            "Overall liking that has nothing to do with the durations",
            rated_overall({}, n_products=10),
            _DRIVER_SECTIONS,
            n_quick=1,
        ),
        _planted(
            "Products that differ, and one shared taste",
            ConsumerTest(slope=0.8, n_tastes=1, sensory=0.7),
            "contour/best_point",
            sections=("contour",),
        ),
        _planted(
            "Twelve products, and one shared taste",
            ConsumerTest(n_products=12, slope=0.8, n_tastes=1),
            "overview/direction",
            "attribute_drivers/",
            "sensory_drivers/predicts",
            sections=(
                "preference_overview",
                "attribute_drivers",
                "driver_scatter",
                "sensory_drivers",
            ),
        ),
        _planted(
            "Two segments with opposite tastes",
            ConsumerTest(n_products=14, slope=1.5, n_tastes=2),
            "overview/tastes",
            "attribute_drivers/Segment",
            sections=("preference_overview", "segment_drivers", "segment_scatter"),
        ),
        Scenario(
            "One town whose liking varies more where it is high, and one where it is low",
            partial(
                _with_towns,
                ConsumerTest(n_products=14, n_consumers=200, slope=1, fanning=0.6),
                ConsumerTest(n_products=14, n_consumers=200, slope=1, fanning=-0.6),
            ),
            ("pattern_people",),
            _has_key(("pattern_people/Town/North/diverging",)),
            least_power=0.8,
            n_quick=1,
        ),
        _planted(
            "Liking that varies more where it is high",
            ConsumerTest(n_products=12, n_consumers=100, slope=1, fanning=0.5),
            "prefmap/diverging",
            sections=("prefmap",),
        ),
        _planted(
            "Low and high ratings that point different ways",
            ConsumerTest(n_products=12, n_consumers=150, slope=1, crossing=1),
            "prefmap/discordant",
            sections=_QUANTILE_SECTIONS,
        ),
    ),
    descriptive={
        "sensory_map": "Describes the axes of the products' means; QDA means tests them.",
        "quantiles": "Gives the size of the slopes and of their standard errors.",
        "consumer": "Describes one consumer's fitted lines, and says that noise gives such lines.",
    },
)
