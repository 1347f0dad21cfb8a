"""The list of pages, with those that the open study can use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from pages.server.memory import memo_on
from pages.server.visit import Visit, current
from tdscore.data import no_progress
from tdscore.sections import Context
from tdscore.topics import layout

_HOME = "overview"
_SIDEBAR_WIDTH = 230
_LOOK = Path(__file__).with_name("look.css")
_LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 130 32" width="130" height="32">'
    '<path d="M2 26C8 26 8 6 14 6s6 20 14 20" fill="none" stroke="#EE7733" stroke-width="3"/>'
    '<text x="34" y="25" font-family="sans-serif" font-size="23" font-weight="700" fill="#1F82C0">'
    "tdscore</text></svg>"
)


@dataclass(frozen=True)
class Entry:
    title: str
    icon: str
    group: str


PAGES = {
    "overview": Entry("Overview", "home", "Study"),
    "data": Entry("Data", "upload_file", "Study"),
    "report": Entry("Report", "description", "Study"),
    **{address: Entry(one.title, one.icon, one.group) for address, one in layout.PAGES.items()},
}


def script_of(address: str) -> Path:
    return Path(__file__).parents[1] / f"{address}.py"


def _context(visit: Visit) -> Context:
    """Return the context of the study's data alone, whatever has been chosen on its pages."""
    return Context(visit.study.changed(settings={}), partial(memo_on(visit.shelf), no_progress))


def usable_tabs(page: layout.Page) -> list[layout.Tab]:
    visit = current()
    labels = visit.revision_shelf.once(
        ("tabs", page.address),
        lambda: [tab.label for tab in page.tabs if tab.is_usable(_context(visit))],
    )
    return [tab for tab in page.tabs if tab.label in labels]


def leading_tab(tabs: Sequence[layout.Tab]) -> layout.Tab:
    return next((tab for tab in tabs if tab.leads and tab.leads(_context(current()))), tabs[0])


def show(visit: Visit | None) -> st.Page:
    """Draw the navigation, and return the page that is open. One that is not listed still opens."""
    groups: dict[str, list[st.Page]] = {}
    for address, entry in PAGES.items():
        icon, title, is_listed = entry.icon, entry.title, True
        analyses = layout.PAGES.get(address)
        if analyses and not (visit and usable_tabs(analyses)):
            is_listed = analyses.is_fixed
            if is_listed and visit and visit.study.imported:
                icon, title = "block", f"{title} (no data)"
        page = st.Page(
            script_of(address),
            title=title,
            icon=f":material/{icon}:",
            default=address == _HOME,
            visibility="visible" if is_listed else "hidden",
        )
        groups.setdefault(entry.group, []).append(page)
    # Without an icon of its own, the browser tab would fetch the page's from the web.
    st.set_page_config(page_icon="📈", layout="wide", initial_sidebar_state=_SIDEBAR_WIDTH)
    st.logo(_LOGO, size="large")
    st.html(_LOOK)
    st.session_state["has_navigation"] = True
    return st.navigation(groups, expanded=True)


def come_through_app() -> None:
    """Send a run that began at a page's script through app.py.

    A cold server that runs app.py as a plain script opens a deep link's script by itself. Once the
    navigation has been drawn, it starts every run at app.py.
    """
    if "has_navigation" not in st.session_state:
        show(None)
        st.rerun()
