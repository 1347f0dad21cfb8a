"""Uploading, correcting and pairing on the Data page."""

import pandas as pd
import pytest

import tdscore
from tdscore.data import KINDS
from tdscore.data.study_file import study_bytes
from tests.making import SMALL, TEMPLATES, file, workbook, write_files
from tests.pages.data_driving import QDA, TDS, DataPage

NO_STOP = ("clicks.csv", b"Panelist,Product,Attribute,Time\nJ,P,Sweet,1\nJ,P,Sour,4")
MISSPELT = ("tds.csv", TDS[1].replace(b"Example A", b"Exampel A"))


@pytest.fixture
def dashboard():
    return DataPage()


def test_several_files_import_in_one_click(dashboard, tmp_path):
    study = tdscore.demo_study(SMALL)
    paths = write_files(study, tmp_path)
    found = dashboard.imported(*((path.name, path.read_bytes()) for path in paths.values()))
    for kind in paths:
        assert found.first(kind).describe() == study.first(kind).describe()


def test_every_kind_has_a_template(dashboard):
    labels = {button.proto.label for button in dashboard.app.get("download_button")}
    assert labels == {kind.label for kind in KINDS.values()}


def test_one_bad_file_stops_the_whole_import(dashboard):
    dashboard.upload(TDS, ("empty.csv", b""))
    assert "empty.csv: The file is empty" in dashboard.words
    assert dashboard.widget("Import").disabled
    assert dashboard.studies == []


def test_the_card_gives_the_design_and_a_column_can_be_changed(dashboard):
    dashboard.upload(QDA)
    assert "2 products × 2 panelists: 3 attributes" in dashboard.words
    uses = dashboard.table("Read as").value.set_index("Column")["Read as"]
    assert (uses["Product"], uses["Sour"]) == ("Product", "Intensity")
    dashboard.edit("Sour", "Read as", "Not used")
    assert "2 attributes" in dashboard.words
    dashboard.click("Undo my changes")
    assert "3 attributes" in dashboard.words
    dashboard.edit("Bitter", "Read as", "Not used")
    dashboard.click("Import")
    assert set(dashboard.visit.study.qda.attributes) == {"Sweet", "Sour"}


def test_a_question_has_its_likeliest_choice_and_no_green_tick_until_answered(dashboard):
    dashboard.upload(NO_STOP)
    [question] = dashboard.app.radio
    assert (question.index, len(dashboard.app.success)) == (0, 0)
    dashboard.set(question.label, "20 s")
    assert len(dashboard.app.success) == 1
    dashboard.click("Import")
    assert dashboard.visit.study.tds.trials["duration"].tolist() == [20]


def test_the_analyst_supplies_a_length_that_no_choice_has(dashboard):
    dashboard.upload(NO_STOP)
    dashboard.set("Seconds a trial", "12")
    dashboard.click("Import")
    assert dashboard.visit.study.tds.trials["duration"].tolist() == [12]


def test_the_kind_and_layout_can_be_corrected(dashboard):
    dashboard.upload(("scores.csv", b",A,B,C\nX,1,2,3\nY,4,5,6"))
    dashboard.set("**What does this file hold", "Something else")
    dashboard.set("Kind of data", "Consumer liking")
    dashboard.set("Layout", "A row per consumer, a column per product")
    dashboard.click("Import")
    assert dashboard.visit.study.liking.products == ["A", "B", "C"]


def test_a_guess_is_not_ticked_and_cannot_be_imported_unseen(dashboard):
    dashboard.upload(("scores.csv", b",A,B,C\nX,1,2,3\nY,4,5,6"))
    question = dashboard.widget("**What does this file hold")
    assert question.value is None and not dashboard.app.success
    assert dashboard.widget("Import").disabled and len(dashboard.app.dataframe) > 2
    dashboard.set(question.label, question.options[0].replace("\\", ""))
    assert not dashboard.widget("Import").disabled


def test_any_wide_table_can_be_described(dashboard):
    text = b"Wine,a/Ann/Dry,a/Bo/Dry,b/Ann/Dry,b/Bo/Dry\nRed,1,2,3,3\nWhite,5,9,7,8"
    dashboard.upload(("scores.csv", text))
    dashboard.set("**What does this file hold", "Something else")
    dashboard.set("Kind of data", "QDA")
    dashboard.set("The first column names", "Products")
    dashboard.set("A column's name holds", "Three things")
    dashboard.set("“Dry” is the", "Attribute or question")
    dashboard.set("“b” is the", "Replicate")
    dashboard.click("Import")
    scores = dashboard.visit.study.qda.scores.set_index(["product", "panelist", "replicate"])
    assert scores.loc[("White", "Ann", "b")].tolist() == ["Dry", 7]


def test_sheets_can_be_picked(dashboard):
    first = pd.read_csv(file(QDA[1]))
    book = workbook(Spring=first, Autumn=first.replace({"Example A": "Tea", "Example B": "Mate"}))
    dashboard.upload(("book.xlsx", book.getvalue()))
    dashboard.set("Sheets to import", ["Autumn"])
    dashboard.click("Import")
    assert dashboard.visit.study.products == ["Mate", "Tea"]


def test_accented_names_stand_beside_the_encoding_picker(dashboard):
    dashboard.upload(QDA)
    assert "garbled" not in dashboard.words
    dashboard.upload(("pl.csv", TEMPLATES["qda"].replace("Example A", "Żółć").encode("cp1250")))
    assert "garbled" in dashboard.words
    dashboard.set("Text encoding", "Central European (Windows-1250)")
    assert "Żółć" in dashboard.words
    dashboard.click("Import")
    assert "Żółć" in dashboard.visit.study.products


