"""Create, rename, save and delete studies."""

import streamlit as st

from pages.data_tabs.new_studies import NewStudies, new_studies
from pages.server.visit import Visit, current
from pages.widgets import page, text
from pages.widgets.erasure import warn_of_older_copies
from pages.widgets.sidebar import study_file_button
from tdscore.data import Study


def show() -> None:
    visit, state = current(), st.session_state
    with page.row():
        st.text_input("Name of a new study", max_chars=120, key="created", width=380)
        page.button("Create", _create, visit, new_studies(), icon=":material/add:")
    if not visit.entry.id:
        return
    st.caption("Switch between studies in the sidebar.")
    key = f"renamed/{visit.entry.id}"
    with page.row():
        st.text_input("Name of the open study", visit.entry.name, max_chars=120, key=key, width=380)
        page.button(
            "Rename", lambda: visit.store.rename(visit.entry.id, state[key]), icon=":material/edit:"
        )
    with page.row():
        study_file_button(visit, "studies")
        with st.popover(
            "Delete the open study", icon=":material/delete:", key=f"delete/{visit.entry.id}"
        ):
            st.text(f"“{visit.entry.name}” and its data will be gone. This cannot be undone.")
            warn_of_older_copies()
            page.button("Delete for good", _delete, visit, type="primary")


def _create(visit: Visit, made: NewStudies) -> None:
    name = st.session_state["created"]
    made.open(visit, ("created", name), lambda: visit.workspace.create(Study(name)))


def _delete(visit: Visit) -> None:
    visit.workspace.delete(visit.entry.id)
    visit.leave()
    text.say(f"Deleted “{visit.entry.name}”.")
