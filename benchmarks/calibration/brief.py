"""The Next product page: advice goes the planted way, and there is none without a driver."""

from benchmarks.calibration import recipes, tastings
from benchmarks.calibration.liking_studies import with_settings
from benchmarks.calibration.overall_liking import rated_overall
from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.calibration.recipes import ConsumerStudy
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim
from tdscore.demo import ATTRIBUTE_VALUES

_EVERY_KIND = ("qda", "jar", "cata")


def _goes_the_planted_way(claim: Claim) -> bool:
    *_, attribute, direction = claim.key.split("/")
    value = ATTRIBUTE_VALUES[attribute]
    return value > 0 if direction == "more" else value < 0


CALIBRATION = Calibration(
    scenarios=(
        Scenario(
            "Ten products whose liking fades, and differs for reasons that the TDS lacks",
            with_settings(
                tastings.with_nuisances(
                    tastings.first_click_delay,
                    tastings.fading_liking,
                    tastings.unrelated_liking_differences,
                    link=0,
                    n_products=10,
                ),
                liking={"n_networks": 2},
            ),
            ("brief",),
            n_quick=1,
        ),
        Scenario(
            "Ten products whose liking differs for reasons that QDA, JAR and CATA lack",
            ConsumerStudy(_EVERY_KIND, link=0, unrelated=0.7).study,
            ("brief",),
            n_quick=2,
        ),
        Scenario(
            "Incomplete blocks, and generous people who tick more and complain less",
            Questionnaire(n_tasted=4, spread=0.7, profile=0.7, contented=True).study,
            ("brief",),
            n_quick=2,
        ),
        Scenario(
            "Overall liking that has nothing to do with the durations",
            rated_overall({}, n_products=10),
            ("brief",),
            n_quick=1,
        ),
        Scenario(
            "Overall liking that follows Bitter alone, and another attribute is advised",
            rated_overall({"Bitter": -8}, 0.2, n_products=12),
            ("brief",),
            lambda claim: "/Bitter/" not in claim.key,
            n_quick=1,
        ),
        Scenario(
            "Ten products whose liking follows what is dominant",
            with_settings(recipes.over_time, liking={"n_networks": 4}),
            ("brief",),
            _goes_the_planted_way,
            least_power=0.7,
            n_quick=2,
        ),
        Scenario(
            "Ten products whose liking follows the profile",
            ConsumerStudy(("qda", "cata")).study,
            ("brief",),
            _goes_the_planted_way,
            least_power=0.7,
            n_quick=2,
        ),
    ),
    descriptive={},
)
