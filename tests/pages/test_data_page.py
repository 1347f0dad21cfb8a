import pytest

import tdscore
from tests.making import SMALL, TEMPLATES, write_files
from tests.pages.driving import Dashboard

TDS = ("tds.csv", TEMPLATES["tds"].encode())
NO_STOP = b"Panelist,Product,Attribute,Time\nJ,P,Sweet,1\nJ,P,Sour,4"


@pytest.fixture
def dashboard():
    return Dashboard()


def imported(dashboard, *files):
    dashboard.go("data", "Import")
    dashboard.upload(*files)
    dashboard.click("Import")
    return dashboard.visit.study


def test_four_files_import_in_one_click(dashboard, tmp_path):
    study = tdscore.demo_study(SMALL)
    found = imported(
        dashboard,
        *((path.name, path.read_bytes()) for path in write_files(study, tmp_path).values()),
    )
    assert [data.describe() for data in found.datasets.values()] == [
        data.describe() for data in study.datasets.values()
    ]


def test_one_bad_file_stops_the_whole_import(dashboard):
    dashboard.upload(TDS, ("empty.csv", b""))
    assert "empty.csv: The file is empty" in dashboard.words
    assert dashboard.widget("Import").disabled
    assert dashboard.visit.store.studies() == []


def test_the_analyst_supplies_what_a_file_lacks(dashboard):
    dashboard.upload(("clicks.csv", NO_STOP.replace(b"Panelist", b"Who")))
    assert "No column is recognised as the panelist" in dashboard.words
    dashboard.set("Panelist or consumer", "Who")
    assert "no stop time" in dashboard.words
    dashboard.set("Seconds a trial", 12.0)
    dashboard.click("Import")
    assert dashboard.visit.study.tds.trials[["panelist", "duration"]].values.tolist() == [["J", 12]]


def test_the_kind_and_layout_can_be_corrected(dashboard):
    dashboard.upload(("scores.csv", b",A,B,C\nX,1,2,3\nY,4,5,6"))
    dashboard.set("Kind of data", "QDA or reviews")
    assert "2 products, 3 attributes" in dashboard.words
    dashboard.set("Kind of data", "Consumer liking")
    dashboard.set("Layout", "A row per consumer")
    dashboard.click("Import")
    assert dashboard.visit.study.liking.products == ["A", "B", "C"]


def test_a_file_uploaded_again_is_passed_over_and_a_revised_one_asks(dashboard):
    imported(dashboard, TDS)
    dashboard.upload(("copy.csv", TDS[1]))
    assert "has this file already" in dashboard.words
    dashboard.upload(("revised.csv", TDS[1].replace(b"Bitter", b"Salty")))
    dashboard.set("The study already has 2 trials", "replace")
    dashboard.click("Import")
    assert (
        len(dashboard.visit.study.tds),
        "Salty" in set(dashboard.visit.study.tds.events["attribute"]),
    ) == (2, True)
    dashboard.click("Remove this file")
    assert [source.name for source in dashboard.visit.study.sources] == ["revised.csv"]


def test_an_upload_does_not_land_in_the_demo(dashboard):
    dashboard.click("Open the simulated demo")
    assert [source.name for source in imported(dashboard, TDS).sources] == ["tds.csv"]


def test_unmatched_products_are_paired(dashboard):
    imported(
        dashboard,
        ("tds.csv", TDS[1].replace(b"Example A", b"Exampel A")),
        ("qda.csv", TEMPLATES["qda"].encode()),
    )
    dashboard.go("data", "Check")
    dashboard.click("Pair them")
    assert dashboard.visit.study.products == ["Example A", "Example B"]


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
    assert len(dashboard.visit.study.tds.products) == 8


def test_studies_are_created_renamed_switched_and_deleted(dashboard):
    imported(dashboard, TDS)
    dashboard.go("data", "Studies")
    dashboard.set("Name of a new study", "Second")
    dashboard.click("Create")
    dashboard.set("Name of the open study", "Autumn")
    dashboard.click("Rename")
    assert dashboard.widget("Study").options == ["tds", "Autumn"]
    dashboard.set("Study", "tds")
    dashboard.click("Delete for good")
    assert [entry.name for entry in dashboard.visit.store.studies()] == ["Autumn"]


def test_a_damaged_study_file_changes_nothing(dashboard):
    dashboard.upload(("cut.tdscore", b"PK\x03\x04"))
    dashboard.click("Open cut")
    assert "not a whole study file" in dashboard.words
    assert dashboard.visit.store.studies() == []


def test_a_file_of_other_products_suggests_a_new_study(dashboard):
    imported(dashboard, TDS)
    dashboard.upload(("tl.csv", TEMPLATES["tl"].encode()))
    assert "Should this be a new study?" not in dashboard.words
    dashboard.upload(("tl.csv", TEMPLATES["tl"].replace("Example A", "Tea").encode()))
    assert "Should this be a new study?" in dashboard.words
