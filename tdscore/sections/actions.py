"""What an analyst can do from a tab. A page draws these, and a report leaves them out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tdscore.data import Exclusion


@dataclass(frozen=True)
class Apply:
    """A button that gives settings of the page new values."""

    label: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Exclude:
    """A button that excludes all of `exclusions` or, with a `picker` label, the one picked.

    Unless it `asks_reason`, their own reason stands.
    """

    label: str
    exclusions: Sequence[Exclusion]
    picker: str = ""
    asks_reason: bool = True


@dataclass(frozen=True)
class Undo:
    """A list of exclusions, each with a button that undoes it.

    With `by_reason`, neighbours that share a reason, as those made in one step do, share a button.
    """

    exclusions: Sequence[Exclusion]
    by_reason: bool = False

    def steps(self) -> list[list[Exclusion]]:
        """Return what each button undoes, the latest first."""

        def step_of(exclusion: Exclusion) -> str:
            return exclusion.reason if self.by_reason and exclusion.reason else exclusion.label

        return [list(step) for _, step in groupby(self.exclusions, step_of)][::-1]


Action = Apply | Exclude | Undo
