"""Every page and tab opens, on every sort of study."""

from dataclasses import replace

import pytest

import tdscore
from tdscore import Edits, Exclusion, Study
from tdscore.report.writing import FORMATS
from tdscore.topics.layout import PAGES
from tests.making import SMALL, tds_of
from tests.pages.driving import Dashboard

QUICK = {"liking": {"n_networks": 2, "n_resamples": 10}, "synergies": {"n_resamples": 10}}


def tabs_walked(study, pages=PAGES):
    """Return the tabs that drew a chart, and those that said why not."""
    dashboard, drawn, refused = Dashboard(study), [], []
    for view in dashboard.walk(pages):
        assert not dashboard.app.error, view
        assert dashboard.rows_sent() <= 30_000, view
        if dashboard.charts:
            drawn.append(view)
        else:
            assert dashboard.app.main.info or dashboard.app.main.warning, view
            refused.append(view)
    return drawn, refused


@pytest.mark.parametrize("study", [None, Study("Empty")])
def test_an_empty_study_says_what_each_page_needs(study):
    assert tabs_walked(study) == ([], [(page, None) for page in PAGES])


def test_the_demo_fills_every_tab():
    drawn, refused = tabs_walked(
        tdscore.demo_study(replace(SMALL, n_reviewers=12)).changed(settings=QUICK)
    )
    assert refused == []
    assert len(drawn) == sum(len(page.tabs) for page in PAGES.values())


def test_a_study_that_is_all_excluded(demo):
    exclusions = tuple(Exclusion("product", name) for name in demo.products)
    assert tabs_walked(demo.changed(edits=Edits(exclusions)))[0] == []


def test_settings_that_no_longer_fit_give_way():
    stale = {
        "curves": {"products": ["Gone"], "product": "Gone", "time": "years", "n_intervals": "many"},
        "outliers": {"product": "Gone", "trial": "X/9", "weights": {"Gone": 3}, "rule": 7},
    }
    study = Study("Stale", tdscore.demo_study(SMALL).tds, settings=stale)
    assert tabs_walked(study, stale)[1] == []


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


def test_a_format_that_was_chosen_stays_when_the_reader_changes():
    dashboard = Dashboard(Study("Small", tds_of(J="AAB", K="ABB", L="BAB")))
    dashboard.go("report")
    dashboard.set("For", "developer")
    assert dashboard.widget("Format").value == FORMATS["pptx"]
    dashboard.set("Format", FORMATS["xlsx"])
    dashboard.set("For", "panel")
    assert dashboard.widget("Format").value == FORMATS["xlsx"]
