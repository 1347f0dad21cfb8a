"""Excluding from the Outliers page."""

import tdscore
from tests.pages.data_driving import DataPage


def test_all_flagged_trials_are_excluded_and_brought_back_by_one_undo():
    dashboard = DataPage()
    dashboard.click("Open the simulated demo")
    tds = dashboard.visit.study.tds
    n_flagged = int(tdscore.screen_outliers(tds).trials["flagged"].sum())
    dashboard.go("outliers", "Panelists")
    dashboard.click(f"Exclude all flagged trials ({n_flagged})")
    assert len(dashboard.visit.study.tds) == len(tds) - n_flagged
    dashboard.go("outliers", "Trials")
    dashboard.click("Undo")
    assert len(dashboard.visit.study.tds) == len(tds)
