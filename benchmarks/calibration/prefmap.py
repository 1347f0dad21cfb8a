"""The QR-PREFMAP page on simulated panels and consumer tests."""

from collections.abc import Callable

from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim

_QUANTILE_SECTIONS = ("prefmap", "arrows")
_MAP_SECTIONS = (*_QUANTILE_SECTIONS, "contour")


def _null(name: str, test: ConsumerTest, sections: tuple[str, ...]) -> Scenario:
    return Scenario(name, test.study, sections, n_quick=2)


def _planted(name: str, test: ConsumerTest, *keys: str, sections: tuple[str, ...]) -> Scenario:
    return Scenario(name, test.study, sections, _has_key(keys), least_power=0.8, n_quick=2)


def _has_key(keys: tuple[str, ...]) -> Callable[[Claim], bool]:
    return lambda claim: claim.key in keys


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
            "Whole-number liking that follows the map, with tastes that vary smoothly",
            ConsumerTest(slope=1),
            _QUANTILE_SECTIONS,
        ),
        _planted(
            "Products that differ, and one shared taste",
            ConsumerTest(slope=0.8, n_tastes=1, sensory=0.7),
            "contour/best_point",
            sections=("contour",),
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
