"""One cache for the server, bounded in bytes, with a private shelf per workspace and study."""

import dataclasses
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import cachetools
import pandas as pd

from pages.server.limits import LIMITS
from tdscore.data import Study

Value = TypeVar("Value")
_OVERHEAD = 100


def size_of(value: object) -> int:
    """Estimate the bytes that a result holds."""
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, bytes):
        return len(value)
    if dataclasses.is_dataclass(value) or isinstance(value, Study):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    return getattr(value, "nbytes", _OVERHEAD)


# No entry counts for over a quarter, so that the few results of one view always fit together.
_BUDGET = LIMITS.cache_mb * 2**20
_entries: cachetools.LRUCache[tuple[Hashable, ...], Any] = cachetools.LRUCache(
    _BUDGET, lambda value: min(size_of(value), _BUDGET // 4)
)
_lock = threading.Lock()


class Shelf:
    """The entries under one prefix, which starts with a workspace's id."""

    def __init__(self, *prefix: Hashable) -> None:
        self.prefix = prefix

    def get(self, key: Hashable) -> Any:
        with _lock:
            return _entries.get((*self.prefix, key))

    def __setitem__(self, key: Hashable, value: object) -> None:
        with _lock:
            _entries[*self.prefix, key] = value

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if (value := self.get(key)) is None:
            self[key] = value = make()
        return value

    def clear(self) -> None:
        with _lock:
            for key in [k for k in _entries if k[: len(self.prefix)] == self.prefix]:
                del _entries[key]
