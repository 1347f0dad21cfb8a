import time
from pathlib import PurePosixPath

from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from pages.server.downloads import hold_made_files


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
    hold_made_files(files)
    assert after_other_runs(files, clicked(files)).content == b"deck"


def test_a_download_is_not_kept_for_ever():
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    hold_made_files(files, seconds=0)
    name, deadline = clicked(files), time.monotonic() + 30
    while after_other_runs(files, name):
        assert time.monotonic() < deadline
        time.sleep(0.01)
