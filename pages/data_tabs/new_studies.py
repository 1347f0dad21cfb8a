"""One study for one request, however often its button is clicked."""

import threading
from collections.abc import Callable, Hashable

import streamlit as st

from pages.server.visit import Visit


class NewStudies:
    """A second click runs the callback again, perhaps on another thread while the first works.

    Streamlit may end the first at any use of the session state, so the record is kept apart.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._made: dict[Hashable, tuple[int, str]] = {}

    def open(self, visit: Visit, request: Hashable, create: Callable[[], int]) -> None:
        """Open the request's study. It is created unless it is there, under its first name."""
        with self._lock:
            if request not in self._made or self._made[request] not in _names(visit).items():
                study_id = create()
                self._made[request] = study_id, _names(visit)[study_id]
            study_id, _ = self._made[request]
        visit.open(study_id)


def new_studies() -> NewStudies:
    return st.session_state.setdefault("new_studies", NewStudies())


def _names(visit: Visit) -> dict[int, str]:
    return {entry.id: entry.name for entry in visit.store.studies()}