def test_a_file_uploaded_again_is_passed_over_and_a_revised_one_asks(dashboard):
    dashboard.imported(TDS)
    dashboard.upload(("copy.csv", TDS[1]))
    assert "has this file already" in dashboard.words
    assert next(b for b in dashboard.app.button if b.label == "Import").disabled
    dashboard.upload(("revised.csv", TDS[1].replace(b"Bitter", b"Salty")))
    dashboard.set("**This file repeats 2 trials", "Replace them")
    dashboard.click("Import")
    tds = dashboard.visit.study.tds
    assert (len(tds), "Salty" in set(tds.events["attribute"])) == (2, True)
    dashboard.click("Remove this file")
    assert [source.name for source in dashboard.visit.study.sources] == ["revised.csv"]


def test_a_file_can_begin_a_data_set_of_its_own_which_can_be_renamed(dashboard):
    dashboard.imported(QDA)
    dashboard.upload(("stored.csv", QDA[1].replace(b"6.5", b"5.5")))
    dashboard.set("Data set for", "A new one: QDA: stored")
    assert not any("This file repeats" in question.label for question in dashboard.app.radio)
    dashboard.click("Import")
    dashboard.set("Name of the data set", "Fresh")
    dashboard.click("Rename the data set")
    sizes = {name: len(data) for name, data in dashboard.visit.study.datasets.items()}
    assert sizes == {"Fresh": 4, "QDA: stored": 4}


def test_an_upload_does_not_land_in_the_demo(dashboard):
    dashboard.click("Open the simulated demo")
    assert [source.name for source in dashboard.imported(TDS).sources] == ["tds.csv"]


def test_other_products_go_to_a_new_study_unless_the_analyst_says_otherwise(dashboard):
    dashboard.imported(TDS)
    dashboard.imported(QDA)
    assert dashboard.studies == ["tds"]
    dashboard.imported(("tea.csv", TDS[1].replace(b"Example A", b"Tea")))
    assert dashboard.studies == ["tds", "tea"]
    dashboard.upload(("mate.csv", TDS[1].replace(b"Example A", b"Mate")))
    dashboard.set("Import into", "The open study: tea")
    dashboard.click("Import")
    assert dashboard.visit.study.products == ["Mate", "Tea"]


def test_products_are_paired_with_the_import(dashboard):
    assert len(dashboard.imported(QDA, MISSPELT).products) == 2


def test_pairs_that_were_declined_can_be_accepted_on_the_check_tab(dashboard):
    dashboard.upload(QDA, MISSPELT)
    dashboard.set("Accept all", False)
    dashboard.click("Import")
    assert len(dashboard.visit.study.products) == 3
    dashboard.go("data", "Check")
    dashboard.click("Accept all")
    assert len(dashboard.visit.study.products) == 2


def test_the_analyst_pairs_what_has_no_proposal(dashboard):
    dashboard.upload(QDA, ("tds.csv", TDS[1].replace(b"Example A", b"417")))
    dashboard.edit("Example B", "same_as", "417")
    dashboard.click("Import")
    assert dashboard.visit.study.qda.products == ["417", "Example A"]


def test_a_data_file_beside_a_study_file_waits_and_joins_it(dashboard):
    saved = study_bytes(tdscore.Study("Saved", tds=tdscore.read_tds(file(TDS[1]))))
    dashboard.upload(("saved.tdscore", saved), QDA)
    assert "qda.csv can be imported into it" in dashboard.words
    dashboard.click("Open saved")
    dashboard.click("Import")
    assert dashboard.studies == ["Saved"]
    assert [data.kind for data in dashboard.visit.study.datasets.values()] == ["tds", "qda"]


def test_a_damaged_study_file_changes_nothing(dashboard):
    dashboard.upload(("cut.tdscore", b"PK\x03\x04"))
    dashboard.click("Open cut")
    assert "not a whole study file" in dashboard.words
    assert dashboard.studies == []


def test_a_mostly_unchanged_export_waits_for_the_analysts_answer(dashboard):
    dashboard.imported(QDA)
    dashboard.upload(("again.csv", QDA[1].replace(b"6.5", b"5.5")))
    assert "First answer the question about again.csv" in dashboard.words
    assert next(b for b in dashboard.app.button if b.label == "Import").disabled
    dashboard.set("**This file repeats 4 evaluations", "Replace them")
    dashboard.click("Import")
    assert "In 1 evaluation, another file's scores are used" in dashboard.words


def test_pairs_that_were_changed_outlast_the_tab(dashboard):
    dashboard.upload(QDA, ("tds.csv", TDS[1].replace(b"Example A", b"417")))
    dashboard.edit("Example B", "same_as", "417")
    dashboard.go("curves")
    dashboard.go("data", "Import")
    dashboard.click("Import")
    assert dashboard.visit.study.qda.products == ["417", "Example A"]


def test_undoing_a_first_import_keeps_a_study_that_has_a_comment(dashboard):
    dashboard.imported(QDA)
    dashboard.visit.store.save_setting(dashboard.visit.entry.id, "report", "recommendation", "Go")
    dashboard.click("Undo this import")
    assert (dashboard.studies, dashboard.visit.study.sources) == (["qda"], ())
