"""The button that takes the open study's last import back."""

import streamlit as st

from pages.server import imports
from pages.server.visit import Visit, current
from pages.widgets import page, text
from tdscore.data.undoing import Import


def show_last_import() -> None:
    if last := _last(current()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Last import: {last.files}")
            button("list")


def button(place: str = "message") -> None:
    if last := _last(visit := current()):
        key = f"undo import/{place}/{id(last)}"
        page.button("Undo this import", _undo, visit, last, icon=":material/undo:", key=key)


def _last(visit: Visit) -> Import | None:
    return imports.last_of(visit.workspace, visit.entry, visit.study)


def _undo(visit: Visit, done: Import) -> None:
    if imports.undo(visit.workspace, visit.entry, done):
        text.say(f"Undid the import of {done.files}.")
    visit.leave()
