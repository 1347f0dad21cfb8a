"""Bringing a store to the present format."""

import shutil
from pathlib import Path

import duckdb

from db.tables import creation_script
from tdscore.data import require

SCHEMA_VERSION = 2
Cursor = duckdb.DuckDBPyConnection
_FOLDER = Path(__file__).parent


def version_of(cursor: Cursor, path: Path | None) -> int:
    """Return the store's format, or 0 if it is empty. A foreign or newer one is refused."""
    tables = [name for (name,) in cursor.execute("SHOW TABLES").fetchall()]
    if not tables:
        return 0
    require("schema_version" in tables, f"{path} is not a tdscore store, and is left as it is.")
    [(version,)] = cursor.execute("SELECT max(version) FROM schema_version").fetchall()
    require(
        version <= SCHEMA_VERSION, f"{path} was written by a newer tdscore. Upgrade to open it."
    )
    return version


def back_up(path: Path, version: int) -> None:
    """Copy a closed and checkpointed store to a file named for its format."""
    backup = path.with_name(f"{path.stem}.format{version}{path.suffix}")
    unfinished = backup.with_suffix(".part")
    shutil.copy(path, unfinished)
    unfinished.replace(backup)


def bring_up_to_date(cursor: Cursor, version: int) -> None:
    """Make the tables of an empty store, or migrate an older one, in the caller's transaction."""
    later = range(version + 1, SCHEMA_VERSION + 1)
    scripts = [f"migrations/{number}.sql" for number in later] if version else ["schema.sql"]
    for script in scripts:
        cursor.execute((_FOLDER / script).read_text(encoding="utf-8"))
    cursor.execute(creation_script())
    if version < SCHEMA_VERSION:
        cursor.execute("INSERT INTO schema_version VALUES (?)", [SCHEMA_VERSION])
