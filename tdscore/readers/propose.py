"""Propose a plan for a table, around whatever the analyst has already settled."""

from collections.abc import Sequence

from tdscore.data import KINDS, listing, match_names, require, require_choice
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.plan import (
    LAYOUT_LABELS,
    STATIC_LAYOUTS,
    TEMPORAL_KINDS,
    TEMPORAL_LAYOUTS,
    USES,
    Corrections,
    Plan,
)
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.static import propose_static
from tdscore.readers.proposals.temporal import propose_temporal
from tdscore.readers.questions import Doubts
from tdscore.readers.table import Table


def propose(
    file: DataFile,
    sheet: str | None = None,
    corrections: Corrections | None = None,
    products: Sequence[str] = (),
    doubts: Doubts | None = None,
) -> Plan:
    """Say how one sheet, by default the first, is best read. Call again after each correction.

    `products` are those known from other files. Each doubt is in the plan's `questions`, and the
    plan follows its answer in `corrections`, or else its likeliest choice. Each is also added to
    `doubts`, which keeps them if the choice leads to a refusal.
    """
    sheet = next(iter(file.tables)) if sheet is None else sheet
    said = corrections or Corrections()
    with naming_file(file.name):
        draft = _start(file.tables[sheet], f"{sheet} {file.name}", said, products, doubts)
        may_be_temporal = draft.kind in ("", *TEMPORAL_KINDS) and draft.layout not in STATIC_LAYOUTS
        if not (may_be_temporal and propose_temporal(draft)):
            draft = _start(draft.table, draft.title, said, products, draft.doubts)
            propose_static(draft)
    uses = {column: draft.uses.get(column, "unused") for column in draft.table.columns}
    questions = tuple(draft.doubts.asked.values())
    return Plan(
        draft.kind,
        sheet,
        draft.layout,
        uses,
        draft.options,
        draft.blocks,
        questions,
        said,
        draft.skipped,
    )


def find_column(table: Table, name: str) -> str:
    """Return the column that the analyst means, however they spelled it."""
    column = match_names([name], table.columns)[name]
    require(
        column in table.headers,
        f"There is no column “{name}”. The columns are {listing(table.columns, 20)}.",
    )
    return column


def _start(
    table: Table,
    title: str,
    said: Corrections,
    products: Sequence[str],
    doubts: Doubts | None = None,
) -> Draft:
    layouts = LAYOUT_LABELS
    if said.kind:
        require_choice("kind", said.kind, KINDS)
        layouts = TEMPORAL_LAYOUTS if said.kind in TEMPORAL_KINDS else STATIC_LAYOUTS
    if said.layout:
        require_choice("layout", said.layout, layouts)
    for use in said.uses.values():
        require_choice("A column's use", use, USES)
    uses = {find_column(table, column): use for column, use in said.uses.items()}
    kind, layout = said.kind or "", said.layout or ""
    doubts = doubts or Doubts(said.answers)
    return Draft(table, title, said, products, kind, layout, uses, said.options, doubts)
