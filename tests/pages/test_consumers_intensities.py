"""Consumers who score intensities beside their liking are not a panel."""

import numpy as np
import pytest

from tdscore.data import Study, no_progress
from tdscore.report.content import gather
from tdscore.sections.memo import Memo
from tests.making import view_of
from tests.pages.data_driving import DataPage
from tests.report.reporting import with_report


def imported(n_people):
    rng = np.random.default_rng(0)
    rows = [
        f"C{person},{product},{rng.integers(1, 10)},{rng.uniform(0, 6) + n:.1f},{rng.random():.2f}"
        for person in range(n_people)
        for n, product in enumerate("ABC")
    ]
    page = DataPage()
    page.imported(("test.csv", "\n".join(["Consumer,Product,Liking,Sweet,Sour", *rows]).encode()))
    assert "Consumer intensities" in page.visit.study.datasets
    return page


def test_they_are_counted_as_consumers():
    page = imported(45)
    page.go("data", "Import")
    assert "45 consumers, 2 attributes" in page.words
    page.go("data", "Check")
    assert "every consumer has 1 evaluation" in page.words
    for tab in ("Import", "Check", "People"):
        page.go("data", tab)
        assert "panelist" not in page.words
    assert not page.app.radio
    report = gather(with_report(page.visit.study, preset="director"), None, Memo(), no_progress)
    assert "panel" not in str([*report.summary, *report.appendix])


@pytest.mark.parametrize(("n_people", "is_checked"), [(45, False), (10, True)])
def test_only_as_few_as_a_panel_get_its_check(n_people, is_checked):
    page = imported(n_people)
    page.go("trust")
    assert ("Panel performance" in [tab.label for tab in page.app.tabs]) == is_checked


def test_their_scores_predict_their_own_liking_only_with_a_caution():
    rng = np.random.default_rng(0)
    rows = [
        f"C{person},P{n},{n + rng.integers(1, 3)},{n + rng.random():.1f},{9 - n - rng.random():.1f}"
        for person in range(20)
        for n in range(8)
    ]
    page = DataPage()
    page.imported(("test.csv", "\n".join(["Consumer,Product,Liking,Sweet,Sour", *rows]).encode()))
    study = page.visit.study
    assert "may only echo liking" in view_of(study, "sensory_drivers").finding
    by_a_panel = view_of(Study("s", qda=study.qda, liking=study.liking), "sensory_drivers")
    assert by_a_panel.claims and "echo" not in by_a_panel.finding
