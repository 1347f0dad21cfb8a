"""Imports, edits and reports on the analyst's computer, as they go wrong in a real browser."""

import re
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

import tdscore
from db.recovery import find_backup
from tests.browser.driving import LOCAL, Analyst, server
from tests.db.stores import another_program, damage_a_data_block, with_storage_number
from tests.making import SMALL, TEMPLATES


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with server(LOCAL, TDSCORE_HOME=folder) as running:
        yield running.url, (folder / "tdscore.secret").read_text()


@pytest.fixture
def analyst(browser, home):
    """The tests share one server, and each makes studies of its own."""
    url, secret = home
    with Analyst(browser, url) as one:
        one.come_in(secret)
        one.open()
        yield one


@pytest.fixture
def data(reference):
    return reference / "data"


def written(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else content.to_csv(index=False))
    return folder / name


def with_the_demo(analyst, tmp_path, name, **settings):
    study = tdscore.demo_study(SMALL).changed(name=name, settings=settings)
    tdscore.save_study(study, tmp_path / "saved.tdscore")
    analyst.upload(tmp_path / "saved.tdscore")
    analyst.page.get_by_role("button", name="Open saved").click()
    analyst.sees("Opened saved")


def saved_study(analyst):
    analyst.go("Data")
    analyst.tab("Studies")
    return analyst.saved_study()


def exclude(analyst, scope, label):
    analyst.go("Data")
    analyst.tab("Exclusions")
    analyst.choose("Exclude a", scope)
    analyst.choose("Which", label)
    analyst.click("Exclude")


def rename(analyst, tab, row, name):
    analyst.go("Data")
    analyst.tab(tab)
    analyst.edit_cell(row, 1, name)
    analyst.click("Save changes")


def test_four_months_become_four_occasions(analyst, data):
    *first, last = sorted((data / "projects").glob("shelflife_month*"))
    analyst.upload(*first)
    expect(analyst.main.get_by_test_id("stAlertContentSuccess")).to_have_count(1)
    expect(analyst.main.get_by_text("repeats 60 evaluations")).to_have_count(2)
    analyst.click("Import 3 files")
    analyst.go("Data")
    analyst.import_files(last)
    analyst.sees("240 evaluations, 3 products, 12 samples")
    analyst.go("Data")
    analyst.click("Occasion: month0")
    analyst.type("Name of the occasion", "fresh")
    analyst.click("Rename the occasion")
    conditions = saved_study(analyst).qda.evaluations["condition"]
    assert set(conditions) == {"fresh", "month3", "month6", "month9"}


def test_numbered_biscuits_stay_out_of_the_crisps_and_an_import_is_undone(analyst, data):
    analyst.import_files(data / "real" / "crisps_tds.csv", into_new="Crisps")
    analyst.go("Data")
    analyst.upload(data / "field" / "biscuits_consumer_test.xlsx")
    expect(analyst.main.get_by_role("combobox", name="Import into")).to_have_value("A new study")
    analyst.choose("Import into", "The open study")
    analyst.page.get_by_role("button", name=re.compile("^Import")).click()
    analyst.sees("Paired 4 products")
    analyst.click("Undo this import")
    analyst.sees("Undid the import of biscuits_consumer_test.xlsx")
    study = saved_study(analyst)
    assert (list(study.datasets), study.edits) == (["TDS"], tdscore.Edits())

    analyst.tab("Import")
    analyst.import_files(data / "cases" / "week1.csv", into_new="A slip")
    analyst.open()
    analyst.double_click("Undo this import", 150)
    expect(analyst.open_study).to_have_value("Crisps")
    assert "A slip" not in analyst.studies()


def test_next_weeks_file_follows_this_weeks_renamings(analyst, data):
    analyst.import_files(data / "cases" / "week1.csv", into_new="Cheese")
    rename(analyst, "Products", 0, "Our cheese")
    rename(analyst, "Attributes", 0, "Salt")
    analyst.tab("Import")
    analyst.import_files(data / "cases" / "week2.csv")
    study = saved_study(analyst)
    assert (study.name, len(study.products), len(study.attributes)) == ("Cheese", 5, 4)
    assert "Our cheese" in study.products and "Salt" in study.attributes


