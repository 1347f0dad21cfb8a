"""Whose studies are whose. On a server, each visitor has a private store in memory."""

import secrets
import threading
import time
from collections.abc import Callable

from db import Store
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from pages.server.limits import LIMITS, Limits
from tdscore.data import Study, require

_MEMORY_MB_EACH = 120


class Workspace:
    def __init__(self, store: Store) -> None:
        self.id = secrets.token_hex(8)
        self.store = store
        self.jobs = Jobs()
        self._copies: dict[str, int] = {}
        self._lock = threading.Lock()

    def copy_of(self, origin: str, make: Callable[[], Study]) -> int:
        """Return the id of this workspace's copy of the demo or of a published study."""
        with self._lock:
            if self._copies.get(origin) not in [entry.id for entry in self.store.studies()]:
                self._copies[origin] = self.store.create(make())
            return self._copies[origin]

    def is_a_copy(self, study_id: int) -> bool:
        return study_id in self._copies.values()

    def has_copy_of(self, origin: str) -> bool:
        return self._copies.get(origin) in [entry.id for entry in self.store.studies()]

    @property
    def holds_own_work(self) -> bool:
        return any(
            entry.revision > 1 or not self.is_a_copy(entry.id) for entry in self.store.studies()
        )

    def discard(self) -> None:
        self.jobs.cancel_all()
        Shelf(self.id).clear()


class Visitors:
    """Workspaces by token. One expires when idle, and nobody's work gives way to a newcomer."""

    def __init__(self, limits: Limits, clock: Callable[[], float] = time.monotonic) -> None:
        self._limits, self._clock = limits, clock
        self._last_seen: dict[str, float] = {}
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def workspace(self, token: str) -> Workspace:
        with self._lock:
            now = self._clock()
            for known, seen in list(self._last_seen.items()):
                if now - seen > 60 * self._limits.idle_minutes:
                    self._remove(known)
            if token not in self._workspaces:
                self._make_room()
                self._workspaces[token] = Workspace(
                    Store(
                        max_studies=self._limits.max_studies,
                        max_rows=self._limits.max_rows,
                        memory_limit_mb=_MEMORY_MB_EACH,
                    )
                )
            self._last_seen[token] = now
            return self._workspaces[token]

    def _make_room(self) -> None:
        if len(self._workspaces) >= self._limits.max_workspaces:
            unused = [token for token, own in self._workspaces.items() if not own.holds_own_work]
            require(
                unused, "This server is full. Try again later, or run tdscore on your own computer."
            )
            self._remove(min(unused, key=self._last_seen.__getitem__))

    def _remove(self, token: str) -> None:
        del self._last_seen[token]
        self._workspaces.pop(token).discard()


VISITORS = Visitors(LIMITS)
