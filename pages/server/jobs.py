"""Slow work on background threads, so that it shows progress and survives a page switch."""

import threading
import traceback
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from pages.server.admission import while_waiting
from pages.server.limits import LIMITS
from pages.server.memory import ADMISSION
from tdscore.data import Progress

Work = Callable[[Progress], Any]
# A report holds all its charts until it is done, and two at once would be no quicker.
REPORT_LANE = threading.Semaphore(1)
_free_places = threading.Semaphore(LIMITS.max_jobs)
_LOOK_FOR_A_PLACE_EVERY = 0.1


class Job:
    """`slot` is who asked for it. `done` is the share of the work, or None while it waits.

    A job with a `lane` first waits for a turn in it.
    """

    def __init__(self, work: Work, slot: Hashable, lane: threading.Semaphore | None = None) -> None:
        self.slot = slot
        self.done: float | None = None
        self.is_cancelled = False
        self.outcome: Future[Any] = Future()
        turn = self._place_in(lane) if lane else nullcontext()
        # A daemon, so that closing tdscore does not wait for a long training run.
        threading.Thread(target=self._run, args=[work, turn], daemon=True).start()

    @property
    def is_active(self) -> bool:
        return not (self.is_cancelled or self.outcome.done())

    def cancel(self) -> None:
        """Ask a job to stop. One that has ended is left alone, since a page may wait for it."""
        if not self.outcome.done():
            self.is_cancelled = True

    def _stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise CancelledError

    def _report(self, done: float) -> None:
        self._stop_if_cancelled()
        ADMISSION.abort_if_overrun()
        self.done = done

    @contextmanager
    def _place_in(self, places: threading.Semaphore) -> Iterator[None]:
        while not places.acquire(timeout=_LOOK_FOR_A_PLACE_EVERY):
            self._stop_if_cancelled()
        try:
            yield
        finally:
            places.release()

    def _run(self, work: Work, turn: AbstractContextManager[None]) -> None:
        while_waiting.set(self._stop_if_cancelled)
        try:
            with turn, self._place_in(_free_places):
                self._report(0)
                self.outcome.set_result(work(self._report))
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # They hold the work's arrays.
            self.outcome.set_exception(error)


class Jobs:
    """One workspace's jobs, by what they compute."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    @property
    def are_active(self) -> bool:
        with self._lock:
            return any(job.is_active for job in self._jobs.values())

    def ensure(
        self, key: Hashable, slot: Hashable, work: Work, lane: threading.Semaphore | None = None
    ) -> Job | None:
        """Return the job for a key, started if need be, or None if the workspace has too many.

        A slot's earlier job is dropped: its settings have been changed since.
        """
        with self._lock:
            if key not in self._jobs:
                self._drop(lambda job: job.slot == slot or _has_succeeded(job))
                if sum(job.is_active for job in self._jobs.values()) >= LIMITS.max_jobs_each:
                    return None
                self._jobs[key] = Job(work, slot, lane)
            return self._jobs[key]

    def forget(self, forgotten: Job) -> None:
        with self._lock:
            self._drop(lambda job: job is forgotten)

    def cancel_all(self) -> None:
        with self._lock:
            self._drop(lambda _: True)

    def _drop(self, is_dropped: Callable[[Job], bool]) -> None:
        for key in [key for key, job in self._jobs.items() if is_dropped(job)]:
            self._jobs.pop(key).cancel()


def _has_succeeded(job: Job) -> bool:
    """Return whether a job has ended well, and so has put its result in the cache."""
    return job.outcome.done() and job.outcome.exception() is None
