"""The Profiles page on simulated descriptive panels."""

from collections.abc import Callable

from benchmarks.calibration.panels import Panel
from benchmarks.calibration.scenario import Calibration, Scenario, any_claim
from tdscore.data import Claim

_BY_ATTRIBUTE = ("qda_means", "product_character", "qda_control", "qda_factors")
_ALL = (*_BY_ATTRIBUTE, "qda_attribute", "profile_map")
_CONTROLS = ("qda_control", "qda_chosen_control")
_CVA = {"method": "cva"}


def _starts(*keys: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.key.startswith(keys)


def _null(
    name: str, panel: Panel, sections: tuple[str, ...], counts: Callable[[Claim], bool] = any_claim
) -> Scenario:
    return Scenario(name, panel.study, sections, counts, n_quick=2)


def _planted(name: str, panel: Panel, sections: tuple[str, ...], *keys: str) -> Scenario:
    return Scenario(name, panel.study, sections, _starts(*keys), least_power=0.8, n_quick=2)


CALIBRATION = Calibration(
    scenarios=(
        _null(
            "Whole numbers, and people who use the scale differently", Panel(settings=_CVA), _ALL
        ),
        _null(
            "Incomplete blocks with no replicates",
            Panel(n_panelists=18, n_tasted=4, n_replicates=1, settings=_CVA),
            _ALL,
        ),
        _null("Two panels that share no product", Panel(two_panels=True), _BY_ATTRIBUTE),
        _null(
            "Two panels that two people link", Panel(two_panels=True, n_linking=2), _BY_ATTRIBUTE
        ),
        _null("An arbitrary split of products that differ", Panel(spread=1.5), ("qda_factors",)),
        _null(
            "Sips over which each panelist drifts in their own way",
            Panel(n_products=3, n_conditions=4, n_replicates=1),
            ("qda_conditions",),
        ),
        _null(
            "Products that lie exactly on the margin",
            Panel(first=1.5, width_sd=0, settings={"margin": 1.5}),
            _CONTROLS,
            _starts("qda_control/match", "qda_control/miss"),
        ),
        _planted(
            "One product that is 2 points lower on an attribute",
            Panel(first=2, settings=_CVA),
            ("qda_means", "qda_attribute", "product_character", "qda_control", "profile_map"),
            "qda_means/A1",
            "product_character/P1/A1",
            "qda_control/differs/P2/A1",
            "profile_map/axes",
        ),
        _planted(
            "Identical products, and a margin of 2",
            Panel(n_products=2, settings={"margin": 2.0}),
            _CONTROLS,
            "qda_control/match",
        ),
        _planted(
            "A gap of 3 points, and a margin of 1",
            Panel(n_products=2, first=3, settings={"margin": 1.0}),
            ("qda_control",),
            "qda_control/miss",
        ),
        _planted(
            "A recipe that adds 2.5 points, and an attribute that fades by 2",
            Panel(n_products=8, n_conditions=2, n_replicates=1, spread=0.4, factor=2.5, fading=2),
            ("qda_factors", "qda_conditions"),
            "qda_factors/Recipe/A1",
            "qda_conditions/condition/A1",
        ),
    ),
    descriptive={"spider": "Draws the means; QDA means tests them."},
)
