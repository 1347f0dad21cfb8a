"""Opening the database, and transactions on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from db.formats import SCHEMA_VERSION, Cursor, back_up, bring_up_to_date, version_of
from tdscore.data import DataError

_SEALED: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "threads": 1,
}


class Database:
    """One connection, with a cursor per transaction and one writer at a time.

    Threads that share a cursor get each other's rows.
    """

    def __init__(self, path: Path | None, memory_limit_mb: int) -> None:
        config = _SEALED | {"memory_limit": f"{memory_limit_mb}MB"}
        self._write_lock = threading.Lock()
        version = 0
        try:
            if path and path.exists():
                with duckdb.connect(path, read_only=True, config=config) as untouched:
                    version = version_of(untouched, path)
                if 0 < version < SCHEMA_VERSION:
                    with duckdb.connect(path, config=config) as older:
                        older.execute("CHECKPOINT")  # A copy lacks what is still in the log.
                    back_up(path, version)
            # In memory there is no folder to spill to, so nothing of a visitor's reaches a disk.
            self._connection = duckdb.connect(path or ":memory:", config=config)
        except (duckdb.Error, OSError) as error:
            if any(
                sign in str(error) for sign in ("lock", "used by another process", "already open")
            ):
                raise DataError(
                    "tdscore is already running. Use its window, or close it first."
                ) from error
            raise DataError(
                f"The store {path} cannot be opened, and is left as it is: {error}"
            ) from error
        with self.writing() as cursor:
            bring_up_to_date(cursor, version)

    @contextmanager
    def reading(self) -> Iterator[Cursor]:
        """Yield a cursor that sees one moment of the database."""
        with self._connection.cursor() as cursor:
            cursor.begin()
            try:
                yield cursor
                cursor.commit()
            except BaseException:
                with suppress(duckdb.Error):  # A commit that fails has rolled back already.
                    cursor.rollback()
                raise

    @contextmanager
    def writing(self) -> Iterator[Cursor]:
        """Yield a cursor whose changes all happen, or none."""
        try:
            with self._write_lock, self.reading() as cursor:
                yield cursor
        except (
            duckdb.OutOfMemoryException,
            duckdb.IOException,
            duckdb.TransactionException,
        ) as error:
            raise DataError(
                "There is no room to store this, and nothing was changed. Delete a study."
            ) from error

    def close(self) -> None:
        self._connection.close()
