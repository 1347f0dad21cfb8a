"""The Consumer test page on simulated consumer tests."""

from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim

_PRODUCT_TESTS = ("liking_means", "liking_control", "cata", "cata_ideal")
_LINKS = ("liking_factors", "liking_descriptors", "first_position", "cata_lift", "jar", "penalties")
_PLANTED_KEYS = {
    "liking_means/products",
    "liking_factors/Origin",
    "liking_descriptors/Gender/P1",
    "first_position/first",
    "cata_lift/A1",
    "penalties/P1/A1/too_much",
    "segments/distinct",
}
_PLANTED_FAMILIES = ("liking_control/differs/", "cata/", "cata_ideal/", "segment_people/Gender/")


def _is_planted(claim: Claim) -> bool:
    return claim.key in _PLANTED_KEYS or claim.key.startswith(_PLANTED_FAMILIES)


CALIBRATION = Calibration(
    scenarios=(
        Scenario(
            "Identical products, and people who use the scale differently",
            Questionnaire().study,
            (*_PRODUCT_TESTS, "segments"),
            n_quick=2,
        ),
        Scenario(
            "Identical products, of which each consumer tastes 4 of 10",
            Questionnaire(n_products=10, n_tasted=4).study,
            (*_PRODUCT_TESTS, "segments", "cata_lift", "first_position"),
            n_quick=2,
        ),
        Scenario(
            "Products and tastes that differ, for reasons that no other answer holds",
            Questionnaire(spread=0.8, tastes=0.6, profile=1, contented=True).study,
            (*_LINKS, "segments", "segment_people"),
            lambda claim: not claim.key.startswith(("jar/", "segments/tastes")),
            n_quick=2,
        ),
        Scenario(
            "Random whole-number liking",
            ConsumerTest(sensory=0, error="uniform").study,
            ("liking_means", "segments"),
            n_quick=2,
        ),
        Scenario(
            "One shared taste, and people who use the scale differently",
            ConsumerTest(off_map=1, sensory=0, n_products=12, scale_use=True).study,
            ("segments",),
            n_quick=2,
        ),
        Scenario(
            "An origin, a first position, a lift, a penalty and a gender that matter",
            Questionnaire(
                n_consumers=120, origin=1, first=0.7, lift=0.7, penalty=1.8, gender=1.5, profile=0.7
            ).study,
            (*_PRODUCT_TESTS, *_LINKS),
            _is_planted,
            least_power=0.8,
            n_quick=2,
        ),
        Scenario(
            "Genders with opposite favourites",
            Questionnaire(gender=5).study,
            ("segments", "segment_people"),
            _is_planted,
            least_power=0.8,
            n_quick=2,
        ),
        Scenario(
            "Tastes that vary smoothly",
            ConsumerTest(slope=1, n_products=12).study,
            ("segments",),
            lambda claim: claim.key == "segments/tastes",
            least_power=0.8,
            n_quick=2,
        ),
        Scenario(
            "Three tastes",
            ConsumerTest(slope=1, n_tastes=3).study,
            ("segments",),
            _is_planted,
            least_power=0.8,
            n_quick=2,
        ),
    ),
    descriptive={
        "liking_boxes": "Counts scores; Liking means tests the products.",
        "internal_map": "Describes the axes of liking, beside what random scores would give.",
        "cata_product": "Gives one product's shares of ticks; CATA counts tests them.",
        "cata_map": "Describes the axes of the counts, and says so if no attribute differs.",
    },
)
