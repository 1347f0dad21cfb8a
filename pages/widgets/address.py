"""The page's address holds the view: a published study, the tab, the data sets and the product."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

from pages.server.visit import Visit, current
from pages.widgets import text
from tdscore.sections.context import fitting
from tdscore.topics.catalogue import NEEDS

_Query = dict[str, list[str]]


@dataclass
class _Address:
    """`written` is the query that `page` was last given, and `wanted` the one that this run makes.

    `tab` is the one that the latest link asked for, and `is_new` says that it has yet to be opened.
    """

    page: str = ""
    written: _Query = field(default_factory=dict)
    wanted: _Query = field(default_factory=dict)
    tab: str = ""
    is_new: bool = False
    sought: str = ""


def _state() -> _Address:
    return st.session_state.setdefault("address", _Address())


def _query() -> _Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def follow(visit: Visit, page: str) -> None:
    """Take up what a link, a search or the Back button has put in the address."""
    state, query = _state(), _query()
    if (page, query) != (state.page, state.written):
        state.tab, state.sought = (query.get(name, [""])[-1] for name in ("tab", "section"))
        state.is_new = bool(state.tab) or page == state.page
        datasets = {
            need: name
            for name in query.get("data", ())
            for need in NEEDS
            if name in fitting(visit.study.datasets, need)
        }
        if datasets:
            text.attempt(visit.choose_datasets, datasets)
        if (product := query.get("product", [""])[-1]) in visit.study.samples:
            text.attempt(visit.choose_everywhere, "product", product)
    state.page, state.written, state.wanted = page, query, {}


def tab_asked(page: str) -> str:
    return _state().tab if _state().page == page else ""


def has_just_arrived() -> bool:
    """Return whether the address has a tab to open. It says so once."""
    state = _state()
    is_new, state.is_new = state.is_new, False
    return is_new


def seek(key: str) -> None:
    _state().sought = key


def is_sought(key: str) -> bool:
    """Return whether the page should scroll to a section. It says so once."""
    if is_wanted := _state().sought == key:
        seek("")
    return is_wanted


def note_tab(label: str) -> None:
    _state().wanted["tab"] = [label]


def note_choices(drawn: Mapping[object, object]) -> None:
    """Note the product and the data sets that a tab's controls show, unless they are the usual.

    A product that nobody chose would otherwise become the choice of every page at a reload.
    """
    wanted, datasets = _state().wanted, current().study.datasets
    chosen = [str(drawn[n]) for n in NEEDS if n in drawn and drawn[n] != fitting(datasets, n)[0]]
    if chosen:
        wanted["data"] = chosen
    product = drawn.get("product")
    if product and any(own.get("product") == product for own in current().choices.values()):
        wanted["product"] = [str(product)]


def write(visit: Visit) -> None:
    state = _state()
    origin, _ = visit.workspace.origin_of(visit.entry.id)
    query = ({"study": [origin]} if origin else {}) | state.wanted
    if query != _query():
        st.query_params.from_dict(query)
    state.written = query
