"""Stores on disk with names that a byte search can find, and ways to harm them."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

import duckdb
import pytest

from db import Store
from db.header import checksum_of
from tdscore import Exclusion, Study
from tdscore.data import Fact, Source, editing
from tests.making import tds_of

NOBODY = 65534
HOLDER = """
import duckdb, sys
held = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "reads")
print(flush=True)
input()
"""


def names_of(tag):
    parts = ("study", "file", "panelist", "product", "reason", "fact", "setting", "result")
    return {part: f"{tag}{part.title()}Qz" for part in parts}


def add_named_study(store, tag):
    """Add a study that has a name of `names_of(tag)` in each kind of table."""
    names = names_of(tag)
    source = Source(names["file"], tds_of(**{names["panelist"]: "AB", "J2": "BA"}))
    study = Study(names["study"], sources=[source], settings={"page": {"x": names["setting"]}})
    study = editing.rename(study, "product", {"P": names["product"]})
    study = editing.exclude(study, Exclusion("panelist", "J2", names["reason"]))
    study = editing.describe(study, [Fact("product", names["product"], "Origin", names["fact"])])
    study_id = store.create(study)
    store.keep_result(study_id, "key", names["result"].encode())
    return study_id


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def found_in(folder, tag):
    """Return which of a study's names are in any file of the folder."""
    contents = files_in(folder).values()
    names = names_of(tag).items()
    return {part for part, name in names if any(name.encode() in content for content in contents)}


def study_names(path):
    store = Store(path)
    names = sorted(store.load(entry.id)[1].name for entry in store.studies())
    store.close()
    return names


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def damage_at(path, position):
    with path.open("r+b") as file:
        file.seek(position)
        flipped = bytes(byte ^ 0xFF for byte in file.read(4))
        file.seek(position)
        file.write(flipped)


def damage_a_data_block(path):
    """The store still opens and lists its studies, and fails only when one is loaded."""
    with duckdb.connect(path, read_only=True) as connection:
        query = "SELECT max(block_id) FROM pragma_storage_info('tds_trials')"
        [(block,)] = connection.execute(query).fetchall()
    damage_at(path, 3 * 4096 + block * 262144 + 100)


def with_storage_number(path, number):
    content = bytearray(path.read_bytes())
    for start in (4096, 8192):
        content[start + 56 : start + 64] = number.to_bytes(8, "little")
        content[start : start + 8] = checksum_of(content[start : start + 4096])
    path.write_bytes(content)


@contextmanager
def another_program(path, doing):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, path, doing], **pipes) as holder:
        holder.stdout.readline()
        yield holder
        holder.kill()


def leave_a_log(path, statement):
    """Make a change that is in the log alone, as a killed run does."""
    with duckdb.connect(path) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        connection.execute(statement)
    return path.with_name(f"{path.name}.wal")


@contextmanager
def without_privileges(folder):
    """Act as the folder's owner. Root may write anywhere, so it hands the folder to nobody."""
    if os.getuid() != 0:
        yield
        return
    for path in (folder, *folder.rglob("*")):
        os.chown(path, NOBODY, -1)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@contextmanager
def room_for(n_bytes):
    """Have the system report this much room, and refuse any write past it."""
    resource = pytest.importorskip("resource")
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        with patch("shutil.disk_usage", return_value=shutil.disk_usage(".")._replace(free=n_bytes)):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
