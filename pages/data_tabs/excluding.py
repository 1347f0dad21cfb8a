"""The one list of what is left out."""

import streamlit as st

from pages.data_tabs import study_with_files
from pages.server.visit import current
from pages.widgets import exclusions, page
from tdscore.data import Study
from tdscore.data.exclusions import SCOPES, possible_exclusions


def show() -> None:
    study = current().study
    if study.imported or not study.dormant_exclusions:
        _show_those_in_force(study_with_files())
    if study.dormant_exclusions:
        st.subheader("In no file now", anchor=False)
        st.caption("These leave nothing out, but would hold again for a file that has them.")
        exclusions.undo_list(study.dormant_exclusions)


def _show_those_in_force(study: Study) -> None:
    with page.row():
        scope = st.selectbox("Exclude a", SCOPES, width=200)
        places = {name: name or "All the data" for name in ("", *study.datasets)}
        dataset = st.selectbox("From", list(places), format_func=places.__getitem__, width=250)
        product = st.selectbox("Of product", study.products) if scope in ("trial", "batch") else ""
    possible = possible_exclusions(study.datasets, scope, dataset, product, study.scoring_consumers)
    offered = {exclusion.label: exclusion for exclusion in possible}
    chosen = st.multiselect(
        "Which", list(offered), key=f"excluding/{current().entry}/{scope}/{dataset}/{product}"
    )
    with page.row():
        picked = [offered[label] for label in chosen if label in offered]
        exclusions.exclude_form({"Exclude": picked}, "list")
    st.subheader("Excluded from every page", anchor=False)
    exclusions.undo_list(study.exclusions)
    if len(study.exclusions) > 1:
        label = f"Bring back all {len(study.exclusions):,}"
        page.button(label, current().restore, *study.exclusions, icon=":material/undo:")
    if not study.exclusions:
        st.caption("Nothing is excluded.")
