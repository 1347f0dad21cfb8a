"""These fail when Streamlit changes a private name that tdscore uses."""

import time
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest
from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from pages.server import internals
from tdscore import Study
from tests.making import tds_of
from tests.pages.driving import Dashboard


def clicked(files):
    """Return the name of the file that a click on a download button makes."""
    placeholder = files.add_deferred(lambda: b"deck", None, "1.2", "deck.pptx")
    return PurePosixPath(files.execute_deferred(placeholder)).name


def after_other_runs(files, name):
    for _ in range(5):
        files.remove_orphaned_files()
    return files.read_file(name)


def test_a_download_outlives_other_visitors_runs():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    internals.hold_downloads(files)
    assert after_other_runs(files, clicked(files)).content == b"deck"


def test_a_download_is_not_kept_for_ever():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    internals.hold_downloads(files, seconds=0)
    name, deadline = clicked(files), time.monotonic() + 30
    while after_other_runs(files, name):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def warnings(monkeypatch):
    given = []
    monkeypatch.setattr(internals, "_warn_once", given.append)
    return given


def test_an_upload_with_no_room_loses_its_content_and_a_released_one_is_gone(monkeypatch):
    manager = MemoryUploadedFileManager("/upload")
    run = SimpleNamespace(uploaded_file_mgr=manager, session_id="tab")
    monkeypatch.setattr(internals, "_this_run", lambda: run)
    for _ in range(2):
        internals.limit_uploads(lambda n_bytes: n_bytes <= 5)
    for name in "ab":
        manager.add_file("tab", UploadedFileRec(name, name, "text/csv", b"1234"))
    kept = [(file.type, file.data) for file in manager.get_files("tab", ["a", "b"])]
    assert kept == [("text/csv", b"1234"), (internals.REFUSED, b"")]
    internals.release_upload("a")
    assert manager.get_files("tab", ["a"]) == []


def test_a_page_and_a_server_have_every_name_that_is_used(warnings, monkeypatch):
    Dashboard(Study("Ours", tds_of(J="AB", K="BA"))).go("curves")
    monkeypatch.setattr(runtime.Runtime, "_instance", None)
    storage, uploads = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
    server = runtime.Runtime(runtime.RuntimeConfig("app.py", storage, uploads))
    internals.forget_closed_tabs()
    internals.hold_downloads()
    assert warnings == [] and "execute_deferred" in vars(server.media_file_mgr)


def test_a_page_works_though_those_names_are_gone(warnings, monkeypatch):
    monkeypatch.setattr(internals, "_this_run", object)
    dashboard = Dashboard(Study("Ours", tds_of(J="AB", K="BA")))
    dashboard.go("curves")
    assert dashboard.charts and any("limit_uploads" in warning for warning in warnings)
