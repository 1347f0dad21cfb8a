"""`tdscore` on the analyst's own computer, where studies outlive the server."""

import os
import subprocess
import sys
from functools import partial

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from pptx import Presentation

import tdscore
from db import Store
from pages.widgets.navigation import PAGES
from tests.browser.driving import ROOT
from tests.browser.jobs import clean_the_strawberries
from tests.making import SMALL, write_files


def test_a_study_and_its_exclusion_survive_a_restart(at_home, real):
    clean_the_strawberries(at_home, real / "strawberry_tds.yml")


def test_uploads_may_be_larger_than_on_a_server(at_home):
    with at_home() as analyst:
        analyst.open()
        expect(analyst.main.get_by_test_id("stFileUploader")).to_contain_text("100MB")


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, text=True, **options).stdout


@pytest.mark.install
@pytest.mark.parametrize("origin", ["wheel", "git", "wheel with the oldest dependencies"])
def test_an_installed_tdscore_does_the_same_jobs(at_home, real, tmp_path, monkeypatch, origin):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    wanted = [f"git+{ROOT.as_uri()}"]
    if origin != "git":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        wanted = list(tmp_path.glob("*.whl"))
    if "oldest" in origin:
        wanted += ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"]
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    run(sys.executable, "-m", "uv", "pip", "install", "-q", "--python", tmp_path / "env", *wanted)
    command = tmp_path / "env" / "bin" / "tdscore"
    assert run(command, "--version", stdout=subprocess.PIPE) == f"tdscore {tdscore.__version__}\n"

    tastings = real / "strawberry_tds.yml"
    for name in ("report.pptx", "report.xlsx", "report.html"):
        run(command, "report", tastings, "--yes", "--preset", "panel", "-o", name)
    shapes = [shape for slide in Presentation("report.pptx").slides for shape in slide.shapes]
    assert any(hasattr(shape, "image") for shape in shapes)
    assert len(load_workbook("report.xlsx").sheetnames) > 1
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")

    start = partial(at_home, [command, "--no-browser", "--port"], cwd=tmp_path)
    clean_the_strawberries(start, tastings)


def test_a_damaged_store_is_restored_from_a_deep_link(at_home, tmp_path):
    store = Store(path := tmp_path / "home" / "studies.duckdb")
    store.create(tdscore.demo_study(SMALL))
    store.close()
    os.truncate(path, 20_000)
    with at_home() as analyst:
        analyst.open("curves")
        analyst.sees("damaged or incomplete")
        analyst.click("Recover my studies")
        analyst.sees("from the backup")
        expect(analyst.page.locator("h1")).to_have_text("Curves")
        expect(analyst.charts.first).to_be_visible()


def test_deep_links_open_from_a_cold_server_on(at_home):
    with at_home() as analyst:
        for stem in reversed(list(PAGES)[1:]):
            analyst.open(stem)
            expect(analyst.page.locator("h1")).to_have_text(PAGES[stem].title)
            # Without a study, the list has the three pages of the study and the six fixed ones.
            expect(analyst.page.get_by_test_id("stSidebarNavLink")).to_have_count(9)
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


def test_two_tabs_that_write_at_once_lose_nothing(at_home, tmp_path):
    files = write_files(tdscore.demo_study(SMALL), tmp_path)
    with at_home() as first:
        second = first.another_tab()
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
