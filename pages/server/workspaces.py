"""One person's studies, jobs and cached results."""

import secrets
import threading
from collections.abc import Callable, Hashable
from functools import partial
from weakref import WeakValueDictionary

from db import Store, StudyEntry
from pages.server.browser import Kept
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from pages.server.shared_settings import shared_in
from tdscore.data import Study, require
from tdscore.data.memory import MB, room_for
from tdscore.data.undoing import Import, undo_import
from tdscore.sections.memory_needs import to_edit, to_store
from tdscore.topics.catalogue import with_settings_following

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
    """`ending` tells its owner why it was erased, once it has been.

    A browser knows each study by a key that outlasts the server. `gone` has those of the studies
    that their owner deleted. In a store that `is_lasting`, a study's id is such a key.
    """

    def __init__(self, store: Store, *, is_lasting: bool = False) -> None:
        self.id = secrets.token_hex(8)
        self.gone: set[str] = set()
        self._key_prefix = "" if is_lasting else self.id
        self._restored: dict[int, str] = {}
        self.store = store
        self.jobs = Jobs()
        self.ending = ""
        self._copies: dict[tuple[str, str], int] = {}
        self._common_shelves: dict[int, Shelf] = {}
        self._needs_to_edit: dict[int, float] = {}
        self._last_imports: dict[int, Import] = {}
        self._begun_by_import: set[int] = set()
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
        removals = []

        def edit_if_there_is_room(before: Study) -> Study:
            after = with_settings_following(before, edit(before))
            if not all(map(after.has_file, before.sources)):
                removals.append(entry.id)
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
        if removals:  # To undo the last import could now bring back what was removed.
            self._last_imports.pop(entry.id, None)

    def delete(self, study_id: int, *, spares_older_copies: bool = False) -> None:
        self.store.delete(study_id, spares_older_copies=spares_older_copies)
        self.gone.add(self.key_of(study_id))
        self._last_imports.pop(study_id, None)
        Shelf(self.id, study_id).clear()

    def import_into_new(self, name: str, add: Callable[[Study], Study]) -> int:
        study = add(empty := Study(name))
        study_id = self.create(study)
        self._last_imports[study_id] = Import.between(empty, study)
        self._begun_by_import.add(study_id)
        return study_id

    def import_into(self, entry: StudyEntry, add: Callable[[Study], Study]) -> None:
        imports = []

        def add_and_record(before: Study) -> Study:
            imports.append(Import.between(before, after := add(before)))
            return after

        # A file that is read anew is not one that the analyst wants gone from the older copies.
        self.change(entry, add_and_record, spares_older_copies=True)
        self._last_imports[entry.id] = imports[0]

    def last_import(self, study_id: int) -> Import | None:
        """Return the import that can be undone, if any."""
        return self._last_imports.get(study_id)

    def undo_import(self, entry: StudyEntry) -> Import | None:
        """Undo and return the last import. A study that it began goes too, unless it holds work."""
        with self._lock:
            if last := self.last_import(entry.id):
                is_as_begun = entry.id in self._begun_by_import and entry in self.store.studies()
                if is_as_begun and not self._was_worked_on(entry):
                    self.delete(entry.id, spares_older_copies=True)
                else:
                    self.change(entry, partial(undo_import, done=last), spares_older_copies=True)
                    self._last_imports.pop(entry.id, None)
            return last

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

    def key_of(self, study_id: int) -> str:
        return self._restored.get(study_id, f"{self._key_prefix}/{study_id}")

    def id_of(self, key: str) -> int | None:
        return next((e.id for e in self.store.studies() if self.key_of(e.id) == key), None)

    def knows(self, key: str) -> bool:
        """Whether the study is here, or was deleted here."""
        return key in self.gone or key in self._restored.values() or self.id_of(key) is not None

    def restore(self, kept: Kept, make: Callable[[], Study]) -> None:
        """Take back a study from its owner's browser, unless another tab just has."""
        with self._lock:
            if not self.knows(kept.key):
                self._restored[study_id := self.create(make())] = kept.key
                if kept.origin is not None:
                    self._copies[kept.origin, kept.edition] = study_id

    def to_keep(self) -> list[tuple[StudyEntry, int]]:
        """Return the studies, with their versions, that hold work which no browser began with."""
        # A version that is read first can only be too low, and then the study is sent once more.
        versions = {entry.id: self.store.version_of(entry.id) for entry in self.store.studies()}
        return [
            (entry, versions[entry.id])
            for entry in self.store.studies()
            if entry.id in versions
            and (versions[entry.id] if entry.id in self._restored else self.is_own_work(entry))
        ]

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
        """Only in memory, since a deletion from a file also erases that file's older copies."""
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
        is_a_plain_copy = self.is_a_copy(entry.id) and entry.id not in self._restored
        return not is_a_plain_copy or self._was_worked_on(entry)

    def _was_worked_on(self, entry: StudyEntry) -> bool:
        """A report's comments and kept scenarios are work. The choice of a view is not."""
        return entry.revision > 1 or bool(shared_in(self.store.settings(entry.id)))

    def discard(self) -> None:
        self.jobs.cancel_all()
        Shelf(self.id).clear()
