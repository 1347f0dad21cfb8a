"""Connections to DuckDB, and transactions on a database in memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from db.formats import Cursor, bring_up_to_date
from tdscore.data import DataError

Config = dict[str, str | bool | int | float | list[str]]
NO_ROOM = (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.TransactionException)


def connect(
    path: Path | None, memory_limit_mb: int, *, read_only: bool = False, may_attach: bool = False
) -> Cursor:
    """Connect to a file, or to memory. No other file is in reach, unless `may_attach` is set."""
    config: Config = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "threads": 1,
        "async_threads": 0,
        "memory_limit": f"{memory_limit_mb}MB",
    }
    connection = duckdb.connect(path or ":memory:", read_only=read_only, config=config)
    # Connections to one file share their settings, and sealed ones cannot be set again.
    if connection.execute("SELECT current_setting('enable_external_access')").fetchone() == (True,):
        # With no folder to spill to, data reaches no disk but in the store's own file.
        connection.execute("SET temp_directory = ''")
        if not may_attach:
            connection.execute("SET enable_external_access = false")
    return connection


@contextmanager
def transaction(connection: Cursor) -> Iterator[Cursor]:
    """Yield a cursor of its own, since threads that share one get each other's rows."""
    with connection.cursor() as cursor:
        cursor.begin()
        try:
            yield cursor
            cursor.commit()
        except BaseException:
            with suppress(duckdb.Error):  # A commit that fails has rolled back already.
                cursor.rollback()
            raise


class MemoryDatabase:
    """A hosted visitor's database, with one writer at a time. `FileDatabase` has the same parts."""

    warning = ""

    def __init__(self, memory_limit_mb: int) -> None:
        self._write_lock = threading.Lock()
        self._connection = connect(None, memory_limit_mb)
        with self.writing() as cursor:
            bring_up_to_date(cursor, version=0)

    @contextmanager
    def reading(self) -> Iterator[Cursor]:
        """Yield a cursor that sees one moment of the database."""
        with transaction(self._connection) as cursor:
            yield cursor

    @contextmanager
    def writing(self) -> Iterator[Cursor]:
        """Yield a cursor whose changes all happen, or none."""
        try:
            with self._write_lock, transaction(self._connection) as cursor:
                yield cursor
        except NO_ROOM as error:
            raise DataError(
                "There is no room to store this, and nothing was changed. Delete a study."
            ) from error

    def erase_afterwards(self) -> None:
        """Memory leaves no file to erase."""

    def close(self) -> None:
        self._connection.close()
