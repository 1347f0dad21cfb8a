"""Rename products and attributes, and list attributes that nobody clicked."""

import pandas as pd
import streamlit as st

from pages.data_tabs import study_with_files
from pages.server.visit import current
from pages.widgets import page, text
from tdscore.data import Study, editing


def show() -> None:
    study = study_with_files()
    for dataset in study.of_kind("tds"):
        _offered(study, dataset)
    st.caption(
        "Type a new name in the second column. Two things given one name become one. The files "
        "stay as they were read."
    )
    for place, column in zip(st.columns(2), ("product", "attribute"), strict=True):
        with place:
            _names(study, column)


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
    st.caption(
        f"They lower the chance line, which is now 1/{len(study.datasets[dataset].attributes)}."
    )


def _names(study: Study, column: str) -> None:
    visit, names = current(), study.names_in_files(column)
    if not names:
        return
    key, spellings = f"names/{column}/{visit.entry}", list(names)
    in_files, in_study = f"{column.capitalize()} in the files", "Name in the study"

    def save() -> None:
        edited = st.session_state[key]["edited_rows"]
        changes = {
            spellings[int(row)]: cells[in_study] or spellings[int(row)]
            for row, cells in edited.items()
        }
        visit.change(editing.respell, column, changes)
        text.say("The names are saved.")

    table = pd.DataFrame({in_files: spellings, in_study: list(names.values())})
    edited = st.data_editor(table, disabled=[in_files], hide_index=True, key=key)
    page.button(f"Save the {column} names", save, disabled=edited.equals(table))
