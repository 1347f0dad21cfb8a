"""What an analysis is: its decorator, its result, and how it reports its progress."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from numbers import Number
from typing import Any, ParamSpec, TypeVar

from tdscore.data.dataset import Dataset
from tdscore.data.notes import Note
from tdscore.data.outcome import Outcome, Worded
from tdscore.data.scores import Evaluations, LikingScores

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output", bound="Result")
Progress = Callable[[float], object]
"""Called with the share of the work done, from 0 to 1. It may raise to cancel the work."""


def no_progress(done: float) -> None:
    """The default `progress`: report to nobody."""


def part_of(progress: Progress, index: int, n_parts: int) -> Progress:
    """Return the `progress` for one of several equal parts of a job."""
    return lambda done: progress((index + done) / n_parts)


def split_progress(progress: Progress, weights: Sequence[float]) -> list[Progress]:
    """Return the `progress` for each part of a job, whose lengths are as their `weights`."""

    def part(start: float, weight: float) -> Progress:
        return lambda done: progress((start + weight * done) / sum(weights))

    return list(map(part, accumulate(weights, initial=0), weights))


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Worded):
    """Words that travel with the numbers, so that the page and the report say the same.

    The `headline`, `finding`, `evidence` and `claims` all come from the `outcome`. `method` can go
    into a paper, and `settings` holds the arguments used, seed included.
    """

    outcome: Outcome
    method: str
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def analysis(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Record an analysis' arguments in its result's `settings`, and give it scores by sample.

    A product that was scored in two conditions is two products to the analysis, so that they never
    merge. The arguments follow the settings of any result that it was given. What the analysis puts
    there itself, such as a value that it worked out in place of None, stands over both.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def recording(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Output:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        titles: dict[str, str] = {}
        for name, value in call.arguments.items():
            if isinstance(value, Dataset):
                titles |= value.titles
            if isinstance(value, Result):
                inherited = value.settings | inherited
            elif isinstance(value, Evaluations | LikingScores):
                call.arguments[name] = value.by_sample()
            elif name != "progress" and _is_plain(value):
                own[name] = _as_json(value)
        result = function(*call.args, **call.kwargs)
        settings = inherited | own | result.settings
        return replace(result, outcome=result.outcome.titled(titles), settings=settings)

    return recording


def slow_analysis(
    doing: str, *, is_kept: bool = False
) -> Callable[[Callable[Arguments, Output]], Callable[Arguments, Output]]:
    """Declare an `analysis` whose progress bar says what it is `doing`.

    On the analyst's own computer, a result that `is_kept` is there after a restart.
    """

    def declare(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
        declared = analysis(function)
        vars(declared).update(doing=doing, is_kept=is_kept)
        return declared

    return declare


def _is_plain(value: object) -> bool:
    """Say whether an argument is a choice, and not data."""
    if isinstance(value, Mapping):
        return all(map(_is_plain, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | Number)


def _as_json(value: Any) -> Any:
    """Turn tuples into lists, as they are in a kept result that comes back."""
    return [_as_json(part) for part in value] if isinstance(value, list | tuple) else value
