"""One table each for what is known of the products, the attributes and the people."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import pandas as pd
import streamlit as st

from pages.data_tabs import study_with_files
from pages.server.visit import Visit, current
from pages.widgets import page, text
from pages.widgets.drafts import Cells, draft_of
from tdscore.charts.theme import COLOURS, Palette
from tdscore.data import Study, editing, information_tables
from tdscore.data.information import COLOUR, CONTROL, MODALITY, POSITION
from tdscore.data.information_tables import AUTOMATIC, IN_FILES, NAME

_SWATCH = "@swatch"
_COLOUR_NAMES = (
    *("Blue", "Orange", "Teal", "Red", "Purple", "Gold", "Sky blue", "Olive", "Pink", "Violet"),
    *("Brown", "Grey", "Mint", "Green", "Wine", "Lilac", "Lime", "Steel blue", "Peach", "Taupe"),
)
_EXAMPLES = {"product": "Sugar level", "attribute": "Definition"}
_HOW_TO = "Double-click a cell to change it, or paste cells from a spreadsheet."


def show_products() -> None:
    study = study_with_files()
    st.caption(f"{_HOW_TO} Add columns for what sets the products apart, such as recipe or price.")
    _table(study, "product", Palette.of(study).product_colours)


def show_attributes() -> None:
    study = study_with_files()
    if not study.attributes:
        st.info("This study's files have no attributes.")
        return
    st.caption(f"{_HOW_TO} A modality is a group of attributes, such as aroma, taste or texture.")
    _table(study, "attribute", Palette.of(study).attribute_colours)
    for dataset in study.of_kind("tds") | study.of_kind("tcata"):
        _offered(study, dataset)


def show_people() -> None:
    study = study_with_files()
    groups = {f"{who.capitalize()}s": who for who in ("consumer", "panelist") if study.people(who)}
    if not groups:
        st.info("This study's files name no panelists or consumers.")
        return
    chosen = next(iter(groups))
    if len(groups) > 1:
        chosen = st.radio("People", list(groups), horizontal=True, label_visibility="collapsed")
    st.caption(f"{_HOW_TO} Add columns for what describes them, such as age group or region.")
    _table(study, groups[chosen], {})


def _table(study: Study, about: str, colours: Mapping[str, str]) -> None:
    visit = current()
    # A study keeps only filled cells, so a column that is still empty lives in the session.
    added = st.session_state.setdefault(f"new_fields/{visit.entry.id}/{about}", [])
    table = information_tables.table_of(study, about, added)
    if colours:
        swatches = [_swatch(colours[name]) for name in table.index]
        table.insert(list(table.columns).index(COLOUR), _SWATCH, swatches)
    draft = draft_of(about)
    key = f"information/{about}/{visit.entry}/{added}/{draft.turn}"
    if key not in st.session_state:
        draft.restored = _still_in(table, draft.cells)
    shown = table.copy()
    for name, row in draft.restored.items():
        for column, value in row.items():
            shown.loc[name, column] = value

    def keep_the_draft() -> None:
        edited = st.session_state[key]["edited_rows"]
        draft.take({table.index[int(row)]: dict(typed) for row, typed in edited.items()})

    buttons = page.row()
    st.data_editor(
        shown.reset_index(drop=True),
        column_config=_looks(shown, about),
        hide_index=True,
        placeholder="",
        key=key,
        on_change=keep_the_draft,
    )
    keep_the_draft()
    cells = draft.cells

    def save() -> None:
        visit.change(information_tables.with_cells, about, draft.cells)
        draft.clear()
        st.toast("Saved.", icon=":material/check:")

    with buttons:
        page.button("Save changes", save, type="primary", disabled=not cells, key=f"save/{key}")
        _column_menus(visit, about, table, added, is_locked=bool(cells))
        if colours:
            _own_colour(visit, about, {n: colours[n] for n in table.index}, is_locked=bool(cells))
        if cells:
            st.button("Discard", on_click=draft.clear, key=f"discard/{key}")
            st.markdown(":orange[Not saved yet.]", width="content")


def _still_in(table: pd.DataFrame, cells: Cells) -> Cells:
    """Return the typed cells whose row and column the table still has."""
    rows = {
        name: {column: value for column, value in row.items() if column in table}
        for name, row in cells.items()
        if name in table.index
    }
    return {name: row for name, row in rows.items() if row}


def _looks(table: pd.DataFrame, about: str) -> dict[str, Any]:
    config = st.column_config
    if COLOUR not in table:
        return {NAME: config.TextColumn(about.capitalize(), disabled=True)}
    named = {AUTOMATIC: AUTOMATIC} | dict(zip(COLOURS, _COLOUR_NAMES, strict=False))
    return {
        IN_FILES: config.TextColumn("In the files", disabled=True),
        NAME: config.TextColumn(
            "Name shown",
            help="Two rows given one name become one. Empty a name to get the files' own back.",
        ),
        POSITION: config.NumberColumn(
            "Order", help="Type 1 to put a row first.", min_value=1, step=1, width=70
        ),
        _SWATCH: config.ImageColumn(" ", width=40),
        COLOUR: config.SelectboxColumn(
            "Colour",
            options=list(dict.fromkeys([*named, *table[COLOUR]])),
            format_func=lambda colour: named.get(str(colour), str(colour)),
            required=True,
        ),
        CONTROL: config.CheckboxColumn(
            "Control", help="The product that the others are compared with.", width=80
        ),
    }


def _swatch(colour: str) -> str:
    circle = f'<circle cx="10" cy="10" r="7" fill="{colour}"/>'
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{circle}</svg>'
    return f"data:image/svg+xml,{quote(picture)}"


def _column_menus(
    visit: Visit, about: str, table: pd.DataFrame, added: list[str], *, is_locked: bool
) -> None:
    """Draw the menus that add and remove a column.

    They are locked while cells are unsaved, since a new set of columns makes a new table.
    """
    key = f"field/{about}/{visit.entry}/{added}"

    def add() -> None:
        added.append(information_tables.new_field(table, st.session_state[key]))

    def remove(field: str) -> None:
        visit.change(information_tables.without_field, about, field)
        added[:] = [other for other in added if other != field]

    with st.popover("Add a column", icon=":material/add:", disabled=is_locked, key=f"add/{key}"):
        st.text_input(
            "Heading", placeholder=_EXAMPLES.get(about, "Age group"), max_chars=80, key=key
        )
        page.button("Add the column", add, key=f"adding/{key}")
    known = [*visit.study.information.fields(about), *added]
    if fields := [field for field in dict.fromkeys(known) if field != MODALITY]:
        with st.popover("Remove a column", disabled=is_locked, key=f"remove/{key}"):
            field = st.selectbox("Column", fields, key=f"which/{key}")
            page.button("Remove the column", remove, field, key=f"removing/{key}")


def _own_colour(visit: Visit, about: str, colours: Mapping[str, str], *, is_locked: bool) -> None:
    key = f"own_colour/{about}/{visit.entry}"

    def save(name: str) -> None:
        chosen = st.session_state[f"{key}/{name}"]
        visit.change(information_tables.with_cells, about, {name: {COLOUR: chosen}})

    with st.popover("Mix a colour", icon=":material/palette:", disabled=is_locked, key=key):
        name = st.selectbox(about.capitalize(), list(colours), key=f"which/{key}")
        st.color_picker("Colour", colours[name], key=f"{key}/{name}")
        page.button("Use this colour", save, name, key=f"using/{key}")


def _offered(study: Study, dataset: str) -> None:
    visit = current()
    key = f"offered/{visit.entry}/{dataset}"

    def save() -> None:
        visit.change(editing.offer, dataset, st.session_state[key])

    st.multiselect(
        text.literal(f"{dataset} attributes that were offered but never clicked"),
        study.edits.offered.get(dataset, ()),
        study.edits.offered.get(dataset, ()),
        accept_new_options=True,
        placeholder="Type a name, and press Enter",
        key=key,
        on_change=text.attempt,
        args=(save,),
    )
    data = study.datasets[dataset]
    if data.kind == "tds":
        st.caption(f"They lower the chance line, which is now 1/{len(data.attributes)}.")
