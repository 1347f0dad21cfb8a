"""Propose a plan for a table, around whatever the analyst has already settled."""

from collections.abc import Sequence
from functools import partial

from tdscore.data import KINDS, DataError, listing, match_names, require, require_choice
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.hints import series_shape
from tdscore.readers.plan import (
    LAYOUT_LABELS,
    MEASURES,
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

_FEWEST_PLAIN_MEASURES, _MOST_PLAIN_REPEATS = 3, 12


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
        start = partial(_start, file.tables[sheet], f"{sheet} {file.name}", said, products)
        draft = start(doubts)
        may_be_temporal = draft.kind in ("", *TEMPORAL_KINDS) and draft.layout not in STATIC_LAYOUTS
        if not (may_be_temporal and propose_temporal(draft)):
            draft = start(draft.doubts)
            propose_static(draft)
        elif (
            draft.doubts.asked and not draft.having("moment") and (plain := _plain_scores(start()))
        ):
            draft.doubts.asked = plain.doubts.asked
            draft = plain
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


def _plain_scores(draft: Draft) -> Draft | None:
    """A doubtful column of times is one more score where each row is a whole, distinct tasting."""
    if draft.kind or draft.layout or draft.having("time", "start", "moment"):
        return None
    try:
        propose_static(draft)
    except DataError:
        return None
    repeats = draft.having("replicate", "session", "condition")
    is_plain = (
        draft.layout == "wide"
        and len(draft.having(*MEASURES)) >= _FEWEST_PLAIN_MEASURES
        and draft.profile.n_groups(repeats) <= _MOST_PLAIN_REPEATS
        and all(draft.profile[column].n_levels < 6 for column in repeats)
        and draft.profile.n_groups([*draft.having("panelist", "product"), *repeats])
        == len(draft.table)
        and series_shape(draft.having(*MEASURES)) is None
    )
    return draft if is_plain else None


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
