import csv
import html
import io
import json
import re
from dataclasses import replace

import altair as alt
import jsonschema
import openpyxl
import pandas as pd
import psutil
import pytest

import tdscore
from tdscore import DataError, Exclusion
from tdscore.charts.pictures import to_svg
from tdscore.data import editing, no_progress
from tdscore.report.content import gather
from tdscore.report.html import to_html
from tdscore.report.slides.deck import to_slides
from tdscore.report.slides.plots import plots_of
from tdscore.report.tables import file_name, in_words, to_csv
from tdscore.report.workbook import to_workbook
from tdscore.report.writing import FORMATS, make_report
from tdscore.sections.memo import Memo
from tests.making import AWKWARD_NAMES, SMALL, tds_of, view_of, with_awkward_names
from tests.report.reporting import (
    FOR_EVERY_SECTION,
    assert_all_on_the_slide,
    opened,
    with_every_section,
    with_report,
    words_on,
)

EXCLUDED = Exclusion("trial", "J02", "{=A1} J02 coughed", "tds", "=1+1 p", "1")
SETTINGS = {
    "liking": {"n_networks": 2},
    "outliers": {"product": "=1+1 p", "trial": "J05/2", "n_intervals": 7},
    "prefmap": {"consumer": "C07"},
}


@pytest.fixture(scope="module")
def study():
    study = with_awkward_names(tdscore.demo_study(FOR_EVERY_SECTION))
    return editing.exclude(study, EXCLUDED).changed(name="<i>Spring</i>", settings=SETTINGS)


@pytest.fixture(scope="module")
def report(study):
    return gather(with_every_section(study), None, Memo(), no_progress)


@pytest.fixture(scope="module")
def views(report):
    return {part.item.section.key: part.view for part in report.parts}


def only(report, *keys):
    return replace(report, parts=[part for part in report.parts if part.item.section.key in keys])


def test_every_section_has_its_parts_and_its_kept_settings(report, views):
    assert [why for label, why in report.appendix if label == "Left out"] == []
    assert all(v.finding and v.method and v.figures and v.tables for v in views.values())
    assert "R = 7" in views["similarity"].method
    assert views["trial"].finding.startswith("J05/2")


def test_every_figure_is_valid_vega_lite_and_states_its_n(views):
    figures = [figure for view in views.values() for figure in view.figures]
    assert [f.title for f in figures if not re.search(r"\bn (=|is) ", f.caption)] == []
    vega_lite = jsonschema.Draft7Validator(alt.load_schema())
    for figure in figures:
        if not vega_lite.is_valid(json.loads(json.dumps(figure.spec()))):
            alt.Root.validate(figure.spec())  # Slower, but it says what is wrong.
        assert not re.search(r"""(d|transform)="[^"]*NaN""", to_svg(figure)), figure.title


def test_a_picture_shows_awkward_names_as_text(views):
    picture = to_svg(views["curves"].figures[0])
    assert set(AWKWARD_NAMES) <= set(map(html.unescape, re.findall(r">([^<]+)</text>", picture)))


def test_the_workbook_opens_on_lettered_tables_with_the_numbers_behind(study, report):
    content = to_workbook(only(report, "curves", "qda_means", "liking_means"), no_progress)
    book = openpyxl.load_workbook(io.BytesIO(content))
    found = [cell for sheet in book for row in sheet for cell in row]
    assert {*AWKWARD_NAMES, EXCLUDED.reason} <= {cell.value for cell in found}
    assert "f" not in {cell.data_type for cell in found}
    title, _, headings, *rows = book.active.values
    assert title[0].startswith("QDA means") and set(study.qda.products) <= set(headings)
    assert any(re.fullmatch(r"\d+\.\d+ [a-z]+", str(cell)) for row in rows[:5] for cell in row)
    numbers = [cell for row in rows for cell in row if isinstance(cell, float)]
    assert numbers and all(number == round(number, 3) for number in numbers)
    rates = pd.read_excel(io.BytesIO(content), "1 Dominance rates", engine="openpyxl")
    assert rates["Rate"].tolist() == pytest.approx(
        tdscore.dominance_curves(study.tds).rates["rate"].tolist()
    )


def test_text_that_looks_like_a_workbooks_own_markup_stays_text(report):
    words = "<r><t>Salt & pepper</t></r>"
    content = to_workbook(replace(only(report, "curves"), recommendation=words), no_progress)
    summary = openpyxl.load_workbook(io.BytesIO(content))["Summary"]
    assert words in {str(cell.value).strip() for row in summary for cell in row}


