"""What was typed into the information tables and is not saved yet, kept across tabs and pages."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.server.visit import current
from tdscore.data import listing

Cells = dict[str, dict[str, Any]]
"""What was typed, by the row's name and the column."""
_TABS = {"product": "Products", "attribute": "Attributes"}


@dataclass
class Draft:
    """A table forgets its edits when it leaves the screen, so the next starts from `restored`.

    `turn` counts the drafts that were saved or discarded, each of which gives a new table.
    """

    cells: Cells = field(default_factory=dict)
    restored: Cells = field(default_factory=dict)
    turn: int = 0

    def take(self, edited: Cells) -> None:
        names = self.restored | edited
        self.cells = {n: self.restored.get(n, {}) | edited.get(n, {}) for n in names}

    def clear(self) -> None:
        self.cells, self.restored, self.turn = {}, {}, self.turn + 1


def _of_the_study() -> dict[str, Draft]:
    return st.session_state.setdefault(f"drafts/{current().entry.id}", {})


def draft_of(about: str) -> Draft:
    return _of_the_study().setdefault(about, Draft())


def remind() -> None:
    tabs = {_TABS.get(about, "People"): None for about, one in _of_the_study().items() if one.cells}
    if tabs:
        st.warning(f"Changes under Data → {listing(tabs)} are not saved, so no page uses them yet.")
