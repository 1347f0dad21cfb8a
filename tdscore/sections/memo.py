"""Results remembered under a text that says exactly how they were computed."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, is_dataclass
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tdscore.data import Dataset, Progress, Result

Admit = Callable[[Mapping[str, Any]], AbstractContextManager[object]]
# A result never changes, so its digest is worked out once.
_digests: WeakKeyDictionary[Result, str] = WeakKeyDictionary()


class Shelf(Protocol):
    """Where results are kept. A dictionary will do."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, result: Any, /) -> None: ...


def is_slow(analysis: Callable[..., Any]) -> bool:
    return "progress" in inspect.signature(analysis).parameters


def _described(value: object) -> str:
    """Return a text that differs where values do. A table's `repr` would leave rows out."""
    if isinstance(value, Dataset):
        return value.fingerprint
    if isinstance(value, Result):
        if value not in _digests:
            _digests[value] = _digest(_described(_fields_of(value)).encode())
        return _digests[value]
    if is_dataclass(value):
        return type(value).__name__ + _described(_fields_of(value))
    if isinstance(value, np.ndarray):
        return _digest(pd.util.hash_array(value.ravel()).tobytes()) + repr(value.shape)
    if isinstance(value, pd.DataFrame | pd.Series):
        table = pd.DataFrame(value)
        rows = pd.util.hash_pandas_object(table).to_numpy().tobytes()
        return _digest(rows + repr(list(table.columns)).encode())
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, Mapping):
        return repr({name: _described(part) for name, part in value.items()})
    if isinstance(value, list | tuple):
        return repr([_described(part) for part in value])
    return repr(value)


def _fields_of(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _arguments(analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> dict[str, Any]:
    call = inspect.signature(analysis).bind(*args, **kwargs)
    call.apply_defaults()
    return {name: value for name, value in call.arguments.items() if name != "progress"}


class Memo:
    """Runs each analysis once.

    Data and results are named by their content. So an edit to one data set leaves the others'
    results alone, and the same call has the same key after a restart.
    Each computation runs inside `admit` of its arguments, by which a server queues it.
    """

    def __init__(self, shelf: Shelf | None = None, admit: Admit = nullcontext) -> None:
        self._shelf: Shelf = {} if shelf is None else shelf
        self._admit = admit

    def key(self, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
        arguments = _arguments(analysis, *args, **kwargs)
        described = (f"{name}={_described(value)}" for name, value in arguments.items())
        return f"{analysis.__name__}({', '.join(described)})"

    def recall(self, key: str) -> Any:
        return self._shelf.get(key)

    def remember(self, key: str, result: Any) -> Any:
        self._shelf[key] = result
        return result

    def __call__(
        self, progress: Progress, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        key = self.key(analysis, *args, **kwargs)
        if (known := self.recall(key)) is not None:
            return known
        followed = {"progress": progress} if is_slow(analysis) else {}
        with self._admit(_arguments(analysis, *args, **kwargs)):
            # Another visitor may have computed it during the wait.
            if (known := self.recall(key)) is not None:
                return known
            return self.remember(key, analysis(*args, **kwargs, **followed))
