"""Keep a file that a click has made until the browser has had time to fetch it.

Streamlit deletes it once any two runs have ended, whoever's they are, and a progress bar ends two
a second.
"""

import secrets
import threading
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from streamlit import runtime

_HOLD_SECONDS = 30
_starting = threading.Lock()


def start() -> None:
    if runtime.exists():
        hold_made_files(runtime.get_instance().media_file_mgr)


def hold_made_files(files: Any, seconds: float = _HOLD_SECONDS) -> None:
    """Have Streamlit's file manager count each made file as in use, by a session of its own."""
    with _starting, suppress(AttributeError):  # The names are private, and downloads need none.
        if "execute_deferred" in vars(files):
            return
        make, lock, in_use = files.execute_deferred, files._lock, files._files_by_session_and_coord

        def make_and_hold(placeholder: str) -> str:
            url, holder = make(placeholder), secrets.token_hex()
            with lock:
                in_use[holder] = {"download": PurePosixPath(url).stem}
            release = threading.Timer(seconds, files.clear_session_refs, [holder])
            release.daemon = True
            release.start()
            return url

        files.execute_deferred = make_and_hold
