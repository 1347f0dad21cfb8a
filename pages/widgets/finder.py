"""The search box, which takes the usual name of an analysis to its tab."""

import streamlit as st

from pages.server.visit import current
from pages.widgets.navigation import script_of
from tdscore.topics.search import Place, find_by_name

_WIDTH = 290


def show() -> None:
    with st.container(key="finder", width=_WIDTH, gap=None):
        _search()


@st.fragment
def _search() -> None:
    state = st.session_state
    query = st.text_input(
        "Find an analysis",
        key=f"finder/{state.get('n_searches', 0)}",
        type="search",
        live="150ms",
        placeholder="Find an analysis",
        label_visibility="collapsed",
    )
    if not query.strip():
        return
    with st.container(key="found", border=True, gap=None):
        places = find_by_name(query)
        if not places:
            st.caption("tdscore has no analysis of that name.")
        for place in places:
            label = f"{place.name} :gray[· {place.page.title}]"
            if st.button(label, f"finder/{place.key}", type="tertiary"):
                state["n_searches"] = state.get("n_searches", 0) + 1  # A new box is an empty one.
                view = {"tab": place.tab.label, "section": place.key}
                st.switch_page(
                    script_of(place.page.address), query_params=view | {"data": _data_named(place)}
                )


def _data_named(place: Place) -> list[str]:
    """Return the data set of the kind that a name opens with, as "TCATA curves" does."""
    kind = place.name.split()[0].lower()
    return [name for name, data in current().study.datasets.items() if data.kind == kind][:1]
