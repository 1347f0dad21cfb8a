"""The files that wait to be imported, and what the analyst has said about them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

import streamlit as st
from streamlit.typing import UploadedFile

from pages.server.cache import Shelf
from pages.server.memory import room_for
from pages.server.needs import to_read
from pages.server.uploads import open_upload
from pages.server.visit import current
from tdscore.data import DataError, Study, count
from tdscore.data.staging import ImportChoices, Staged, is_read_otherwise, stage
from tdscore.readers import (
    Corrections,
    DataFile,
    SheetImport,
    Upload,
    chosen_sources,
    read_uploads,
)


@dataclass
class FileChoices:
    """None leaves the encoding, or the choice of sheets, to tdscore. The rest go by sheet."""

    encoding: str | None = None
    sheets: tuple[str, ...] | None = None
    corrections: dict[str, Corrections] = field(default_factory=dict)
    rereads: dict[str, bool] = field(default_factory=dict)

    def is_reread(self, sheet: str) -> bool:
        """Whether it replaces the study's reading. Uncorrected, it could undo a correction."""
        return self.rereads.get(sheet, bool(self.encoding) or sheet in self.corrections)


@dataclass(frozen=True, eq=False)
class ReadFile:
    """An upload's `sheets` or, if it could not be opened, the `refusal`.

    The study has another reading of the sheets that are named in `read_otherwise`.
    """

    id: str
    name: str
    sheets: Sequence[SheetImport] = ()
    refusal: DataError | None = None
    read_otherwise: Sequence[str] = ()

    @property
    def is_refused(self) -> bool:
        return bool(self.refusal) or any(one.chosen and one.refusal for one in self.sheets)


@dataclass
class Destination:
    """What was said of where the files go. It holds while the study `open_id` is open."""

    open_id: int = 0
    into_new: bool | None = None
    placing: ImportChoices = field(default_factory=ImportChoices)
    pairs: dict[str, str] = field(default_factory=dict)
    accepts_pairs: bool = True


@dataclass
class Batch:
    """An uploader forgets its files when it leaves the screen, so `waiting` keeps them.

    `waiting` and `files` go by an upload's id. `in_uploader` has the ids that it shows now.
    """

    id: str = field(default_factory=lambda: uuid4().hex)
    waiting: dict[str, UploadedFile] = field(default_factory=dict)
    in_uploader: set[str] = field(default_factory=set)
    files: dict[str, FileChoices] = field(default_factory=dict)
    destination: Destination = field(default_factory=Destination)
    study_name: str = ""
    is_imported: bool = False
    importing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def shelf(self) -> Shelf:
        return Shelf(current().workspace.id, "uploads", self.id)

    def choices(self, upload_id: str) -> FileChoices:
        return self.files.setdefault(upload_id, FileChoices())

    def take(self, uploads: Sequence[UploadedFile]) -> None:
        """Add the uploader's new files to those that wait."""
        self.waiting |= {one.file_id: one for one in uploads if one.file_id not in self.in_uploader}
        self.in_uploader = {one.file_id for one in uploads}

    def leave_out(self, *upload_ids: str) -> None:
        for upload_id in upload_ids:
            self.waiting.pop(upload_id, None)
        if not self.waiting:
            self.destination = Destination()
            self.shelf.clear()

    def read(self, study: Study | None) -> list[ReadFile]:
        """Read the uploads for the open study or, with None, for a new one."""
        choices = [(key, replace(self.choices(key), rereads={})) for key in self.waiting]
        key = repr((choices, current().entry if study else None))
        return self.shelf.once(key, lambda: self._read(study))

    def placing(self, files: Sequence[ReadFile]) -> ImportChoices:
        rereads = {
            sheet.sources[0].sheet
            for file in files
            for sheet in file.sheets
            if sheet.sheet in file.read_otherwise and self.choices(file.id).is_reread(sheet.sheet)
        }
        return replace(self.destination.placing, rereads=rereads)

    def staged(self, files: Sequence[ReadFile], study: Study | None) -> Staged:
        sources, placing = chosen_sources(file.sheets for file in files), self.placing(files)
        return self.shelf.once(
            (*files, repr(placing)), lambda: stage(study or Study(""), sources, placing)
        )

    def _read(self, study: Study | None) -> list[ReadFile]:
        opened, refusals = {}, {}
        for key, upload in self.waiting.items():
            choices = self.choices(key)
            try:
                file = self._open(upload, choices.encoding)
                opened[key] = Upload(file, choices.sheets, dict(choices.corrections))
            except DataError as refusal:
                refusals[key] = refusal
        with room_for(to_read(upload.file for upload in opened.values())):
            sheets = dict(zip(opened, read_uploads(list(opened.values()), study), strict=True))
        files = []
        for key, upload in self.waiting.items():
            own = sheets.get(key, ())
            differing = [
                one.sheet
                for one in own
                if study and one.chosen and is_read_otherwise(study, one.sources)
            ]
            files.append(ReadFile(key, upload.name, own, refusals.get(key), differing))
        return files

    def _open(self, upload: UploadedFile, encoding: str | None) -> DataFile:
        return self.shelf.once((upload.file_id, encoding), lambda: open_upload(upload, encoding))


def current_batch() -> Batch:
    return st.session_state.setdefault("batch", Batch())


def remind() -> None:
    if waiting := current_batch().waiting:
        st.caption(f"Not imported yet: {count(len(waiting), 'file')}, under Data → Import.")
