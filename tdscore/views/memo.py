"""Results remembered under a text that says exactly how they were computed."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from tdscore.data import Dataset, Progress, Result, Study

_names: WeakKeyDictionary[Dataset | Result, str] = WeakKeyDictionary()


class Shelf(Protocol):
    """Where results are kept. A dictionary will do."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, result: Any, /) -> None: ...


def is_slow(analysis: Callable[..., Any]) -> bool:
    return "progress" in inspect.signature(analysis).parameters


class Memo:
    """Runs each analysis of one study once. The shelf must hold that study's results alone.

    Data is named by its place in the study, and a result by the call that made it, so nothing
    large is ever hashed, and the same call has the same key after a restart.
    """

    def __init__(self, study: Study, shelf: Shelf | None = None) -> None:
        self._shelf: Shelf = {} if shelf is None else shelf
        for name, data in [("tds_as_screened", study.tds_as_screened), *study.included.items()]:
            if data is not None:
                _names[data] = name

    def key(self, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
        call = inspect.signature(analysis).bind(*args, **kwargs)
        call.apply_defaults()
        described = (
            f"{name}={_names[value] if isinstance(value, Dataset | Result) else repr(value)}"
            for name, value in call.arguments.items()
            if name != "progress"
        )
        return f"{analysis.__name__}({', '.join(described)})"

    def recall(self, key: str) -> Any:
        return self._shelf.get(key)

    def remember(self, key: str, result: Any) -> Any:
        if isinstance(result, Result):
            _names[result] = key
        self._shelf[key] = result
        return result

    def __call__(
        self, progress: Progress, analysis: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        key = self.key(analysis, *args, **kwargs)
        if (known := self.recall(key)) is not None:
            return known
        followed = {"progress": progress} if is_slow(analysis) else {}
        return self.remember(key, analysis(*args, **kwargs, **followed))
