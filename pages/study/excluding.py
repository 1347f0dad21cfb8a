"""The one list of what is left out."""

import streamlit as st

from pages.common import exclusions, page
from pages.common.visit import current
from pages.study import study_with_files
from tdscore.data import KIND_LABELS
from tdscore.data.exclusions import SCOPES, possible_exclusions


def show() -> None:
    study, entry = study_with_files(), current().entry
    with page.row():
        scope = st.selectbox("Exclude a", SCOPES, width=200)
        kinds = {k: KIND_LABELS[k] if k else "All kinds of data" for k in (None, *study.imported)}
        kind = st.selectbox("From", list(kinds), format_func=kinds.__getitem__, width=250)
        product = st.selectbox("Of product", study.products) if scope == "trial" else ""
    offered = {e.label: e for e in possible_exclusions(study.included, scope, kind, product)}
    chosen = st.multiselect(
        "Which", list(offered), key=f"excluding/{entry}/{scope}/{kind}/{product}"
    )
    with page.row():
        exclusions.exclude_form(
            "Exclude", [offered[label] for label in chosen if label in offered], "list"
        )
    st.subheader("Excluded from every page", anchor=False)
    exclusions.undo_list(study.edits.exclusions)
    if not study.edits.exclusions:
        st.caption("Nothing is excluded.")
