"""The files that wait to be imported, and what the analyst has said about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.server.cache import Shelf
from pages.server.visit import current
from tdscore.data import DataError, OnDuplicate, Study
from tdscore.data.staging import Staged, stage
from tdscore.readers import (
    Corrections,
    DataFile,
    SheetImport,
    Upload,
    chosen_sources,
    open_file,
    read_uploads,
)


@dataclass
class FileChoices:
    """None leaves the encoding, or the choice of sheets, to tdscore."""

    encoding: str | None = None
    sheets: tuple[str, ...] | None = None
    corrections: dict[str, Corrections] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ReadFile:
    """An upload's `sheets` or, if it could not be opened, the `refusal`."""

    id: str
    name: str
    sheets: Sequence[SheetImport] = ()
    refusal: DataError | None = None

    @property
    def is_refused(self) -> bool:
        return bool(self.refusal) or any(one.chosen and one.refusal for one in self.sheets)


@dataclass
class Batch:
    """`files` and `done` go by an upload's id, and `datasets` and `on_duplicate` by a source's."""

    id: str = field(default_factory=lambda: uuid4().hex)
    files: dict[str, FileChoices] = field(default_factory=dict)
    datasets: dict[str, str] = field(default_factory=dict)
    on_duplicate: dict[str, OnDuplicate] = field(default_factory=dict)
    into_new: bool | None = None
    done: set[str] = field(default_factory=set)

    @property
    def shelf(self) -> Shelf:
        return Shelf(current().workspace.id, "uploads", self.id)

    def choices(self, upload_id: str) -> FileChoices:
        return self.files.setdefault(upload_id, FileChoices())

    def read(self, uploads: Sequence[UploadedFile], study: Study | None) -> list[ReadFile]:
        """Read the uploads for the open study or, with None, for a new one."""
        said = [(upload.file_id, self.choices(upload.file_id)) for upload in uploads]
        key = repr((said, current().entry if study else None))
        return self.shelf.once(key, lambda: self._read(uploads, study))

    def staged(self, files: Sequence[ReadFile], study: Study | None) -> Staged:
        sources = chosen_sources(file.sheets for file in files)
        return self.shelf.once(
            (*files, repr((self.datasets, self.on_duplicate))),
            lambda: stage(study or Study(""), sources, self.datasets, self.on_duplicate),
        )

    def _read(self, uploads: Sequence[UploadedFile], study: Study | None) -> list[ReadFile]:
        opened, refusals = {}, {}
        for upload in uploads:
            said = self.choices(upload.file_id)
            try:
                file = self._open(upload, said.encoding)
                opened[upload.file_id] = Upload(file, said.sheets, dict(said.corrections))
            except DataError as refusal:
                refusals[upload.file_id] = refusal
        sheets = dict(zip(opened, read_uploads(list(opened.values()), study), strict=True))
        return [
            ReadFile(one.file_id, one.name, sheets.get(one.file_id, ()), refusals.get(one.file_id))
            for one in uploads
        ]

    def _open(self, upload: UploadedFile, encoding: str | None) -> DataFile:
        return self.shelf.once((upload.file_id, encoding), lambda: open_file(upload, encoding))


def current_batch() -> Batch:
    return st.session_state.setdefault("batch", Batch())
