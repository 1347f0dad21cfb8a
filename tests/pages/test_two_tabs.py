"""Two tabs on one study. Each writes only what it changed."""

from dataclasses import fields

import pytest

import tdscore
from tdscore.report.settings import ReportSettings
from tdscore.sections.settings import merged
from tests.making import SMALL
from tests.pages.driving import Dashboard


@pytest.fixture
def tabs():
    first, second = Dashboard(tdscore.demo_study(SMALL)), Dashboard()
    second.app.session_state["greeting"] = first.app.session_state["greeting"]
    return first, second


def report_of(tab):
    return ReportSettings.saved_in(tab.visit.as_it_is_now().settings)


def test_views_that_two_tabs_add_are_both_kept(tabs):
    for tab, n_intervals in zip(tabs, (7, 9), strict=True):
        tab.go("outliers")
        tab.set("Time intervals", n_intervals)
    for tab in tabs:
        tab.click("Add to report")
    added = report_of(tabs[0]).added.values()
    assert [view.settings["outliers"]["n_intervals"] for view in added] == [7, 9]
    assert [tab.widget("Time intervals").value for tab in tabs] == [7, 9]


def test_sections_that_two_tabs_move_and_remove_stay_so(tabs):
    for tab in tabs:
        tab.go("report")
    for position, tab in enumerate(tabs):
        tab.app.menu_button[3 * position].set_value("Move down")
        tab.app.menu_button[8 + position].set_value("Remove")
    before = [line.value for line in tabs[0].app.main.markdown if line.value[0].isdigit()]
    for tab in (*tabs, tabs[0]):
        tab.run()
    after = [line.value for line in tabs[0].app.main.markdown if line.value[0].isdigit()]
    wanted = [before[n] for n in (1, 0, 2, 4, 3, 5, 6, 7, *range(10, len(before)))]
    assert [line.partition(" ")[2] for line in after] == [line.partition(" ")[2] for line in wanted]


def test_a_list_keeps_what_another_tab_added_or_took():
    assert merged(seen=["a", "b", "c"], wanted=["b", "c", "d"], stored=["a", "b", "e"]) == list(
        "bed"
    )


def test_every_setting_of_the_report_is_shared():
    assert {one.name for one in fields(ReportSettings)} - {"datasets"} == set(ReportSettings.SHARED)


def test_only_the_other_tab_is_told_of_a_deletion(tabs):
    tabs[1].run()
    tabs[0].go("data", "Studies")
    tabs[0].click("Delete for good")
    tabs[1].run()
    assert ["deleted in another tab" in tab.words for tab in tabs] == [False, True]
