"""Keeping a visitor's studies in their browser, and what the sidebar says of that."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st

from db import StudyEntry
from pages.data_tabs.batch import current_batch
from pages.server import arrival, browser, parcels, visit
from pages.server.admission import NoRoom
from pages.server.limits import IS_HOSTED, LIMITS
from pages.server.restoring import Restoring, require_within_the_limit
from pages.server.workspaces import Workspace
from pages.widgets import page, text
from tdscore.data import DataError

_KEY = "keeper"
_NOT_STORED = "The browser is full, or lets no site store data."


@dataclass(frozen=True)
class _Request:
    """The browser lacks a version of a study. `files` is the digest of the data that it has."""

    key: str
    version: int
    files: str


@dataclass(frozen=True)
class _Answer:
    asks: _Request | None = None
    failed: list[str] = field(default_factory=list)


@dataclass
class _Sent:
    """By study id, the version that this tab last sent, and that which it could not, with why."""

    versions: dict[int, int] = field(default_factory=dict)
    refusals: dict[int, tuple[int, str]] = field(default_factory=dict)
    warnings: Sequence[str] = ()


def show() -> None:
    if browser.is_present():
        _keep()
    _show_unrestored()


def forget_button() -> None:
    with st.popover("Forget my studies in this browser", type="tertiary", key="forget"):
        st.text("All your studies will be erased from this browser and from the server.")
        st.button("Forget them for good", on_click=visit.forget, type="primary")


def _show_unrestored() -> None:
    state, workspace = st.session_state.get("restoring", Restoring()), visit.current().workspace
    for key, reason in state.refused.items():
        if not workspace.keys.is_known(key):
            st.warning(text.message(reason), icon=":material/warning:")
            with page.row():
                st.button("Try again", f"restore/{key}", on_click=state.try_again, args=(key,))
                st.button(
                    "Forget it", f"forget/{key}", on_click=workspace.keys.gone.add, args=(key,)
                )


@st.fragment
def _keep() -> None:
    """Send the browser each edit at once, and a study's data when it asks for that."""
    opened, state = visit.current(), st.session_state
    workspace, sent = opened.workspace, state.setdefault("sent", _Sent())
    answered = state.get(_KEY, {}).get("answer") or asdict(_Answer())
    answer = browser.checked(answered, _Answer) or _Answer()
    studies, parcels_by_key, warnings = [], {}, []
    for entry, version in _to_keep(workspace) if IS_HOSTED else ():
        key, asks = workspace.keys.of(entry.id), answer.asks
        is_asked = asks is not None and (asks.key, asks.version) == (key, version)
        is_news = entry.id == opened.entry.id and sent.versions.get(entry.id) != version
        if (is_asked or is_news) and not _refusal(sent, entry, version):
            try:
                parcels_by_key[key] = _parcel(workspace, entry, asks if is_asked else None)
                sent.versions[entry.id] = version
            except (DataError, NoRoom) as refusal:
                sent.refusals[entry.id] = version, str(refusal)
        reason = _refusal(sent, entry, version)
        origin, edition = workspace.origin_of(entry.id)
        studies.append(
            {"key": key, "name": entry.name, "workspace": workspace.id, "version": version}
            | {"origin": origin, "edition": edition, "is_refused": bool(reason)}
        )
        if reason or key in answer.failed:
            warnings.append(f"“{entry.name}” is not kept in this browser. {reason or _NOT_STORED}")
    if IS_HOSTED:
        _say_where(warnings, sent)
    waiting = [upload.name for upload in current_batch().waiting.values()]
    browser.ask(
        "keep",
        _KEY,
        tab=asdict(arrival.to_remember(workspace, opened.entry, waiting)),
        news=f"{workspace.id}/{opened.entry.id}/{workspace.store.version_of(opened.entry.id)}",
        studies=studies,
        parcels=parcels_by_key,
        gone=sorted(workspace.keys.gone) if IS_HOSTED else [],
        answered=answered,
    )


def _to_keep(workspace: Workspace) -> list[tuple[StudyEntry, int]]:
    """Return the studies, with their versions, that hold work which no browser began with."""
    store, restored = workspace.store, workspace.keys.restored
    # A version that is read first can only be too low, and then the study is sent once more.
    versions = {entry.id: store.version_of(entry.id) for entry in store.studies()}
    return [
        (entry, versions[entry.id])
        for entry in store.studies()
        if entry.id in versions
        and (versions[entry.id] if entry.id in restored else workspace.is_own_work(entry))
    ]


def _say_where(warnings: Sequence[str], sent: _Sent) -> None:
    with st.container():
        for warning in warnings:
            words = text.message(f"{warning} Save its study file, or it will be lost.")
            st.warning(words, icon=":material/warning:")
            if warning not in sent.warnings:  # The foot of the sidebar is often out of view.
                st.toast(words, icon=":material/warning:", duration="infinite")
        sent.warnings = warnings
        if not warnings:
            st.caption(
                "Your studies are private, and kept in this browser. The server gets them back "
                f"from here after a restart, or {LIMITS.idle_minutes} idle minutes. To keep one "
                "for good, save its study file."
            )


def _refusal(sent: _Sent, entry: StudyEntry, version: int) -> str:
    refused, reason = sent.refusals.get(entry.id, (None, ""))
    return reason if refused == version else ""


def _parcel(workspace: Workspace, entry: StudyEntry, request: _Request | None) -> dict[str, Any]:
    entry, stored = workspace.load(entry)
    study = stored.changed(name=entry.name, settings=workspace.store.settings(entry.id))
    shelf = workspace.revision_shelf(entry)
    digest = shelf.once("files digest", lambda: parcels.files_digest(study))
    parts = {"work": parcels.work_part(study)}
    if request and request.files != digest:
        # Every visitor's unchanged copy of one study has the same data, which is packed once.
        keeper = workspace.shelf(entry) if workspace.store.original_of(entry) else shelf
        parts["files"] = keeper.once(("files", digest), lambda: parcels.files_part(study))
    require_within_the_limit(map(len, parts.values()))
    encoded = {name: base64.b64encode(content).decode() for name, content in parts.items()}
    return {"files": digest, "parts": encoded}
