"""The Profiles page on simulated descriptive panels."""

from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.scenario import Calibration, Scenario

CALIBRATION = Calibration(
    scenarios=(
        Scenario("Incomplete blocks", ConsumerTest(sensory=0, n_tasted=6).study, ("qda_means",)),
        Scenario(
            "Products that differ", ConsumerTest(sensory=0.7).study, ("qda_means",), least_power=0.8
        ),
    ),
    descriptive={},
)
