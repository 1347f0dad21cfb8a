"""The files beside a store, and how one is replaced so that a crash leaves the old or the new.

Only closed files are copied or renamed. Windows allows nothing else, and elsewhere a copy would
release DuckDB's lock.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

_TRIES_TO_REPLACE, _PAUSE_SECONDS = 20, 0.1


@dataclass(frozen=True)
class StoreFiles:
    """The names of everything that is kept for the store at `store`."""

    store: Path

    @property
    def log(self) -> Path:
        """DuckDB's record of the changes that are not yet in the store."""
        return self.store.with_name(f"{self.store.name}.wal")

    @property
    def backup(self) -> Path:
        return self._twin("backup")

    @property
    def erasure_mark(self) -> Path:
        """A file that is there from a deletion until no file holds what was deleted."""
        return self.store.with_suffix(".erasing")

    @property
    def _scratch(self) -> Path:
        return self.store.with_suffix(".unfinished")

    def _twin(self, label: str) -> Path:
        return self.store.with_name(f"{self.store.stem}.{label}{self.store.suffix}")

    def of_format(self, version: int) -> Path:
        return self._twin(f"format{version}")

    def logs(self) -> list[Path]:
        """Return the log, and those that DuckDB writes during a checkpoint, if they are there."""
        names = (f"{self.log.name}{ending}" for ending in ("", ".checkpoint", ".recovery"))
        return [path for path in map(self.store.with_name, names) if path.exists()]

    def older_copies(self) -> list[Path]:
        """Return what migrations and recoveries have left. The analyst's own copies are not."""
        own = re.compile(
            rf"{re.escape(self.store.stem)}\.(format\d+|set-aside-[\d-]+)"
            rf"({re.escape(self.store.suffix)}|\.part)(\.wal(\.\w+)?)?"
        )
        return sorted(path for path in self.store.parent.iterdir() if own.fullmatch(path.name))

    def unused_aside(self) -> Path:
        """Return a dated name that no older copy has, nor the log of one."""
        taken = " ".join(path.name for path in self.older_copies())
        names = (self._twin(f"set-aside-{datetime.now():%Y-%m-%d}-{n}") for n in count(1))
        return next(path for path in names if path.name not in taken)

    def keep_private(self) -> None:
        """Take away other users' rights. A drive that has no such rights is left as it is."""
        for path in (self.store, self.backup, *self.logs(), *self.older_copies()):
            with suppress(OSError):
                path.chmod(path.stat().st_mode & 0o700)

    def clear_leftovers(self) -> None:
        """Remove what a killed run was writing, and the folder where earlier releases spilled."""
        for folder in (self._scratch, self.store.with_name(f"{self.store.name}.tmp")):
            if folder.exists():
                shutil.rmtree(folder)

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yield a path to write to, in a private folder that is removed afterwards."""
        self.clear_leftovers()
        self._scratch.mkdir(mode=0o700)
        try:
            yield self._scratch / "draft.duckdb"
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def copy_store(self, target: Path) -> None:
        with self.drafting() as draft:
            shutil.copyfile(self.store, draft)
            put_in_place(draft, target)

    def mark_for_erasure(self, *, spares_older_copies: bool) -> None:
        spares = spares_older_copies and not self.erases_older_copies()
        self.erasure_mark.touch(mode=0o600)
        self.erasure_mark.write_bytes(b"older copies stay" if spares else b"")
        _sync_folder(self.store.parent)

    def erases_older_copies(self) -> bool:
        return self.erasure_mark.exists() and not self.erasure_mark.read_bytes()


def put_in_place(draft: Path, target: Path) -> None:
    """Replace `target` in one step, once `draft` is on the disk."""
    with suppress(OSError):
        draft.chmod(0o600)
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    for n_left in reversed(range(_TRIES_TO_REPLACE)):
        try:
            draft.replace(target)
            break
        except PermissionError:  # Windows refuses while any program has the target open.
            if not n_left:
                raise
            time.sleep(_PAUSE_SECONDS)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Make a new name outlast a power cut. Windows and some network drives cannot."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        with suppress(OSError):
            os.fsync(descriptor)
        os.close(descriptor)
