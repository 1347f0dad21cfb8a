"""A page's choices, with their defaults. A study keeps them, and the report reuses them.

An empty name or list stands for the natural first choice in the data at hand.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import cattrs


@dataclass(frozen=True)
class Settings:
    PAGE: ClassVar[str]

    @classmethod
    def saved_in(cls, settings: Mapping[str, Mapping[str, Any]]) -> Self:
        """Return a study's choices for this page. One that no longer fits takes its default."""
        saved, values = settings.get(cls.PAGE, {}), {}
        for setting in fields(cls):
            hint: Any = setting.type
            with suppress(KeyError, TypeError, ValueError, cattrs.errors.CattrsError):
                values[setting.name] = cattrs.structure(saved[setting.name], hint)
        return cls(**values)


@dataclass(frozen=True)
class ReportSettings(Settings):
    PAGE: ClassVar = "report"

    sections: tuple[str, ...] = ()
    format: str = "html"
    anonymise: bool = False


def one_of(chosen: str, options: Sequence[str]) -> str:
    """Return the choice if the data still offers it, or else the first option."""
    return chosen if chosen in options or not options else options[0]


def some_of(
    chosen: Sequence[str], options: Sequence[str], n_default: int | None = None
) -> list[str]:
    """Return the choices that the data still offers, or else its first `n_default` options."""
    return [name for name in chosen if name in options] or list(options[:n_default])
