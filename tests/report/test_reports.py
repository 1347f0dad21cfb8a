import csv
import html
import io
import json
import re

import altair as alt
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import tdscore
from tdscore import DataError, Exclusion
from tdscore.charts.pictures import to_svg
from tdscore.data import editing, no_progress
from tdscore.report.sections import SECTIONS, gather
from tdscore.report.tables import file_name, to_csv
from tdscore.report.writing import make_report
from tdscore.sections.memo import Memo
from tests.making import AWKWARD_NAMES, SMALL, tds_of, with_awkward_names

EXCLUDED = Exclusion("trial", "J02", "{=A1} J02 coughed", "tds", "=1+1 p", "1")
SETTINGS = {
    "liking": {"n_networks": 2},
    "outliers": {"product": "=1+1 p", "trial": "J05/2", "n_intervals": 7},
    "prefmap": {"consumer": "C07"},
}


@pytest.fixture(scope="module")
def study():
    study = with_awkward_names(tdscore.demo_study(SMALL))
    return editing.exclude(study, EXCLUDED).changed(name="<i>Spring</i>", settings=SETTINGS)


@pytest.fixture(scope="module")
def shelf():
    return {}


@pytest.fixture(scope="module")
def report(study, shelf):
    return gather(study, list(SECTIONS), Memo(shelf), no_progress)


def cells(content):
    return [
        cell
        for sheet in openpyxl.load_workbook(io.BytesIO(content))
        for row in sheet
        for cell in row
    ]


def test_every_section_has_its_parts_and_the_last_settings(report):
    assert report.left_out == []
    assert all(
        view.finding and view.method and view.figures and view.tables
        for view in report.views.values()
    )
    assert "R = 7" in report.views["Outliers in one product"].method
    assert report.views["One trial"].finding.startswith("J05/2")


def test_every_figure_is_valid_vega_lite_and_states_its_n(report):
    figures = [figure for view in report.views.values() for figure in view.figures]
    assert [f.title for f in figures if not re.search(r"\bn (=|is) ", f.caption)] == []
    for figure in figures:
        alt.Root.validate(figure.spec())
        assert not re.search(r"""(d|transform)="[^"]*NaN""", to_svg(figure)), figure.title


def test_a_picture_shows_awkward_names_as_text(report):
    picture = to_svg(report.views["Curves over time"].figures[0])
    assert set(AWKWARD_NAMES) <= set(map(html.unescape, re.findall(r">([^<]+)</text>", picture)))


def test_the_workbook_holds_the_numbers_and_no_formula(study, shelf):
    content = make_report(study, "xlsx", list(SECTIONS), shelf=shelf)
    found = cells(content)
    assert {*AWKWARD_NAMES, EXCLUDED.reason} <= {cell.value for cell in found}
    assert "f" not in {cell.data_type for cell in found}
    rates = pd.read_excel(io.BytesIO(content), "1 Dominance rates", engine="openpyxl")
    assert rates["Rate"].tolist() == pytest.approx(
        tdscore.dominance_curves(study.tds).rates["rate"].tolist()
    )


def test_the_web_page_keeps_names_out_of_its_markup(study, shelf):
    body = make_report(study, "html", shelf=shelf).decode().partition("<body>")[2]
    assert "<b>" not in body and "<i>" not in body
    assert all(html.escape(name) in body for name in AWKWARD_NAMES)
    first = json.loads(re.search(r'application/json">(.*?)</script>', body)[1])
    assert set(AWKWARD_NAMES) <= {row["attribute"] for row in first["datasets"]["rates"]}


def test_slides_have_editable_titles_and_findings(study, shelf, report):
    deck = Presentation(
        io.BytesIO(make_report(study, "pptx", ["differences", "prefmap"], shelf=shelf))
    )
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert titles == [
        study.name,
        "Differences between products",
        "Quantile preference map",
        "Exclusions",
    ]
    view, slide = report.views[titles[1]], deck.slides[1]
    assert any(shape.has_text_frame and view.finding in shape.text for shape in slide.shapes)
    assert view.method in slide.notes_slide.notes_text_frame.text
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left <= deck.slide_width - shape.width
        assert 0 <= shape.top <= deck.slide_height - shape.height


def test_a_section_that_cannot_be_made_says_why(tmp_path):
    study = tdscore.Study("s", tds_of(J="AB", K="BA"))
    tdscore.write_report(study, tmp_path / "report.HTML")
    assert "Differences between products: A comparison needs two products" in (
        tmp_path / "report.HTML"
    ).read_text("utf-8")
    with pytest.raises(DataError, match="html, xlsx, pptx"):
        tdscore.write_report(study, tmp_path / "report.pdf")
    with pytest.raises(DataError, match="nothing to report"):
        tdscore.write_report(tdscore.Study("empty"), tmp_path / "report.html")


def test_csv_guards_formulas_and_leaves_numbers():
    table = pd.DataFrame({"=head": ["=1+1", "@x", "甘味"], "score": [-1.5, 2, 3]})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))
    assert rows == [["'=head", "score"], ["'=1+1", "-1.5"], ["'@x", "2.0"], ["甘味", "3.0"]]


def test_a_file_name_has_no_path():
    assert file_name('../../a: "b"', "csv") == "a-b.csv"
