"""One cache for the server, bounded in bytes, with a private shelf per workspace and study."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import cachetools
import pandas as pd

from pages.server.limits import LIMITS
from tdscore.data.files import MB

Value = TypeVar("Value")


def size_of(value: object) -> int:
    """Estimate the bytes that a value holds, counting each of its parts once."""
    seen: dict[int, object] = {}
    n_bytes, parts = 0, [value]
    while parts:
        part = parts.pop()
        if id(part) not in seen:
            seen[id(part)] = part  # Keeping it keeps its id from being given to another.
            n_bytes += _own_size(part)
            parts += _parts_of(part)
    return n_bytes


def _own_size(value: Any) -> int:
    if _is_array(value):  # A view keeps the whole of its base.
        return value.nbytes if not _is_array(value.base) else 0
    return sys.getsizeof(value)


def _is_array(value: object) -> bool:
    return hasattr(value, "__array_interface__") and hasattr(value, "base")


def _parts_of(value: Any) -> list[object]:
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index) or callable(value):
        return []
    if _is_array(value):
        return [value.base, *(value.flat if value.dtype == object else ())]
    if isinstance(value, Mapping):
        return [*value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return [*value]
    return [*getattr(value, "__dict__", {}).values()]


_entries: cachetools.LRUCache[tuple[Hashable, ...], tuple[Any, int]] = cachetools.LRUCache(
    LIMITS.cache_mb * MB, lambda entry: entry[1]
)
_lock = threading.Lock()


def n_bytes() -> float:
    return _entries.currsize


def drop_oldest(n_wanted: float) -> None:
    """Free this many bytes, from the entries that were used longest ago."""
    with _lock:
        target = _entries.currsize - n_wanted
        while _entries and _entries.currsize > target:
            _entries.popitem()


class Shelf:
    """The entries under one prefix. What it lacks is looked for on the shelf `behind` it."""

    def __init__(self, *prefix: Hashable, behind: "Shelf | None" = None) -> None:
        self._prefix, self._behind = prefix, behind

    def get(self, key: Hashable) -> Any:
        with _lock:
            value, _ = _entries.get((*self._prefix, key), (None, 0))
        return self._behind.get(key) if value is None and self._behind else value

    def __setitem__(self, key: Hashable, value: object) -> None:
        """Keep a value, unless it is larger than the whole cache."""
        if (size := size_of(value)) <= _entries.maxsize:
            with _lock:
                _entries[*self._prefix, key] = value, size

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if (value := self.get(key)) is None:
            self[key] = value = make()
        return value

    def clear(self) -> None:
        with _lock:
            for key in [k for k in _entries if k[: len(self._prefix)] == self._prefix]:
                del _entries[key]


class InView:
    """The slow results of one browser tab's last two runs, whatever the cache drops.

    Without it, two results that do not fit together would push each other out for ever.
    """

    def __init__(self, last_run: "InView | None" = None) -> None:
        self._earlier: dict[Hashable, Any] = last_run._used if last_run else {}
        self._used: dict[Hashable, Any] = {}

    def keep(self, key: Hashable, find: Callable[[], Value]) -> Value:
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else find()
        return self._used[key]
