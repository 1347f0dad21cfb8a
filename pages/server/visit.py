"""One browser tab's workspace and open study. Every page gets them through `current`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from db import Store, StudyEntry
from pages.server import arrival, browser, housekeeping, restoring
from pages.server.admission import NoRoom
from pages.server.arrival import edition_of, published_studies
from pages.server.cache import InView, Shelf
from pages.server.limits import IS_HOSTED, LIMITS
from pages.server.local import local_workspace
from pages.server.uploads import open_study_file
from pages.server.visitors import VISITORS
from pages.server.workspaces import Workspace, with_shared
from pages.widgets import text
from tdscore.data import DataError, Exclusion, Study, editing, require
from tdscore.data.files import MAX_FILE_BYTES, read_bytes
from tdscore.demo import DEMO_NAME, demo_study
from tdscore.report.settings import PageChoices
from tdscore.sections import Settings
from tdscore.topics.catalogue import TOPICS

_NO_STUDY = StudyEntry(0, "", 0)


@dataclass(frozen=True)
class Visit:
    """`entry` is the open study's; its id is 0 if there is none.

    `choices` are the settings that this browser tab shows, by page. The shared ones are as the
    study had them at its `version`.
    """

    workspace: Workspace
    entry: StudyEntry
    study: Study
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    in_view: InView = field(default_factory=InView)
    version: int = 0

    @property
    def store(self) -> Store:
        return self.workspace.store

    @property
    def shelf(self) -> Shelf:
        """Where the study's results are kept, under keys that hold their data's fingerprints."""
        return self.workspace.shelf(self.entry)

    @property
    def revision_shelf(self) -> Shelf:
        return self.workspace.revision_shelf(self.entry)

    def with_settings(self) -> Study:
        """Return the study as it is saved or reported, under its present name and settings."""
        return self.study.changed(name=self.entry.name, settings=self.choices)

    def as_it_is_now(self) -> Study:
        """Return the study with what any tab has done since this one drew its page."""
        try:
            entry = next(entry for entry in self.store.studies() if entry.id == self.entry.id)
            (entry, study), stored = self.workspace.load(entry), self.store.settings(entry.id)
        except (StopIteration, DataError):  # What this tab shows may be all that is left of it.
            return self.with_settings()
        is_renamed = entry.revision != self.entry.revision
        choices = stored if is_renamed else with_shared(self.choices, stored)
        return study.changed(name=entry.name, settings=choices)

    def change_setting(
        self, settings_type: type[Settings], name: str, make: Callable[[Any], Any]
    ) -> None:
        page = settings_type.PAGE
        self.store.change_setting(
            self.entry.id, page, name, lambda own: make(settings_type.saved_in({page: own}))
        )
        self.choices.update(with_shared(self.choices, self.store.settings(self.entry.id)))

    def choose(self, name: str, values: Mapping[str, Any]) -> None:
        """Set one of this tab's own settings on some pages. The study keeps the latest."""
        for page, value in values.items():
            self.choices.setdefault(page, {})[name] = value
        self.store.save_on_pages(self.entry.id, name, values)

    def choose_everywhere(self, name: str, value: Any) -> None:
        having = (page for page, topic in TOPICS.items() if name in topic.settings.controls())
        self.choose(name, dict.fromkeys(having, value))

    def choose_datasets(self, chosen: Mapping[str, str]) -> None:
        """Have every page use these data sets, which are named by need."""
        now = {page: t.settings.saved_in(self.choices).datasets for page, t in TOPICS.items()}
        self.choose("datasets", {page: {**own, **chosen} for page, own in now.items()})

    def open(self, study_id: int) -> None:
        self.store.mark_opened(study_id)
        st.session_state["study_id"] = study_id
        # A link that stayed in the address would open its study again at a reload.
        if st.query_params.get("study") not in (None, self.workspace.origin_of(study_id)[0]):
            del st.query_params["study"]

    def leave(self) -> None:
        """Call this after a deletion, which the tab would otherwise take for another tab's."""
        if all(entry.id != self.entry.id for entry in self.store.studies()):
            st.session_state.pop("study_id", None)

    def open_demo(self) -> None:
        known = {entry.name: entry.id for entry in self.store.studies()}
        self.open(known.get(DEMO_NAME) or self.workspace.copy_of("", demo_study))

    def open_published(self, stem: str) -> None:
        files = published_studies()
        require(stem in files, f"No study named “{stem}” is published here.")
        file = files[stem]
        self.open(
            self.workspace.copy_of(
                stem, lambda: open_study_file(read_bytes(file, MAX_FILE_BYTES)), edition_of(file)
            )
        )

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
        st.session_state["workspace_id"] = workspace.id
        opening = arrival.first_study(workspace, st.session_state["greeting"])
        if isinstance(opening, int):
            st.session_state["study_id"] = opening
        elif opening is not None:
            text.attempt(partial(visit.open_published, opening) if opening else visit.open_demo)
    studies, wanted = workspace.store.studies(), st.session_state.get("study_id")
    if wanted and all(entry.id != wanted for entry in studies):
        del st.session_state["study_id"]
        text.say("The study that was open here has been deleted in another tab.", is_error=True)
    if studies:
        entry = next((entry for entry in studies if entry.id == wanted), studies[0])
        st.session_state["study_id"] = entry.id
        visit = _with_study(workspace, entry, st.session_state.get("visit", visit))
    st.session_state["visit"] = visit
    return visit


