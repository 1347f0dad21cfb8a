"""What an analyst can do from a tab. A page draws these, and a report leaves them out."""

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
    """A button that excludes all of `exclusions` or, with a `picker` label, the one picked."""

    label: str
    exclusions: Sequence[Exclusion]
    picker: str = ""


@dataclass(frozen=True)
class Undo:
    """A list of exclusions, each with a button that undoes it."""

    exclusions: Sequence[Exclusion]


Action = Apply | Exclude | Undo
