"""The pages fit the window, and a search, a link or a choice leads to the same view."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tdscore.topics.layout import PAGES
from tests.browser.driving import Analyst

_SCROLLS_SIDEWAYS = """main => [main, ...main.querySelectorAll("div")].filter(box =>
    box.scrollWidth > box.clientWidth + 1
    && ["auto", "scroll"].includes(getComputedStyle(box).overflowX)
).map(box => box.dataset.testid)"""


@pytest.fixture(scope="module")
def analyst(browser, hosted):
    with Analyst(browser, hosted, width=1366, height=768) as analyst:
        analyst.open("")
        analyst.click("Open the simulated demo study")
        yield analyst


def resize(analyst, width):
    analyst.page.set_viewport_size({"width": width, "height": 768})
    analyst.page.wait_for_timeout(600)
    analyst.settle()


def every_tab(analyst):
    for page in PAGES.values():
        analyst.go(page.title)
        for label in analyst.each_tab():
            yield f"{page.title}: {label}"


def drawn(chart):
    """Return the chart's box, and how far it was shrunk to fit."""
    picture = chart.locator("svg.marks, canvas.marks")
    box = picture.bounding_box()
    return box, box["width"] / float(picture.get_attribute("width"))


def open_tab(analyst):
    return analyst.main.get_by_role("tab", selected=True)


def test_the_first_chart_is_in_view(analyst):
    tops = {tab: drawn(analyst.charts.first)[0]["y"] for tab in every_tab(analyst)}
    assert len(tops) <= 36
    assert {tab: top for tab, top in tops.items() if top > 340} == {}


def test_the_overview_has_its_cards_in_one_screen(analyst):
    analyst.go("Overview")
    expect(analyst.charts).to_have_count(6)
    expect(analyst.charts.last).to_be_in_viewport(ratio=1)
    expect(analyst.main).not_to_contain_text("Stable in")


def test_charts_follow_the_window_and_nothing_scrolls_sideways(analyst):
    analyst.open("curves")
    for width in (1920, 1024):
        resize(analyst, width)
        box, scale = drawn(analyst.charts.first)
        assert scale > 0.99 and width - 150 < box["x"] + box["width"] < width
    for tab in every_tab(analyst):
        assert analyst.main.evaluate(_SCROLLS_SIDEWAYS) == [], tab
        for box, scale in map(drawn, analyst.charts.all()):
            assert box["x"] + box["width"] <= 1024 and scale > 0.85, tab
        # Vega refers to a gradient by the page's whole address, which changes under it.
        assert analyst.charts.locator("[fill^=url]").count() == 0, tab
    for title in ("Overview", "Data", "Report"):
        analyst.go(title)
        assert analyst.main.evaluate(_SCROLLS_SIDEWAYS) == [], title
    resize(analyst, 1366)


def search(analyst, typed):
    analyst.settle()
    analyst.main.get_by_role("searchbox", name="Find an analysis").fill(typed)
    analyst.main.locator(".st-key-found").get_by_role("button").first.click()


@pytest.mark.parametrize(
    ("typed", "page", "section"),
    [
        ("penalty analysis", "Consumer test", "jar"),
        ("ANOVA with Tukey", "Profiles", "qda_means"),
        ("PCA", "Profiles", "profile_map"),
        ("equivalence", "Match", "liking_control"),
        ("panel performance", "Trust", "performance"),
        ("internal pref", "Consumer test", "internal_map"),
    ],
)
def test_a_usual_name_leads_to_its_analysis(analyst, typed, page, section):
    search(analyst, typed)
    expect(analyst.page.locator("h1")).to_have_text(page)
    analyst.settle()
    expect(analyst.section(section).get_by_test_id("stVegaLiteChart").first).to_be_in_viewport()


def test_a_name_of_a_kind_of_data_opens_that_data(analyst):
    search(analyst, "TCATA curves")
    analyst.sees("Citation rate")
    search(analyst, "TDS curves")
    analyst.sees("Dominance curves")


def test_the_product_and_the_data_set_follow_and_stand_in_the_address(analyst):
    analyst.open("outliers")
    analyst.choose("Product", "Brew D")
    analyst.choose("TDS or TCATA data", "TCATA")
    analyst.go("Profiles")
    analyst.tab("One product")
    assert analyst.finding.startswith("Brew D")
    query = parse_qs(urlsplit(analyst.page.url).query)
    assert query == {"tab": ["One product"], "product": ["Brew D"]}
    analyst.go("Curves")
    analyst.tab("Curves")
    analyst.sees("Citation rate")
    assert parse_qs(urlsplit(analyst.page.url).query) == {"data": ["TCATA"]}
    analyst.choose("TDS or TCATA data", "TDS")


def test_back_returns_to_the_tab_before(analyst):
    analyst.open("profiles")
    analyst.tab("PCA and CVA")
    analyst.go("Curves")
    analyst.page.go_back()
    expect(analyst.page.locator("h1")).to_have_text("Profiles")
    expect(open_tab(analyst)).to_have_text("PCA and CVA")
    analyst.settle()
    analyst.page.go_back()
    expect(open_tab(analyst)).to_have_text("Means and ANOVA")


def test_a_deleted_margin_stays_deleted(analyst):
    analyst.go("Match")
    margin = analyst.section("qda_control").get_by_label("Margin for a match", exact=True)
    for typed in ("1,5", ""):
        margin.fill(typed)
        margin.press("Enter")
        analyst.settle()
        assert bool(re.search("within|match", analyst.finding)) == bool(typed)
    expect(margin).to_have_value("")
    analyst.reload()
    expect(margin).to_have_value("")
