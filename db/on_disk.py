"""A database in a file: complete after each change, backed up, and rid of what is deleted."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from db.connection import NO_ROOM, connect, transaction
from db.faults import (
    UNREADABLE,
    Cause,
    Contents,
    StoreError,
    examine,
    read_whole,
    require_free,
    why_not_written,
)
from db.files import StoreFiles, put_in_place
from db.formats import SCHEMA_VERSION, Cursor, bring_up_to_date
from db.pacing import Paced
from db.recovery import find_backup, set_log_aside
from tdscore.data import DataError

_SPARE_BYTES = 8 * 2**20
_REMEDIES = {
    Cause.FULL: "The disk is full. Free some space.",
    Cause.IN_USE: "Another program has one of the files open. Close that program.",
}
_NOT_FOLDED_IN = (
    "Your latest changes are saved, but a copy of the file of your studies would lack them."
)
_NOT_ERASED = "What you deleted is gone from tdscore, but is not yet erased from the disk."
_NOT_BACKED_UP = "The backup of your studies could not be renewed."


class FileDatabase:
    """One transaction at a time, since DuckDB refuses a checkpoint while anyone reads.

    Once the file is found to be of no use, every later call raises that `StoreError`.
    Upkeep that has failed is tried again after each change.
    """

    def __init__(self, path: Path, memory_limit_mb: int) -> None:
        self._fault: StoreError | None = None
        self._upkeep_warning = self._backup_warning = ""
        self._files, self._memory_limit_mb = StoreFiles(path), memory_limit_mb
        # The second guards the scratch folder. Whoever needs both takes them in this order.
        self._lock, self._drafting = threading.RLock(), threading.RLock()
        self._connection: Cursor | None = None
        self._is_closed = False

        contents = examine(self._files)
        is_erasing = self._files.erasure_mark.exists() and path.exists()
        if not contents.studies and not is_erasing and find_backup(path):
            raise StoreError(Cause.MISSING, path)
        self._files.keep_private()
        with self._diagnosed():
            self._prepare(contents)
        # Releases that kept no backup erased nothing either.
        if contents.version and not self._files.backup.exists() and not is_erasing:
            with suppress(OSError):
                self._files.mark_for_erasure(spares_older_copies=True)
        self._renewal = Paced(self._renew_backup)
        self._keep_up(has_news=bool(contents.studies))
        if self._fault:
            self.close()
            raise self._fault

    @property
    def warning(self) -> str:
        """Say which upkeep has failed, if any."""
        return self._upkeep_warning or self._backup_warning

    @contextmanager
    def reading(self) -> Iterator[Cursor]:
        """Yield a cursor that sees one moment of the database."""
        with self._lock, self._diagnosed(), transaction(self._connected()) as cursor:
            yield cursor

    @contextmanager
    def writing(self) -> Iterator[Cursor]:
        """Yield a cursor whose changes all happen, or none."""
        with self._lock:
            was_erasing = self._files.erasure_mark.exists()
            try:
                with self.reading() as cursor:
                    yield cursor
            except Exception:
                if not was_erasing:
                    with suppress(OSError):
                        self._files.erasure_mark.unlink(missing_ok=True)
                raise
            self._keep_up(has_news=True)

    def erase_afterwards(self, *, spares_older_copies: bool) -> None:
        """Have what the open transaction deletes erased from every file, even after a crash."""
        self._files.mark_for_erasure(spares_older_copies=spares_older_copies)

    def finish_backup(self) -> None:
        self._renewal.finish()

    def close(self) -> None:
        self._renewal.close()
        with self._lock:
            self._is_closed = True
            self._disconnect()

    def _connected(self) -> Cursor:
        if self._fault:
            raise self._fault
        if self._is_closed:
            raise DataError("The studies have been opened anew. Reload the page.")
        # An open connection would go on writing to a file that has been deleted.
        if not self._files.store.exists():
            self._disconnect()
            self._fault = StoreError(Cause.MISSING, self._files.store)
            raise self._fault
        if self._connection is None:
            require_free(self._files.store)
            self._connection = connect(self._files.store, self._memory_limit_mb)
            # Checkpoints are left to `_fold_in_log`, which first looks for room.
            self._connection.execute("PRAGMA disable_checkpoint_on_shutdown")
            self._connection.execute("SET checkpoint_threshold = '1TB'")
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            connection, self._connection = self._connection, None
            connection.close()

    @contextmanager
    def _diagnosed(self) -> Iterator[None]:
        """Turn a failure of the file into its cause. The next use connects anew."""
        try:
            yield
        except (duckdb.Error, OSError) as error:
            if (cause := self._cause_of(error)) is error:
                raise
            raise cause from error

    def _cause_of(self, error: Exception) -> Exception:
        self._disconnect()
        try:
            with self._drafting:
                examine(self._files)
        except StoreError as fault:
            self._fault = fault
            return fault
        if isinstance(error, duckdb.OutOfMemoryException):
            return DataError("There is not enough memory for this, and nothing was changed.")
        if isinstance(error, (*NO_ROOM, duckdb.FatalException, OSError)):
            return why_not_written(self._files, error)
        return error

    def _prepare(self, contents: Contents) -> None:
        """Make the file if there is none, and bring it to the present format."""
        files = self._files
        if not files.store.exists():
            set_log_aside(files.store)
            with files.drafting() as draft:
                connect(draft, self._memory_limit_mb).close()
                put_in_place(draft, files.store)
        if 0 < contents.version < SCHEMA_VERSION:
            self._fold_in_log()
            self._disconnect()
            files.copy_store(files.of_format(contents.version))
        with transaction(self._connected()) as cursor:
            bring_up_to_date(cursor, contents.version)

    def _keep_up(self, *, has_news: bool) -> None:
        """Fold the log into the file, do any erasure that is due, and have the backup renewed.

        The change itself is safe by now, so a failure here is a warning and no refusal.
        """
        is_erasing = self._files.erasure_mark.exists()
        try:
            with self._diagnosed():
                self._fold_in_log()
                if is_erasing:
                    self._erase()
                elif has_news:
                    self._renewal.request()
        except (DataError, duckdb.Error) as error:
            self._upkeep_warning = _warning(_NOT_ERASED if is_erasing else _NOT_FOLDED_IN, error)
        else:
            self._upkeep_warning = ""

    def _renew_backup(self) -> None:
        """Copy the store over its backup, or leave a warning.

        Pages wait only while the file is copied. A copy that is not sound replaces nothing.
        """
        try:
            with ExitStack() as held:
                with self._lock:
                    if self._fault or self._is_closed or self._upkeep_warning:
                        return
                    self._connected()
                    held.enter_context(self._drafting)
                    draft = held.enter_context(self._files.drafting())
                    self._disconnect()
                    shutil.copyfile(self._files.store, draft)
                    self._connected()
                read_whole(draft)
                put_in_place(draft, self._files.backup)
        except (*UNREADABLE, OSError, DataError) as error:
            with self._lock:
                cause = error if isinstance(error, DataError) else self._cause_of(error)
            self._backup_warning = _warning(_NOT_BACKED_UP, cause)
        else:
            self._backup_warning = ""

    def _fold_in_log(self) -> None:
        """Write the log into the store, if the disk has room.

        A checkpoint overwrites live blocks, so one that ran out of room could tear them.
        """
        folder = self._files.store.parent
        if logged := sum(path.stat().st_size for path in self._files.logs()):
            if shutil.disk_usage(folder).free < 2 * logged + _SPARE_BYTES:
                raise StoreError(Cause.FULL, folder)
            self._connected().execute("CHECKPOINT")

    def _erase(self) -> None:
        with self._drafting:
            self._rewrite()
            self._files.copy_store(self._files.backup)
        self._backup_warning = ""
        for path in self._files.older_copies() if self._files.erases_older_copies() else ():
            path.unlink()
        self._files.erasure_mark.unlink()

    def _rewrite(self) -> None:
        """Copy the live rows to a new file, since DuckDB keeps the bytes of deleted ones."""
        files = self._files
        self._disconnect()
        with files.drafting() as draft:
            with connect(None, self._memory_limit_mb, may_attach=True) as copier:
                copier.execute(f"ATTACH {_quoted(files.store)} AS worn (READ_ONLY)")
                copier.execute(f"ATTACH {_quoted(draft)} AS fresh")
                copier.execute("COPY FROM DATABASE worn TO fresh")
                copier.execute("CHECKPOINT fresh")  # Closing would keep a failure to itself.
            put_in_place(draft, files.store)


def _warning(failure: str, error: Exception) -> str:
    logging.getLogger(__name__).warning("%s (%s)", failure, error.__cause__ or error)
    remedy = _REMEDIES.get(error.cause, "") if isinstance(error, StoreError) else ""
    return " ".join(filter(None, [failure, remedy, "The next change or start tries again."]))


def _quoted(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + str(path).replace("'", "''") + "'"
