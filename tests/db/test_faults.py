"""A store that cannot be used names its cause and is left alone, and the backup leads on."""

import os
import random
import shutil
import threading

import duckdb
import pytest

from db import Cause, Store, StoreError
from db.recovery import find_backup, older_copies, recover, set_log_aside, start_empty
from tdscore import Study
from tests.db.stores import (
    another_program,
    damage_a_data_block,
    damage_at,
    files_in,
    found_in,
    leave_a_log,
    mode_of,
    room_for,
    study_names,
    with_storage_number,
    without_privileges,
)

BOTH = ["GoneStudyQz", "KeptStudyQz"]
RENAME = "UPDATE studies SET name = 'Renamed' WHERE name = 'KeptStudyQz'"


def run_sql(path, statement):
    with duckdb.connect(path) as connection:
        connection.execute(statement)


def replace_by_new(path, statement):
    path.unlink()
    run_sql(path, statement)


def spoil_both(path):
    leave_a_log(path, RENAME)
    damage_a_data_block(path)


HARMS = {
    "header": (lambda p: damage_at(p, 5000), Cause.DAMAGED),
    "data block": (damage_a_data_block, Cause.DAMAGED),
    "data block, with a log": (spoil_both, Cause.DAMAGED),
    "cut in half": (lambda p: os.truncate(p, p.stat().st_size // 2), Cause.DAMAGED),
    "cut to nothing": (lambda p: os.truncate(p, 0), Cause.DAMAGED),
    "noise": (lambda p: p.write_bytes(random.Random(0).randbytes(50_000)), Cause.DAMAGED),
    "log": (lambda p: damage_at(leave_a_log(p, RENAME), 100), Cause.DAMAGED_LOG),
    "log of zeros": (lambda p: leave_a_log(p, RENAME).write_bytes(bytes(300)), Cause.DAMAGED_LOG),
    "deleted": (lambda p: p.unlink(), Cause.MISSING),
    "no tables": (lambda p: replace_by_new(p, "SELECT 1"), Cause.MISSING),
    "no studies": (lambda p: run_sql(p, "DELETE FROM studies"), Cause.MISSING),
    "foreign": (lambda p: replace_by_new(p, "CREATE TABLE other (x INT)"), Cause.FOREIGN),
    "newer DuckDB": (lambda p: with_storage_number(p, 70), Cause.NEWER_DUCKDB),
    "flipped version": (lambda p: damage_at(p, 14), Cause.DAMAGED),
    "newer": (lambda p: run_sql(p, "UPDATE schema_version SET version = 99"), Cause.NEWER),
}


def cause_of(path):
    """Also check that the refusal changed no file."""
    before = files_in(path.parent)
    with pytest.raises(StoreError) as refusal:
        Store(path)
    assert files_in(path.parent) == before
    assert str(path.parent) in str(refusal.value)
    return refusal.value.cause


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_store_names_its_cause_and_the_backup_replaces_it(path, harm):
    spoil, cause = HARMS[harm]
    spoil(path)
    assert cause_of(path) is cause
    harmed = [file.read_bytes() for file in sorted(path.parent.glob("studies.duckdb*"))]
    assert list(find_backup(path).studies) == BOTH
    _, aside = recover(path)
    assert study_names(path) == BOTH
    assert [file.read_bytes() for file in aside] == harmed
    assert older_copies(path) == aside


def test_a_damaged_data_block_would_pass_a_look_at_the_list_of_studies(path):
    damage_a_data_block(path)
    with duckdb.connect(path, read_only=True) as connection:
        assert connection.execute("SELECT count(*) FROM studies").fetchone() == (2,)
        with pytest.raises(duckdb.Error):
            connection.execute("SELECT * FROM tds_trials").fetchall()


def test_damage_to_any_block_is_refused_or_harmless(path):
    sound, outcomes = path.read_bytes(), set()
    for position in range(3 * 4096 + 50, len(sound), 262144):
        path.write_bytes(sound)
        damage_at(path, position)
        try:
            assert study_names(path) == BOTH
        except StoreError as refusal:
            outcomes.add(refusal.cause)
        assert list(find_backup(path).studies) == BOTH
    assert outcomes == {Cause.DAMAGED}


def test_a_sound_log_is_replayed_and_a_damaged_one_can_be_left_out(path):
    leave_a_log(path, RENAME)
    assert study_names(path) == ["GoneStudyQz", "Renamed"]
    run_sql(path, "UPDATE studies SET name = 'Since the backup' WHERE name = 'Renamed'")
    damage_at(leave_a_log(path, "UPDATE studies SET name = 'Lost'"), 100)
    assert [file.suffix for file in set_log_aside(path)] == [".wal"]
    assert study_names(path) == ["GoneStudyQz", "Since the backup"]


def test_starting_empty_keeps_the_damaged_store_and_the_backup(path):
    damage_at(path, 5000)
    before = sorted(files_in(path.parent).values())
    aside = start_empty(path)
    assert study_names(path) == []
    assert sorted(file.read_bytes() for file in aside) == before


def test_a_second_recovery_keeps_the_files_of_the_first(path):
    for content in (b"first", b"second"):
        path.write_bytes(content)
        recover(path)
    assert [file.read_bytes() for file in older_copies(path)] == [b"first", b"second"]


def test_a_damaged_backup_is_not_offered_and_is_renewed(path):
    damage_a_data_block(path.with_name("studies.backup.duckdb"))
    assert find_backup(path) is None
    assert study_names(path) == list(find_backup(path).studies) == BOTH


@pytest.mark.parametrize("doing", ["reads", "writes"])
def test_a_store_that_another_program_holds_is_called_neither_damaged_nor_full(path, doing):
    with another_program(path, doing):
        assert cause_of(path) is Cause.IN_USE
    assert study_names(path) == BOTH


def test_a_program_that_soon_lets_go_is_waited_for(path):
    with another_program(path, "reads") as holder:
        threading.Timer(0.3, holder.kill).start()
        assert study_names(path) == BOTH


def test_a_failed_write_on_a_disk_with_room_is_not_called_full(path, monkeypatch):
    store = Store(path)

    def fail(*_):
        raise duckdb.IOException("The drive did not answer.")

    monkeypatch.setattr("db.rows.write_setting", fail)
    with pytest.raises(StoreError) as refusal:
        store.save_setting(store.studies()[0].id, "page", "x", 1)
    assert refusal.value.cause is Cause.NOT_WRITTEN
    store.close()


def test_files_are_written_in_the_pinned_storage_version(path, monkeypatch):
    monkeypatch.setattr("db.connection.STORAGE_VERSION", "v1.5.0")
    store = Store(new := path.with_name("new.duckdb"))
    store.delete(store.create(Study("Has the file written anew")))
    store.close()
    with duckdb.connect(new, read_only=True) as connection:
        [(tags,)] = connection.execute("SELECT tags FROM duckdb_databases() LIMIT 1").fetchall()
    assert tags == {"storage_version": "v1.5.0+"}


@pytest.mark.parametrize("cause", [Cause.READ_ONLY_FILE, Cause.READ_ONLY_FOLDER])
def test_what_is_read_only_is_named(path, cause):
    target = path if cause is Cause.READ_ONLY_FILE else path.parent
    with without_privileges(path.parent):
        target.chmod(0o500)
        assert cause_of(path) is cause
        assert list(find_backup(path).studies) == BOTH
    target.chmod(0o700)
    assert study_names(path) == BOTH


def test_a_folder_that_cannot_be_made_is_named(path):
    with pytest.raises(StoreError) as refusal:
        Store(path / "folder" / "studies.duckdb")
    assert refusal.value.cause is Cause.READ_ONLY_FOLDER


@pytest.mark.parametrize("harm", ["data block", "deleted"])
def test_harm_during_a_run_is_named_too(path, harm):
    spoil, cause = HARMS[harm]
    shutil.copy(path, harmed := path.with_name("harmed.duckdb"))
    spoil(harmed)
    store = Store(path)
    if harmed.exists():
        path.write_bytes(harmed.read_bytes())
    else:
        path.unlink()
    with pytest.raises(StoreError) as refusal:
        store.load(store.studies()[0].id)
    assert refusal.value.cause is cause
    recover(path)
    assert study_names(path) == BOTH


def test_a_full_disk_refuses_a_change_and_keeps_the_studies(path, demo):
    store = Store(path)
    with room_for(100_000), pytest.raises(StoreError) as refusal:
        store.create(demo)
    assert refusal.value.cause is Cause.FULL
    assert sorted(entry.name for entry in store.studies()) == BOTH
    store.create(Study("With room again"))
    store.close()
    assert study_names(path) == [*BOTH, "With room again"]


def test_a_full_disk_at_the_start_keeps_the_old_backup_and_says_so(path):
    backup = path.with_name("studies.backup.duckdb").read_bytes()
    with room_for(100_000):
        store = Store(path)
        store.finish_backup()
    assert "backup of your studies could not be renewed. The disk is full" in store.warning
    assert path.with_name("studies.backup.duckdb").read_bytes() == backup
    store.mark_opened(store.studies()[0].id)
    store.finish_backup()
    assert store.warning == ""


def test_a_full_disk_at_the_first_start_leaves_no_broken_store(tmp_path):
    with room_for(1000), pytest.raises(StoreError) as refusal:
        Store(tmp_path / "studies.duckdb")
    assert refusal.value.cause is Cause.FULL
    assert study_names(tmp_path / "studies.duckdb") == []


def test_an_erasure_with_no_room_says_so_and_is_finished_later(path):
    store = Store(path)
    with room_for(100_000):
        store.delete(store.studies()[-1].id)
    assert "not yet erased" in store.warning
    assert found_in(path.parent, "Gone")
    store.mark_opened(store.studies()[0].id)
    assert (store.warning, found_in(path.parent, "Gone")) == ("", set())


def test_files_of_an_earlier_release_become_private(path):
    path.with_name("studies.format1.duckdb").touch()
    path.with_name("notes.txt").touch()
    for file in path.parent.iterdir():
        file.chmod(0o644)
    Store(path).close()
    modes = {file.name: mode_of(file) for file in path.parent.iterdir()}
    assert modes.pop("notes.txt") == 0o644
    assert list(modes.values()) == [0o600] * 3


def test_a_store_in_memory_has_no_folder_to_spill_to():
    with Store()._database.reading() as cursor:
        query = (
            "SELECT current_setting('temp_directory'), current_setting('enable_external_access')"
        )
        assert cursor.execute(query).fetchone() == ("", False)
