"""`tdscore` on the analyst's own computer, where studies outlive the server."""

import subprocess
import sys
from functools import partial

import pytest
from playwright.sync_api import expect

import tdscore
from pages.widgets.navigation import PAGES
from tests.browser.driving import ROOT, Analyst
from tests.browser.jobs import clean_the_strawberries
from tests.making import SMALL, write_files


def test_a_study_and_its_exclusion_survive_a_restart(at_home, real):
    clean_the_strawberries(at_home, real / "strawberry_tds.yml")


def run(*command):
    subprocess.run([sys.executable, "-m", *map(str, command)], check=True)


@pytest.mark.install
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_tdscore_does_the_same_job(at_home, real, tmp_path, origin):
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run("build", "--wheel", "--outdir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    run("venv", "--without-pip", tmp_path / "env")
    run("uv", "pip", "install", "--quiet", "--python", tmp_path / "env", package)
    command = [tmp_path / "env" / "bin" / "tdscore", "--no-browser", "--port"]
    clean_the_strawberries(partial(at_home, command, cwd=tmp_path), real / "strawberry_tds.yml")


def test_deep_links_open_from_a_cold_server_on(at_home):
    with at_home() as analyst:
        for stem in reversed(list(PAGES)[1:]):
            analyst.open(stem)
            expect(analyst.page.locator("h1")).to_have_text(PAGES[stem].title)
            expect(analyst.page.get_by_test_id("stSidebarNavLink")).to_have_count(len(PAGES))
            analyst.sees("Open the simulated demo study")


def test_a_prediction_is_there_after_a_restart(at_home, tmp_path):
    files = write_files(tdscore.demo_study(SMALL), tmp_path)
    with at_home() as analyst:
        analyst.open()
        analyst.import_files(files["tds"], files["tl"])
        analyst.go("Liking prediction")
        finding = analyst.finding
        assert "Prototype" in finding
    # With no place for a job to run, only a kept result can be shown.
    with at_home(TDSCORE_MAX_JOBS_EACH=0) as analyst:
        analyst.open("liking")
        assert analyst.finding == finding


def test_two_tabs_that_write_at_once_lose_nothing(at_home, browser, tmp_path):
    files = write_files(tdscore.demo_study(SMALL), tmp_path)
    with at_home() as first, Analyst(browser, first.url) as second:
        first.open()
        first.import_files(files["tds"])
        first.go("Data")
        second.open()
        first.upload(files["qda"])
        second.upload(files["liking"])
        for tab in (first, second):
            tab.page.get_by_role("button", name="Import").click(no_wait_after=True)
        for tab in (first, second):
            tab.sees("Imported")
        first.open()
        for kind in ("tds", "qda", "liking"):
            first.sees(files[kind].name)
