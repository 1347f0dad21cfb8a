"""What every analysis returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from tdscore.data.notes import Note
from tdscore.data.outcome import Outcome, Worded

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
