"""Whose workspace is whose on a hosted server, and when one is erased."""

import threading
import time
from collections.abc import Callable

from db import Store
from pages.server.limits import LIMITS, Limits
from pages.server.memory import ADMISSION
from pages.server.workspaces import Workspace
from tdscore.data import require
from tdscore.data.files import MB

_NEWCOMER_BYTES = 5 * MB
# How long a workspace with no work of its own is safe from newcomers, and one with no study at all.
_MINUTES_WITH_A_COPY, _MINUTES_EMPTY = 15, 2


class Visitors:
    """Workspaces by token. Nobody's work, and nobody who is active, gives way to a newcomer."""

    def __init__(self, limits: Limits, clock: Callable[[], float] = time.monotonic) -> None:
        self._limits, self._clock = limits, clock
        self._last_seen: dict[str, float] = {}
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.RLock()

    def workspace(self, token: str) -> Workspace:
        with self._lock:
            self.erase_idle()
            if token not in self._workspaces:
                self._make_room()
                self._workspaces[token] = Workspace(
                    Store(
                        max_studies=self._limits.max_studies,
                        max_rows=self._limits.max_rows,
                        memory_limit_mb=self._limits.memory_mb // 3,
                    )
                )
            self._last_seen[token] = self._clock()
            return self._workspaces[token]

    def erase_idle(self) -> None:
        minutes = self._limits.idle_minutes
        with self._lock:
            for token in [t for t in self._workspaces if self._minutes_idle(t) > minutes]:
                self._erase(
                    token,
                    f"Your workspace on the server was erased after {minutes} idle minutes. Start "
                    "again to bring back the studies that this browser keeps.",
                )

    def forget(self, token: str) -> None:
        with self._lock:
            if token in self._workspaces:
                self._erase(token, "In another tab, you had tdscore forget your studies.")

    def _minutes_idle(self, token: str) -> float:
        return (self._clock() - self._last_seen[token]) / 60

    def _is_spare(self, token: str) -> bool:
        workspace = self._workspaces[token]
        safe_for = _MINUTES_WITH_A_COPY if workspace.store.studies() else _MINUTES_EMPTY
        is_in_use = self._minutes_idle(token) < safe_for or workspace.jobs.are_active
        return not is_in_use and not workspace.holds_own_work

    def _make_room(self) -> None:
        is_full = len(self._workspaces) >= self._limits.max_workspaces
        if is_full or not ADMISSION.can_keep(_NEWCOMER_BYTES):
            spare = list(filter(self._is_spare, self._workspaces))
            require(
                spare or not is_full,
                "This server is full. Try again later, or run tdscore on your own computer.",
            )
            if spare:
                self._erase(
                    max(spare, key=self._minutes_idle),
                    "The server was full, so your workspace made room for another visitor. "
                    "It held no data of your own.",
                )

    def _erase(self, token: str, ending: str) -> None:
        del self._last_seen[token]
        workspace = self._workspaces.pop(token)
        workspace.ending = ending
        workspace.discard()
        # The store stays open, since a tab that still shows it may yet send a click.
        for entry in workspace.store.studies():
            workspace.store.delete(entry.id)


VISITORS = Visitors(LIMITS)
