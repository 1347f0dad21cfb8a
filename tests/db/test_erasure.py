"""The file holds every study after each change, and no file holds what was deleted."""

import gzip
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import duckdb
import pytest

from db import Store
from db.recovery import find_backup, older_copies, recover
from tdscore import DataError, Study
from tdscore.data import Source, editing
from tests.db.stores import (
    add_named_study,
    damage_at,
    files_in,
    found_in,
    leave_a_log,
    mode_of,
    names_of,
    study_names,
)
from tests.making import assert_same_study, tds_of

EVERY_PART = set(names_of(""))
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "simulated_v1.duckdb.gz"


def id_of(store, tag):
    return next(entry.id for entry in store.studies() if entry.name == names_of(tag)["study"])


def test_a_copy_of_the_one_file_holds_each_change(tmp_path):
    store = Store(path := tmp_path / "home" / "studies.duckdb")
    study_id = add_named_study(store, "Kept")
    store.save_setting(study_id, "page", "x", 5)
    store.rename(study_id, "Latest")
    copy = Store(Path(shutil.copy(path, tmp_path)))
    assert_same_study(copy.load(study_id)[1], store.load(study_id)[1])
    assert (copy.studies()[0].name, copy.settings(study_id)) == ("Latest", {"page": {"x": 5}})


def test_a_deleted_study_is_in_no_file(path):
    leave_a_log(path, "UPDATE studies SET name = name || ''")
    damage_at(path, 5000)
    recover(path)
    for leftover in ("studies.duckdb.tmp", "studies.unfinished"):
        path.with_name(leftover).mkdir()
        shutil.copy(path, path.with_name(leftover))
    store = Store(path)
    kept = store.load(id_of(store, "Kept"))
    assert found_in(path.parent, "Gone") == EVERY_PART

    store.delete(id_of(store, "Gone"))
    assert found_in(path.parent, "Gone") == set()
    assert found_in(path.parent, "Kept") == EVERY_PART
    assert store.load(kept[0].id)[0] == kept[0]
    assert_same_study(store.load(kept[0].id)[1], kept[1])
    assert find_backup(path).studies == ("KeptStudyQz",)
    store.close()  # Which waits for the backup that is being renewed.
    modes = {file.name: mode_of(file) for file in path.parent.iterdir()}
    assert modes == {"studies.duckdb": 0o600, "studies.backup.duckdb": 0o600}


def test_a_deleted_study_is_not_in_the_copy_that_a_migration_left(tmp_path):
    (path := tmp_path / "studies.duckdb").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    store = Store(path)
    assert b"Coughed" in path.with_name("studies.format1.duckdb").read_bytes()
    store.delete(store.studies()[0].id)
    assert [file for file, content in files_in(tmp_path).items() if b"Coughed" in content] == []
    store.close()
    assert study_names(path) == []


def test_what_an_earlier_release_deleted_is_erased_at_the_first_start(path):
    path.with_name("studies.backup.duckdb").unlink()
    with duckdb.connect(path) as connection:
        connection.execute("DELETE FROM studies WHERE name = 'GoneStudyQz'")
    assert "study" in found_in(path.parent, "Gone")
    assert study_names(path) == ["KeptStudyQz"]
    assert "study" not in found_in(path.parent, "Gone")


def test_the_analysts_own_copies_are_never_erased(path):
    own = [path.with_name(name) for name in ("studies copy.duckdb", "studies.2026.duckdb")]
    for file in own:
        shutil.copy(path, file)
    store = Store(path)
    store.delete(id_of(store, "Gone"))
    assert all(file.exists() for file in own)


def test_a_removed_file_is_in_no_file(path):
    store, names = Store(path), names_of("Extra")
    study_id = id_of(store, "Kept")
    extra = Source(names["file"], tds_of(**{names["panelist"]: "AB"}))
    store.change(study_id, lambda study: editing.add_files(study, [extra]))
    store.keep_result(study_id, "key", names["result"].encode())
    store.close()
    store = Store(path)
    assert found_in(path.parent, "Extra") == {"file", "panelist", "result"}
    store.change(study_id, lambda study: editing.remove_files(study, study.sources[1:]))
    assert found_in(path.parent, "Extra") == set()
    assert len(store.load(study_id)[1].sources) == 1


def test_a_refused_removal_erases_nothing(path):
    path.with_name("studies.format1.duckdb").touch()
    store = Store(path, max_rows=1)
    study_id, other = id_of(store, "Kept"), Source("Other", tds_of(J="AB"))
    with pytest.raises(DataError, match="holds 1 rows"):
        store.change(study_id, lambda study: study.changed(sources=[other]))
    store.mark_opened(study_id)
    assert len(older_copies(path)) == 1


def test_ids_are_not_given_again_after_an_erasure(path):
    store = Store(path)
    newest = store.create(Study("Newest"))
    store.delete(newest)
    assert store.create(Study("Next")) > newest


def test_a_crash_at_any_step_of_a_deletion_loses_nothing_else(path, tmp_path, monkeypatch):
    """The folder is copied before each sync, rename and removal, which is what a kill leaves."""
    path.with_name("studies.format1.duckdb").write_bytes(path.read_bytes())
    store, numbers = Store(path), count()

    def with_copy(step):
        def copy_then_step(*args, **keywords):
            shutil.copytree(path.parent, tmp_path / str(next(numbers)))
            return step(*args, **keywords)

        return copy_then_step

    with monkeypatch.context() as patched:
        for name in ("fsync", "replace"):
            patched.setattr(os, name, with_copy(getattr(os, name)))
        patched.setattr(Path, "unlink", with_copy(Path.unlink))
        store.delete(id_of(store, "Gone"))

    outcomes = set()
    for folder in tmp_path.iterdir():
        names = study_names(folder / path.name)
        outcomes.add(tuple(names))
        assert found_in(folder, "Gone") == (EVERY_PART if "GoneStudyQz" in names else set())
        assert list(find_backup(folder / path.name).studies) == names
    assert outcomes == {("GoneStudyQz", "KeptStudyQz"), ("KeptStudyQz",)}


def test_other_threads_read_and_write_through_deletions(path):
    store = Store(path)
    kept = id_of(store, "Kept")

    def delete(n):
        store.delete(store.create(Study(f"Passing {n}")))

    def write(n):
        store.save_setting(kept, "threads", str(n), n)

    def read(_):
        assert len(store.load(kept)[1].tds) == 1

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, n) for n in range(4) for work in (delete, write, read, read)]
    for job in jobs:
        job.result()
    assert store.warning == ""
    assert store.settings(kept)["threads"] == {str(n): n for n in range(4)}
    assert len(store.studies()) == 2


def test_an_undone_import_is_erased_but_spares_the_older_copies(path):
    path.with_name("studies.format2.duckdb").touch()
    store = Store(path)
    store.delete(id_of(store, "Gone"), spares_older_copies=True)
    assert (found_in(path.parent, "Gone"), len(older_copies(path))) == (set(), 1)
