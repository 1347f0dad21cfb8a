"""A hosted visitor's database. Each is its own, in one engine, since an engine takes 4 MB."""

import functools
import secrets
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb

from db.connection import NO_ROOM, connect, transaction
from db.formats import Cursor, bring_up_to_date
from tdscore.data import DataError

_attaching = threading.Lock()
# The garbage collector may run inside a query, so it only lists what is to be detached.
_unused: deque[tuple[Cursor, str]] = deque()


@functools.cache
def _engine(memory_limit_mb: int) -> Cursor:
    return connect(
        None,
        memory_limit_mb,
        disable_database_invalidation=True,  # One visitor's fatal error must not stop the others.
        allocator_background_threads=True,  # They give freed memory back to the system.
    )


def free_unused() -> None:
    """Give back the memory of the databases that nothing refers to any more."""
    with _attaching:
        while _unused:
            engine, name = _unused.pop()
            engine.execute(f"DETACH {name}")


class MemoryDatabase:
    """It has one writer at a time, and the same parts as `FileDatabase`.

    All databases of one `memory_limit_mb` share that limit.
    """

    warning = ""

    def __init__(self, memory_limit_mb: int) -> None:
        self._write_lock, self._name = threading.Lock(), f"store_{secrets.token_hex(8)}"
        free_unused()
        with _attaching:
            self._engine = _engine(memory_limit_mb)
            self._engine.execute(f"ATTACH ':memory:' AS {self._name}")
        self._let_go = weakref.finalize(self, _unused.append, (self._engine, self._name))
        with self.writing() as cursor:
            bring_up_to_date(cursor, version=0)

    @contextmanager
    def reading(self) -> Iterator[Cursor]:
        """Yield a cursor that sees one moment of the database."""
        with transaction(self._engine) as cursor:
            yield cursor.execute(f"USE {self._name}")

    @contextmanager
    def writing(self) -> Iterator[Cursor]:
        """Yield a cursor whose changes all happen, or none."""
        try:
            with self._write_lock:
                with self.reading() as cursor:
                    yield cursor
                self._compact()
        except NO_ROOM as error:
            raise DataError(
                "There is no room to store this, and nothing was changed. Delete a study."
            ) from error

    def _compact(self) -> None:
        """Compress new rows, and free deleted ones. After a failure, the next change does it."""
        with suppress(duckdb.Error), self._engine.cursor() as cursor:
            cursor.execute(f"CHECKPOINT {self._name}")

    def erase_afterwards(self, *, spares_older_copies: bool) -> None:
        """Memory leaves no file to erase."""

    def finish_backup(self) -> None:
        """Memory has no backup."""

    def close(self) -> None:
        self._let_go()
        free_unused()
