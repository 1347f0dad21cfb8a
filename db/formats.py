"""Bringing a store to the present format."""

from pathlib import Path

import duckdb

from db.tables import creation_script

SCHEMA_VERSION = 3
Cursor = duckdb.DuckDBPyConnection
_FOLDER = Path(__file__).parent


def bring_up_to_date(cursor: Cursor, version: int) -> None:
    """Make the tables of an empty store, or migrate an older one, in the caller's transaction."""
    later = range(version + 1, SCHEMA_VERSION + 1)
    scripts = [f"migrations/{number}.sql" for number in later] if version else ["schema.sql"]
    for script in scripts:
        cursor.execute((_FOLDER / script).read_text(encoding="utf-8"))
    cursor.execute(creation_script())
    if version < SCHEMA_VERSION:
        cursor.execute("INSERT INTO schema_version VALUES (?)", [SCHEMA_VERSION])
