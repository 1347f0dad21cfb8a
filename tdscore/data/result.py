"""What every analysis returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tdscore.data.notes import Note

Progress = Callable[[float], object]
"""Called with the share of the work done, from 0 to 1. It may raise to cancel the work."""


def no_progress(done: float) -> None:
    """The default `progress`: report to nobody."""


def part_of(progress: Progress, index: float, n_parts: float) -> Progress:
    """Return the `progress` for one of several equal parts of a job."""
    return lambda done: progress((index + done) / n_parts)


@dataclass(frozen=True)
class Claim:
    """One effect that the data support.

    `key` names the effect and stays the same between runs, as "durations/Sweet" does. `sentence`
    states it, and `p` is corrected over every test that its analysis made.
    """

    key: str
    sentence: str
    p: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """Words that travel with the numbers, so that the page and the report say the same.

    `finding` answers the analysis' question, and asserts no effect that is not among the `claims`.
    `method` can go into a paper, and `settings` holds the arguments used, seed included.
    """

    finding: str
    method: str
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    claims: tuple[Claim, ...] = ()
