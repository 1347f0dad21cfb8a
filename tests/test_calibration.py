"""A quick, seeded run of `make bench ARGS=calibration`. It catches gross faults alone."""

from collections import Counter

import pytest
from scipy import stats

from benchmarks.calibration.running import PAGES, SUITES, calibration_of
from benchmarks.calibration.scenario import claiming_sections
from tdscore.report.sections import SECTIONS

SCENARIOS = {
    f"{page}: {scenario.name}": scenario
    for page in SUITES
    for scenario in calibration_of(page).scenarios
}
DESCRIPTIVE = {section for page in PAGES for section in calibration_of(page).descriptive}
UNLIKELY = 0.005


@pytest.mark.parametrize("section", SECTIONS)
def test_a_section_is_descriptive_or_has_null_and_planted_studies(section):
    is_planted = {s.least_power is not None for s in SCENARIOS.values() if section in s.sections}
    assert is_planted == (set() if section in DESCRIPTIVE else {True, False})


@pytest.mark.parametrize("name", SCENARIOS)
def test_claims_come_about_as_often_as_they_should(name, request):
    if name.startswith("real_files"):
        request.getfixturevalue("reference")
    scenario = SCENARIOS[name]
    n = scenario.n_quick
    claimed = Counter(s for seed in range(n) for s in claiming_sections(scenario, seed))
    for section in scenario.sections:
        if scenario.least_power is None:
            assert claimed[section] <= min(stats.binom.isf(UNLIKELY, n, 0.05), n - 1), section
        else:
            assert claimed[section] >= max(stats.binom.ppf(UNLIKELY, n, scenario.least_power), 1), (
                section
            )
