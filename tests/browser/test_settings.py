"""Settings hold when the browser is slow and the analyst is quick."""

import pytest
from playwright.sync_api import expect

import tdscore
from pages.widgets.navigation import PAGES
from tdscore.data.study_file import save_study
from tests.making import SMALL

CHOSEN = {
    "curves": {"time": "seconds", "bootstrap_bands": True},
    "outliers": {"n_intervals": 12},
    "liking": {"n_networks": 2},
    "synergies": {"n_synergies": 2},
    "prefmap": {"lower": 0.2},
    "report": {"anonymise": True},
}


@pytest.fixture
def analyst(visitor, tmp_path):
    save_study(tdscore.demo_study(SMALL).changed(settings=CHOSEN), tmp_path / "chosen.tdscore")
    visitor.upload(tmp_path / "chosen.tdscore")
    visitor.click("Open chosen")
    return visitor


def stored_settings(analyst):
    """A new session reads them from the store."""
    analyst.open("report")
    return analyst.saved_study().settings


def visit_impatiently(analyst, title):
    """Click a page several times while its widgets' scripts are held back, then switch tabs."""
    page, held = analyst.page, []
    analyst.open()
    page.route("**/static/js/**", lambda route: held.append(route))
    link = analyst.link_to(title)
    for _ in range(2):
        link.dblclick()
        page.wait_for_timeout(700)
    while held:
        held.pop().continue_()
    page.unroute("**/static/js/**")
    analyst.settle()
    for label in analyst.tabs()[1:2]:
        analyst.tab(label)


def test_no_setting_changes_by_itself(analyst):
    for title in (entry.title for entry in PAGES.values()):
        visit_impatiently(analyst, title)
        if title == "Outliers":
            expect(analyst.main.get_by_test_id("stSliderThumbValue")).to_have_text("12")
    assert stored_settings(analyst) == CHOSEN


def test_a_widget_follows_a_change_made_elsewhere(analyst):
    analyst.go("Outliers")
    analyst.tab("Similarity")
    suggested = analyst.main.get_by_role("button", name="Use R").first.inner_text().split()[-1]
    analyst.click("Use R")
    expect(analyst.main.get_by_test_id("stSliderThumbValue")).to_have_text(suggested)
    analyst.go("Curves")
    analyst.go("Outliers")
    expect(analyst.main.get_by_test_id("stSliderThumbValue")).to_have_text(suggested)
    expect(analyst.main.get_by_role("tab", selected=True)).to_have_text("Similarity")
