"""Charts answer the pointer, on the demo in a laptop's window."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Analyst


@pytest.fixture(scope="module")
def with_the_demo(browser, hosted):
    with Analyst(browser, hosted, width=1366, height=768) as analyst:
        analyst.open("")
        analyst.click("Open the simulated demo study")
        yield analyst


@pytest.fixture
def analyst(with_the_demo):
    yield with_the_demo
    with_the_demo.page.keyboard.press("Escape")
    with_the_demo.page.mouse.move(0, 0)


def visit(analyst, page, tab):
    analyst.go(page)
    analyst.tab(tab)


def lines(chart, attribute):
    return chart.locator(f"path[aria-roledescription='line mark'][aria-label*='{attribute}']")


def opacities(marks):
    return set(marks.evaluate_all("marks => marks.map(mark => +getComputedStyle(mark).opacity)"))


def highest_point(line):
    """Return where a line peaks in the window. Few other lines pass there."""
    return line.evaluate("""line => {
        const along = [...Array(100).keys()].map(n => line.getTotalLength() * n / 100)
        const points = along.map(n => line.getPointAtLength(n).matrixTransform(line.getScreenCTM()))
        const top = points.reduce((one, other) => other.y < one.y ? other : one)
        return [top.x, top.y]
    }""")


def test_pointing_at_a_line_lights_its_attribute_in_every_panel(analyst):
    visit(analyst, "Curves", "Curves")
    sweet, sour = (lines(analyst.charts.first, name) for name in ("Sweet", "Sour"))
    expect(sweet).to_have_count(12)
    assert opacities(sour) == {1}
    analyst.page.mouse.move(*highest_point(sweet.first))
    expect(sour.last).to_have_css("opacity", "0.12")
    assert (opacities(sweet), opacities(sour)) == ({1}, {0.12})
    analyst.page.mouse.move(5, 5, steps=20)
    expect(sour.last).to_have_css("opacity", "1")


def test_a_drag_over_time_names_what_leads_in_each_panel(analyst):
    visit(analyst, "Curves", "Curves")
    chart, mouse = analyst.charts.first, analyst.page.mouse
    leaders = chart.get_by_text(re.compile(r"^\d+% \w+$"))
    box = lines(chart, "Sweet").first.bounding_box()
    for start, stop, leader in ((0.1, 0.35, "Sweet"), (0.85, 0.98, "Bitter")):
        mouse.move(box["x"] + start * box["width"], box["y"] + 5)
        mouse.down()
        mouse.move(box["x"] + stop * box["width"], box["y"] + 5, steps=8)
        mouse.up()
        expect(leaders.first).to_contain_text(leader)
        expect(leaders).to_have_count(12)
    analyst.settle()
    expect(analyst.dialog).to_have_count(0)


def test_a_click_on_a_panel_opens_its_product(analyst):
    analyst.open("curves")
    for _ in range(2):  # The same panel can be opened again.
        title = analyst.charts.first.get_by_text("Brew C · n = 48").bounding_box()
        analyst.page.mouse.click(title["x"] + 60, title["y"] + 35)
        expect(analyst.dialog).to_contain_text("Fruity leads in Brew C")
        chart = analyst.dialog.get_by_test_id("stVegaLiteChart").first.locator("svg.marks")
        assert chart.bounding_box()["width"] > 950
        analyst.page.keyboard.press("Escape")
        analyst.settle()
        expect(analyst.dialog).to_have_count(0)


def test_a_click_on_a_pair_shows_on_what_and_when_it_differs(analyst):
    visit(analyst, "Curves", "Comparisons")
    analyst.click_mark(re.compile("Product: Brew E; .*: Brew C"))
    detail = analyst.section("differences")
    expect(detail).to_contain_text("Brew E differs over time from Brew C")
    expect(detail.get_by_test_id("stVegaLiteChart")).to_be_in_viewport()


def test_a_click_on_a_mean_opens_its_attribute(analyst):
    visit(analyst, "Profiles", "Means and ANOVA")
    analyst.click_mark(re.compile("Attribute: Nutty"))
    expect(analyst.dialog).to_contain_text("The products differ in Nutty")
    expect(analyst.dialog.get_by_test_id("stVegaLiteChart")).to_be_visible()


@pytest.mark.parametrize(
    ("page", "tab", "section", "product", "says"),
    [
        ("Profiles", "PCA and CVA", "profile_map", "Brew A", "below average in Roasted"),
        ("Consumer test", "Segments", "internal_map", "Brew C", "average in"),
        ("Consumer test", "CATA", "cata_map", "Brew E", "average in"),
        ("QR-PREFMAP", "Preference map", "preference_overview", "Brew F", "average in"),
        ("QR-PREFMAP", "Preference map", "contour", "Brew A", "below average in Roasted"),
        ("QR-PREFMAP", "Preference map", "sensory_map", "Brew E", "average in"),
        ("Curves", "Sequence", "trajectories", "Prototype", "and later Creamy"),
    ],
)
def test_a_click_on_a_product_of_any_map_opens_it(analyst, page, tab, section, product, says):
    visit(analyst, page, tab)
    marks = analyst.section(section).get_by_test_id("stVegaLiteChart").first.locator(".role-mark")
    targets = [marks.locator("text").filter(has_text=product)]
    if section != "trajectories":  # The middle of a path's box may lie on another path.
        targets.append(marks.locator(f"path[aria-label*=': {product}']"))
    for target in targets:
        target.first.click(force=True)
        expect(analyst.dialog).to_contain_text(re.compile(rf"{product}\b[^.]*{says}"))
        expect(analyst.dialog.get_by_test_id("stVegaLiteChart").first).to_be_visible()
        analyst.page.keyboard.press("Escape")
        analyst.settle()


@pytest.mark.parametrize("section", ["attribute_drivers", "segment_drivers"])
def test_a_click_on_a_driver_opens_its_scatter(analyst, section):
    visit(analyst, "QR-PREFMAP", "Drivers")
    analyst.click_mark(re.compile("Attribute: Sour"), section)
    expect(analyst.dialog.get_by_role("combobox", name="Attribute")).to_have_value("Sour")
    expect(analyst.dialog.get_by_test_id("stVegaLiteChart").first).to_contain_text("Sour")


def test_a_click_in_the_choice_of_r_opens_the_trial(analyst):
    analyst.open("outliers?tab=Similarity&product=Brew+A")
    analyst.click_mark(re.compile("Trial: J07/2"), "resolutions")
    expect(analyst.dialog).to_contain_text("J07/2 chose")


def test_a_click_on_a_trial_brings_its_detail_into_view(analyst):
    analyst.open("outliers?product=Brew+A")
    analyst.click_mark(re.compile("Trial: J11/1"), "similarity")
    expect(analyst.section("trial")).to_contain_text("Trial J11/1")
    expect(analyst.section("trial").get_by_test_id("stVegaLiteChart")).to_be_in_viewport()
