"""One person's studies, jobs and cached results."""

import secrets
import threading
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

from db import Store, StudyEntry
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from tdscore.data import Study, require
from tdscore.data.memory import MB, room_for
from tdscore.report.settings import ReportSettings
from tdscore.sections.memory_needs import to_edit, to_store

# The demo and the published studies, for as long as any workspace holds an unchanged copy.
_originals: WeakValueDictionary[Hashable, Study] = WeakValueDictionary()
_making = threading.Lock()
_COPY_BYTES = 4 * MB


def _original(key: Hashable, make: Callable[[], Study]) -> Study:
    with _making:
        if (study := _originals.get(key)) is None:
            _originals[key] = study = make()
            study.derive()
        return study


class Workspace:
    """`ending` tells its owner why it was erased, once it has been."""

    def __init__(self, store: Store) -> None:
        self.id = secrets.token_hex(8)
        self.store = store
        self.jobs = Jobs()
        self.ending = ""
        self._copies: dict[tuple[str, Hashable], int] = {}
        self._common_shelves: dict[int, Shelf] = {}
        self._needs_to_edit: dict[int, float] = {}
        self._lock = threading.Lock()

    def create(self, study: Study, *, is_shared: bool = False) -> int:
        require(not self.ending, self.ending)
        with room_for(_COPY_BYTES if is_shared else to_store(study), lasting=True):
            study_id = self.store.create(study, is_shared=is_shared)
        self._needs_to_edit[study_id] = to_edit(study)
        return study_id

    def load(self, entry: StudyEntry) -> tuple[StudyEntry, Study]:
        """Return the study, with its entry, which is a later one if another tab has changed it."""
        if self.store.original_of(entry):
            return self.store.load(entry.id)
        if (known := Shelf(self.id, entry.id, entry.revision).get("study")) is not None:
            return entry, known
        with room_for(self._needs_to_edit.get(entry.id, 0)):
            entry, study = self.store.load(entry.id)
            study.derive()
        self._needs_to_edit[entry.id] = to_edit(study)
        Shelf(self.id, entry.id, entry.revision)["study"] = study
        return entry, study

    def change(self, entry: StudyEntry, edit: Callable[[Study], Study]) -> None:
        def edit_if_there_is_room(before: Study) -> Study:
            after = edit(before)
            stored = 0 if self.store.original_of(entry) else to_store(before)
            if (growth := to_store(after) - stored) > 0:
                with room_for(growth, lasting=True):
                    self._needs_to_edit[entry.id] = to_edit(after)
            return after

        with room_for(self._needs_to_edit.get(entry.id, 0)):
            self.store.change(entry.id, edit_if_there_is_room)

    def shelf(self, entry: StudyEntry) -> Shelf:
        """Return where a study's results are kept.

        Those of an unchanged demo or published study are anyone's, so all visitors share them.
        """
        common = self._common_shelves.get(entry.id)
        if common and entry.revision == 1:
            return common
        return Shelf(self.id, entry.id, behind=common)

    def copy_of(self, origin: str, make: Callable[[], Study], edition: Hashable = None) -> int:
        """Return the id of this workspace's copy of the demo or of a published study.

        One `edition` of an origin is made once for all visitors. A new one replaces a copy of the
        old, unless that holds the visitor's own work.
        """
        with self._lock:
            if not self.has_copy_of(origin, edition):
                study = _original((origin, edition), make)
                self._delete_untouched_copies(origin)
                self._copies[origin, edition] = study_id = self.create(study, is_shared=True)
                fingerprints = (data.fingerprint for data in study.datasets.values())
                self._common_shelves[study_id] = Shelf("common", origin, *fingerprints)
            return self._copies[origin, edition]

    def _delete_untouched_copies(self, origin: str) -> None:
        """Only in memory, since a deletion from a file also erases that file's older copies."""
        ids = [study_id for (of, _), study_id in self._copies.items() if of == origin]
        for entry in self.store.studies():
            if entry.id in ids and self.store.original_of(entry) and not self._is_own_work(entry):
                self.store.delete(entry.id)

    def is_a_copy(self, study_id: int) -> bool:
        return study_id in self._copies.values()

    def has_copy_of(self, origin: str, edition: Hashable) -> bool:
        return self._copies.get((origin, edition)) in [entry.id for entry in self.store.studies()]

    @property
    def holds_own_work(self) -> bool:
        return any(map(self._is_own_work, self.store.studies()))

    def _is_own_work(self, entry: StudyEntry) -> bool:
        """A report's comments are work. The choices on other pages are not."""
        return (
            entry.revision > 1
            or not self.is_a_copy(entry.id)
            or ReportSettings.PAGE in self.store.settings(entry.id)
        )

    def discard(self) -> None:
        self.jobs.cancel_all()
        Shelf(self.id).clear()
