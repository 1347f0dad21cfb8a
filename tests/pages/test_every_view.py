"""Every page and tab opens, on every sort of study."""

import pytest

import tdscore
from tdscore import Edits, Exclusion, Study
from tdscore.report.writing import FORMATS
from tests.making import SMALL, tds_of
from tests.pages.driving import Dashboard

VIEWS_WITH_CHARTS = {"tds": 11, "tl": 1, "qda": 7, "liking": 2}
QUICK = {"liking": {"n_networks": 2}}


def views_with_charts(study):
    dashboard, drawn = Dashboard(study), []
    for view in dashboard.walk():
        assert not dashboard.app.error, view
        assert dashboard.rows_sent() <= 30_000, view
        if dashboard.charts:
            drawn.append(view)
        elif view[0] not in ("data", "report"):
            assert dashboard.app.main.info or dashboard.app.main.warning, view
    return drawn


@pytest.mark.parametrize("study", [None, Study("Empty")])
def test_an_empty_study_says_what_each_page_needs(study):
    assert views_with_charts(study) == []


@pytest.mark.parametrize("kind", VIEWS_WITH_CHARTS)
def test_a_single_kind_of_data(demo, kind):
    assert (
        len(views_with_charts(Study("One kind", **{kind: demo.first(kind)})))
        == VIEWS_WITH_CHARTS[kind]
    )


def test_the_demo_fills_every_tab(demo):
    assert len(views_with_charts(demo.changed(settings=QUICK))) == 35


@pytest.mark.parametrize("column", ["product", "panelist", "replicate"])
def test_a_study_with_one_of_something(column):
    study = tdscore.demo_study(SMALL)
    kept = {
        data.kind: data.take(data.units[column] == data.units[column][0])
        if column in data.units
        else data
        for data in study.datasets.values()
    }
    assert ("curves", "Curves") in views_with_charts(Study("Thin", **kept, settings=QUICK))


def test_a_study_in_which_nothing_varies():
    assert ("outliers", "Trials") in views_with_charts(
        Study("Flat", tds_of(**dict.fromkeys("JKLMNOPQR", "AA")))
    )


def test_a_study_that_is_all_excluded(demo):
    exclusions = tuple(Exclusion("product", name) for name in demo.products)
    assert views_with_charts(demo.changed(edits=Edits(exclusions))) == []


def test_settings_that_no_longer_fit_give_way(demo):
    stale = {
        "curves": {"products": ["Gone"], "product": "Gone", "time": "years", "n_intervals": "many"},
        "outliers": {"product": "Gone", "trial": "X/9", "weights": {"Gone": 3}, "rule": 7},
    }
    assert (
        len(views_with_charts(Study("Stale", demo.tds, settings=stale))) == VIEWS_WITH_CHARTS["tds"]
    )


@pytest.mark.parametrize("anonymise", [False, True])
def test_a_report_is_made_after_other_pages_were_seen(anonymise):
    dashboard = Dashboard(Study("Small", tds_of(J="AAB", K="ABB", L="BAB")))
    dashboard.go("curves")
    dashboard.go("report")
    dashboard.set("Replace people's names", anonymise)
    for label in FORMATS.values():
        dashboard.set("Format", label)
        dashboard.click("Make the report")
        assert "Download the report" in [b.label for b in dashboard.app.get("download_button")]
