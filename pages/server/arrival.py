"""Which study a browser tab opens when it starts anew: the one that it had, or a published one."""

import functools
import hashlib
import os
from pathlib import Path

import streamlit as st

from db import StudyEntry
from pages.server.browser import Greeting, Tab
from pages.server.limits import IS_HOSTED
from pages.server.workspaces import Workspace
from pages.widgets import text
from tdscore.data import listing
from tdscore.data.study_file import EXTENSION


def to_remember(workspace: Workspace, entry: StudyEntry, waiting: list[str]) -> Tab:
    if not entry.id:
        return Tab("", "", None, False, waiting)
    origin, _ = workspace.origin_of(entry.id)
    return Tab(
        workspace.keys.of(entry.id), entry.name, origin, workspace.is_own_work(entry), waiting
    )


def first_study(workspace: Workspace, greeting: Greeting) -> int | str | None:
    """Return the id of the tab's study, or the origin of a copy, or None for the latest.

    A link names the origin, and a newcomer gets the first published one. What is lost is said.
    """
    link, tab = st.query_params.get("study"), greeting.tab
    if tab and tab.waiting:
        words = f"Not imported before the page started anew: {listing(tab.waiting)}. Upload again."
        text.say(words, is_error=True)
    if tab and tab.key and tab.key not in workspace.keys.gone:
        study_id = workspace.keys.study_id(tab.key)
        if study_id and (not link or (link == tab.origin and tab.is_own_work)):
            return study_id
        if IS_HOSTED and not study_id:
            if not tab.is_own_work:
                return link or tab.origin
            if all(kept.key != tab.key for kept in greeting.kept):
                text.say(
                    f"“{tab.name}” is no longer on the server, and this browser has no copy of it. "
                    "Unless you deleted it, import its files or its study file again.",
                    is_error=True,
                )
            return link or None
    is_a_newcomer = IS_HOSTED and not workspace.store.studies()
    return link or next(iter(published_studies() if is_a_newcomer else ()), None)


def published_studies() -> dict[str, Path]:
    """Return the files by stem, which is what a link's `?study=` names."""
    folder = Path(os.environ.get("TDSCORE_STUDIES") or Path(__file__).parents[2] / "studies")
    return {path.stem: path for path in sorted(folder.glob(f"*.{EXTENSION}"))}


def edition_of(file: Path) -> str:
    """Tell one state of a file from the next, since a host updates it without a restart."""
    return _digest(file, file.stat().st_mtime_ns)


@functools.lru_cache(256)
def _digest(file: Path, changed: int) -> str:
    """Return a digest of the file, which outlasts a new deployment as its time does not."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
