"""Why a store cannot be used. Each cause is found by a trial, never from an error's text."""

import errno
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import duckdb

from db.connection import connect
from db.files import StoreFiles
from db.formats import SCHEMA_VERSION
from tdscore.data import DataError

_READING_MB = 500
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
    try:
        if not _log_starts_well(files):
            raise _blame_log_or_store(files)
        return read_whole(files.store)
    except duckdb.ConnectionException as error:  # This very process has it open.
        raise StoreError(Cause.IN_USE, files.store) from error
    except (duckdb.Error, UnicodeDecodeError, PermissionError) as error:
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


def _require_writable(files: StoreFiles) -> None:
    folder = files.store.parent
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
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
    if not files.logs():
        return StoreError(Cause.DAMAGED, files.store)
    try:
        with files.drafting() as without_log:
            shutil.copyfile(files.store, without_log)
            read_whole(without_log)
    except (duckdb.Error, UnicodeDecodeError, OSError, StoreError):
        return StoreError(Cause.DAMAGED, files.store)
    return StoreError(Cause.DAMAGED_LOG, files.log)


def _is_locked(path: Path) -> bool:
    """Ask for the lock that DuckDB takes. On Windows, opening the file is that request."""
    try:
        with path.open("r+b") as file:
            if sys.platform != "win32":
                os.lockf(file.fileno(), os.F_TEST, 0)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False
    return False
