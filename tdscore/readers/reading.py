"""Carry out a plan."""

import hashlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import LikingScores, Note, Source, listing, require
from tdscore.data.sources import CONSUMER_INTENSITIES, OF_CONSUMERS
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.identities import Reading
from tdscore.readers.plan import TEMPORAL_KINDS, Plan
from tdscore.readers.questions import Doubts
from tdscore.readers.reshaping import PERSON, stacked
from tdscore.readers.roles import role_of
from tdscore.readers.static import Parts, read_static
from tdscore.readers.table import Table
from tdscore.readers.temporal import read_temporal

_OF_A_TRIAL = ("panelist", "product", "replicate", "session", "condition")


def read_plan(file: DataFile, plan: Plan, doubts: Doubts | None = None) -> list[Source]:
    """Read a table as planned: a source for each data set, with its repairs and its plan.

    Values can raise further questions, which are added to `doubts`.
    """
    table = _without_skipped_rows(file.tables[plan.sheet], plan)
    reading = Reading(table, plan, list(table.notes), doubts or Doubts(plan.corrections.answers))
    parts: Parts
    with naming_file(file.name):
        if plan.stacked:
            reading = _stacked(reading, plan.stacked)
        if plan.kind in TEMPORAL_KINDS:
            parts = [("", data) for data in read_temporal(reading)]
            parts += _overall_liking(reading)
        else:
            parts = read_static(reading)
        for _, data in parts:
            data.check()
    # The table's repairs are told once, with its first data set.
    shared = (*dict.fromkeys(reading.notes), *_what_was_used(table, plan))
    has_consumers = any(data.PERSON == "consumer" for _, data in parts)
    has_consumers &= plan.layout != "products_in_rows"
    sources: list[Source] = []
    for measure, data in parts:
        noted = replace(data, notes=data.notes if sources else (*shared, *data.notes))
        mapping = _mapping(file, plan) | {"measure": measure}
        if isinstance(data, LikingScores) and data.scale:
            mapping["scale"] = list(data.scale)
        dataset = measure
        if has_consumers and data.kind == "qda":
            dataset, mapping = CONSUMER_INTENSITIES, mapping | OF_CONSUMERS
        sources.append(Source(file.name, noted, file.sha256, mapping, dataset=dataset))
    return sources


def _overall_liking(reading: Reading) -> Parts:
    """Read the scores that stand beside a table's events, as one row for each trial."""
    table, plan = reading.table, reading.plan
    if plan.layout not in ("clicks", "intervals", "moments") or not plan.having("liking"):
        return []
    columns = plan.having(*_OF_A_TRIAL, "liking")
    cells = pd.DataFrame({column: table.text(column) for column in columns})
    is_rated = (cells[plan.having("liking")] != "").any(axis=1) & ~cells.duplicated()
    uses = {column: plan.uses[column] for column in columns}
    rated = replace(plan, kind="liking", layout="wide", uses=uses)
    return read_static(replace(reading, table=table.where(is_rated.to_numpy()), plan=rated))


def _stacked(reading: Reading, tall: Plan) -> Reading:
    table, plan = reading.table, reading.plan
    blocks = {c: parts for c, parts in plan.blocks.items() if plan.uses[c] != "unused"}
    require(blocks, "No block of columns holds scores.")
    scored = [
        c for c in blocks if plan.uses[c] in ("liking", "intensity") and table.numeric_share(c)
    ]
    table.numbers(scored)  # A refusal here can name the file's own column.
    kept = [column for column in table.columns if column not in plan.blocks]
    table = stacked(table, plan.across, blocks, kept, name_rows=PERSON in tall.uses)
    uses = {column: use for column, use in tall.uses.items() if column in table.headers}
    return replace(reading, table=table, plan=replace(tall, uses=uses))


def _without_skipped_rows(table: Table, plan: Plan) -> Table:
    for what, rows in plan.skipped.items():
        is_skipped = np.isin(table.rows, rows)
        notes = (*table.notes, *table.note(f"{what}, skipped", is_skipped))
        table = replace(table.where(~is_skipped), notes=notes)
    return table


def headers_digest(table: Table) -> str:
    """Return what two exports of one questionnaire share."""
    return hashlib.sha256(repr(sorted(table.columns)).encode()).hexdigest()[:16]


def _mapping(file: DataFile, plan: Plan) -> dict[str, Any]:
    return {
        "sheet": plan.sheet,
        "layout": plan.layout,
        "columns": plan.columns,
        "values": list(plan.values),
        "encoding": file.encoding,
        **asdict(plan.options),
        "reverse": list(plan.options.reverse or ()),
        "headers": headers_digest(file.tables[plan.sheet]),
        "answers": plan.corrections.answers,
        "corrected_uses": plan.corrections.uses,
        "described": [plan.corrections.kind, plan.corrections.layout, *plan.corrections.parts],
    }


def _what_was_used(table: Table, plan: Plan) -> list[Note]:
    """Say what the analyst would not otherwise see: roles found by shape, and what was not read."""
    by_shape = [
        f"“{column}” as the {role}"
        for column, role in plan.uses.items()
        if role in ("panelist", "product", "replicate", "condition")
        and role_of(column) != role
        and table.headers[column]
    ]
    described = (
        "attributes" if plan.kind == "information" and plan.having("attribute") else "products"
    )
    return [
        Note(f"{opening} {listing(items, 12)}.")
        for opening, items in (
            ("Reading", by_shape),
            ("Kept as descriptors of the people:", plan.having("descriptor")),
            (f"Kept as information on the {described}:", plan.having("factor")),
            ("Columns not used:", plan.having("unused", "order", "alias")),
        )
        if items
    ]
