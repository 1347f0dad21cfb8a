"""A report's recommendation or comment, typed in a dialog so that no download can miss it."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.server.visit import current
from pages.widgets import page, text
from pages.widgets.settings import PageSettings
from tdscore.report.settings import ReportSettings

_LONGEST = 600


@dataclass
class Words:
    """The comment on the entry `key` or, with None, the recommendation.

    `first` is what the box began with. `theirs` is what another tab has saved since, once shown.
    """

    title: str
    key: str | None
    first: str
    theirs: str | None = None

    def saved_in(self, report: ReportSettings) -> str:
        return report.recommendation if self.key is None else report.comments.get(self.key, "")


def begin(words: Words) -> None:
    st.session_state[_place()] = words


def show(report: PageSettings) -> None:
    """Show the dialog, if one was begun and has not been closed."""
    if words := st.session_state.get(_place()):
        page.hold()
        title = "Recommendation" if words.key is None else "Comment"
        st.dialog(title, width="medium", dismissible=False)(_edit)(words, report)


def _place() -> str:
    return f"writing/{current().entry.id}"


def _edit(words: Words, report: PageSettings) -> None:
    typed = st.text_area(
        text.literal(words.title), words.first, 160, _LONGEST, key=f"words/{id(words)}"
    )
    with page.row():
        saves, cancels = st.button("Save", type="primary"), st.button("Cancel")
    if cancels or (saves and _saved(words, typed.strip(), report)):
        del st.session_state[_place()]
        st.rerun()
    if words.theirs is not None:
        st.warning("Another tab has just saved other words here. Save again to replace them.")
        st.text(words.theirs or "(none)")


def _saved(words: Words, typed: str, report: PageSettings) -> bool:
    """Save the words, unless they would replace some that the analyst has not seen."""
    seen, found = words.first if words.theirs is None else words.theirs, []

    def written(now: ReportSettings) -> Any:
        found.append(stored := words.saved_in(now))
        own = typed if stored == seen else stored
        return own if words.key is None else now.comments | {words.key: own}

    report.update("recommendation" if words.key is None else "comments", written)
    if found and found[0] not in (seen, typed):
        words.theirs = found[0]
        return False
    return True
