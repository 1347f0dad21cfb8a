"""The tables that hold each kind's frames. Their names come from the kinds, never from a user."""

from tdscore.data import KINDS

_SQL_TYPES = {"str": "TEXT", "int64": "BIGINT", "float64": "DOUBLE", "datetime64[us]": "TIMESTAMP"}


def data_tables() -> dict[str, dict[str, str]]:
    """Return the columns of each table, beside `source_id` and `row_index`, with their types."""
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