def test_waiting_files_and_their_corrections_outlast_the_tab(analyst, tmp_path):
    clicks = "Panelist,Product,Attribute,Time\nJ,Kiwi,Sweet,1\nJ,Kiwi,Sour,4"
    files = [
        written(tmp_path, name, clicks + end) for name, end in (("a.csv", ""), ("b.csv", "\n"))
    ]
    analyst.upload(files[0])
    analyst.main.get_by_text("20 s", exact=True).click()
    analyst.settle()
    analyst.type("Name of the new study", "Waited")
    analyst.go("Curves")
    expect(analyst.sidebar).to_contain_text("Not imported yet: 1 file")
    analyst.go("Data")
    analyst.upload(files[1])
    analyst.tab("Studies")
    analyst.tab("Import")
    analyst.click("Leave out b.csv")
    analyst.click(re.compile("^Import$"))
    study = saved_study(analyst)
    assert (study.name, study.tds.trials["duration"].tolist()) == ("Waited", [20])
    analyst.tab("Import")
    analyst.upload(files[1])
    analyst.reload()
    analyst.sees("Not imported before the page started anew: b.csv")


def test_merging_an_excluded_misspelling_leaves_the_right_product_in(analyst, tmp_path):
    rows = [("J", "Gouda", 1), ("K", "Gouda", 2), ("L", "Guoda", 9), ("J", "Edam", 3)]
    frame = pd.DataFrame(rows, columns=["Panelist", "Product", "Salty"])
    analyst.import_files(written(tmp_path, "typo.csv", frame), into_new="Typo")
    exclude(analyst, "product", "Product Guoda")
    rename(analyst, "Products", 2, "Gouda")
    assert sorted(saved_study(analyst).qda.scores["score"]) == [1, 2, 3]
    analyst.tab("Exclusions")
    analyst.sees("Product Gouda (only the rows named “Guoda”)")
    analyst.click("Undo")
    analyst.go("Overview")
    analyst.sees("4 evaluations, 2 products")


def test_a_file_uploaded_again_and_corrected_replaces_its_first_reading(analyst, tmp_path):
    path = written(tmp_path, "plums.csv", ",Damson,Gage,Victoria\nX,1,2,3\nY,4,5,6")
    analyst.upload(path)
    analyst.main.get_by_text("QDA, with nobody named").first.click()
    analyst.settle()
    analyst.click(re.compile("^Import$"))
    analyst.sees("Imported")
    assert saved_study(analyst).qda.products == ["X", "Y"]
    analyst.tab("Import")
    analyst.upload(path)
    analyst.sees("passed over")
    analyst.expand("Kind, layout and units")
    analyst.choose("Kind of data", "Consumer liking")
    analyst.choose("Layout", "A row per consumer")
    analyst.sees("read in another way")
    analyst.click(re.compile("^Import$"))
    study = saved_study(analyst)
    assert (study.qda, study.liking.products) == (None, ["Damson", "Gage", "Victoria"])


def test_two_tabs_keep_and_show_each_others_comments(analyst, tmp_path):
    with_the_demo(analyst, tmp_path, "Two tabs")
    other = analyst.another_tab()
    for tab in (analyst, other):
        tab.open("report")
    other.write("Comment", "Second, typed slowly", nth=1, saves=False)
    analyst.write("Comment", "First")
    other.page.wait_for_timeout(3000)  # It has heard of the change by then.
    expect(other.dialog.get_by_role("textbox")).to_have_value("Second, typed slowly")
    other.dialog.get_by_role("button", name="Save").click()
    other.sees("First")
    analyst.sees("Second, typed slowly")
    comments = analyst.saved_study().settings["report"]["comments"]
    assert sorted(comments.values()) == ["First", "Second, typed slowly"]

    other.write("Write your recommendation", "Wait", saves=False)
    analyst.write("Write your recommendation", "Launch")
    other.dialog.get_by_role("button", name="Save").click()
    expect(other.dialog).to_contain_text(re.compile("Another tab has just saved.*Launch"))
    other.dialog.get_by_role("button", name="Save").click()
    analyst.sees("for the summary: Wait")


def test_a_reload_keeps_the_tabs_own_study(analyst, tmp_path):
    for name in ("Left", "Right"):
        analyst.go("Data")
        text = TEMPLATES["qda"].replace("Example", name)
        analyst.import_files(written(tmp_path, f"{name}.csv", text), into_new=name)
    other = analyst.another_tab()
    other.open()
    analyst.choose("Study", "Left")
    for tab, name in ((other, "Right"), (analyst, "Left")):
        tab.reload()
        expect(tab.open_study).to_have_value(name)


