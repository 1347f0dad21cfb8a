"""Published files, uploaded as they are."""

import re

import pytest
from playwright.sync_api import expect

COUNTS = {
    "strawberry_tds.yml": "51 trials",
    "snackbars_tds.csv": "288 trials",
    "crisps_tds.csv": "280 trials",
    "wine_qda.csv": "336 evaluations, 8 products, 14 panelists, 20 attributes",
    "wine_qda_with_blanks.csv": "8 products, 14 panelists, 20 attributes",
    "wine_liking.csv": "8 products, 106 consumers",
    "cocktail_qda.csv": "16 products",
    "cocktail_liking.csv": "16 products, 100 consumers",
    "perfume_qda.csv": "12 products",
    "perfume_liking.csv": "12 products",
    "apple_qda.xlsx": "5 products",
    "apple_liking.xlsx": "5 products",
    "coffee_reviews.csv": r"15,\d{3} reviews, 4 products",
}


@pytest.mark.parametrize("name", COUNTS)
def test_a_file_imports_in_one_click(visitor, real, name):
    visitor.import_files(real / name)
    expect(visitor.sidebar).to_contain_text(re.compile(COUNTS[name]))


def test_what_is_no_tds_is_refused_and_nothing_is_stored(visitor, real, tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "endless.csv").write_text(
        "Panelist,Product,Attribute,Time\nJ,P,Sweet,1\nJ,P,Sour,4"
    )
    for path, cause in {
        real / "orange_juice_tcata.csv": "TCATA",
        tmp_path / "empty.csv": "The file is empty",
        tmp_path / "endless.csv": "no stop time",
    }.items():
        visitor.upload(path)
        expect(visitor.main.get_by_test_id("stAlertContentError")).to_contain_text(cause)
        expect(visitor.main.get_by_role("button", name="Import")).to_be_disabled()
        visitor.open()
        expect(visitor.sidebar.get_by_role("combobox")).to_have_count(0)


def test_from_the_wine_files_to_one_consumer(visitor, real):
    visitor.import_files(real / "wine_qda.csv", real / "wine_liking.csv")
    visitor.go("QR-PREFMAP")
    visitor.sees("106 consumers")
    picker = visitor.main.get_by_role("combobox", name="Consumer")
    first = picker.input_value()
    visitor.click_mark(re.compile(f"Consumer: (?!{first};)"))
    expect(picker).not_to_have_value(first)
    visitor.sees(f"Consumer {picker.input_value()}")
    assert visitor.download("PNG").startswith(b"\x89PNG")
    assert b"<svg" in visitor.download("SVG")


@pytest.mark.parametrize("name", ["coffee_reviews.csv", "wine_qda_with_blanks.csv"])
def test_trust_in_incomplete_reviews(visitor, real, name):
    visitor.import_files(real / name)
    visitor.go("Trust")
    for tab in ("Profile", "Reviews", "Reviewers"):
        visitor.tab(tab)
        expect(visitor.charts.first).to_be_visible()
        assert visitor.finding


@pytest.mark.parametrize(
    ("link", "verdict"), [("linked", "beats the mean curve"), ("unlinked", "no link")]
)
def test_the_reservoir_gains_only_where_a_link_is_planted(visitor, simulated, link, verdict):
    visitor.import_files(simulated / "tds.csv", simulated / f"{link}_tl.csv")
    visitor.go("Liking prediction")
    expect(visitor.charts.first).to_be_visible()
    assert verdict in visitor.finding


def test_synergies_claim_no_link_where_none_is_planted(visitor, simulated):
    visitor.import_files(simulated / "tds.csv", simulated / "unlinked_tl.csv")
    visitor.go("Synergies")
    for tab in ("Motions", "How many"):
        visitor.tab(tab)
        expect(visitor.charts.first).to_be_visible()
        assert "no link" in visitor.finding
