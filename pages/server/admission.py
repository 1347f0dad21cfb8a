"""Admit work by the memory that it will take. The rest waits its turn, or is refused."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from typing import Protocol

from tdscore.data.files import MB

# A page's own drawing and an arriving upload ask nobody, and an estimate can fall short.
_SHARE_TO_ADMIT, _SHARE_TO_ABORT = 0.9, 0.96
_LOOK_EVERY_SECONDS, _RECLAIM_EVERY_SECONDS = 0.1, 2
# Busy pages give memory back unannounced, and a job with a progress bar can wait for that.
_LONGER_FOR_A_JOB = 10
_WORTH_A_COLLECTION = 110 * MB
_ELSEWHERE = "run tdscore on your own computer"

while_waiting: ContextVar[Callable[[], object] | None] = ContextVar("while_waiting", default=None)
"""A background job sets this, and may raise from it to leave the queue. It waits longest."""


class NoRoom(Exception):
    """The server lacks the memory.

    It is no `DataError`, which an overview or a report would take to mean "no answer", and go on.
    """


class Gauge(Protocol):
    """The server's memory, in bytes."""

    @property
    def least(self) -> float:
        """What it holds with no visitor."""

    def in_use(self) -> float: ...

    def lasting(self) -> float:
        """Return what is in use, without the part that `reclaim` or a little time would free."""

    def tidy(self) -> None:
        """Give freed memory back to the system."""

    def reclaim(self, target: float) -> None:
        """Drop what can be made again, to bring the memory in use down to the target."""


class Admission:
    """`work_room` is kept free of visitors' data, so that those who are in can go on working."""

    def __init__(
        self,
        limit: float,
        gauge: Gauge,
        work_room: float = 130 * MB,
        patience_seconds: float = 30,
        quiet_seconds: float = 6,
    ) -> None:
        self._limit, self._gauge, self._work_room = limit, gauge, work_room
        self._ceiling = _SHARE_TO_ADMIT * limit
        self._patience_seconds, self._quiet_seconds = patience_seconds, quiet_seconds
        self._changed = threading.Condition()
        self._held: Counter[int] = Counter()
        self._waiting: set[int] = set()
        self._last_work = 0.0

    @contextmanager
    def room_for(self, n_bytes: float, lasting: bool = False) -> Iterator[None]:
        """Hold this much memory during a block. Wait for it, or raise `NoRoom`."""
        need, thread = int(n_bytes), threading.get_ident()
        if need > self._ceiling - self._gauge.least:
            raise NoRoom(
                f"This needs about {need / MB:,.0f} MB of memory, which is more than this server "
                f"has to give. Use less data or lighter settings, or {_ELSEWHERE}."
            )
        if need > _WORTH_A_COLLECTION:
            self._gauge.reclaim(self._ceiling)
        with self._changed:
            self._wait_for(need, lasting)
            self._held[thread] += need
        try:
            yield
        finally:
            self._gauge.tidy()
            with self._changed:
                self._held -= Counter({thread: need})
                self._last_work = time.monotonic()
                self._changed.notify_all()

    def fits_now(self, n_bytes: float) -> bool:
        return self._gauge.in_use() + n_bytes <= self._ceiling

    def can_keep(self, n_bytes: float) -> bool:
        """Say whether this much more of visitors' data leaves the room for work."""
        return self._gauge.lasting() + n_bytes <= self._ceiling - self._work_room

    def abort_if_overrun(self) -> None:
        """Raise `NoRoom` if memory is nearly out. Long work calls this as it goes."""
        if self._gauge.in_use() > _SHARE_TO_ABORT * self._limit:
            self._gauge.reclaim(self._ceiling)
            if self._gauge.in_use() > _SHARE_TO_ABORT * self._limit:
                raise NoRoom(
                    "The server ran short of memory, so this was stopped. Your study is safe. "
                    f"Try again later or with lighter settings, or {_ELSEWHERE}."
                )

    def _fits(self, need: int, lasting: bool) -> bool:
        # What running work has taken already counts twice, which errs on the safe side.
        return self.fits_now(self._held.total() + need) and (not lasting or self.can_keep(need))

    def _wait_for(self, need: int, lasting: bool) -> None:
        thread, began, on_wait = threading.get_ident(), time.monotonic(), while_waiting.get()
        last_reclaimed = -inf
        quiet_seconds = self._quiet_seconds * (_LONGER_FOR_A_JOB if on_wait else 1)
        self._waiting.add(thread)
        try:
            while not self._fits(need, lasting):
                now = time.monotonic()
                # Work that holds memory and waits for more frees none.
                is_idle = self._held.keys() <= self._waiting
                if is_idle and now - last_reclaimed >= _RECLAIM_EVERY_SECONDS:
                    self._gauge.reclaim(self._ceiling - self._held.total() - need)
                    last_reclaimed = time.monotonic()
                    continue
                if is_idle and now - max(began, self._last_work) >= quiet_seconds:
                    raise NoRoom(
                        "This server's memory is too full for this now. Delete a study that you "
                        f"no longer need, try again later, or {_ELSEWHERE}."
                    )
                if on_wait:
                    on_wait()
                elif now - began >= self._patience_seconds:
                    raise NoRoom("This server is busy with other work. Try again in a minute.")
                self._changed.wait(_LOOK_EVERY_SECONDS)
        finally:
            self._waiting.discard(thread)
