"""Null studies with two to four people, whose whole-number scores can agree by chance alone."""

from collections.abc import Callable
from functools import partial

from benchmarks.calibration.panels import Panel
from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import tastings
from tdscore.data import Study


def _scenarios(n_people: int) -> list[Scenario]:
    panel = partial(Panel, n_panelists=n_people, n_replicates=1)
    profiles = ("qda_means", "product_character", "qda_control")
    studies: dict[str, tuple[Callable[[int], Study], tuple[str, ...]]] = {
        "2 products": (panel(n_products=2).study, profiles),
        "5 products, in replicate": (panel(n_products=5, n_replicates=2).study, profiles),
        "liking of 2 products": (
            Questionnaire(n_products=2, n_consumers=n_people).study,
            ("liking_means", "liking_control", "cata", "cata_lift", "penalties"),
        ),
        "TDS of 3 products": (
            partial(tastings, n_products=3, n_panelists=n_people, product_spread=0, link=0),
            ("durations", "differences", "all_pairs"),
        ),
    }
    if n_people > 2:  # Two are refused.
        in_conditions = panel(n_products=2, n_conditions=2).study
        studies["2 products in 2 conditions"] = (in_conditions, ("qda_conditions",))
    return [
        Scenario(f"{n_people} people, {name}", make, sections, n_quick=2)
        for name, (make, sections) in studies.items()
    ]


CALIBRATION = Calibration(tuple(s for n in (2, 3, 4) for s in _scenarios(n)), descriptive={})
