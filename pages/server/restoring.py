"""Bringing back the studies that a visitor's browser keeps and the server lacks."""

import base64
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from pages.server import browser, parcels
from pages.server.admission import NoRoom
from pages.server.browser import Kept
from pages.server.memory import room_for
from pages.server.workspaces import Workspace
from pages.widgets import text
from tdscore.data import DataError, listing, require
from tdscore.data.files import MB

_PIECE_BYTES = 2 * MB


@dataclass
class Restoring:
    """`refused` has the reason for each study, by key, that did not come back."""

    refused: dict[str, str] = field(default_factory=dict)
    restored: list[Kept] = field(default_factory=list)
    received: dict[str, bytes] = field(default_factory=dict)
    attempt: str = field(default_factory=secrets.token_hex)

    def try_again(self, key: str) -> None:
        self.refused.pop(key, None)
        self.attempt = secrets.token_hex()


def require_within_the_limit(sizes: Iterable[int]) -> None:
    """Refuse a kept study if either of its two files is past the limit on an upload."""
    most = st.get_option("server.maxUploadSize")
    require(max(sizes) <= most * MB, f"It is past this server's limit of {most} MB.")


def restore(workspace: Workspace, kept: list[Kept]) -> bool:
    """Bring the studies back, the latest first, and say whether that is over."""
    state = st.session_state.setdefault("restoring", Restoring())
    latest_first = sorted(kept, key=lambda study: -study.saved)
    for n_done, study in enumerate(latest_first):
        if workspace.keys.is_known(study.key) or study.key in state.refused:
            state.received.pop(study.key, None)  # Another tab may have been quicker.
            continue
        try:
            if (parts := _parts_of(study, state)) is None:
                st.progress(n_done / len(kept), text.literal(f"Bringing back “{study.name}”…"))
                return False
            workspace.restore(study, partial(parcels.from_parts, *parts))
            state.restored.append(study)
        except (DataError, NoRoom) as refusal:
            state.refused[study.key] = (
                f"“{study.name}” could not be brought back from this browser. {refusal}"
            )
            text.say(state.refused[study.key], is_error=True)
        state.received.pop(study.key, None)
        st.rerun()  # That takes the answer off the page, and out of the session.
    _announce(workspace, state)
    return True


def _parts_of(study: Kept, state: Restoring) -> tuple[bytes, bytes] | None:
    """Ask for a study piece by piece, since the browser's messages are limited in size."""
    sizes = [study.sizes.get(part, 0) for part in ("files", "work")]
    require(min(sizes) > 0, "It never had a copy. Import its files, or its study file, again.")
    require_within_the_limit(sizes)
    n_bytes = sum(sizes)
    while len(received := state.received.get(study.key, b"")) < n_bytes:
        if not received:
            with room_for(4 * n_bytes):  # It is refused before its pieces pile up.
                pass
        key = f"hand over/{state.attempt}/{study.key}/{len(received)}"
        answer = browser.ask(
            "handOver", key, study=study.key, start=len(received), length=_PIECE_BYTES
        )
        if answer is None:
            return None
        piece = b""
        with suppress(TypeError, ValueError):
            piece = base64.b64decode(answer)
        require(0 < len(piece) <= n_bytes - len(received), "The browser's copy is damaged.")
        state.received[study.key] = received + piece
    return received[: sizes[0]], received[sizes[0] :]


def _announce(workspace: Workspace, state: Restoring) -> None:
    restored, state.restored = state.restored, []
    if not restored:
        return
    if latest := workspace.keys.study_id(restored[0].key):
        workspace.store.mark_opened(latest)
    text.say(f"Brought back {listing(f'“{study.name}”' for study in restored)} from this browser.")
    for study in (study for study in restored if study.is_behind):
        text.say(
            f"“{study.name}” lacks its last changes, which this browser had not kept.",
            is_error=True,
        )
