"""All that tdscore does through private names of Streamlit, for want of a public way.

Each does nothing, and logs why, if a release has changed those names. The tests then fail, and
pyproject.toml caps Streamlit at the last version that passed them.
"""

import functools
import logging
import secrets
import threading
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, ParamSpec

from streamlit import runtime

Arguments = ParamSpec("Arguments")
REFUSED = "tdscore/refused"
"""The media type of an upload whose content was dropped."""
_HOLD_SECONDS = 30
_patching = threading.Lock()


def _guarded(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @functools.wraps(function)
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            function(*args, **kwargs)
        except (AttributeError, ImportError, TypeError) as error:
            _warn_once(f"{function.__name__} does not work with this version: {error}")

    return attempt


@functools.cache
def _warn_once(warning: str) -> None:
    logging.getLogger(__name__).warning(warning)


def _this_run() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


@_guarded
def hold_downloads(files: Any = None, seconds: float = _HOLD_SECONDS) -> None:
    """Keep a file that a click has made until the browser has had time to fetch it.

    Streamlit deletes it once any two runs have ended, whoever's they are, and a progress bar ends
    two a second. `files` is its file manager, by default the server's.
    """
    if files is None and not runtime.exists():
        return
    files = files or runtime.get_instance().media_file_mgr
    make, lock, in_use = files.execute_deferred, files._lock, files._files_by_session_and_coord

    def make_and_hold(placeholder: str) -> str:
        url, holder = make(placeholder), secrets.token_hex()
        with lock:
            in_use[holder] = {"download": PurePosixPath(url).stem}
        release = threading.Timer(seconds, files.clear_session_refs, [holder])
        release.daemon = True
        release.start()
        return url

    with _patching:
        vars(files).setdefault("execute_deferred", make_and_hold)


@_guarded
def limit_uploads(has_room: Callable[[int], bool]) -> None:
    """Drop the content of an upload unless the server `has_room` for all uploads' bytes."""
    manager = _this_run().uploaded_file_mgr
    add_file, get_stats = manager.add_file, manager.get_stats

    def add_if_there_is_room(session_id: str, file: Any) -> None:
        kept = sum(stat.byte_length for stats in get_stats().values() for stat in stats)
        if not has_room(kept + len(file.data)):
            file = file._replace(type=REFUSED, data=b"")
        add_file(session_id, file)

    with _patching:
        vars(manager).setdefault("add_file", add_if_there_is_room)


@_guarded
def release_upload(file_id: str) -> None:
    """Free an upload, which Streamlit would hold until its browser tab closes."""
    run = _this_run()
    run.uploaded_file_mgr.remove_file(run.session_id, file_id)


@_guarded
def forget_past_widgets() -> None:
    """Drop the callbacks of widgets that the run which now ends did not show.

    Streamlit keeps all that a tab has ever shown, and each holds the study of its run.
    """
    run = _this_run()
    known = run.session_state._state._new_widget_state.widget_metadata
    for widget_id in known.keys() - run.shared.widget_ids_this_run.snapshot():
        del known[widget_id]


@_guarded
def forget_closed_tabs() -> None:
    """Free closed tabs' studies and uploads, which Streamlit keeps until another tab closes."""
    if runtime.exists():
        sessions: Any = runtime.get_instance()._session_mgr
        with sessions._storage_lock:
            sessions._session_storage._cache.expire()
