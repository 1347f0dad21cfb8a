"""Ways on from a store that cannot be used. Each keeps the files that it replaces."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb

from db.faults import StoreError, read_whole
from db.files import StoreFiles, put_in_place
from db.salvage import Salvage, salvage
from tdscore.data import DataError, require


@dataclass(frozen=True)
class Backup:
    """`made` is in local time, and `studies` are the names of those that it holds."""

    path: Path
    made: datetime
    studies: tuple[str, ...]


def find_backup(store: Path) -> Backup | None:
    """Return the store's backup, if it reads whole and holds a study."""
    path = StoreFiles(store).backup
    try:
        made = datetime.fromtimestamp(path.stat().st_mtime)
        studies = read_whole(path).studies
    except (OSError, duckdb.Error, UnicodeDecodeError, StoreError):
        return None
    return Backup(path, made, studies) if studies else None


def older_copies(store: Path) -> list[Path]:
    """Return the files from migrations and recoveries, which the next deletion erases."""
    return StoreFiles(store).older_copies()


def recover(store: Path) -> tuple[Salvage, list[Path]]:
    """Replace the store by the newest sound copy of each study, from it or from its backup.

    Return what became of each study, and the files that were set aside.
    """
    files = StoreFiles(store)
    with _explained(), files.drafting() as draft:
        saved = salvage(files, draft)
        require(
            saved.whole or saved.from_backup,
            "No study can be read from the file or from its backup, and nothing was changed.",
        )
        aside = _set_aside(files)
        put_in_place(draft, store)
        if saved.lost and files.backup.exists():  # A specialist may yet get something from it.
            aside.append(files.backup.rename(files.unused_aside()))
    return saved, aside


def start_empty(store: Path) -> list[Path]:
    """Set the store and its backup aside, and return them under their new names."""
    files = StoreFiles(store)
    with _explained():
        aside = _set_aside(files)
        if files.backup.exists():
            aside.append(files.backup.rename(files.unused_aside()))
    return aside


def set_log_aside(store: Path) -> list[Path]:
    """Go on without the changes in the store's log, and return the files that were set aside."""
    with _explained():
        return _set_aside(StoreFiles(store), with_store=False)


def _set_aside(files: StoreFiles, *, with_store: bool = True) -> list[Path]:
    # An erasure that was under way would take these files with it, unannounced.
    files.erasure_mark.unlink(missing_ok=True)
    aside = files.unused_aside()
    moving = [files.store] if with_store and files.store.exists() else []
    return [
        path.rename(aside.with_name(aside.name + path.name.removeprefix(files.store.name)))
        for path in (*moving, *files.logs())
    ]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else "a file could not be written"
        raise DataError(
            f"That did not work ({reason}), and nothing is lost. Check that the disk has room and "
            "that no other program has the files open, then try again."
        ) from error
