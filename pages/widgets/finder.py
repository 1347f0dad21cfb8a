"""The search box, which takes the usual name of an analysis to its tab."""

import streamlit as st

from pages.widgets.navigation import script_of
from tdscore.topics.layout import find_by_name

_WIDTH = 290


def show() -> None:
    places, state = find_by_name(), st.session_state
    chosen = st.selectbox(
        "Find an analysis",
        list(places),
        None,
        key=f"finder/{state.get('n_searches', 0)}",
        placeholder="Find an analysis",
        label_visibility="collapsed",
        icon=":material/search:",
        filter_mode="contains",
        width=_WIDTH,
    )
    if chosen:
        state["n_searches"] = state.get("n_searches", 0) + 1  # A new box is an empty one.
        page, tab, key = places[chosen]
        st.switch_page(script_of(page.address), query_params={"tab": tab.label, "section": key})