def test_a_download_straight_after_an_edit_has_the_new_words(analyst, tmp_path):
    analyst.import_files(written(tmp_path, "tds.csv", TEMPLATES["tds"]), into_new="At once")
    analyst.go("Report")
    analyst.write("Write your recommendation", "Old words")
    analyst.click("Make the report")
    analyst.write("Edit the recommendation", "New words", saves=False)
    download = analyst.page.get_by_role("button", name="Download the report", include_hidden=True)
    with pytest.raises(Exception, match=r"inert|intercepts pointer events"):
        download.click(timeout=1000)
    analyst.dialog.get_by_role("button", name="Save").click()
    assert analyst.saved_study().settings["report"]["recommendation"] == "New words"
    analyst.click("Make the report")
    report = analyst.download("Download the report").decode()
    assert "New words" in report and "Old words" not in report


def test_flagged_trials_take_the_typed_reason_and_each_step_has_its_undo(analyst, data):
    analyst.import_files(data / "real" / "strawberry_tds.yml", into_new="Reasons")
    analyst.go("Outliers")
    analyst.page.get_by_label("Reason for excluding").fill("Pressed late")
    analyst.click("Exclude all flagged trials")
    n_flagged = len(saved_study(analyst).exclusions)
    analyst.go("Outliers")
    for _ in range(2):
        analyst.page.get_by_label("Reason for excluding").fill("Pressed late")
        analyst.click("Exclude this trial")
    expect(analyst.main.get_by_role("button", name="Undo")).to_have_count(3)
    analyst.double_click("Undo", 400)
    reasons = [exclusion.reason for exclusion in saved_study(analyst).exclusions]
    assert reasons == ["Pressed late"] * (n_flagged + 1)


@pytest.mark.parametrize("pause", [20, 450])
def test_a_double_click_removes_one_scenario(analyst, tmp_path, pause):
    scenarios = [{attribute: {"whole": 10}} for attribute in ("Sweet", "Bitter")]
    with_the_demo(analyst, tmp_path, "What if", liking={"scenarios": scenarios, "n_networks": 2})
    analyst.go("Liking prediction")
    analyst.tab("What if")
    analyst.double_click("Remove scenario 2", pause)
    assert saved_study(analyst).settings["liking"]["scenarios"] == scenarios[:1]


def test_the_exclusions_of_a_removed_file_are_not_counted_and_can_be_undone(analyst, tmp_path):
    analyst.import_files(written(tmp_path, "qda.csv", TEMPLATES["qda"]), into_new="Removed")
    exclude(analyst, "panelist", "Panelist")
    expect(analyst.sidebar).to_contain_text("Excluded from every page")
    analyst.tab("Import")
    analyst.click("Remove")
    analyst.click("Remove this file")
    expect(analyst.sidebar).not_to_contain_text("Excluded from every page")
    analyst.tab("Exclusions")
    analyst.click("Undo")
    assert saved_study(analyst).edits.exclusions == ()


def test_only_a_browser_that_came_by_the_printed_address_gets_in(browser, home):
    url, secret = home
    with Analyst(browser, url) as stranger:
        stranger.page.goto(f"{url}/data")
        expect(stranger.page.locator("h1")).to_have_text("These studies are private")
        stranger.open(f"?secret={secret}")
        expect(stranger.page.get_by_test_id("stSidebarNav")).to_be_visible()
        assert stranger.page.url == f"{url}/"
        later = stranger.another_tab()
        later.open()
        later.sees("Upload your files")


def test_a_first_starts_studies_survive_damage_and_other_faults_are_named(at_home, tmp_path):
    store, names = tmp_path / "home" / "studies.duckdb", ["Oak", "Elm", "Fir"]
    with at_home() as analyst:
        for name in names:
            analyst.open()
            text = TEMPLATES["tds"].replace("Example", name)
            analyst.import_files(written(tmp_path, f"{name}.csv", text))
        deadline = time.monotonic() + 30
        while not (backup := find_backup(store)) or list(backup.studies) != names:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    sound = store.read_bytes()
    with at_home() as analyst:
        with another_program(store, "reads"):
            analyst.open()
            analyst.sees("Another program has the file of your studies open")
        with_storage_number(store, 70)
        analyst.click("Try again")
        analyst.sees("written with a newer DuckDB")
        store.write_bytes(sound)
        damage_a_data_block(store)
        analyst.click("Try again")
        analyst.click("Recover my studies")
        assert analyst.studies() == names
