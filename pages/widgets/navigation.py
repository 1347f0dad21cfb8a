"""The list of pages, built from the topics."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from tdscore.topics.catalogue import TOPICS

_HOME = "data"


@dataclass(frozen=True)
class Entry:
    title: str
    icon: str
    group: str


PAGES = {
    "data": Entry("Data", "upload_file", "Study"),
    "report": Entry("Report", "description", "Study"),
    **{address: Entry(topic.title, topic.icon, topic.group) for address, topic in TOPICS.items()},
}


def script_of(address: str) -> Path:
    return Path(__file__).parents[1] / f"{address}.py"


def show() -> StreamlitPage:
    """Draw the navigation, and return the page that is open."""
    groups: dict[str, list[StreamlitPage]] = {}
    for address, entry in PAGES.items():
        icon = f":material/{entry.icon}:"
        page = st.Page(script_of(address), title=entry.title, icon=icon, default=address == _HOME)
        groups.setdefault(entry.group, []).append(page)
    return st.navigation(groups, expanded=True)
