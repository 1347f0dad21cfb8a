"""One browser tab's workspace and open study. Every page gets them through `current`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from db import Store, StudyEntry
from pages.server import housekeeping
from pages.server.browser_token import browser_token
from pages.server.cache import InView, Shelf
from pages.server.limits import IS_HOSTED, LIMITS
from pages.server.local import local_workspace
from pages.server.published import edition_of, published_studies
from pages.server.visitors import VISITORS
from pages.server.workspaces import Workspace
from pages.widgets import text
from tdscore.data import DataError, Exclusion, Study, editing, require
from tdscore.data.memory import NoRoom
from tdscore.data.study_file import load_study
from tdscore.demo import DEMO_NAME, demo_study

_NO_STUDY = StudyEntry(0, "", 0)


@dataclass(frozen=True)
class Visit:
    """`entry` is the open study's; its id is 0 if there is none.

    `choices` are the settings that this browser tab shows, by page.
    """

    workspace: Workspace
    entry: StudyEntry
    study: Study
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    in_view: InView = field(default_factory=InView)

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def shelf(self) -> Shelf:
        """Where the study's results are kept, under keys that hold their data's fingerprints."""
        return self.workspace.shelf(self.entry)

    @property
    def revision_shelf(self) -> Shelf:
        """Where things are kept that any change to the study outdates."""
        return Shelf(self.workspace.id, self.entry.id, self.entry.revision)

    def with_settings(self) -> Study:
        """Return the study as it is saved or reported, under its present name and settings."""
        return self.study.changed(name=self.entry.name, settings=self.choices)

    def open(self, study_id: int) -> None:
        self.store.mark_opened(study_id)
        st.session_state["study_id"] = study_id

    def open_demo(self) -> None:
        known = {entry.name: entry.id for entry in self.store.studies()}
        self.open(known.get(DEMO_NAME) or self.workspace.copy_of("", demo_study))

    def open_published(self, stem: str) -> None:
        files = published_studies()
        require(stem in files, f"No study named “{stem}” is published here.")
        file = files[stem]
        self.open(self.workspace.copy_of(stem, lambda: load_study(file), edition_of(file)))

    def change(self, edit: Callable[..., Study], *args: Any) -> None:
        """Apply a function of `tdscore.data.editing` to the study as it is stored now."""
        self.workspace.change(self.entry, lambda study: edit(study, *args))

    def exclude(self, *exclusions: Exclusion) -> None:
        self.change(editing.exclude, *exclusions)

    def restore(self, *exclusions: Exclusion) -> None:
        self.change(editing.restore, *exclusions)


def current() -> Visit:
    return st.session_state["visit"]


def begin() -> Visit | None:
    """Find the workspace and the open study for this run, or return None if there is none yet."""
    try:
        workspace = _workspace()
        return _visit_to(workspace) if workspace else None
    except (DataError, NoRoom) as refusal:
        text.try_again(refusal)
        return None


def _visit_to(workspace: Workspace) -> Visit:
    visit = Visit(workspace, _NO_STUDY, Study(""))
    if st.session_state.get("workspace_id") != workspace.id:
        _arrive(visit)
    if studies := workspace.store.studies():
        wanted = st.session_state.get("study_id")
        entry = next((entry for entry in studies if entry.id == wanted), studies[0])
        st.session_state["study_id"] = entry.id
        visit = _with_study(workspace, entry, st.session_state.get("visit", visit))
    st.session_state["visit"] = visit
    return visit


def _with_study(workspace: Workspace, entry: StudyEntry, last: Visit) -> Visit:
    is_unchanged = last.workspace is workspace and last.entry == entry
    entry, study = (entry, last.study) if is_unchanged else workspace.load(entry)
    return Visit(workspace, entry, study, _choices(workspace.store, entry), InView(last.in_view))


def _choices(store: Store, entry: StudyEntry) -> dict[str, dict[str, Any]]:
    """A change to the study may rename what its settings name, so they are read again."""
    known = st.session_state.setdefault("choices", {})
    if entry.id not in known or known[entry.id][0] != entry.revision:
        known[entry.id] = entry.revision, store.settings(entry.id)
    return known[entry.id][1]


def _workspace() -> Workspace | None:
    if not IS_HOSTED:
        return local_workspace()
    housekeeping.start()
    VISITORS.erase_idle()
    state, token = st.session_state, browser_token()
    if "visit" in state and (ending := current().workspace.ending):
        state.clear()
        state.update(token=token, ending=ending)
    if "ending" in state:
        st.warning(state["ending"], icon=":material/hourglass_bottom:")
        st.button("Start again", on_click=state.pop, args=("ending", None), type="primary")
        return None
    if token is None:
        return None
    _notice_the_end()
    return VISITORS.workspace(token)


@st.fragment(run_every=60 * (LIMITS.idle_minutes + 1))
def _notice_the_end() -> None:
    """An idle tab would go on showing, and holding, the study of a workspace that is erased."""
    if "visit" in st.session_state and current().workspace.ending:
        st.rerun()


def _arrive(visit: Visit) -> None:
    """Open the study that the link names, or for a newcomer the first published one."""
    st.session_state["workspace_id"] = visit.workspace.id
    first = [] if visit.store.studies() or not IS_HOSTED else list(published_studies())
    if stem := st.query_params.get("study") or next(iter(first), None):
        text.attempt(visit.open_published, stem)
