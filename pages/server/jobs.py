"""Slow work on background threads, so that it shows progress and survives a page switch."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from typing import Any

from pages.server.limits import LIMITS
from tdscore.data import Progress

_free_places = threading.Semaphore(LIMITS.max_jobs)
_LOOK_FOR_A_PLACE_EVERY = 0.1


class Job:
    """`slot` is who asked for it. `done` is the share of the work, or None while it waits."""

    def __init__(self, work: Callable[[Progress], Any], slot: Hashable) -> None:
        self.slot = slot
        self.done: float | None = None
        self.is_cancelled = False
        self.outcome: Future[Any] = Future()
        # A daemon, so that closing tdscore does not wait for a long training run.
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    @property
    def is_active(self) -> bool:
        return not (self.is_cancelled or self.outcome.done())

    def cancel(self) -> None:
        self.is_cancelled = True

    def _report(self, done: float | None) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.done = done

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            while not _free_places.acquire(timeout=_LOOK_FOR_A_PLACE_EVERY):
                self._report(None)
            try:
                self._report(0)
                self.outcome.set_result(work(self._report))
            finally:
                _free_places.release()
        except Exception as error:
            self.outcome.set_exception(error)


class Jobs:
    """One workspace's jobs, by what they compute."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    def ensure(self, key: Hashable, slot: Hashable, work: Callable[[Progress], Any]) -> Job | None:
        """Return the job for a key, started if need be, or None if the workspace has too many.

        A slot's earlier job is dropped: its settings have been changed since.
        """
        with self._lock:
            if key not in self._jobs:
                self._drop(lambda job: job.slot == slot or _has_succeeded(job))
                if sum(job.is_active for job in self._jobs.values()) >= LIMITS.max_jobs_each:
                    return None
                self._jobs[key] = Job(work, slot)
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
    """Such a job has put its result in the cache."""
    return job.outcome.done() and job.outcome.exception() is None
