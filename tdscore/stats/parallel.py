"""Independent pieces of array work, on all cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from tdscore.data import Progress, no_progress

Item = TypeVar("Item")
Output = TypeVar("Output")
# Each thread holds its own working arrays.
_MOST_THREADS = 8


@cache
def n_threads() -> int:
    """Return how many threads to use. joblib reads a container's quota, which may be lower."""
    from joblib import cpu_count

    return min(cpu_count(), _MOST_THREADS)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


class _OneBlasThread:
    """The limit is the process's, so the first job to start sets it, and the last lifts it.

    threadpoolctl lets only the thread that set a limit lift it, so one thread does both for them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_jobs = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_jobs:
                self._keeper = ThreadPoolExecutor(1)
                self._keeper.submit(self._set).result()
            self._n_jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_jobs -= 1
            if not self._n_jobs:
                self._keeper.submit(self._limit.close)
                self._keeper.shutdown()

    def _set(self) -> None:
        self._limit.enter_context(_controller().limit(limits=1, user_api="blas"))


_one_blas_thread = _OneBlasThread()


def in_parallel(
    work: Callable[[Item], Output], items: Sequence[Item], progress: Progress = no_progress
) -> list[Output]:
    """Return `work` of each item, in order. One BLAS thread each beats sharing small products."""
    pool = ThreadPoolExecutor(n_threads())
    outputs: list[Output] = []
    with _one_blas_thread:
        try:
            for output in (pool.map if len(items) > 1 else map)(work, items):
                outputs.append(output)
                progress(len(outputs) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
    return outputs
