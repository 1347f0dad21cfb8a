"""Independent pieces of array work, on all cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from tdscore.data import Progress, no_progress

Item = TypeVar("Item")
Output = TypeVar("Output")
# Each thread holds its own working arrays, and a container may show more cores than it grants.
_MOST_THREADS = 8


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def in_parallel(
    work: Callable[[Item], Output], items: Sequence[Item], progress: Progress = no_progress
) -> list[Output]:
    """Return `work` of each item, in order. One BLAS thread each beats sharing small products."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    outputs: list[Output] = []
    with _controller().limit(limits=1, user_api="blas"):
        try:
            for output in pool.map(work, items):
                outputs.append(output)
                progress(len(outputs) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
    return outputs
