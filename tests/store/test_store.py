import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

import tdscore
from db import Store
from tdscore import DataError, Edits, Exclusion, Study
from tdscore.data import Source
from tests.making import assert_same_study, tds_of, with_everything

FIXTURES = Path(__file__).parents[1] / "fixtures"
KILLED_IMPORT = """
import os, sys
from pathlib import Path
import tdscore
from db import Store, rows
write = rows.write_source
def write_then_die(cursor, study_id, source):
    write(cursor, study_id, source)
    if source.data.KIND == "qda":
        os._exit(9)
rows.write_source = write_then_die
Store(Path(sys.argv[1])).add_sources(int(sys.argv[2]), tdscore.demo_study().sources)
"""


def test_a_study_comes_back_whole_after_a_restart(tmp_path):
    study, store = with_everything(tmp_path), Store(tmp_path / "store.duckdb")
    study_id = store.create(study)
    store.close()
    assert_same_study(Store(tmp_path / "store.duckdb").load(study_id)[1], study)


def test_studies_are_created_renamed_and_deleted():
    store, name = Store(), "x'); DROP TABLE studies; --"
    first, second = (store.create(Study(name, tds_of(J="AB"))) for _ in range(2))
    assert [entry.name for entry in store.studies()] == [f"{name} (2)", name]
    with pytest.raises(DataError, match="already a study"):
        store.rename(second, name)
    store.rename(second, "Other")
    store.delete(first)
    assert [(entry.name, len(store.load(entry.id)[1].tds)) for entry in store.studies()] == [
        ("Other", 1)
    ]


def test_a_file_is_imported_once_and_removed_alone(demo):
    store = Store()
    study_id = store.create(Study("s"))
    for _ in range(2):
        store.add_sources(study_id, demo.sources)
    assert_same_study(store.load(study_id)[1], demo.changed(name="s"))
    store.remove_source(study_id, demo.sources[1])
    assert_same_study(
        store.load(study_id)[1], Study("s", sources=[demo.sources[0], *demo.sources[2:]])
    )


def test_killing_the_process_during_an_import_changes_nothing(tmp_path):
    store, study = Store(path := tmp_path / "store.duckdb"), Study("s", tds_of(J="AB"))
    study_id = store.create(study)
    store.close()
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_IMPORT, path, str(study_id)], cwd=Path(__file__).parents[2]
    )
    assert killed.returncode == 9
    entry, reopened = Store(path).load(study_id)
    assert entry.revision == 1
    assert_same_study(reopened, study)


def test_writers_at_once_lose_nothing():
    store = Store()
    study_id = store.create(Study("s"))

    def write(n):
        store.add_sources(study_id, [Source(f"file {n}", tds_of(**{f"J{n}": "AB"}))])
        store.edit(study_id, lambda study: study.edits.excluding(Exclusion("consumer", str(n))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(8)))
    entry, study = store.load(study_id)
    assert (len(study.tds), len(study.edits.exclusions), entry.revision) == (8, 8, 17)


def test_a_result_is_kept_for_its_revision_alone():
    store = Store()
    entry, _ = store.load(store.create(Study("s")))
    store.keep_result(entry, "key", b"numbers")
    assert store.kept_result(entry, "key") == b"numbers"
    store.edit(entry.id, lambda _: Edits(offered=("A",)))
    store.keep_result(entry, "key", b"late")
    assert store.kept_result(store.load(entry.id)[0], "key") is None


def test_a_capped_store_refuses_and_keeps_what_it_has(demo):
    store = Store(max_studies=1, max_rows=5000)
    study_id = store.create(Study("s", tds_of(J="AB")))
    with pytest.raises(DataError, match="holds 5,000 rows"):
        store.add_sources(study_id, demo.sources)
    with pytest.raises(DataError, match="holds 1 studies"):
        store.create(Study("t"))
    assert [len(source.data) for source in store.load(study_id)[1].sources] == [1]


def test_a_newer_store_is_refused_untouched(tmp_path):
    Store(path := tmp_path / "store.duckdb").close()
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE schema_version SET version = version + 1")
    before = path.read_bytes()
    with pytest.raises(DataError, match="newer tdscore"):
        Store(path)
    assert path.read_bytes() == before


def test_version_1_files_open_whole(tmp_path):
    """Both fixtures hold one simulated study. They are never written again."""
    (tmp_path / "store.duckdb").write_bytes(
        gzip.decompress((FIXTURES / "simulated_v1.duckdb.gz").read_bytes())
    )
    store = Store(tmp_path / "store.duckdb")
    _, study = store.load(store.studies()[0].id)
    assert_same_study(study, tdscore.load_study(FIXTURES / "simulated_v1.tdscore"))
    assert [len(data) for data in study.included.values()] == [95, 80, 108, 138]
    assert study.edits.exclusions[0] == Exclusion("trial", "J02", "Coughed", "tds", "Brew B", "1")
    assert study.tds.attributes == ("Bitter", "Creamy", "Roasted", "Smoky", "Sour", "Sucré")
    assert study.settings["liking"] == {"seed": 7}
    assert study.sources[0].mapping["layout"] == "clicks"