def _with_study(workspace: Workspace, entry: StudyEntry, last: Visit) -> Visit:
    is_unchanged = last.workspace is workspace and last.entry == entry
    entry, study = (entry, last.study) if is_unchanged else workspace.load(entry)
    version = workspace.store.version_of(entry.id)
    choices = _choices(workspace.store, entry, version)
    return Visit(workspace, entry, study, choices, InView(last.in_view), version)


def _choices(store: Store, entry: StudyEntry, version: int) -> PageChoices:
    """Return the tab's settings. A change to the study may rename them, so it reloads all."""
    known = st.session_state.setdefault("choices", {})
    revision, last_version, choices = known.get(entry.id, (None, None, {}))
    if revision != entry.revision:
        choices = store.settings(entry.id)
    elif last_version != version:
        choices.update(with_shared(choices, store.settings(entry.id)))
    known[entry.id] = entry.revision, version, choices
    return choices


def _workspace() -> Workspace | None:
    if not IS_HOSTED:
        workspace = local_workspace()
        return workspace if workspace and browser.greeting(is_hosted=False) else None
    housekeeping.start()
    VISITORS.erase_idle()
    state = st.session_state
    if "visit" in state and (ending := current().workspace.ending):
        _start_over(ending=ending)
    if "ending" in state:
        st.warning(state["ending"], icon=":material/hourglass_bottom:")
        st.button("Start again", on_click=state.pop, args=("ending", None), type="primary")
        return None
    if (greeting := browser.greeting(is_hosted=True)) is None:
        return None
    if state.pop("forgets", False):
        failure = "Your studies are erased from the server. This browser let nothing be erased."
        text.say("Your studies are forgotten." if greeting.has_forgotten else failure)
    _notice_the_end()
    workspace = VISITORS.workspace(greeting.token)
    return workspace if restoring.restore(workspace, greeting.kept) else None


def forget() -> None:
    """Erase the visitor's studies from the server now, and from their browser in the next run."""
    if greeting := st.session_state.get("greeting"):
        VISITORS.forget(greeting.token)
    _start_over(forgets=True)


def _start_over(**notes: object) -> None:
    """Empty the session, but for the list of uploads that the server has yet to let go of."""
    for key in set(st.session_state) - {"uploads_seen"}:
        del st.session_state[key]
    st.session_state.update(notes)


@st.fragment(run_every=60 * (LIMITS.idle_minutes + 1))
def _notice_the_end() -> None:
    """Rerun an idle tab whose workspace is erased, so that it lets go of its study."""
    if "visit" in st.session_state and current().workspace.ending:
        st.rerun()
