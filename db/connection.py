"""Connections to DuckDB, and transactions on them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from db.formats import Cursor
from db.header import STORAGE_VERSION

Config = dict[str, str | bool | int | float | list[str]]
NO_ROOM = (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.TransactionException)


def connect(
    path: Path | None,
    memory_limit_mb: int,
    *,
    read_only: bool = False,
    may_attach: bool = False,
    **settings: bool,
) -> Cursor:
    """Connect to a file, or to memory. No other file is in reach, unless `may_attach` is set."""
    config: Config = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "storage_compatibility_version": STORAGE_VERSION,
        "threads": 1,
        "async_threads": 0,
        "memory_limit": f"{memory_limit_mb}MB",
        **settings,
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
