"""The store: every study of one workspace."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from db import rows
from db.formats import Cursor
from db.in_memory import MemoryDatabase
from db.on_disk import FileDatabase
from tdscore.data import Dataset, Source, Study, require
from tdscore.data.names import unused_name

_KEPT_RESULTS = 16
_LONGEST_NAME = 120


@dataclass(frozen=True)
class StudyEntry:
    """`revision` rises with every change to the data or its edits, and with nothing else."""

    id: int
    name: str
    revision: int


class Store:
    """Studies in a DuckDB file, or in memory if `path` is None. Each change is one transaction.

    A file that cannot be used raises `StoreError`, and `db.recovery` has the ways on from there.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        max_studies: int = 1000,
        max_rows: int | None = None,
        memory_limit_mb: int = 2000,
    ) -> None:
        self._database = (
            FileDatabase(path, memory_limit_mb) if path else MemoryDatabase(memory_limit_mb)
        )
        self._max_studies, self._max_rows = max_studies, max_rows
        self._is_in_memory = path is None
        self._originals: dict[int, Study] = {}
        self._data_in_use: WeakValueDictionary[int, Dataset] = WeakValueDictionary()
        self._n_writes: Counter[int] = Counter()

    @property
    def warning(self) -> str:
        """A sentence for the analyst if a checkpoint, a backup or an erasure is overdue."""
        return self._database.warning

    def finish_backup(self) -> None:
        """Wait until the backup, which is renewed in the background, has the last change."""
        self._database.finish_backup()

    def close(self) -> None:
        self._database.close()

    def version_of(self, study_id: int) -> int:
        """Return a number that rises with any change of a study, even of its name or settings."""
        return self._n_writes[study_id]

    @contextmanager
    def _writing_to(self, study_id: int) -> Iterator[Cursor]:
        with self._database.writing() as cursor:
            yield cursor
        self._n_writes[study_id] += 1

    def studies(self) -> list[StudyEntry]:
        """Return the studies, the last opened first."""
        with self._database.reading() as cursor:
            listed = cursor.execute(
                "SELECT id, name, revision FROM studies ORDER BY last_opened DESC"
            )
            return [StudyEntry(*row) for row in listed.fetchall()]

    def load(self, study_id: int) -> tuple[StudyEntry, Study]:
        with self._database.reading() as cursor:
            entry = _entry(cursor, study_id)
            if original := self.original_of(entry):
                settings = rows.read_settings(cursor, study_id)
                return entry, original.changed(name=entry.name, settings=settings)
            sources = rows.read_sources(cursor, study_id, self._data_in_use)
            return entry, _study(cursor, study_id, sources.values())

    def original_of(self, entry: StudyEntry) -> Study | None:
        """Return the shared study whose files stand in for this one's rows, if it has none yet."""
        return self._originals.get(entry.id) if entry.revision == 1 else None

    def create(self, study: Study, *, is_shared: bool = False) -> int:
        """Add a study, under its name or, if that is taken, the name with a number.

        Many stores in memory may hold one `is_shared` study. Each writes it at its first change.
        """
        study.check()
        with self._database.writing() as cursor:
            taken = _names(cursor)
            require(
                len(taken) < self._max_studies,
                f"A workspace holds {self._max_studies} studies. Delete one.",
            )
            name = unused_name(_clean(study.name[:_LONGEST_NAME]), taken)
            study_id = rows.next_id(cursor)
            cursor.execute("INSERT INTO studies VALUES (?, ?, 1, ?)", [study_id, name, study_id])
            if is_shared and self._is_in_memory:
                self._originals[study_id] = study
            else:
                self._write_sources(cursor, study_id, study.sources)
            rows.write_edits(cursor, study_id, study.edits)
            rows.write_settings(cursor, study_id, study.settings)
        return study_id

    def mark_opened(self, study_id: int) -> None:
        with self._database.writing() as cursor:
            cursor.execute(
                "UPDATE studies SET last_opened = nextval('ids') WHERE id = ?", [study_id]
            )

    def rename(self, study_id: int, name: str) -> None:
        name = _clean(name)
        with self._writing_to(study_id) as cursor:
            is_free = name == _entry(cursor, study_id).name or name not in _names(cursor)
            require(is_free, f"There is already a study named “{name}”.")
            cursor.execute("UPDATE studies SET name = ? WHERE id = ?", [name, study_id])

    def delete(self, study_id: int, *, spares_older_copies: bool = False) -> None:
        """Delete a study, and erase it from the file, the backup and the older copies."""
        with self._writing_to(study_id) as cursor:
            owned = cursor.execute(
                "SELECT id FROM sources WHERE study_id = ?", [study_id]
            ).fetchall()
            rows.delete_sources(cursor, [source_id for (source_id,) in owned])
            for table in (*rows.EDIT_TABLES, "settings", "results"):
                cursor.execute(f"DELETE FROM {table} WHERE study_id = ?", [study_id])
            cursor.execute("DELETE FROM studies WHERE id = ?", [study_id])
            self._database.erase_afterwards(spares_older_copies=spares_older_copies)
        self._originals.pop(study_id, None)

    def change(
        self, study_id: int, make: Callable[[Study], Study], *, spares_older_copies: bool = False
    ) -> None:
        """Apply a change to the study as it is now, so that another tab's changes are not lost.

        What it removes is erased from the file and the backup, and with the older copies.
        """
        with self._writing_to(study_id) as cursor:
            if original := self.original_of(_entry(cursor, study_id)):
                self._write_sources(cursor, study_id, original.sources)
            stored = rows.read_sources(cursor, study_id, self._data_in_use)
            before = _study(cursor, study_id, stored.values())
            after = make(before)
            after.check()
            in_place = _still_in_place(stored, after.sources)
            for source_id, source in in_place.items():
                rows.update_source(cursor, source_id, source)
            if gone := stored.keys() - in_place.keys():
                rows.delete_sources(cursor, gone)
                # Results hold their data's names, which should go with the file.
                cursor.execute("DELETE FROM results WHERE study_id = ?", [study_id])
                self._database.erase_afterwards(spares_older_copies=spares_older_copies)
            self._write_sources(cursor, study_id, after.sources[len(in_place) :])
            rows.write_edits(cursor, study_id, after.edits)
            if after.settings != before.settings:
                rows.write_settings(cursor, study_id, after.settings)
            cursor.execute("UPDATE studies SET revision = revision + 1 WHERE id = ?", [study_id])

    def settings(self, study_id: int) -> dict[str, dict[str, Any]]:
        with self._database.reading() as cursor:
            return rows.read_settings(cursor, study_id)

    def save_setting(self, study_id: int, page: str, name: str, value: object) -> None:
        self.save_on_pages(study_id, name, {page: value})

    def save_on_pages(self, study_id: int, name: str, values: Mapping[str, object]) -> None:
        """Save one setting of several pages, in one transaction."""
        with self._writing_to(study_id) as cursor:
            if _exists(cursor, study_id):
                for page, value in values.items():
                    rows.write_setting(cursor, study_id, page, name, value)

    def change_setting(
        self, study_id: int, page: str, name: str, make: Callable[[dict[str, Any]], object]
    ) -> None:
        """Save what `make` gives for the page's settings as they are stored now."""
        with self._writing_to(study_id) as cursor:
            _entry(cursor, study_id)
            value = make(rows.read_settings(cursor, study_id).get(page, {}))
            rows.write_setting(cursor, study_id, page, name, value)

    def keep_result(self, study_id: int, key: str, archive: bytes) -> None:
        """Keep a result among the study's latest, unless the study has been deleted."""
        with self._database.writing() as cursor:
            cursor.execute(
                "INSERT INTO results SELECT nextval('ids'), id, ?, ? FROM studies WHERE id = ?",
                [key, archive, study_id],
            )
            cursor.execute(
                "DELETE FROM results WHERE id IN (SELECT id FROM results WHERE study_id = ? "
                "ORDER BY id DESC OFFSET ?)",
                [study_id, _KEPT_RESULTS],
            )

    def kept_result(self, study_id: int, key: str) -> bytes | None:
        with self._database.reading() as cursor:
            query = "SELECT archive FROM results WHERE study_id = ? AND key = ?"
            found = cursor.execute(query, [study_id, key]).fetchone()
        return found[0] if found else None

    def _write_sources(self, cursor: Cursor, study_id: int, sources: Sequence[Source]) -> None:
        if self._max_rows is not None and sources:
            sizes = " + ".join(f"(SELECT count(*) FROM {table})" for table in rows.source_tables())
            [(stored,)] = cursor.execute(f"SELECT {sizes}").fetchall()
            frames = (f for s in sources for f in (*s.data.frames.values(), s.data.facts))
            added = sum(map(len, frames))
            require(
                stored + added <= self._max_rows,
                f"A workspace here holds {self._max_rows:,} rows of data, and this would make "
                f"{stored + added:,}. Delete a study, or run tdscore on your own computer.",
            )
        for source in sources:
            rows.write_source(cursor, study_id, source)


