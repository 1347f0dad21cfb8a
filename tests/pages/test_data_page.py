"""Exclusions and studies on the Data page."""

import pytest

from tests.pages.data_driving import TDS, DataPage


@pytest.fixture
def dashboard():
    return DataPage()


def test_an_exclusion_reaches_every_page_and_is_undone(dashboard):
    dashboard.click("Open the simulated demo")
    dashboard.go("data", "Exclusions")
    dashboard.set("Exclude a", "product")
    dashboard.set("Which", ["Product Brew A"])
    dashboard.set("Reason", "Stale")
    dashboard.click("Exclude")
    assert "Product Brew A: Stale" in dashboard.words
    for page in ("curves", "outliers", "trust", "prefmap"):
        dashboard.go(page)
        assert "Excluded from every page: 1 product" in dashboard.words
        assert not any(b"Brew A" in chart.proto.SerializeToString() for chart in dashboard.charts)
    dashboard.go("data", "Exclusions")
    dashboard.click("Undo")
    assert len(dashboard.visit.study.tds.products) == 12


def test_a_page_says_when_all_its_data_is_excluded_and_one_click_brings_it_back(dashboard):
    dashboard.imported(TDS)
    n_trials = len(dashboard.visit.study.tds)
    dashboard.go("data", "Exclusions")
    dashboard.set("Exclude a", "panelist")
    dashboard.set("Which", dashboard.widget("Which").options)
    dashboard.click("Exclude")
    for page in ("curves", "report", "overview"):
        dashboard.go(page)
        assert "Everything in “TDS” is excluded. Undo an exclusion." in dashboard.words
    dashboard.go("data", "Exclusions")
    dashboard.click("Bring back all")
    assert len(dashboard.visit.study.tds) == n_trials


def test_studies_are_created_renamed_switched_and_deleted(dashboard):
    dashboard.imported(TDS)
    dashboard.go("data", "Studies")
    dashboard.set("Name of a new study", "Second")
    dashboard.click("Create")
    dashboard.set("Name of the open study", "Autumn")
    dashboard.click("Rename")
    assert dashboard.widget("Study").options == ["tds", "Autumn"]
    dashboard.set("Study", "tds")
    dashboard.click("Delete for good")
    assert [entry.name for entry in dashboard.visit.store.studies()] == ["Autumn"]


def test_create_clicked_again_makes_no_second_study(dashboard):
    dashboard.go("data", "Studies")
    dashboard.set("Name of a new study", "Spring")
    dashboard.click("Create")
    dashboard.click("Create")
    assert dashboard.studies == ["Spring"]
    dashboard.click("Delete for good")
    dashboard.click("Create")
    assert dashboard.studies == ["Spring"]


def test_a_reason_stays_with_the_exclusion_it_was_typed_for(dashboard):
    dashboard.imported(TDS)
    dashboard.go("data", "Exclusions")
    dashboard.set("Exclude a", "attribute")
    dashboard.set("Which", ["Attribute Sweet"])
    dashboard.set("Reason", "Thought better of")
    dashboard.set("Which", ["Attribute Sour"])
    assert dashboard.widget("Reason").value == ""
    dashboard.set("Reason", "Misunderstood")
    dashboard.click("Exclude")
    dashboard.set("Which", ["Attribute Bitter"])
    dashboard.click("Exclude")
    assert [one.reason for one in dashboard.visit.study.exclusions] == ["Misunderstood", ""]
