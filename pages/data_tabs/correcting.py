"""A sheet's columns and first rows, and the controls that change how it is read."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, get_args

import pandas as pd
import streamlit as st

from pages.data_tabs.batch import FileChoices
from pages.widgets import page, text
from pages.widgets.bound import Bound
from tdscore.data import KINDS
from tdscore.readers import (
    LAYOUT_LABELS,
    PARTS,
    STATIC_LAYOUTS,
    TEMPORAL_KINDS,
    TEMPORAL_LAYOUTS,
    USES,
    Corrections,
    SheetImport,
    example_of_parts,
)
from tdscore.readers.plan import TimeUnit
from tdscore.readers.questions import READING, SOMETHING_ELSE

Correct = Callable[[Corrections], None]
_ROWS_SHOWN, _ROW_HEIGHT = 7, 28
_MOST_HEIGHT = 247  # Half of a further row shows that the table scrolls.
_USE_OF_LABEL = {label: use for use, label in USES.items()}
_USUAL_SCALE = (1.0, 9.0)
_ROWS = {None: "Something else", "panelist": "People", "product": "Products"}
_ROWS["attribute"] = "Attributes"
_N_PARTS = {0: "What the layout says", 1: "One thing", 2: "Two things", 3: "Three things"}
_N_PARTS[4] = "Four things"


def show(sheet: SheetImport, choices: FileChoices, place: str) -> None:
    def correct(corrections: Corrections) -> None:
        choices.corrections[sheet.sheet] = corrections

    table = sheet.file.tables[sheet.sheet]
    # An analyst who describes the table does that before correcting its columns.
    above, tables, below = st.container(), st.container(), st.container()
    left, right = tables.columns(2)
    with left:
        st.caption(f"How its {len(table.columns):,} columns are read. Double-click to change one.")
        _columns(sheet, correct, place)
    with right:
        st.caption("The first rows of the file")
        st.dataframe(table.preview(_ROWS_SHOWN), placeholder="", row_height=_ROW_HEIGHT)
    is_described = bool(sheet.refusal) or sheet.corrections.is_told
    is_described |= sheet.answers.get(READING) == SOMETHING_ELSE
    with (above if is_described else below).expander(
        "Kind, layout and units", is_described, icon=":material/tune:", type="compact"
    ):
        _kind_and_layout(sheet, correct, place)
        _rows_and_parts(sheet, correct, place)
        with page.row():
            _options(sheet, correct, place)
        if sheet.sheet in choices.corrections:
            page.button(
                "Undo my changes",
                choices.corrections.pop,
                sheet.sheet,
                None,
                icon=":material/undo:",
                type="tertiary",
                key=f"afresh/{place}",
            )


def _columns(sheet: SheetImport, correct: Correct, place: str) -> None:
    columns = list(sheet.file.tables[sheet.sheet].columns)
    uses = sheet.plan.uses if sheet.plan else sheet.corrections.uses
    shown = pd.DataFrame(
        {"Column": columns, "Read as": [USES.get(uses.get(c, "")) for c in columns]}, dtype="str"
    )
    if sheet.plan and sheet.plan.blocks:
        shown["Parts of its name"] = [" · ".join(sheet.plan.blocks.get(c, ())) for c in columns]
    key = f"columns/{place}/{hash(repr((uses, sheet.corrections)))}"

    def changed() -> None:
        corrections = sheet.corrections
        for row, cells in st.session_state[key]["edited_rows"].items():
            corrections = corrections.with_use(
                columns[int(row)], _USE_OF_LABEL.get(cells["Read as"], "unused")
            )
        correct(corrections)

    st.data_editor(
        shown,
        column_config={"Read as": st.column_config.SelectboxColumn(options=list(_USE_OF_LABEL))},
        disabled=["Column", "Parts of its name"],
        hide_index=True,
        placeholder="",
        height=_MOST_HEIGHT if len(columns) > _ROWS_SHOWN else "auto",
        row_height=_ROW_HEIGHT,
        key=key,
        on_change=changed,
    )


def _kind_and_layout(sheet: SheetImport, correct: Correct, place: str) -> None:
    corrections, now = sheet.corrections, sheet.plan or sheet.corrections

    def put(name: str, value: str | None) -> None:
        """Set the kind or the layout, and forget the columns' uses in the old one."""
        if name == "kind":
            correct(Corrections(kind=value, answers=corrections.answers, parts=corrections.parts))
        else:
            correct(
                Corrections(
                    corrections.kind,
                    value,
                    options=corrections.options,
                    answers=corrections.answers,
                )
            )

    controls = Bound(place, {"kind": now.kind, "layout": now.layout}.get, put)
    unknown: dict[Any, str] = {} if sheet.plan else {None: "(choose)"}
    layouts = TEMPORAL_LAYOUTS if now.kind in TEMPORAL_KINDS else STATIC_LAYOUTS
    with page.row():
        controls.select("kind", "Kind of data", unknown | {k: KINDS[k].label for k in KINDS})
        if not corrections.parts:
            controls.select("layout", "Layout", unknown | (layouts if now.kind else LAYOUT_LABELS))


