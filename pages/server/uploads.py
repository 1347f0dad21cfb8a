"""Uploaded files. Streamlit holds each in memory from its arrival until its browser tab closes."""

from collections.abc import Collection, Sequence
from io import BytesIO

import streamlit as st
from streamlit.typing import UploadedFile

from pages.server import internals, needs
from pages.server.admission import NoRoom
from pages.server.limits import IS_HOSTED, LIMITS
from pages.server.memory import ADMISSION, room_for
from tdscore.data import Study, listing
from tdscore.data.archive import MAX_UNPACKED_BYTES
from tdscore.data.files import MB
from tdscore.data.study_file import load_study
from tdscore.readers.files import DataFile, naming_file, open_file

_MOST_BYTES = LIMITS.memory_mb * MB // 10


def require_kept(uploads: Sequence[UploadedFile]) -> None:
    """Raise if the server dropped one of these files. They are let go once nobody holds them."""
    st.session_state["uploads_seen"] |= {upload.file_id for upload in uploads}
    if refused := [upload.name for upload in uploads if upload.type == internals.REFUSED]:
        raise NoRoom(
            f"This server had no room for {listing(refused)}. Remove it with its ×, and upload it "
            "again in a few minutes, or run tdscore on your own computer."
        )


def begin_run() -> None:
    if IS_HOSTED:
        internals.limit_uploads(lambda n_bytes: n_bytes <= _MOST_BYTES and ADMISSION.fits_now(0))
    st.session_state.setdefault("uploads_seen", set())


def end_run(waiting: Collection[str]) -> None:
    """Let go of all files but those, by id, that still wait to be imported."""
    state = st.session_state
    for file_id in state["uploads_seen"].difference(waiting):
        internals.release_upload(file_id)
    state["uploads_seen"].intersection_update(waiting)


def open_upload(upload: BytesIO, encoding: str | None) -> DataFile:
    """Split an upload into tables, once there is room."""
    # Sizing a workbook takes a pass over it, which a computer of one's own can do without.
    with naming_file(upload.name):
        need = needs.to_open(upload.getvalue()) if IS_HOSTED else 0
    with room_for(need):
        return open_file(upload, encoding)


def open_study_file(content: bytes) -> Study:
    """Load a study file. A small one can unpack to a huge study, so a host has a lower limit."""
    most_bytes = LIMITS.memory_mb * MB // 7 if IS_HOSTED else MAX_UNPACKED_BYTES
    with room_for(needs.to_unzip(content)):
        return load_study(BytesIO(content), most_bytes=most_bytes)