def test_the_web_page_keeps_names_and_comments_out_of_its_markup(report):
    parts = [replace(part, comment="<i>Good</i>") for part in report.parts]
    page = to_html(replace(report, parts=parts, recommendation="<b>Go</b>"), no_progress)
    body = page.decode().partition("<body>")[2]
    assert "<b>" not in body and "<i>" not in body
    assert all(html.escape(name) in body for name in [*AWKWARD_NAMES, "<i>Good</i>", "<b>Go</b>"])
    first = json.loads(re.search(r'application/json">(.*?)</script>', body)[1])
    assert set(AWKWARD_NAMES) <= {row["attribute"] for row in first["datasets"]["rates"]}


def test_slides_open_on_the_summary_and_state_findings(study, report, views):
    deck = opened(to_slides(only(report, "qda_means"), no_progress))
    titles = [slide.shapes.title.text for slide in deck.slides]
    view, slide = views["qda_means"], deck.slides[1]
    assert titles[0] == f"{study.name}: summary" and titles[-1].startswith("Appendix")
    assert f"{titles[1]}." == view.headline
    assert all(sentence in words_on(slide) for sentence in (*view.outcome.further, view.evidence))
    assert view.method in slide.notes_slide.notes_text_frame.text
    assert sum(EXCLUDED.reason in words_on(slide) for slide in deck.slides) == 1
    assert_all_on_the_slide(deck)


def test_a_native_chart_has_the_figures_numbers_and_no_formula(study):
    chosen = {"profiles": {"product": "=1+1 p"}, "curves": {"products": ["=1+1 p"]}}
    study = tdscore.Study("s", study.tds, qda=study.qda).changed(settings=chosen)
    deck = opened(make_report(study, "pptx", ["curves", "product_character"]))
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    *curves, bars = [chart.plots[0] for chart in charts]
    assert set(AWKWARD_NAMES) <= {series.name for plot in curves for series in plot.series}
    drawn = {
        name: value
        for series in bars.series
        for name, value in zip(bars.categories, series.values, strict=True)
        if value is not None
    }
    rows = view_of(study, "product_character").figures[0].data["rows"]
    assert drawn == pytest.approx(dict(zip(rows["attribute"], rows["difference"], strict=True)))
    for chart in (charts[0], charts[-1]):
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        assert "=1+1" in {c.value for row in sheet for c in row if c.data_type == "s"}
        assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_a_chart_with_marks_that_would_be_lost_stays_a_picture(views):
    assert plots_of(views["differences"].figures[0]) == []


@pytest.mark.parametrize("format", FORMATS)
def test_a_control_character_stops_no_format(format):
    study = tdscore.demo_study(SMALL)
    source = next(source for source in study.sources if source.data.kind == "qda")
    data = source.data.relabel("product", {"Brew A": "Brew\x01A\x0b\uffff"})
    study = tdscore.Study("Bad\x00name", qda=data.relabel("attribute", {"Sweet": "Sw\x1beet"}))
    study = with_report(study, recommendation="Go\x02")
    content = make_report(study, format, ["qda_means"])
    if format == "pptx":
        assert "Brew A" in words_on(opened(content).slides[-2])
    elif format == "xlsx":
        assert "Sw eet" in [
            row[0] for row in openpyxl.load_workbook(io.BytesIO(content)).active.values
        ]
    else:
        assert "Sw\x1beet" in content.decode()


def test_p_is_shown_to_three_decimals():
    table = pd.DataFrame({"p": [0.0000029, 0.0456], "Mean": [-0.001, 5.126]})
    assert in_words("Tests", table).to_numpy().tolist() == [["< 0.001", "0.00"], ["0.046", "5.13"]]
    cross = pd.DataFrame({"B": [0.0002, None]}, pd.Index(["A", "B"], name="Product"))
    assert in_words("Adjusted p", cross)["B"].tolist() == ["< 0.001", ""]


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


def test_a_workbook_holds_no_file_open_for_each_sheet():
    """This fails if XlsxWriter drops the private method that closes a finished sheet."""
    study = tdscore.demo_study(SMALL)
    report = gather(study, ["curves", "durations", "qda_means", "cata"], Memo(), no_progress)
    process, n_open = psutil.Process(), []
    to_workbook(report, lambda _: n_open.append(len(process.open_files())))
    assert len(n_open) > 8 and max(n_open) - min(n_open) < 3
