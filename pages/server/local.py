"""The one workspace of a run on the analyst's own computer, which is kept in a file."""

import threading
from pathlib import Path

import streamlit as st

from db import Store, StoreError
from pages.server.limits import STORE_FILE
from pages.server.workspaces import Workspace
from pages.widgets import recovery, text

_opening = threading.Lock()
_opened: dict[Path, Workspace] = {}


def local_workspace() -> Workspace | None:
    """Return the workspace, or draw why its file cannot be used and return None."""
    assert STORE_FILE is not None
    # A recovery is made under the lock too, so that a second tab cannot repeat it on a sound file.
    with _opening:
        try:
            workspace = _open(STORE_FILE)
        except StoreError as fault:
            recovery.show(fault, STORE_FILE)
            return None
    if st.session_state.get("workspace_id", workspace.id) != workspace.id:
        _forget_the_old_file()
    if workspace.store.warning:
        st.warning(text.literal(workspace.store.warning), icon=":material/warning:")
    return workspace


def _open(path: Path) -> Workspace:
    if path not in _opened:
        _opened[path] = Workspace(Store(path), is_lasting=True)
    workspace = _opened[path]
    try:
        workspace.store.studies()  # Raises if the file has failed or gone since the last run.
    except StoreError:
        _opened.pop(path).discard()
        workspace.store.close()
        raise
    return workspace


def _forget_the_old_file() -> None:
    """Empty the session after a recovery, since the studies that it knew may be gone."""
    for key in set(st.session_state) - {"messages", "greeting"}:
        del st.session_state[key]
