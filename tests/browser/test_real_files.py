"""Published files, uploaded as they are."""

import re

import pytest
from playwright.sync_api import expect


def test_the_biscuits_are_a_paired_study_after_two_clicks(visitor, reference):
    """One click chooses the files, and one imports them."""
    field = reference / "data" / "field"
    visitor.upload(field / "biscuits_consumer_test.xlsx", field / "biscuits_sensory_profile.xlsx")
    visitor.click("Import 2 files")
    visitor.sees("Paired 10 products")
    study = visitor.saved_study()
    assert study.products == [*(f"P{n:02}" for n in range(1, 11)), "POpt"]
    means = [
        liking.ratings.groupby("product")["score"].mean()
        for liking in study.of_kind("liking").values()
    ]
    assert [mean.idxmax() for mean in means] == ["P10"] * 3
    assert (len(study.qda.people), len(study.qda.attributes)) == (9, 32)


def test_tcata_is_imported_and_an_empty_file_is_refused(visitor, real, tmp_path):
    (tmp_path / "empty.csv").touch()
    visitor.upload(tmp_path / "empty.csv")
    expect(visitor.main.get_by_test_id("stAlertContentError")).to_contain_text("The file is empty")
    expect(visitor.main.get_by_role("button", name="Import")).to_be_disabled()
    visitor.open()
    expect(visitor.sidebar.get_by_role("combobox")).to_have_count(0)
    visitor.import_files(real / "orange_juice_tcata.csv")
    assert [data.kind for data in visitor.saved_study().datasets.values()] == ["tcata"]


def test_the_wines_are_a_study_after_two_clicks_and_lead_to_one_consumer(visitor, real):
    visitor.upload(real / "wine_qda.csv", real / "wine_liking.csv")
    visitor.click("Import 2 files")
    study = visitor.saved_study()
    assert study.qda.describe() == "336 evaluations, 8 products, 14 panelists, 20 attributes"
    assert study.liking.products == study.qda.products
    visitor.go("QR-PREFMAP")
    visitor.sees("106 consumers")
    visitor.tab("Quantile regression")
    picker = visitor.main.get_by_role("combobox", name="Consumer")
    first = picker.input_value()
    visitor.click_mark(re.compile(f"Consumer: (?!{first};)"))
    dialog = visitor.page.get_by_role("dialog")
    expect(dialog).to_contain_text("One consumer")
    detail = dialog.inner_text()
    visitor.page.keyboard.press("Escape")
    expect(picker).not_to_have_value(first)
    assert f"Consumer {picker.input_value()}" in detail
    assert visitor.download("PNG").startswith(b"\x89PNG")
    assert b"<svg" in visitor.download("SVG")


def test_trust_in_incomplete_reviews(visitor, real):
    visitor.import_files(real / "coffee_reviews.csv")
    visitor.go("Trust")
    for tab in ("Trusted profile", "Reviews"):
        visitor.tab(tab)
        expect(visitor.charts.first).to_be_visible()
        assert visitor.finding


@pytest.mark.parametrize(
    ("link", "verdict"),
    [("linked", "predicts a new product's liking to within"), ("unlinked", "not found to predict")],
)
def test_the_reservoir_gains_only_where_a_link_is_planted(visitor, simulated, link, verdict):
    visitor.import_files(simulated / "tds.csv", simulated / f"{link}_tl.csv")
    visitor.go("Liking prediction")
    expect(visitor.charts.first).to_be_visible()
    assert verdict in visitor.finding


def test_synergies_claim_no_link_where_none_is_planted(visitor, simulated):
    visitor.import_files(simulated / "tds.csv", simulated / "unlinked_tl.csv")
    visitor.go("Synergies")
    for tab in ("Synergies", "Prediction"):
        visitor.tab(tab)
        expect(visitor.charts.first).to_be_visible()
        assert "not found to predict" in visitor.finding
