"""How a file is to be read: what the analyst sees, corrects, and finds kept with the import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tdscore.data import DataError

TimeUnit = Literal["seconds", "milliseconds"]
Columns = Mapping[str, str | None]
"""Roles that the analyst has settled. None says that the file has no such column."""

_TRIAL = ("panelist", "product", "replicate", "session", "condition")
_REVIEW = (*_TRIAL, "experience", "date", "batch", "quality")

LAYOUT_ROLES: dict[str, dict[str, tuple[str, ...]]] = {
    "tds": {
        "clicks": (*_TRIAL, "attribute", "time", "score", "duration"),
        "intervals": (*_TRIAL, "attribute", "start", "stop", "duration"),
        "matrix": (*_TRIAL, "attribute"),
        "slices": _TRIAL,
    },
    "tl": {
        "clicks": (*_TRIAL, "attribute", "time", "score", "duration"),
        "intervals": (*_TRIAL, "attribute", "start", "stop", "score", "duration"),
        "slices": (*_TRIAL, "attribute"),
    },
    "qda": {"wide": _REVIEW, "long": (*_REVIEW, "attribute", "score")},
    "liking": {
        "long": (*_TRIAL, "score"),
        "consumers_in_rows": ("panelist",),
        "products_in_rows": ("product",),
    },
}
LAYOUT_LABELS = {
    "clicks": "Clicks: a row per selection",
    "intervals": "Intervals: a start and a stop per row",
    "matrix": "Matrix: a 0/1 row per attribute",
    "slices": "Slices: a column per time",
    "wide": "Wide: a column per attribute",
    "long": "Long: a row per score",
    "consumers_in_rows": "A row per consumer",
    "products_in_rows": "A row per product",
}
VALUE_COLUMNS = {
    "matrix": "Time columns",
    "slices": "Time columns",
    "wide": "Attribute columns",
    "consumers_in_rows": "Product columns",
    "products_in_rows": "Consumer columns",
}


@dataclass(frozen=True)
class Options:
    """What a file cannot say about itself."""

    time_unit: TimeUnit | None = None
    """None goes by the header, and then by the size of the times."""
    duration: float | None = None
    """Seconds, for trials that have no stop time."""
    fixed_length: bool = False
    """Trials in time columns run to the last column, not to their last active one."""
    reverse: tuple[float, float] | None = None
    """The two ends of a liking scale on which low means liked."""
    day_first: bool | None = None


@dataclass(frozen=True)
class Plan:
    """`columns` maps roles to columns, and `values` lists the columns that hold a matrix.

    `questions` are guesses that need the analyst's word before the file is read.
    """

    kind: str
    sheet: str
    layout: str
    columns: dict[str, str]
    values: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    questions: tuple[str, ...] = ()

    def column(self, role: str) -> str:
        """Return the column of a role that the layout cannot do without."""
        if role not in self.columns:
            raise DataError(f"No column is recognised as the {role}. {how_to_name(role)}")
        return self.columns[role]


def how_to_name(role: str, example: str = "…") -> str:
    return f'Choose it under column roles (in Python, columns={{"{role}": "{example}"}}).'
