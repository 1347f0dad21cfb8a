"""The pages of a study that has TDS and one overall score a product."""

import pytest

from benchmarks.calibration.overall_liking import with_overall_liking
from tdscore import Study
from tdscore.demo import Design, simulate_tds
from tests.pages.driving import Dashboard


@pytest.fixture(scope="module")
def study():
    tds = simulate_tds(Design(n_panelists=30))
    return Study("Simulated", tds, liking=with_overall_liking(tds, {"Sweet": 6}, 0))


@pytest.mark.parametrize("page", ["liking", "synergies"])
def test_the_pages_of_liking_over_time_lead_to_what_can_be_answered(study, page):
    dashboard = Dashboard(study)
    dashboard.go(page)
    links = " ".join(link.proto.label for link in dashboard.app.get("page_link"))
    assert "Your data can answer these" in dashboard.words
    assert "Sensations that drive liking" in links and "Liking predicted from the profile" in links


def test_the_pages_that_they_lead_to_answer(study):
    dashboard = Dashboard(study)
    dashboard.go("curves", "Drivers of liking")
    assert "Overall liking rises with Sweet" in dashboard.words
    for _ in dashboard.walk(["prefmap"]):
        assert dashboard.charts and not dashboard.app.warning


def test_the_profiles_page_names_a_batch_that_is_off_until_it_is_excluded(demo):
    dashboard = Dashboard(Study("Simulated", qda=demo.qda))
    dashboard.go("profiles")
    assert "include Batch 3 of Brew B, which is off in Sour" in dashboard.words
    dashboard.go("stability")
    dashboard.click("Exclude the batch that is off")
    assert "Batch 3 of Brew B in QDA: Off in Sour" in dashboard.words
    dashboard.go("profiles")
    assert "which is off" not in dashboard.words
