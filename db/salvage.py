"""A new store from the newest sound copy of each study, in a damaged store or in its backup."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from db import rows
from db.connection import connect, transaction
from db.faults import UNREADABLE
from db.files import StoreFiles
from db.formats import SCHEMA_VERSION, Cursor, bring_up_to_date

_MEMORY_MB = 2000
_FAILURES = (*UNREADABLE, pa.ArrowException, OSError)


@dataclass(frozen=True)
class Salvage:
    """The studies' names: those `whole` as in the store, those `from_backup`, and those `lost`."""

    whole: tuple[str, ...]
    from_backup: tuple[str, ...]
    lost: tuple[str, ...]


@dataclass(frozen=True)
class _Copy:
    """A study as one file lists it."""

    file: Path
    name: str
    revision: int


def salvage(files: StoreFiles, draft: Path) -> Salvage:
    """Write a store at `draft`, whose folder is for scratch. No other file is changed."""
    store, backup = (draft.with_name(f"{name}.duckdb") for name in ("store", "backup"))
    in_store = _listed([files.store, *files.logs()], store)
    if in_store is None and files.logs():
        in_store = _listed([files.store], store)
    copies = {study_id: [copy] for study_id, copy in (in_store or {}).items()}
    # A deletion that is not yet erased has not reached the backup.
    is_erasing = in_store is not None and files.erasure_mark.exists()
    for study_id, copy in (_listed([files.backup], backup) or {}).items():
        if study_id in copies or not is_erasing:
            copies.setdefault(study_id, []).append(copy)
    taken: dict[Path | None, list[str]] = {store: [], backup: [], None: []}
    with connect(draft, _MEMORY_MB) as fresh:
        bring_up_to_date(fresh, 0)
        for study_id, own in sorted(copies.items()):
            newest_first = sorted(own, key=lambda copy: -copy.revision)
            sound = next((copy for copy in newest_first if _copied(copy, study_id, fresh)), None)
            taken[sound.file if sound else None].append((sound or own[0]).name)
        _continue_the_ids(fresh)
        fresh.execute("CHECKPOINT")
    return Salvage(*map(tuple, taken.values()))


def _listed(originals: Sequence[Path], working: Path) -> dict[int, _Copy] | None:
    """Copy a file with its logs, bring it to the present format, and list its studies."""
    for stale in (working, *StoreFiles(working).logs()):
        stale.unlink(missing_ok=True)
    if not os.access(originals[0], os.R_OK):
        return None
    for path in originals:
        shutil.copyfile(path, working.with_name(path.name.replace(originals[0].name, working.name)))
    with suppress(*UNREADABLE), _opened(working) as connection:
        [(version,)] = connection.execute("SELECT max(version) FROM schema_version").fetchall()
        if isinstance(version, int) and version <= SCHEMA_VERSION:
            bring_up_to_date(connection, version)
            found = connection.execute("SELECT id, name, revision FROM studies").fetchall()
            return {study_id: _Copy(working, *rest) for study_id, *rest in found}
    return None


@contextmanager
def _opened(path: Path) -> Iterator[Cursor]:
    """Connect to a damaged file, with no checkpoint at the close.

    A checkpoint would read the damaged blocks, and a connection that has met one is spent.
    """
    with connect(path, _MEMORY_MB) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        yield connection


def _copied(copy: _Copy, study_id: int, fresh: Cursor) -> bool:
    """Copy all of a study's rows, if they can all be read. Others' rows are left unread."""
    owned = ("sources", "settings", *rows.EDIT_TABLES)
    try:
        with _opened(copy.file) as worn:
            tables = [("studies", _rows_of(worn, "studies", "id", study_id))]
            tables += [(table, _rows_of(worn, table, "study_id", study_id)) for table in owned]
            for source in dict(tables)["sources"].select(["id", "kind"]).to_pylist():
                tables += [
                    (table, _rows_of(worn, table, "source_id", source["id"]))
                    for table in rows.source_tables()
                    if table.startswith((f"{source['kind']}_", "source_"))
                ]
            with suppress(*_FAILURES):  # Kept results can be computed again.
                tables.append(("results", _rows_of(worn, "results", "study_id", study_id)))
    except _FAILURES:
        return False
    with transaction(fresh) as cursor:
        for table, own in tables:
            cursor.from_arrow(own).insert_into(table)
    return True


def _rows_of(connection: Cursor, table: str, owner: str, owner_id: int) -> pa.Table:
    query = f"SELECT * FROM {table} WHERE {owner} = ?"
    return connection.sql(query, params=[owner_id]).to_arrow_table()


def _continue_the_ids(fresh: Cursor) -> None:
    [(last,)] = fresh.execute(
        "SELECT coalesce(max(id), 0) FROM (SELECT greatest(id, last_opened) AS id FROM studies "
        "UNION ALL SELECT id FROM sources UNION ALL SELECT id FROM results)"
    ).fetchall()
    fresh.execute(f"CREATE OR REPLACE SEQUENCE ids START {last + 1}")
