"""The tables of products, attributes and people."""

import pytest

from tdscore.data.information import COLOUR, CONTROL, MODALITY, POSITION
from tdscore.data.information_tables import NAME
from tests.pages.data_driving import QDA, TDS, DataPage


@pytest.fixture
def dashboard():
    page = DataPage()
    page.imported(TDS, QDA)
    return page


def test_one_save_keeps_a_products_name_place_colour_and_control(dashboard):
    dashboard.go("data", "Products")
    for column, value in {NAME: "Ours", POSITION: 1, COLOUR: "#AA4499", CONTROL: True}.items():
        dashboard.edit("Example B", column, value)
    assert dashboard.visit.study.products == ["Example A", "Example B"]
    dashboard.click("Save changes")
    study = dashboard.visit.study
    assert (study.products, study.information.control) == (["Ours", "Example A"], "Ours")
    assert study.information.colours("product") == {"Ours": "#AA4499"}
    assert dashboard.widget("Save changes").disabled


def test_an_attributes_name_modality_and_own_colour_reach_the_curves(dashboard):
    dashboard.go("data", "Attributes")
    dashboard.edit("Sweet", NAME, "Sugary")
    dashboard.edit("Sweet", MODALITY, "Taste")
    dashboard.click("Save changes")
    dashboard.set("Attribute", "Sugary")
    dashboard.set("Colour", "#123456")
    dashboard.click("Use this colour")
    assert dict(dashboard.visit.study.information.values("attribute", MODALITY)) == {
        "Sugary": "Taste"
    }
    dashboard.go("curves")
    spec = dashboard.charts[0].proto.spec
    assert ("Sugary" in spec, "#123456" in spec, "Sweet" in spec) == (True, True, False)


def test_a_column_about_people_is_added_filled_and_removed(dashboard):
    dashboard.go("data", "People")
    dashboard.set("Heading", "Site")
    dashboard.click("Add the column")
    dashboard.edit("J02", "Site", "North")
    dashboard.click("Save changes")
    assert dict(dashboard.visit.study.information.values("panelist", "Site")) == {"J02": "North"}
    dashboard.click("Remove the column")
    assert dashboard.visit.study.information.fields("panelist") == []
    assert "Site" not in dashboard.table(NAME).value


def test_a_refused_save_says_why_and_keeps_what_was_typed(dashboard):
    dashboard.go("data", "Products")
    dashboard.edit("Example B", NAME, "Example A")
    dashboard.click("Save changes")
    assert "would join two products" in dashboard.words
    assert dashboard.visit.study.products == ["Example A", "Example B"]
    assert not dashboard.widget("Save changes").disabled


def test_unsaved_cells_outlast_a_visit_to_another_page(dashboard):
    dashboard.go("data", "Products")
    dashboard.edit("Example B", NAME, "Ours")
    dashboard.edit("Example B", POSITION, None)
    dashboard.edits.clear()
    dashboard.go("curves")
    assert "Data → Products are not saved" in dashboard.words
    dashboard.go("data", "Products")
    assert dashboard.table(NAME).value[NAME].tolist() == ["Example A", "Ours"]
    dashboard.edit("Example B", CONTROL, True)
    dashboard.click("Save changes")
    assert dashboard.visit.study.information.control == "Ours"
    assert "not saved" not in dashboard.words


def test_discarded_cells_are_gone(dashboard):
    dashboard.go("data", "Products")
    dashboard.edit("Example B", NAME, "Ours")
    dashboard.click("Discard")
    assert dashboard.widget("Save changes").disabled and "not saved" not in dashboard.words
