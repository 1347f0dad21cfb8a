"""One person's studies, shared settings, jobs and cached results."""

import secrets
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from db import Store, StudyEntry
from pages.server.browser import Kept
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from pages.server.memory import room_for
from pages.server.needs import to_edit, to_store
from tdscore.data import Study, require
from tdscore.data.files import MB
from tdscore.data.undoing import Import
from tdscore.report.settings import PageChoices, ReportSettings
from tdscore.sections import Conventions
from tdscore.topics.catalogue import TOPICS, with_settings_following

# The demo and the published studies, for as long as any workspace holds an unchanged copy.
_originals: WeakValueDictionary[Hashable, Study] = WeakValueDictionary()
_making = threading.Lock()
_COPY_BYTES = 4 * MB
_SHARED = {topic.settings.PAGE: topic.settings.SHARED for topic in TOPICS.values()}
_SHARED |= {settings.PAGE: settings.SHARED for settings in (ReportSettings, Conventions)}


@dataclass
class StudyKeys:
    """A new study's key is its id after the `prefix`. One that was `restored` keeps its old key.

    `gone` has the keys of the studies that their owner deleted.
    """

    store: Store
    prefix: str
    restored: dict[int, str] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)

    def of(self, study_id: int) -> str:
        return self.restored.get(study_id, f"{self.prefix}/{study_id}")

    def study_id(self, key: str) -> int | None:
        return next((entry.id for entry in self.store.studies() if self.of(entry.id) == key), None)

    def is_known(self, key: str) -> bool:
        """Whether the study is here, or was deleted here."""
        return key in self.gone or key in self.restored.values() or self.study_id(key) is not None


def _original(key: Hashable, make: Callable[[], Study]) -> Study:
    with _making:
        if (study := _originals.get(key)) is None:
            _originals[key] = study = make()
            study.derive()
        return study


class Workspace:
    """`ending` tells its owner why it was erased, once it has been.

    A store that `is_lasting` outlives the server. `last_imports` go by study id.
    """

    def __init__(self, store: Store, *, is_lasting: bool = False) -> None:
        self.id = secrets.token_hex(8)
        self.store = store
        self.keys = StudyKeys(store, "" if is_lasting else self.id)
        self.last_imports: dict[int, Import] = {}
        self.jobs = Jobs()
        self.ending = ""
        self._copies: dict[tuple[str, str], int] = {}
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
        if (known := self.revision_shelf(entry).get("study")) is not None:
            return entry, known
        with room_for(self._needs_to_edit.get(entry.id, 0)):
            entry, study = self.store.load(entry.id)
            study.derive()
        self._needs_to_edit[entry.id] = to_edit(study)
        self.revision_shelf(entry)["study"] = study
        return entry, study

    def change(
        self,
        entry: StudyEntry,
        edit: Callable[[Study], Study],
        *,
        spares_older_copies: bool = False,
    ) -> None:
        """Edit the study as it is stored now. Its settings follow any renaming."""

        def edit_if_there_is_room(before: Study) -> Study:
            after = with_settings_following(before, edit(before))
            stored = 0 if self.store.original_of(entry) else to_store(before)
            if (growth := to_store(after) - stored) > 0:
                with room_for(growth, lasting=True):
                    self._needs_to_edit[entry.id] = to_edit(after)
            return after

        with room_for(self._needs_to_edit.get(entry.id, 0)):
            self.store.change(
                entry.id, edit_if_there_is_room, spares_older_copies=spares_older_copies
            )
        self.revision_shelf(entry).clear()

    def delete(self, study_id: int, *, spares_older_copies: bool = False) -> None:
        self.store.delete(study_id, spares_older_copies=spares_older_copies)
        self.keys.gone.add(self.keys.of(study_id))
        self.last_imports.pop(study_id, None)
        Shelf(self.id, study_id).clear()

    def shelf(self, entry: StudyEntry) -> Shelf:
        """Return where a study's results are kept.

        Those of an unchanged demo or published study are anyone's, so all visitors share them.
        """
        common = self._common_shelves.get(entry.id)
        if common and entry.revision == 1:
            return common
        return Shelf(self.id, entry.id, behind=common)

    def revision_shelf(self, entry: StudyEntry) -> Shelf:
        """Return where things are kept that any change to the study outdates."""
        return Shelf(self.id, entry.id, entry.revision)

    def restore(self, kept: Kept, make: Callable[[], Study]) -> None:
        """Take back a study from its owner's browser, unless another tab just has."""
        with self._lock:
            if not self.keys.is_known(kept.key):
                self.keys.restored[study_id := self.create(make())] = kept.key
                if kept.origin is not None:
                    self._copies[kept.origin, kept.edition] = study_id

    def origin_of(self, study_id: int) -> tuple[str | None, str]:
        """Return what a study is a copy of, if anything, and of which edition."""
        return next((of for of, own in self._copies.items() if own == study_id), (None, ""))

    def copy_of(self, origin: str, make: Callable[[], Study], edition: str = "") -> int:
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
        """Delete the unchanged copies of an origin.

        Only in memory, since a deletion from a file also erases that file's older copies.
        """
        ids = [study_id for (of, _), study_id in self._copies.items() if of == origin]
        for entry in self.store.studies():
            if entry.id in ids and self.store.original_of(entry) and not self.is_own_work(entry):
                self.store.delete(entry.id)

    def is_a_copy(self, study_id: int) -> bool:
        return study_id in self._copies.values()

    def has_copy_of(self, origin: str, edition: str) -> bool:
        return self._copies.get((origin, edition)) in [entry.id for entry in self.store.studies()]

    @property
    def holds_own_work(self) -> bool:
        return any(map(self.is_own_work, self.store.studies()))

    def is_own_work(self, entry: StudyEntry) -> bool:
        is_a_plain_copy = self.is_a_copy(entry.id) and entry.id not in self.keys.restored
        return not is_a_plain_copy or self.was_worked_on(entry)

    def was_worked_on(self, entry: StudyEntry) -> bool:
        """Return whether a study has edits, comments or scenarios. A choice of view is no work."""
        return entry.revision > 1 or bool(shared_in(self.store.settings(entry.id)))

    def discard(self) -> None:
        self.jobs.cancel_all()
        Shelf(self.id).clear()


def shared_in(settings: PageChoices) -> PageChoices:
    """Return the settings that all tabs share, since they are work and no choice of a view."""
    shared = {
        page: {name: value for name, value in own.items() if name in _SHARED.get(page, ())}
        for page, own in settings.items()
    }
    return {page: own for page, own in shared.items() if own}


def with_shared(own: PageChoices, stored: PageChoices) -> PageChoices:
    """Return a tab's own choices, with the study's in place of the shared ones."""
    return own | {page: own.get(page, {}) | shared for page, shared in shared_in(stored).items()}
