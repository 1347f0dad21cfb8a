"""A study's parts as rows, and back."""

import json
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

import pandas as pd
import pyarrow as pa

from db.formats import Cursor, data_tables
from tdscore.data import KINDS, Dataset, Edits, Exclusion, Fact, Note, Source

EDIT_TABLES = ("exclusions", "names", "offered", "study_facts")


def source_tables() -> list[str]:
    return [*data_tables(), "source_facts"]


def next_id(cursor: Cursor) -> int:
    [(number,)] = cursor.execute("SELECT nextval('ids')").fetchall()
    return number


def _insert(cursor: Cursor, table: str, owner_id: int, frame: pd.DataFrame) -> None:
    """Insert a frame's columns in order, after its owner and the row's position."""
    if len(frame):
        numbered = frame.reset_index(drop=True).rename_axis("row_index").reset_index()
        cursor.register("incoming", pa.Table.from_pandas(numbered, preserve_index=False))
        cursor.execute(f"INSERT INTO {table} SELECT ?, * FROM incoming", [owner_id])
        cursor.unregister("incoming")


def _select(cursor: Cursor, table: str, owner: str, owner_id: int) -> Cursor:
    query = (
        f"SELECT * EXCLUDE ({owner}, row_index) FROM {table} WHERE {owner} = ? ORDER BY row_index"
    )
    return cursor.execute(query, [owner_id])


def write_source(cursor: Cursor, study_id: int, source: Source) -> None:
    data, source_id = source.data, next_id(cursor)
    row = {
        "id": source_id,
        "study_id": study_id,
        "kind": data.kind,
        "name": source.name,
        "sha256": source.sha256,
        "on_duplicate": source.on_duplicate,
        "mapping": json.dumps(source.mapping),
        "attributes": json.dumps(data.attributes),
        "notes": json.dumps([asdict(note) for note in data.notes]),
        "dataset": source.dataset,
        "occasion": source.occasion,
    }
    places = ", ".join(f"${column}" for column in row)
    cursor.execute(f"INSERT INTO sources ({', '.join(row)}) VALUES ({places})", row)
    for name, frame in data.frames.items():
        kept = frame[list(data.FRAMES[name])]
        _insert(cursor, f"{data.kind}_{name}", source_id, kept)
    _insert(cursor, "source_facts", source_id, data.facts)


def read_sources(
    cursor: Cursor, study_id: int, in_memory: MutableMapping[int, Dataset]
) -> dict[int, Source]:
    """Return a study's sources by id. Those `in_memory` never change, and are not read again."""
    listed = cursor.execute("SELECT * FROM sources WHERE study_id = ? ORDER BY id", [study_id])
    sources = {}
    for row in listed.df().to_dict("records"):
        if (data := in_memory.get(row["id"])) is None:
            in_memory[row["id"]] = data = _data(cursor, row)
        place = {column: row[column] for column in ("on_duplicate", "dataset", "occasion")}
        mapping = json.loads(row["mapping"])
        sources[row["id"]] = Source(row["name"], data, row["sha256"], mapping, **place)
    return sources


def _data(cursor: Cursor, row: Mapping[str, Any]) -> Dataset:
    data_type = KINDS[row["kind"]].type
    frames = {
        frame: _select(cursor, f"{row['kind']}_{frame}", "source_id", row["id"]).df()
        for frame in data_type.FRAMES
    }
    return data_type(
        **frames,
        attributes=tuple(json.loads(row["attributes"])),
        notes=tuple(Note(note["text"], tuple(note["rows"])) for note in json.loads(row["notes"])),
        facts=_select(cursor, "source_facts", "source_id", row["id"]).df().astype("str"),
    )


def update_source(cursor: Cursor, source_id: int, source: Source) -> None:
    """Store where a source belongs. Its rows never change."""
    cursor.execute(
        "UPDATE sources SET dataset = ?, on_duplicate = ?, occasion = ? WHERE id = ?",
        [source.dataset, source.on_duplicate, source.occasion, source_id],
    )


def delete_sources(cursor: Cursor, source_ids: Iterable[int]) -> None:
    for source_id in source_ids:
        for table in source_tables():
            cursor.execute(f"DELETE FROM {table} WHERE source_id = ?", [source_id])
        cursor.execute("DELETE FROM sources WHERE id = ?", [source_id])


def write_edits(cursor: Cursor, study_id: int, edits: Edits) -> None:
    tables: dict[str, Sequence[tuple[Any, ...]]] = {
        "exclusions": [astuple(exclusion) for exclusion in edits.exclusions],
        "names": [(role, *pair) for role, own in edits.renames.items() for pair in own.items()],
        "offered": [(dataset, name) for dataset, own in edits.offered.items() for name in own],
        "study_facts": [astuple(fact) for fact in edits.facts],
    }
    for table, rows in tables.items():
        cursor.execute(f"DELETE FROM {table} WHERE study_id = ?", [study_id])
        _insert(cursor, table, study_id, pd.DataFrame(rows, dtype="str").rename(columns=str))


def read_edits(cursor: Cursor, study_id: int) -> Edits:
    rows = {table: _select(cursor, table, "study_id", study_id).fetchall() for table in EDIT_TABLES}
    offered: dict[str, tuple[str, ...]] = {}
    for dataset, attribute in rows["offered"]:
        offered[dataset] = (*offered.get(dataset, ()), attribute)
    return Edits(
        tuple(Exclusion(*row) for row in rows["exclusions"]),
        {old: new for role, old, new in rows["names"] if role == "product"},
        {old: new for role, old, new in rows["names"] if role == "attribute"},
        offered,
        tuple(Fact(*row) for row in rows["study_facts"]),
    )


def write_setting(cursor: Cursor, study_id: int, page: str, name: str, value: object) -> None:
    cursor.execute(
        "DELETE FROM settings WHERE study_id = ? AND page = ? AND name = ?", [study_id, page, name]
    )
    cursor.execute(
        "INSERT INTO settings VALUES (?, ?, ?, ?)", [study_id, page, name, json.dumps(value)]
    )


def write_settings(cursor: Cursor, study_id: int, settings: Mapping[str, dict[str, Any]]) -> None:
    cursor.execute("DELETE FROM settings WHERE study_id = ?", [study_id])
    for page, choices in settings.items():
        for name, value in choices.items():
            write_setting(cursor, study_id, page, name, value)


def read_settings(cursor: Cursor, study_id: int) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    rows = cursor.execute("SELECT page, name, value FROM settings WHERE study_id = ?", [study_id])
    for page, name, value in rows.fetchall():
        settings.setdefault(page, {})[name] = json.loads(value)
    return settings
