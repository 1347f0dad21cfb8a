"""The list of pages, built from the topics."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from tdscore.data import Study
from tdscore.topics.catalogue import TOPICS

_HOME = "overview"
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
    **{address: Entry(topic.title, topic.icon, topic.group) for address, topic in TOPICS.items()},
}


def script_of(address: str) -> Path:
    return Path(__file__).parents[1] / f"{address}.py"


def show(study: Study | None) -> st.Page:
    """Draw the navigation, and return the page that is open. `study` is the open one, if known."""
    groups: dict[str, list[st.Page]] = {}
    for address, entry in PAGES.items():
        icon, title = entry.icon, entry.title
        if (
            study
            and study.imported
            and address in TOPICS
            and not TOPICS[address].is_possible(study)
        ):
            icon, title = "block", f"{title} (no data)"
        page = st.Page(
            script_of(address), title=title, icon=f":material/{icon}:", default=address == _HOME
        )
        groups.setdefault(entry.group, []).append(page)
    # Without an icon of its own, the browser tab would fetch the page's from the web.
    st.set_page_config(page_icon="📈", layout="wide")
    st.logo(_LOGO, size="large")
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
