"""What earlier releases wrote keeps opening. Each fixture holds one simulated study."""

import gzip
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import tdscore
from db import Store
from db.formats import SCHEMA_VERSION
from db.rows import source_tables
from tdscore import Exclusion
from tdscore.data import Source, editing
from tests.making import assert_same_study, tds_of

ROOT = Path(__file__).parents[2]
STUDY_FILE = ROOT / "tests" / "fixtures" / "simulated_v1.tdscore"
KILLED_MIGRATION = """
import os, sys
from pathlib import Path
from db import Store, files, on_disk
owner = files.StoreFiles if sys.argv[2] == 'copy_store' else on_disk
step = getattr(owner, sys.argv[2])
def step_then_die(*args):
    step(*args)
    os._exit(9)
setattr(owner, sys.argv[2], step_then_die)
Store(Path(sys.argv[1]))
"""


@pytest.fixture
def old_store(tmp_path):
    packed = STUDY_FILE.with_suffix(".duckdb.gz").read_bytes()
    (tmp_path / "studies.duckdb").write_bytes(gzip.decompress(packed))
    return tmp_path / "studies.duckdb"


def assert_whole(study):
    assert_same_study(study, tdscore.load_study(STUDY_FILE))
    assert [len(data) for data in study.datasets.values()] == [95, 80, 108, 138]
    assert study.exclusions[0] == Exclusion("trial", "J02", "Coughed", "tds", "Brew B", "1")
    assert study.tds.attributes == ("Bitter", "Creamy", "Roasted", "Smoky", "Sour", "Sucré")
    assert "Café" in study.products
    assert study.settings["liking"] == {"seed": 7}
    assert study.sources[0].mapping["layout"] == "clicks"


def only_study(path):
    store = Store(path)
    study = store.load(store.studies()[0].id)[1]
    store.close()
    return study


def test_format_1_opens_whole_and_is_backed_up_first(old_store):
    assert_whole(only_study(old_store))
    backup = old_store.with_name("studies.format1.duckdb")
    with duckdb.connect(backup, read_only=True) as connection:
        assert connection.execute("SELECT max(version) FROM schema_version").fetchone() == (1,)
    assert_whole(only_study(backup))


@pytest.mark.parametrize("origin", ["store", "study file"])
def test_format_2_opens_with_every_kind_of_data_and_edit(tmp_path, origin):
    """The values are those that release 0.2.0, which wrote both files, reads from them."""
    study = tdscore.load_study(STUDY_FILE.with_name("simulated_v2.tdscore"))
    if origin == "store":
        packed = STUDY_FILE.with_name("simulated_v2.duckdb.gz").read_bytes()
        (path := tmp_path / "studies.duckdb").write_bytes(gzip.decompress(packed))
        saved, study = study, only_study(path)
        assert_same_study(study, saved)
    assert {source.data.kind for source in study.sources} == {
        "tds", "tcata", "tl", "qda", "liking", "cata", "jar", "information"
    }  # fmt: skip
    assert {name: (len(data), total_of(data)) for name, data in study.datasets.items()} == {
        "TDS": (31, 9683.54),
        "By sip": (24, 7388.57),
        "TCATA": (16, 4895.57),
        "Temporal liking": (18, 6177.45),
        "QDA or reviews": (32, 4835),
        "Consumer liking": (21, 148),
        "CATA": (28, 39),
        "JAR": (21, -7),
    }
    assert {exclusion.label: exclusion.reason for exclusion in study.exclusions} == {
        "Trial J02/1 of Brew B in TDS": "Coughed",
        "Panelist J03 in TCATA": "Had a cold",
        "Consumer C03": "Left early",
        "Product Prototype in CATA": "Spoilt",
        "Attribute Sour in QDA": "Misread",
    }
    assert study.datasets["By sip"].samples[:3] == ["Brew C (1)", "Brew C (2)", "Café (1)"]
    assert study.tds.attributes == ("Bitter", "Creamy", "Smoky", "Sour", "Sucré")
    assert study.information.control == "Brew B"
    for about, name, field, value in [
        ("product", "Café", "Recipe", "Old"),
        ("product", "Brew B", "Origin", "Kenya"),
        ("product", "Brew B", "@colour", "#0077BB"),
        ("attribute", "Bitter", "Modality", "Aftertaste"),
        ("panelist", "J01", "Site", "North"),
        ("consumer", "C01", "Age", "34"),
    ]:
        assert study.information.values(about, field)[name] == value
    assert study.settings == {"liking": {"seed": 7}, "outliers": {"weights": {"Sour": 2.5}}}


def total_of(data):
    numbers = (frame.select_dtypes("float").sum().sum() for frame in data.frames.values())
    return round(sum(numbers), 2)


def test_consumers_descriptors_come_through(old_store, tmp_path):
    with duckdb.connect(old_store) as connection:
        [(source,)] = connection.execute("SELECT id FROM sources WHERE kind = 'liking'").fetchall()
        connection.execute(
            "INSERT INTO liking_descriptors VALUES (?, 0, 'C01', 'Age', '34')", [source]
        )
    described = tdscore.load_study(STUDY_FILE.with_name("described_v1.tdscore"))
    for study in (only_study(old_store), described):
        assert study.information.values("consumer", "Age")["C01"] == "34"


@pytest.mark.parametrize("origin", ["store", "study file"])
def test_an_old_study_can_be_added_to_edited_and_deleted(old_store, origin):
    store = Store(old_store)
    study_id = store.studies()[0].id
    if origin == "study file":
        store.delete(study_id)
        study_id = store.create(tdscore.load_study(STUDY_FILE))
    store.change(study_id, lambda s: editing.add_files(s, [Source("More", tds_of(Z="AB"))]))
    store.change(study_id, lambda s: editing.rename(s, "product", {"Brew B": "Mocha"}))
    study = store.load(study_id)[1]
    assert (len(study.tds), study.exclusions[0].label) == (96, "Trial J02/1 of Mocha in TDS")
    store.change(study_id, lambda s: editing.restore(s, study.exclusions[0]))
    assert len(store.load(study_id)[1].tds) == 97
    store.delete(study_id)
    store.close()
    with duckdb.connect(old_store) as connection:
        for table in source_tables():
            assert connection.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


@pytest.mark.parametrize("step", ["copy_store", "bring_up_to_date"])
def test_killing_the_process_during_a_migration_loses_nothing(old_store, step):
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, old_store, step], cwd=ROOT)
    assert killed.returncode == 9
    assert_whole(only_study(old_store))


def test_a_migrated_store_has_the_tables_of_a_new_one(old_store, tmp_path):
    """If this fails, a table or a kind's frames have changed without a migration."""
    query = (
        "SELECT table_name, column_name, data_type FROM information_schema.columns "
        "ORDER BY table_name, ordinal_position"
    )
    layouts = []
    for path in (old_store, tmp_path / "new.duckdb"):
        Store(path).close()
        with duckdb.connect(path) as connection:
            version = connection.execute("SELECT max(version) FROM schema_version").fetchone()
            layouts.append((version, connection.execute(query).fetchall()))
    assert layouts[0] == layouts[1]
    assert layouts[0][0] == (SCHEMA_VERSION,)
