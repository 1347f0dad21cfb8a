"""A study's parts as rows, and back. Table names come from the data types, never from a user."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from typing import Any

import pandas as pd
import pyarrow as pa

from db.connection import Cursor
from tdscore.data import DATA_TYPES, Edits, Exclusion, Note, Source

DATA_TABLES = [
    f"{kind}_{frame}" for kind, data_type in DATA_TYPES.items() for frame in data_type.FRAMES
]


def next_id(cursor: Cursor) -> int:
    [(number,)] = cursor.execute("SELECT nextval('ids')").fetchall()
    return number


def _insert(cursor: Cursor, table: str, owner_id: int, frame: pd.DataFrame) -> None:
    """Insert a frame's columns in order, after its owner and the row's position."""
    if len(frame):
        numbered = frame.rename_axis("row_index").reset_index()
        cursor.register("incoming", pa.Table.from_pandas(numbered, preserve_index=False))
        cursor.execute(f"INSERT INTO {table} SELECT ?, * FROM incoming", [owner_id])
        cursor.unregister("incoming")


def write_source(cursor: Cursor, study_id: int, source: Source) -> None:
    data, source_id = source.data, next_id(cursor)
    as_json = map(
        json.dumps, (source.mapping, data.attributes, [asdict(note) for note in data.notes])
    )
    cursor.execute(
        "INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [source_id, study_id, data.KIND, source.name, source.sha256, source.on_duplicate, *as_json],
    )
    for name, frame in data.frames.items():
        _insert(cursor, f"{data.KIND}_{name}", source_id, frame)


def read_sources(cursor: Cursor, study_id: int) -> dict[int, Source]:
    listed = cursor.execute(
        "SELECT * EXCLUDE study_id FROM sources WHERE study_id = ? ORDER BY id", [study_id]
    )
    sources = {}
    for (
        source_id,
        kind,
        name,
        sha256,
        on_duplicate,
        mapping,
        attributes,
        notes,
    ) in listed.fetchall():
        data_type: Any = DATA_TYPES[kind]
        frames = {
            frame: cursor.execute(
                f"SELECT * FROM {kind}_{frame} WHERE source_id = ? ORDER BY row_index", [source_id]
            ).df()
            for frame in data_type.FRAMES
        }
        data = data_type(
            **frames,
            attributes=tuple(json.loads(attributes)),
            notes=tuple(Note(note["text"], tuple(note["rows"])) for note in json.loads(notes)),
        )
        sources[source_id] = Source(name, data, sha256, json.loads(mapping), on_duplicate)
    return sources


def delete_sources(cursor: Cursor, source_ids: Sequence[int]) -> None:
    for source_id in source_ids:
        for table in DATA_TABLES:
            cursor.execute(f"DELETE FROM {table} WHERE source_id = ?", [source_id])
        cursor.execute("DELETE FROM sources WHERE id = ?", [source_id])


def write_edits(cursor: Cursor, study_id: int, edits: Edits) -> None:
    names = [
        *(("product", *pair) for pair in edits.product_names.items()),
        *(("attribute", *pair) for pair in edits.attribute_names.items()),
        *(("offered", name, name) for name in edits.offered),
    ]
    for table, rows in (("exclusions", list(map(astuple, edits.exclusions))), ("names", names)):
        cursor.execute(f"DELETE FROM {table} WHERE study_id = ?", [study_id])
        _insert(cursor, table, study_id, pd.DataFrame(rows, dtype="str").rename(columns=str))


def read_edits(cursor: Cursor, study_id: int) -> Edits:
    exclusions, names = (
        cursor.execute(
            f"SELECT * EXCLUDE (study_id, row_index) FROM {table} WHERE study_id = ? ORDER BY "
            "row_index",
            [study_id],
        ).fetchall()
        for table in ("exclusions", "names")
    )
    products, attributes, offered = (
        {old: new for role, old, new in names if role == wanted}
        for wanted in ("product", "attribute", "offered")
    )
    return Edits(tuple(Exclusion(*row) for row in exclusions), products, attributes, tuple(offered))


def write_setting(cursor: Cursor, study_id: int, page: str, name: str, value: object) -> None:
    cursor.execute(
        "DELETE FROM settings WHERE study_id = ? AND page = ? AND name = ?", [study_id, page, name]
    )
    cursor.execute(
        "INSERT INTO settings VALUES (?, ?, ?, ?)", [study_id, page, name, json.dumps(value)]
    )


def read_settings(cursor: Cursor, study_id: int) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    rows = cursor.execute("SELECT page, name, value FROM settings WHERE study_id = ?", [study_id])
    for page, name, value in rows.fetchall():
        settings.setdefault(page, {})[name] = json.loads(value)
    return settings
