"""A hosted server, and what leaves it."""

import re

import pytest
from playwright.sync_api import expect

import tdscore
from pages.widgets.navigation import PAGES
from tests.browser.driving import AS_SCRIPT, HOSTED, Analyst, server
from tests.making import AWKWARD_NAMES, SMALL, as_clicks, tds_of, with_awkward_names

either_way = pytest.mark.parametrize("command", [HOSTED, AS_SCRIPT], ids=["app", "plain script"])


@either_way
def test_two_visitors_never_see_each_other(browser, command, tmp_path):
    with (
        server(command) as running,
        Analyst(browser, running.url) as first,
        Analyst(browser, running.url) as second,
    ):
        words = {first: "Quince", second: "Walnut"}
        for visitor, word in words.items():
            clicks = as_clicks(tds_of(J="AAB", K="ABB", L="BAB")).replace({"A": word})
            clicks.to_csv(tmp_path / "panel.csv", index=False)
            visitor.open()
            visitor.import_files(tmp_path / "panel.csv", into_new="Ours")
            visitor.go("Curves")
        for visitor, word in words.items():
            visitor.open("curves")
            assert visitor.page.url == f"{running.url}/curves"
            visitor.sees(word)
            seen = visitor.page.content() + visitor.download("SVG").decode()
            saved = visitor.saved_study()
            seen += str(saved.attributes)
            assert word in saved.attributes
            visitor.go("Report")
            visitor.click("Make the report")
            seen += visitor.download("Download the report").decode()
            assert [other for other in words.values() if other in seen] == [word]


@either_way
def test_a_link_to_a_cold_server_opens_a_published_study_at_a_page(browser, command, tmp_path):
    for name in ("first", "second"):
        tdscore.save_study(
            tdscore.Study(name, tds_of(J="AAABBB", K="BBBAAA")), tmp_path / f"{name}.tdscore"
        )
    with (
        server(command, TDSCORE_STUDIES=tmp_path) as running,
        Analyst(browser, running.url) as visitor,
    ):
        visitor.open("outliers?study=second")
        expect(visitor.sidebar.get_by_role("combobox")).to_have_value("second")
        expect(visitor.sidebar).to_contain_text("kept in this browser")
        expect(visitor.page.locator("h1")).to_have_text(PAGES["outliers"].title)
        expect(visitor.charts.first).to_be_visible()


def test_a_copied_address_opens_the_same_view_for_somebody_else(browser, tmp_path):
    tdscore.save_study(tdscore.demo_study(SMALL), tmp_path / "coffees.tdscore")
    tdscore.save_study(tdscore.Study("Another", tds_of(J="AB")), tmp_path / "another.tdscore")
    with (
        server(HOSTED, TDSCORE_STUDIES=tmp_path) as running,
        Analyst(browser, running.url) as sender,
        Analyst(browser, running.url) as reader,
    ):
        sender.open("curves?study=coffees")
        sender.tab("Sequence")
        sender.choose("TDS or TCATA data", "TCATA")
        sender.tab("Comparisons")
        sender.choose(re.compile("^Product$"), "Brew D")
        reader.open(sender.page.url.removeprefix(f"{running.url}/"))
        shown = [one.section("differences").inner_text() for one in (sender, reader)]
        assert shown[0] == shown[1]
        assert "Brew D minus" in shown[1] and "citation" in shown[1]


@either_way
def test_limits_are_read_from_the_secrets(browser, command, tmp_path):
    (tmp_path / "secrets.toml").write_text("TDSCORE_MAX_WORKSPACES = 1\n")
    with (
        server(command, STREAMLIT_SECRETS_FILES=tmp_path / "secrets.toml") as running,
        Analyst(browser, running.url) as first,
        Analyst(browser, running.url) as second,
    ):
        first.open()
        first.sees("Upload your files")
        second.open()
        second.sees("This server is full")


def test_uploads_are_refused_while_others_fill_their_room(browser, hosted, tmp_path):
    files = [tmp_path / f"{number}.csv" for number in range(4)]
    for file in files:
        file.write_bytes(b" " * 19_000_000)
    with Analyst(browser, hosted) as first, Analyst(browser, hosted) as second:
        first.open()
        expect(first.main.get_by_test_id("stFileUploader")).to_contain_text("20MB")
        first.page.locator("input[type=file]").set_input_files(files[:3])
        expect(first.main.get_by_text("The file is empty")).to_have_count(3)
        second.open()
        second.page.locator("input[type=file]").set_input_files(files[3])
        second.sees("This server had no room for 3.csv")
        first.go("Report")
        first.go("Data")
        for file in files[:3]:
            first.click(f"Leave out {file.name}")
        second.open()
        second.page.locator("input[type=file]").set_input_files(files[3])
        second.sees("The file is empty")


def test_awkward_names_stay_text_on_every_page(visitor, tmp_path):
    study = with_awkward_names(tdscore.demo_study(SMALL))
    path = tmp_path / "awkward.tdscore"
    settings = {"liking": {"n_networks": 2}, "brief": {"product": f"{AWKWARD_NAMES[1]} p"}}
    tdscore.save_study(study.changed(settings=settings), path)
    visitor.upload(path)
    visitor.click("Open awkward")
    for title in [entry.title for entry in PAGES.values() if entry.group != "Study"]:
        visitor.go(title)
        shown = ""
        for tab in visitor.each_tab():
            assert visitor.main.locator("img[src=b], b:text-is('x')").count() == 0, (title, tab)
            shown += visitor.main.text_content().replace("\u2060", "")
        # A brief is of a few changes, so it names only some of the attributes.
        enough = any if title == "Next product" else all
        assert enough(name in shown for name in AWKWARD_NAMES), title


def test_the_web_report_draws_its_charts_offline(browser, tmp_path):
    path = tmp_path / "report.html"
    sections = ["curves", "bands", "similarity", "trusted_profile", "prefmap", "contour"]
    tdscore.write_report(with_awkward_names(tdscore.demo_study(SMALL)), path, sections)
    with Analyst(browser, path.as_uri(), offline=True) as reader:
        reader.page.goto(reader.url)
        n_figures = reader.page.locator("figure").count()
        expect(reader.page.locator("figure svg.marks")).to_have_count(n_figures)
        assert n_figures >= len(sections)
        for name in AWKWARD_NAMES:
            expect(reader.page.locator("svg.marks").first).to_contain_text(name)
        assert reader.page.locator("img[src=b], b:text-is('x')").count() == 0
        assert reader.problems == []
