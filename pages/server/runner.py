"""How the dashboard runs an analysis: from the cache, from the store, or as a background job."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from contextlib import suppress
from typing import Any, get_type_hints

from pages.server.admission import NoRoom
from pages.server.jobs import Job, Work
from pages.server.limits import IS_HOSTED
from pages.server.memory import memo_on
from pages.server.visit import Visit
from tdscore import __version__
from tdscore.data import DataError, Progress, no_progress
from tdscore.data.archive import Archive, pack
from tdscore.sections.memo import is_slow

_PATIENCE_SECONDS = 0.6


class Pending(Exception):
    """A result is not there yet. `job` is None if the workspace has too many to start another."""

    def __init__(self, job: Job | None, label: str) -> None:
        self.job, self.label = job, label


class PageRunner:
    """`slot` names the view that asks, so that new settings replace its own earlier job alone."""

    def __init__(self, visit: Visit, slot: Hashable, patience: float = _PATIENCE_SECONDS) -> None:
        self._visit, self._slot, self._patience = visit, slot, patience
        self._memo = memo_on(visit.shelf)

    def __call__(self, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if not is_slow(analysis):
            return self._memo(no_progress, analysis, *args, **kwargs)
        key = self._memo.key(analysis, *args, **kwargs)
        return self._visit.in_view.keep(key, lambda: self._slow(key, analysis, *args, **kwargs))

    def _slow(self, key: str, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if (known := self._memo.recall(key)) is not None:
            return known
        is_kept = not IS_HOSTED and getattr(analysis, "is_kept", False)
        store, study_id = self._visit.store, self._visit.entry.id
        kept_as = f"{__version__} {key}"
        if is_kept and (archive := store.kept_result(study_id, kept_as)):
            with suppress(DataError):  # A result that no longer opens is computed again.
                kept = Archive(archive, "result").unpack(get_type_hints(analysis)["return"])
                return self._memo.remember(key, kept)

        def work(progress: Progress) -> Any:
            result = self._memo(progress, analysis, *args, **kwargs)
            if is_kept:
                with suppress(DataError):  # A full disk costs a later wait, and no more.
                    store.keep_result(study_id, kept_as, pack(result, {}))
            return result

        return self.in_background(key, getattr(analysis, "doing", "Computing"), work)

    def in_background(
        self, key: str, label: str, work: Work, lane: threading.Semaphore | None = None
    ) -> Any:
        """Return the work's result if it comes at once, or else raise `Pending`."""
        jobs = self._visit.workspace.jobs
        job = jobs.ensure((self._visit.entry.id, key), self._slot, work, lane)
        if job is not None and not job.is_cancelled:
            wait([job.outcome], self._patience)
        # Another tab may cancel it meanwhile. It is marked before it fails, so that is asked last.
        if job is None or not job.outcome.done() or job.is_cancelled:
            raise Pending(job, label)
        if isinstance(job.outcome.exception(), NoRoom):
            jobs.forget(job)  # There may be room at the next try.
        return job.outcome.result()
