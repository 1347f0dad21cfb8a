import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from db import Store
from tdscore import DataError, Exclusion, Study
from tdscore.data import Source, editing
from tests.making import assert_same_study, tds_of, with_everything

KILLED_IMPORT = """
import os, sys
from pathlib import Path
import tdscore
from db import Store, rows
from tdscore.data import editing
write = rows.write_source
def write_then_die(cursor, study_id, source):
    write(cursor, study_id, source)
    if source.data.kind == "qda":
        os._exit(9)
rows.write_source = write_then_die
files = tdscore.demo_study().sources
Store(Path(sys.argv[1])).change(int(sys.argv[2]), lambda study: editing.add_files(study, files))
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
        store.change(study_id, lambda study: editing.add_files(study, demo.sources))
    assert_same_study(store.load(study_id)[1], demo.changed(name="s"))
    store.change(study_id, lambda study: editing.remove_files(study, demo.sources[1:2]))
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
        store.change(
            study_id,
            lambda study: editing.add_files(
                study, [Source(f"file {n}", tds_of(**{f"J{n}": "AB"}))]
            ),
        )
        store.change(study_id, lambda study: editing.exclude(study, Exclusion("consumer", str(n))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(8)))
    entry, study = store.load(study_id)
    assert (len(study.tds), len(study.edits.exclusions), entry.revision) == (8, 8, 17)


def test_a_result_outlives_an_edit_but_not_a_file():
    store = Store()
    study_id = store.create(Study("s", tds_of(J="AB")))
    store.keep_result(study_id, "key", b"numbers")
    store.change(study_id, lambda study: editing.offer(study, "TDS", ["C"]))
    assert store.kept_result(study_id, "key") == b"numbers"
    store.change(study_id, lambda study: editing.remove_files(study, study.sources))
    assert store.kept_result(study_id, "key") is None


def test_a_capped_store_refuses_and_keeps_what_it_has(demo):
    store = Store(max_studies=1, max_rows=5000)
    study_id = store.create(Study("s", tds_of(J="AB")))
    with pytest.raises(DataError, match="holds 5,000 rows"):
        store.change(study_id, lambda study: editing.add_files(study, demo.sources))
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


def test_a_shared_study_is_written_whole_by_the_first_change_that_succeeds(tmp_path):
    study, store = with_everything(tmp_path), Store()
    study_id = store.create(study, is_shared=True)

    def refuse(_):
        raise DataError("No.")

    with pytest.raises(DataError):
        store.change(study_id, refuse)
    assert store.load(study_id)[1].sources is study.sources
    store.change(study_id, lambda stored: stored)
    entry, written = store.load(study_id)
    assert store.original_of(entry) is None
    assert_same_study(written, study)
    assert written.tds.fingerprint == study.tds.fingerprint


def test_a_shared_study_is_in_a_file_from_the_start(tmp_path):
    study, store = with_everything(tmp_path), Store(tmp_path / "studies.duckdb")
    study_id = store.create(study, is_shared=True)
    store.close()
    reopened = Store(tmp_path / "studies.duckdb")
    assert_same_study(reopened.load(study_id)[1], study)
    reopened.close()
