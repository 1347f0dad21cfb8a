"""The backup follows each change, and a recovery keeps the newest sound copy of each study."""

import gzip
import shutil
import threading
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from db import Cause, Store, StoreError
from db.recovery import find_backup, recover
from tdscore import Exclusion, Study
from tdscore.data import Profiles, Source, editing
from tests.db.stores import add_named_study, damage_a_data_block, damage_at, study_names
from tests.making import assert_same_study, tds_of, with_everything

BLOCK, HEADERS = 262144, 3 * 4096


def all_studies(path):
    store = Store(path)
    studies = {entry: store.load(entry.id)[1] for entry in store.studies()}
    store.close()
    return studies


def damage_blocks(path, table, column):
    """Damage each block that holds the column's values."""
    with duckdb.connect(path, read_only=True) as connection:
        blocks = connection.execute(
            f"SELECT DISTINCT block_id FROM pragma_storage_info('{table}') "
            f"WHERE column_name = '{column}' AND block_id >= 0"
        ).fetchall()
    for (block,) in blocks:
        damage_at(path, HEADERS + block * BLOCK + 100)


def test_the_first_change_of_a_first_start_reaches_the_backup_off_the_callers_thread(
    tmp_path, monkeypatch
):
    threads, copy = [], shutil.copyfile
    monkeypatch.setattr(
        shutil,
        "copyfile",
        lambda *paths: threads.append(threading.current_thread()) or copy(*paths),
    )
    store = Store(path := tmp_path / "studies.duckdb")
    store.create(Study("First"))
    deadline = time.monotonic() + 30
    while not find_backup(path) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert find_backup(path).studies == ("First",)
    assert threading.current_thread() not in threads
    store.close()


def test_a_flipped_bit_in_any_block_after_several_imports_loses_nothing(tmp_path):
    store = Store(path := tmp_path / "home" / "studies.duckdb")
    for tag in "ABC":
        study_id = add_named_study(store, tag)
    store.create(with_everything(tmp_path))
    store.change(study_id, lambda s: editing.add_files(s, [Source("More", tds_of(Z="AB"))]))
    store.save_setting(study_id, "report", "recommendation", "Launch it")
    store.close()
    shutil.copytree(path.parent, tmp_path / "sound")
    wanted, n_recoveries = all_studies(path), 0
    for position in [50, 4096 + 50, 8192 + 50, *range(HEADERS + 50, path.stat().st_size, BLOCK)]:
        shutil.rmtree(path.parent)
        shutil.copytree(tmp_path / "sound", path.parent)
        content = bytearray(path.read_bytes())
        content[position] ^= 1
        path.write_bytes(content)
        try:
            found = all_studies(path)
        except StoreError:
            assert recover(path)[0].lost == ()
            found, n_recoveries = all_studies(path), n_recoveries + 1
        assert list(found) == list(wanted)
        for entry, study in wanted.items():
            assert_same_study(found[entry], study)
    assert n_recoveries > 3


def test_what_only_the_damaged_store_has_is_kept_beside_what_only_the_backup_has(path):
    """Small tables share a block, so the scores that get damaged are many."""
    units = pd.DataFrame({"product": "P", "panelist": map(str, range(5000))})
    values = np.random.default_rng(0).random((5000, 20))
    many = Study("Many", qda=Profiles.from_values(units, values, list("ABCDEFGHIJKLMNOPQRST")))
    store, backup = Store(path), path.with_name("studies.backup.duckdb")
    store.create(many)
    store.finish_backup()
    older = backup.read_bytes()
    kept = next(entry.id for entry in store.studies() if entry.name == "KeptStudyQz")
    store.change(kept, lambda study: editing.exclude(study, Exclusion("consumer", "Latest")))
    store.create(Study("New", tds_of(J="AB")))
    store.create(many.changed(name="Many more"))
    store.close()
    backup.write_bytes(older)
    damage_blocks(path, "qda_ratings", "score")

    saved, aside = recover(path)
    assert (saved.whole, saved.from_backup) == (("GoneStudyQz", "KeptStudyQz", "New"), ("Many",))
    assert (saved.lost, len(aside)) == (("Many more",), 2)
    store = Store(path)
    assert store.load(kept)[1].edits.exclusions[-1].name == "Latest"
    assert store.create(Study("Next")) > max(entry.id for entry in store.studies()[1:])
    store.close()


def test_damage_during_a_run_never_reaches_the_backup(path):
    shutil.copy(path, harmed := path.with_name("harmed.duckdb"))
    damage_a_data_block(harmed)
    store = Store(path)
    path.write_bytes(harmed.read_bytes())
    store.finish_backup()
    with pytest.raises(StoreError) as refusal:
        store.studies()
    assert refusal.value.cause is Cause.DAMAGED
    assert find_backup(path).studies == ("GoneStudyQz", "KeptStudyQz")
    store.close()


def test_a_deleted_study_does_not_come_back_from_a_backup_that_awaits_erasure(path):
    with duckdb.connect(path) as connection:
        connection.execute("DELETE FROM studies WHERE name = 'GoneStudyQz'")
    path.with_suffix(".erasing").touch()
    recover(path)
    assert study_names(path) == ["KeptStudyQz"]


def test_a_backup_of_an_earlier_format_is_recovered(tmp_path):
    packed = Path(__file__).parents[1] / "fixtures" / "simulated_v2.duckdb.gz"
    for name in ("studies.backup.duckdb", "whole.duckdb"):
        (tmp_path / name).write_bytes(gzip.decompress(packed.read_bytes()))
    (path := tmp_path / "studies.duckdb").write_bytes(b"Cut short")
    recover(path)
    assert_same_study(*all_studies(path).values(), *all_studies(tmp_path / "whole.duckdb").values())
