"""The store's tables, and bringing an older store to the present format."""

from pathlib import Path

import duckdb

from tdscore.data import KINDS

SCHEMA_VERSION = 3
Cursor = duckdb.DuckDBPyConnection
_FOLDER = Path(__file__).parent
_SQL_TYPES = {"str": "TEXT", "int64": "BIGINT", "float64": "DOUBLE", "datetime64[us]": "TIMESTAMP"}


def bring_up_to_date(cursor: Cursor, version: int) -> None:
    """Make the tables of an empty store, or migrate an older one, in the caller's transaction."""
    later = range(version + 1, SCHEMA_VERSION + 1)
    scripts = [f"migrations/{number}.sql" for number in later] if version else ["schema.sql"]
    for script in scripts:
        cursor.execute((_FOLDER / script).read_text(encoding="utf-8"))
    cursor.execute(creation_script())
    if version < SCHEMA_VERSION:
        cursor.execute("INSERT INTO schema_version VALUES (?)", [SCHEMA_VERSION])


def data_tables() -> dict[str, dict[str, str]]:
    """Return the columns of each table, beside `source_id` and `row_index`, with their types.

    The names come from the kinds, never from a user, so they can go into SQL.
    """
    return {
        f"{key}_{frame}": {column: _SQL_TYPES[dtype] for column, dtype in columns.items()}
        for key, kind in KINDS.items()
        for frame, columns in kind.type.FRAMES.items()
    }


def creation_script() -> str:
    """Return SQL that makes the tables of any kind that a store has not met yet."""
    statements = []
    for table, columns in data_tables().items():
        own = ", ".join(f"{column} {sql_type}" for column, sql_type in columns.items())
        statements.append(
            f"CREATE TABLE IF NOT EXISTS {table} (source_id BIGINT, row_index BIGINT, {own});"
        )
    return "\n".join(statements)