def _still_in_place(stored: dict[int, Source], sources: Sequence[Source]) -> dict[int, Source]:
    """Return the first `sources`, by row id, as far as their rows are stored in that order."""
    in_place, later = {}, iter(stored.items())
    for source in sources:
        same = (n for n, known in later if known.id == source.id and known.data is source.data)
        if (source_id := next(same, None)) is None:
            break
        in_place[source_id] = source
    return in_place


def _clean(name: str) -> str:
    name = " ".join(name.split())
    require(0 < len(name) <= _LONGEST_NAME, f"A study's name has 1 to {_LONGEST_NAME} characters.")
    return name


def _names(cursor: Cursor) -> set[str]:
    return {name for (name,) in cursor.execute("SELECT name FROM studies").fetchall()}


def _exists(cursor: Cursor, study_id: int) -> list[tuple[Any, ...]]:
    return cursor.execute(
        "SELECT id, name, revision FROM studies WHERE id = ?", [study_id]
    ).fetchall()


def _entry(cursor: Cursor, study_id: int) -> StudyEntry:
    found = _exists(cursor, study_id)
    require(found, "This study has been deleted, perhaps in another tab.")
    return StudyEntry(*found[0])


def _study(cursor: Cursor, study_id: int, sources: Iterable[Source]) -> Study:
    return Study(
        _entry(cursor, study_id).name,
        sources=sources,
        edits=rows.read_edits(cursor, study_id),
        settings=rows.read_settings(cursor, study_id),
    )
