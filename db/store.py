"""The store: every study of one workspace."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from db import rows
from db.connection import Cursor, Database
from tdscore.data import Edits, Source, Study, require

_KEPT_RESULTS = 16
_LONGEST_NAME = 120


@dataclass(frozen=True)
class StudyEntry:
    """`revision` rises with every change to the data or its edits, and with nothing else."""

    id: int
    name: str
    revision: int


class Store:
    """Studies in a DuckDB file, or in memory if `path` is None. Each change is one transaction."""

    def __init__(
        self,
        path: Path | None = None,
        *,
        max_studies: int = 1000,
        max_rows: int | None = None,
        memory_limit_mb: int = 2000,
    ) -> None:
        self._database = Database(path, memory_limit_mb)
        self._max_studies, self._max_rows = max_studies, max_rows

    def close(self) -> None:
        self._database.close()

    def studies(self) -> list[StudyEntry]:
        """Return the studies, the last opened first."""
        with self._database.reading() as cursor:
            listed = cursor.execute(
                "SELECT id, name, revision FROM studies ORDER BY last_opened DESC"
            )
            return [StudyEntry(*row) for row in listed.fetchall()]

    def load(self, study_id: int) -> tuple[StudyEntry, Study]:
        with self._database.reading() as cursor:
            return _entry(cursor, study_id), _load(cursor, study_id)

    def create(self, study: Study) -> int:
        """Add a study, under its name or, if that is taken, the name with a number."""
        study.check()
        with self._database.writing() as cursor:
            taken = _names(cursor)
            require(
                len(taken) < self._max_studies,
                f"A workspace holds {self._max_studies} studies. Delete one.",
            )
            wanted = _clean(study.name[:_LONGEST_NAME])
            name = next(
                name for n in count(1) if (name := wanted + f" ({n})" * (n > 1)) not in taken
            )
            study_id = rows.next_id(cursor)
            cursor.execute("INSERT INTO studies VALUES (?, ?, 1, ?)", [study_id, name, study_id])
            self._write_sources(cursor, study_id, study.sources)
            rows.write_edits(cursor, study_id, study.edits)
            for page, settings in study.settings.items():
                for setting, value in settings.items():
                    rows.write_setting(cursor, study_id, page, setting, value)
        return study_id

    def mark_opened(self, study_id: int) -> None:
        with self._database.writing() as cursor:
            cursor.execute(
                "UPDATE studies SET last_opened = nextval('ids') WHERE id = ?", [study_id]
            )

    def rename(self, study_id: int, name: str) -> None:
        name = _clean(name)
        with self._database.writing() as cursor:
            is_free = name == _entry(cursor, study_id).name or name not in _names(cursor)
            require(is_free, f"There is already a study named “{name}”.")
            cursor.execute("UPDATE studies SET name = ? WHERE id = ?", [name, study_id])

    def delete(self, study_id: int) -> None:
        with self._database.writing() as cursor:
            owned = cursor.execute(
                "SELECT id FROM sources WHERE study_id = ?", [study_id]
            ).fetchall()
            rows.delete_sources(cursor, [source_id for (source_id,) in owned])
            for table in ("exclusions", "names", "settings", "results"):
                cursor.execute(f"DELETE FROM {table} WHERE study_id = ?", [study_id])
            cursor.execute("DELETE FROM studies WHERE id = ?", [study_id])

    def add_sources(self, study_id: int, sources: Sequence[Source]) -> None:
        """Import files, all or none. One that the study already has is passed over."""
        with self._revising(study_id) as cursor:
            study, added = _load(cursor, study_id), []
            for source in sources:
                if not study.has_file(source):
                    study = study.changed(sources=[*study.sources, source])
                    added.append(source)
            study.check()
            self._write_sources(cursor, study_id, added)

    def remove_source(self, study_id: int, removed: Source) -> None:
        with self._revising(study_id) as cursor:
            sources = rows.read_sources(cursor, study_id)
            rows.delete_sources(
                cursor, [i for i, s in sources.items() if s.identity == removed.identity]
            )

    def edit(self, study_id: int, change: Callable[[Study], Edits]) -> None:
        """Apply a change to the study as it is now, so that another tab's edits are not lost."""
        with self._revising(study_id) as cursor:
            study = _load(cursor, study_id)
            edits = change(study)
            study.changed(edits=edits).check()
            rows.write_edits(cursor, study_id, edits)

    def settings(self, study_id: int) -> dict[str, dict[str, Any]]:
        with self._database.reading() as cursor:
            return rows.read_settings(cursor, study_id)

    def save_setting(self, study_id: int, page: str, name: str, value: object) -> None:
        with self._database.writing() as cursor:
            if _exists(cursor, study_id):
                rows.write_setting(cursor, study_id, page, name, value)

    def keep_result(self, entry: StudyEntry, key: str, archive: bytes) -> None:
        """Keep a result, unless the study has changed since it was computed."""
        with self._database.writing() as cursor:
            cursor.execute(
                "INSERT INTO results SELECT nextval('ids'), id, revision, ?, ? FROM studies "
                "WHERE id = ? AND revision = ?",
                [key, archive, entry.id, entry.revision],
            )
            cursor.execute(
                "DELETE FROM results WHERE id IN (SELECT id FROM results WHERE study_id = ? "
                "ORDER BY id DESC OFFSET ?)",
                [entry.id, _KEPT_RESULTS],
            )

    def kept_result(self, entry: StudyEntry, key: str) -> bytes | None:
        with self._database.reading() as cursor:
            query = "SELECT archive FROM results WHERE study_id = ? AND revision = ? AND key = ?"
            found = cursor.execute(query, [entry.id, entry.revision, key]).fetchone()
        return found[0] if found else None

    @contextmanager
    def _revising(self, study_id: int) -> Iterator[Cursor]:
        with self._database.writing() as cursor:
            _entry(cursor, study_id)
            yield cursor
            cursor.execute("UPDATE studies SET revision = revision + 1 WHERE id = ?", [study_id])
            cursor.execute("DELETE FROM results WHERE study_id = ?", [study_id])

    def _write_sources(self, cursor: Cursor, study_id: int, sources: Sequence[Source]) -> None:
        if self._max_rows is not None:
            sizes = " + ".join(f"(SELECT count(*) FROM {table})" for table in rows.DATA_TABLES)
            [(stored,)] = cursor.execute(f"SELECT {sizes}").fetchall()
            added = sum(len(frame) for source in sources for frame in source.data.frames.values())
            require(
                stored + added <= self._max_rows,
                f"A workspace here holds {self._max_rows:,} rows of data, and this would make "
                f"{stored + added:,}. Delete a study, or run tdscore on your own computer.",
            )
        for source in sources:
            rows.write_source(cursor, study_id, source)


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


def _load(cursor: Cursor, study_id: int) -> Study:
    return Study(
        _entry(cursor, study_id).name,
        sources=rows.read_sources(cursor, study_id).values(),
        edits=rows.read_edits(cursor, study_id),
        settings=rows.read_settings(cursor, study_id),
    )
