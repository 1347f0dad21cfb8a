"""What tdscore tells the analyst: errors that stop the work, and notes that travel with it."""

from collections.abc import Iterable
from dataclasses import dataclass

ASSUMED_LENGTH = "Trials with no stop time"
"""Opens the one note of a file that every report repeats, since all its results rest on it."""


class DataError(ValueError):
    """The data cannot give a result. The message names the cause and what to do."""


@dataclass(frozen=True)
class Note:
    """A repair made to a file, or a caveat on a result. `rows` count from 1 in the source file."""

    text: str
    rows: tuple[int, ...] = ()

    @property
    def is_an_assumption(self) -> bool:
        return self.text.startswith(ASSUMED_LENGTH)

    def __str__(self) -> str:
        if not self.rows:
            return self.text
        return f"{self.text} ({'Row' if len(self.rows) == 1 else 'Rows'} {listing(self.rows, 8)}.)"


def listing(items: Iterable[object], most: int = 6) -> str:
    """Join items for a sentence: "A, B and C", or "A, B and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:  # "1 more" is no shorter than the name.
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(n: int, singular: str, plural: str = "") -> str:
    """Write a count with its noun: "1 trial", "2 trials"."""
    plural = plural or singular + ("es" if singular.endswith("ch") else "s")
    return f"{n:,} {singular if n == 1 else plural}"


def require(condition: object, message: str) -> None:
    """Raise a `DataError` with the message unless the condition holds."""
    if not condition:
        raise DataError(message)


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a setting that is not one of the choices."""
    allowed = list(choices)
    require(value in allowed, f"{name} must be one of {', '.join(map(str, allowed))}: {value!r}.")


def require_range(name: str, value: float, lowest: float, highest: float) -> None:
    """Refuse a setting outside its closed range."""
    require(lowest <= value <= highest, f"{name} must be from {lowest:g} to {highest:g}: {value}.")


def called(noun: str, name: object) -> str:
    """Write a name for a sentence, where a bare number would read as a quantity: "Product 3"."""
    return f"{noun.capitalize()} {name}" if str(name).isdecimal() else str(name)


def spoken(name: str) -> str:
    """Write a column's heading as people would, with spaces for its underscores."""
    return " ".join(name.replace("_", " ").split()) or name
