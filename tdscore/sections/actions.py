"""What an analyst can do from a tab. A page draws these, and a report leaves them out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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

    A section's buttons share one box for the reason. While it is empty, their own reasons stand.
    """

    label: str
    exclusions: Sequence[Exclusion]
    picker: str = ""


@dataclass(frozen=True)
class Undo:
    """A list of exclusions, each with a button that undoes it.

    With `by_step`, those that were made together share a button.
    """

    exclusions: Sequence[Exclusion]
    by_step: bool = False

    def steps(self) -> list[list[Exclusion]]:
        """Return what each button undoes, the latest first."""
        steps = defaultdict(list)
        for exclusion in self.exclusions:
            steps[(self.by_step and exclusion.step) or exclusion.label].append(exclusion)
        return list(steps.values())[::-1]


Action = Apply | Exclude | Undo
