"""The Consumer test page on simulated consumer tests."""

from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.scenario import Calibration, Scenario

CALIBRATION = Calibration(
    scenarios=(
        Scenario("No differences", ConsumerTest().study, ("liking_means", "segments"), n_quick=2),
        Scenario(
            "Three tastes",
            ConsumerTest(slope=1, n_tastes=3, off_map=0.5).study,
            ("liking_means", "segments"),
            least_power=0.8,
            n_quick=2,
        ),
    ),
    descriptive={},
)
