"""What only a browser can do on the Data page: double clicks, and typing into a table."""

from playwright.sync_api import expect

import tdscore
from tests.making import SMALL, TEMPLATES, write_files


def test_a_double_click_makes_one_study(visitor, tmp_path):
    study, made = tdscore.Study("Small", tdscore.demo_study(SMALL).tds), []
    tds = write_files(study, tmp_path)["tds"]
    for pause in (20, 150):
        visitor.open()
        visitor.upload(tds)
        if made:
            visitor.choose("Import into", "A new study")
        visitor.type("Name of the new study", f"Imported {pause}")
        visitor.double_click("Import", pause)
        tdscore.save_study(study.changed(name=f"Opened {pause}"), tmp_path / "saved.tdscore")
        visitor.go("Data")
        visitor.upload(tmp_path / "saved.tdscore")
        visitor.double_click("Open saved", pause)
        visitor.go("Data")
        visitor.tab("Studies")
        visitor.type("Name of a new study", f"Created {pause}")
        visitor.double_click("Create", pause)
        made += [f"{way} {pause}" for way in ("Imported", "Opened", "Created")]
        assert visitor.studies() == made


def test_a_name_typed_into_the_table_shows_in_the_curves(visitor, tmp_path):
    (tmp_path / "tds.csv").write_text(TEMPLATES["tds"])
    visitor.import_files(tmp_path / "tds.csv")
    visitor.go("Data")
    visitor.tab("Products")
    visitor.edit_cell(0, 1, "Our recipe")
    visitor.sees("Not saved yet")
    visitor.go("Curves")
    expect(visitor.sidebar).to_contain_text("Products are not saved")
    visitor.go("Data")
    visitor.sees("Not saved yet")
    visitor.click("Save changes")
    visitor.go("Curves")
    visitor.sees("Our recipe")
    expect(visitor.main).not_to_contain_text("Example A")


def test_a_reading_that_is_not_proved_waits_for_the_analyst(visitor, tmp_path):
    path = tmp_path / "judges.csv"
    path.write_text("Wine,Sweet.Ann,Dry.Ann,Sweet.Bo,Dry.Bo\nRed,1.5,6,2,7\nWhite,5.5,2,7,3.5")
    visitor.open()
    visitor.upload(path)
    expect(visitor.main.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    visitor.main.get_by_text("Something else", exact=True).click()
    visitor.settle()
    visitor.choose("The first column names", "Products")
    visitor.choose("A column's name holds", "Two things")
    visitor.sees("2 products × 2 panelists: 2 attributes")
    visitor.click("Import")
    visitor.sees("Imported")
