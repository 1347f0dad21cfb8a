"""One person's studies, jobs and cached results."""

import secrets
import threading
from collections.abc import Callable

from db import Store, StudyEntry
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from tdscore.data import Study, require
from tdscore.data.memory import room_for
from tdscore.report.settings import ReportSettings
from tdscore.sections.memory_needs import to_edit, to_store


class Workspace:
    """`ending` tells its owner why it was erased, once it has been."""

    def __init__(self, store: Store) -> None:
        self.id = secrets.token_hex(8)
        self.store = store
        self.jobs = Jobs()
        self.ending = ""
        self._copies: dict[str, int] = {}
        self._common_shelves: dict[int, Shelf] = {}
        self._needs_to_edit: dict[int, float] = {}
        self._lock = threading.Lock()

    def create(self, study: Study) -> int:
        require(not self.ending, self.ending)
        with room_for(to_store(study), lasting=True):
            study_id = self.store.create(study)
        self._needs_to_edit[study_id] = to_edit(study)
        return study_id

    def load(self, study_id: int) -> tuple[StudyEntry, Study]:
        with room_for(self._needs_to_edit.get(study_id, 0)):
            entry, study = self.store.load(study_id)
            study.derive()
        self._needs_to_edit[study_id] = to_edit(study)
        if entry.revision == 1 and self.is_a_copy(study_id):
            # One set of tables serves everyone who has not changed their copy.
            first = self.shelf(entry).once("study", lambda: study.changed(name="-", settings={}))
            if first.edits == study.edits:
                return entry, first.changed(name=study.name, settings=study.settings)
        return entry, study

    def change(self, study_id: int, edit: Callable[[Study], Study]) -> None:
        def edit_if_there_is_room(before: Study) -> Study:
            after = edit(before)
            if (growth := to_store(after) - to_store(before)) > 0:
                with room_for(growth, lasting=True):
                    self._needs_to_edit[study_id] = to_edit(after)
            return after

        with room_for(self._needs_to_edit.get(study_id, 0)):
            self.store.change(study_id, edit_if_there_is_room)

    def shelf(self, entry: StudyEntry) -> Shelf:
        """Return where a study's results are kept.

        Those of an unchanged demo or published study are anyone's, so all visitors share them.
        """
        common = self._common_shelves.get(entry.id)
        if common and entry.revision == 1:
            return common
        return Shelf(self.id, entry.id, behind=common)

    def copy_of(self, origin: str, make: Callable[[], Study]) -> int:
        """Return the id of this workspace's copy of the demo or of a published study."""
        with self._lock:
            if not self.has_copy_of(origin):
                study = make()
                self._copies[origin] = study_id = self.create(study)
                fingerprints = (data.fingerprint for data in study.datasets.values())
                self._common_shelves[study_id] = Shelf("common", origin, *fingerprints)
            return self._copies[origin]

    def is_a_copy(self, study_id: int) -> bool:
        return study_id in self._copies.values()

    def has_copy_of(self, origin: str) -> bool:
        return self._copies.get(origin) in [entry.id for entry in self.store.studies()]

    @property
    def holds_own_work(self) -> bool:
        """A report's comments are work. The choices on other pages are not."""
        return any(
            entry.revision > 1
            or not self.is_a_copy(entry.id)
            or ReportSettings.PAGE in self.store.settings(entry.id)
            for entry in self.store.studies()
        )

    def discard(self) -> None:
        self.jobs.cancel_all()
        Shelf(self.id).clear()
