"""The button that takes the open study's last import back."""

import streamlit as st

from pages.server.visit import Visit, current
from pages.widgets import page, text


def show_last_import() -> None:
    visit = current()
    if last := visit.workspace.last_import(visit.entry.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Last import: {last.files}")
            button("list")


def button(place: str = "message") -> None:
    visit = current()
    if last := visit.workspace.last_import(visit.entry.id):
        key = f"undo import/{place}/{id(last)}"
        page.button("Undo this import", _undo, visit, icon=":material/undo:", key=key)


def _undo(visit: Visit) -> None:
    if undone := visit.workspace.undo_import(visit.entry):
        text.say(f"Undid the import of {undone.files}.")
    visit.leave()
