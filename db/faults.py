"""Why a store cannot be used. Each cause is found by a trial, never from an error's text."""

import errno
import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import duckdb

from db.connection import connect
from db.files import StoreFiles
from db.formats import SCHEMA_VERSION
from db.header import is_from_a_newer_duckdb
from tdscore.data import DataError

if sys.platform != "win32":
    import fcntl

UNREADABLE = (duckdb.Error, UnicodeDecodeError)
_READING_MB = 500
_PATIENCE_SECONDS, _POLL_SECONDS = 2, 0.05
_LITTLE_ROOM_BYTES, _TRIAL_BYTES = 64 * 2**20, 4 * 2**20
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
# Every log begins with the same record. DuckDB takes any other start for a write that a crash cut
# short, and drops the whole log without a word.
_LOG_START = b"d\x00b"


class Cause(Enum):
    """What is wrong, in the analyst's words."""

    DAMAGED = "The file of your studies is damaged or incomplete, and is left as it is: {path}"
    DAMAGED_LOG = "The record of your latest changes is damaged, and is left as it is: {path}"
    MISSING = "The file of your studies is missing or holds no study: {path}"
    FOREIGN = "This file is not a tdscore store, and is left as it is: {path}"
    NEWER = "Your studies were written by a newer tdscore. Upgrade to open them. They are in {path}"
    IN_USE = "Another program has the file of your studies open. Close that program. File: {path}"
    READ_ONLY_FILE = (
        "The file of your studies is read-only, or belongs to another user. Allow yourself to "
        "read and write {path}"
    )
    READ_ONLY_FOLDER = (
        "The folder of your studies is read-only or out of reach. Connect its drive, or allow "
        "yourself to write in {path}"
    )
    NEWER_DUCKDB = (
        "Your studies were written with a newer DuckDB, and are left as they are. Upgrade tdscore "
        "to open them. They are in {path}"
    )
    NOT_WRITTEN = (
        "The file of your studies could not be written, so nothing was changed. Check that its "
        "drive is connected, and try again. File: {path}"
    )
    FULL = "The disk is full, so nothing was changed. Free some space on the disk that holds {path}"


class StoreError(DataError):
    """A store's file cannot be used. `path` is the file or folder at fault."""

    def __init__(self, cause: Cause, path: Path) -> None:
        super().__init__(cause.value.format(path=path))
        self.cause, self.path = cause, path


@dataclass(frozen=True)
class Contents:
    """A store's format, which is 0 before it has tables, and the names of its studies."""

    version: int = 0
    studies: tuple[str, ...] = ()


def examine(files: StoreFiles) -> Contents:
    """Read a closed store whole, without changing it. Raise `StoreError` if it is of no use."""
    _require_writable(files)
    if not files.store.exists():
        return Contents()
    require_free(files.store)
    try:
        if not _log_starts_well(files):
            raise _blame_log_or_store(files)
        return read_whole(files.store)
    except duckdb.ConnectionException as error:  # This very process has it open.
        raise StoreError(Cause.IN_USE, files.store) from error
    except (*UNREADABLE, PermissionError) as error:
        raise _blame_log_or_store(files) from error


def read_whole(path: Path) -> Contents:
    """Read every value, since DuckDB checks a block only when it is read."""
    with connect(path, _READING_MB, read_only=True) as connection:
        tables = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        if not tables:
            return Contents()
        if "schema_version" not in tables:
            raise StoreError(Cause.FOREIGN, path)
        [(version,)] = connection.execute("SELECT max(version) FROM schema_version").fetchall()
        if not isinstance(version, int):
            raise StoreError(Cause.FOREIGN, path)
        if version > SCHEMA_VERSION:
            raise StoreError(Cause.NEWER, path)
        for table in tables:
            connection.table(table).aggregate("bit_xor(hash(COLUMNS(*)))").fetchall()
        names = connection.execute("SELECT name FROM studies ORDER BY id").fetchall()
        return Contents(version, tuple(name for (name,) in names))


def require_free(path: Path) -> None:
    """Wait briefly for another program, such as a virus scanner, to let go of a closed file."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _is_locked(path):
        if time.monotonic() > deadline:
            raise StoreError(Cause.IN_USE, path)
        time.sleep(_POLL_SECONDS)


def why_not_written(files: StoreFiles, error: BaseException) -> StoreError:
    """Find why a write failed, to a closed store that is sound and free, or to its backup."""
    folder = files.store.parent
    if isinstance(error, PermissionError) and _is_locked(files.backup):
        return StoreError(Cause.IN_USE, files.backup)
    if getattr(error, "errno", None) in _NO_SPACE or _lacks_room(folder):
        return StoreError(Cause.FULL, folder)
    return StoreError(Cause.NOT_WRITTEN, files.store)


def _lacks_room(folder: Path) -> bool:
    """Return whether the folder's disk or quota is full, or nearly so.

    A failed write gives its room back, so a little is too little. A quota shows only in use.
    """
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        if error.errno in _NO_SPACE:
            return True
    return shutil.disk_usage(folder).free < _LITTLE_ROOM_BYTES


def _require_writable(files: StoreFiles) -> None:
    folder = files.store.parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        is_full = error.errno in _NO_SPACE
        raise StoreError(Cause.FULL if is_full else Cause.READ_ONLY_FOLDER, folder) from error
    for path in (files.store, *files.logs()):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            raise StoreError(Cause.READ_ONLY_FILE, path)


def _log_starts_well(files: StoreFiles) -> bool:
    if not files.log.exists():
        return True
    with files.log.open("rb") as log:
        return _LOG_START.startswith(log.read(len(_LOG_START)))


def _blame_log_or_store(files: StoreFiles) -> StoreError:
    if _is_locked(files.store):
        return StoreError(Cause.IN_USE, files.store)
    if is_from_a_newer_duckdb(files.store):
        return StoreError(Cause.NEWER_DUCKDB, files.store)
    if not files.logs():
        return StoreError(Cause.DAMAGED, files.store)
    try:
        with files.drafting() as without_log:
            shutil.copyfile(files.store, without_log)
            read_whole(without_log)
    except (*UNREADABLE, OSError, StoreError):
        return StoreError(Cause.DAMAGED, files.store)
    return StoreError(Cause.DAMAGED_LOG, files.log)


def _is_locked(path: Path) -> bool:
    """Ask for the lock that DuckDB takes to write. On Windows, opening the file is that request."""
    try:
        with path.open("r+b") as file:
            if sys.platform != "win32":
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False
    return False