def _rows_and_parts(sheet: SheetImport, correct: Correct, place: str) -> None:
    """Let the analyst describe any wide table: what its rows are, and its columns' names."""
    corrections, table = sheet.corrections, sheet.file.tables[sheet.sheet]
    first, uses = table.columns[0], sheet.plan.uses if sheet.plan else corrections.uses

    def put(name: str, value: Any) -> None:
        if name == "rows":
            correct(corrections.with_use(first, value or "unused"))
        elif name == "n_parts":
            across = "product" if uses.get(first) == "panelist" else "panelist"
            parts = ["attribute", across, "replicate", "unused"][:value] if value != 1 else [across]
            correct(replace(corrections, layout=None, parts=tuple(parts)))
        else:
            parts = ["unused" if part == value else part for part in corrections.parts]
            parts[int(name)] = value
            correct(replace(corrections, parts=tuple(parts)))

    now: dict[str, Any] = {str(number): part for number, part in enumerate(corrections.parts)}
    now["n_parts"] = len(corrections.parts)
    now["rows"] = uses.get(first) if uses.get(first) in _ROWS else None
    controls = Bound(f"parts/{place}", now.get, put)
    with page.row():
        controls.select("rows", "The first column names", _ROWS, width=200)
        controls.select("n_parts", "A column's name holds", _N_PARTS, width=240)
        example = example_of_parts(table, corrections) if corrections.parts else ()
        for number, part in enumerate(example):
            controls.select(str(number), text.literal(f"“{part}” is the"), PARTS, width=220)


def _options(sheet: SheetImport, correct: Correct, place: str) -> None:
    corrections, now = sheet.corrections, sheet.plan or sheet.corrections
    lowest, highest = now.options.reverse or _USUAL_SCALE

    def put(name: str, value: Any) -> None:
        changes = {name: value}
        if name == "reverse":
            changes = {"reverse": (lowest, highest) if value else None}
        elif name in ("lowest", "highest"):
            changes = {"reverse": (value, highest) if name == "lowest" else (lowest, value)}
        correct(replace(corrections, options=replace(corrections.options, **changes)))

    controls = Bound(place, (asdict(now.options) | {"lowest": lowest, "highest": highest}).get, put)
    if now.kind in TEMPORAL_KINDS:
        units = {None: "Detected"} | {unit: unit.capitalize() for unit in get_args(TimeUnit)}
        controls.select("time_unit", "Time unit", units, width=170)
        if now.layout == "clicks":
            label = "Seconds a trial, where there is no stop"
            controls.number_or_none("duration", label, 0.1, width=280)
        elif now.layout != "intervals":
            controls.toggle("fixed_length", "Every trial runs to the last time column")
    if "date" in now.uses.values():
        orders = {None: "Detected", True: "Day first", False: "Month first"}
        controls.select("day_first", "Dates", orders, width=170)
    has_liking = now.kind in ("tl", "liking") or "liking" in now.uses.values()
    if has_liking and controls.toggle("reverse", "Low scores mean liked"):
        controls.number("lowest", "The scale runs from", step=1.0, width=170)
        controls.number("highest", "to", step=1.0, width=170)
