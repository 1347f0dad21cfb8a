"""Seeded runs of `make bench ARGS=calibration`, large enough to catch 20% of false claims.

`make test` pools each topic's null studies, and `make test-calibration` each section's.
"""

from collections import Counter
from functools import cache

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
N_A_TOPIC, N_A_SECTION = 80, 100
NULLS = {
    page: [
        name
        for name, s in SCENARIOS.items()
        if name.startswith(f"{page}:") and s.least_power is None
    ]
    for page in SUITES
    if page != "real_files"
}


@cache
def claiming(name, seed):
    return claiming_sections(SCENARIOS[name], seed)


def in_turn(names, n_studies):
    """Share the studies out among the scenarios: (name, seed)."""
    return [(names[n % len(names)], n // len(names)) for n in range(n_studies)]


def most_by_chance(n_studies):
    return stats.binom.isf(UNLIKELY, n_studies, 0.05)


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
    claimed = Counter(s for seed in range(n) for s in claiming(name, seed))
    for section in scenario.sections:
        if scenario.least_power is None:
            assert claimed[section] <= min(most_by_chance(n), n - 1), section
        else:
            assert claimed[section] >= max(stats.binom.ppf(UNLIKELY, n, scenario.least_power), 1), (
                section
            )


@pytest.mark.parametrize("n_studies", [N_A_TOPIC, N_A_SECTION])
def test_so_many_studies_catch_a_rate_of_a_fifth(n_studies):
    assert stats.binom.sf(most_by_chance(n_studies), n_studies, 0.2) > 0.9


@pytest.mark.parametrize("page", [page for page, names in NULLS.items() if names])
def test_a_topic_seldom_claims_on_null_studies(page):
    shares = [
        len(claiming(name, seed)) / len(SCENARIOS[name].sections)
        for name, seed in in_turn(NULLS[page], N_A_TOPIC)
    ]
    assert sum(shares) <= most_by_chance(N_A_TOPIC)


@pytest.mark.calibration
@pytest.mark.parametrize("section", [key for key in SECTIONS if key not in DESCRIPTIVE])
def test_a_section_seldom_claims_on_null_studies(section):
    names = [name for own in NULLS.values() for name in own if section in SCENARIOS[name].sections]
    n_claims = sum(section in claiming(*study) for study in in_turn(names, N_A_SECTION))
    assert n_claims <= most_by_chance(N_A_SECTION)
