"""A hosted server's memory: what is in use, how to give it back, and the gate that guards it.

A server that runs out restarts, and that stops every visitor's work.
"""

import ctypes
import gc
import platform
from contextlib import AbstractContextManager, nullcontext
from math import inf

import psutil
import pyarrow

from pages.server import cache, needs
from pages.server.admission import Admission
from pages.server.limits import IS_HOSTED, LIMITS
from tdscore.charts.renderer import RENDERER
from tdscore.data.files import MB
from tdscore.sections.memo import Memo

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class _ServerGauge:
    least = 330.0 * MB

    def __init__(self) -> None:
        self._process = psutil.Process()

    def in_use(self) -> float:
        return self._process.memory_info().rss + RENDERER.n_bytes

    def lasting(self) -> float:
        return self._process.memory_info().rss - cache.n_bytes()

    def tidy(self) -> None:
        if _GLIBC:
            _GLIBC.malloc_trim(0)

    def reclaim(self, target: float) -> None:
        gc.collect()
        self.tidy()
        if self.in_use() > target:
            RENDERER.end()
        # Results are not dropped where that would be in vain.
        if 0 < (excess := self._process.memory_info().rss - target) <= cache.n_bytes():
            cache.drop_oldest(excess)
            self.tidy()


GAUGE = _ServerGauge()
ADMISSION = Admission(LIMITS.memory_mb * MB if IS_HOSTED else inf, GAUGE)


def room_for(n_bytes: float, *, lasting: bool = False) -> AbstractContextManager[object]:
    """Hold this much memory during a block, which is `lasting` if it leaves the memory taken.

    On a hosted server this may wait, or raise `NoRoom`.
    """
    return ADMISSION.room_for(n_bytes, lasting) if IS_HOSTED else nullcontext()


def memo_on(shelf: cache.Shelf) -> Memo:
    """Return a memo whose analyses wait for the memory that they take."""
    return Memo(shelf, lambda arguments: room_for(needs.to_analyse(arguments)))


def _guard() -> None:
    if _GLIBC:  # Threads have heaps of their own, and each would keep up to 64 MB that is free.
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, MB // 4)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 4 * MB)
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    RENDERER.usual_bytes = min(RENDERER.usual_bytes, 0.19 * LIMITS.memory_mb * MB)
    RENDERER.most_bytes = min(RENDERER.most_bytes, 0.33 * LIMITS.memory_mb * MB)


if IS_HOSTED:
    _guard()
