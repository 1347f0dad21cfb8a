"""Where the sections stand, and what a click or a search reaches."""

from collections import Counter

import pytest

from tdscore.report.settings import basis_of
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.layout import PAGES
from tdscore.topics.search import find_by_name
from tests.pages.driving import Dashboard

TABS = [tab for page in PAGES.values() for tab in page.tabs]


def test_a_section_stands_on_one_tab_or_opens_at_a_click():
    placed = Counter(key for tab in TABS for key in tab.names)
    opened = {key for one in SECTIONS.values() for keys in one.opens.values() for key in keys}
    assert set(placed.values()) == {1}
    assert placed.keys() | opened == SECTIONS.keys()


def test_the_tabs_are_few():
    assert len(TABS) <= 36 and max(len(page.tabs) for page in PAGES.values()) <= 5


@pytest.mark.parametrize(
    ("typed", "section"),
    [
        ("penalty analysis", "jar"),
        ("anova", "qda_means"),
        ("pca", "profile_map"),
        ("panel performance", "performance"),
        ("tukey", "qda_means"),
    ],
)
def test_the_first_name_that_a_search_offers_is_the_usual_one(typed, section):
    assert find_by_name(typed)[0].key == section


@pytest.mark.parametrize(
    ("typed", "section"),
    [
        ("ANOVA with Tukey", "qda_means"),
        ("two-way ANOVA", "qda_means"),
        ("Fisher LSD", "qda_means"),
        ("PCA biplot", "profile_map"),
        ("correspondence analysis of CATA", "cata_map"),
        ("spider plots", "spider"),
        ("product characterization", "product_character"),
        ("top two box", "liking_boxes"),
        ("external pref", "preference_overview"),
    ],
)
def test_a_name_is_found_in_other_words(typed, section):
    assert find_by_name(typed)[0].key == section


@pytest.mark.parametrize("typed", ["MFA", "napping test", "k-means analysis", "?"])
def test_what_tdscore_lacks_is_not_found(typed):
    assert find_by_name(typed) == []


def test_the_product_that_was_looked_at_changes_no_report(demo):
    dashboard = Dashboard(demo)
    dashboard.go("outliers")
    dashboard.set("Product", "Brew D")
    dashboard.go("stability")
    assert dashboard.widget("Product").value == "Brew D"
    assert basis_of(dashboard.visit.with_settings()) == {}


def test_a_link_to_a_tab_without_data_says_what_it_needs(demo):
    dashboard = Dashboard(demo.changed(sources=demo.sources[:1]))
    dashboard.go("curves")
    assert "Drivers of liking" not in [tab.label for tab in dashboard.app.tabs]
    dashboard.app.query_params["tab"] = "Drivers of liking"
    dashboard.run()
    assert "iking" in dashboard.app.main.info[0].value and not dashboard.charts
