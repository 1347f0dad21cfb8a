"""How a table is to be read: what the analyst sees, corrects, and finds kept with the import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

from tdscore.data import KINDS, DataError, Trials, require, require_choice
from tdscore.readers.questions import Question

TimeUnit = Literal["seconds", "milliseconds", "minutes", "days"]
Columns = Mapping[str, str | None]
"""Roles that the analyst has settled. None says that the file has no such column."""

USES = {
    "panelist": "Panelist or consumer",
    "product": "Product",
    "replicate": "Replicate",
    "session": "Session",
    "condition": "Condition",
    "order": "Serving order",
    "descriptor": "Describes the person",
    "factor": "Describes the product or attribute",
    "alias": "Another name or code",
    "liking": "Liking",
    "intensity": "Intensity",
    "cata": "CATA tick",
    "jar": "Just-about-right (JAR)",
    "attribute": "Attribute names",
    "score": "Score of the named attribute",
    "modality": "Modality of the attribute",
    "time": "Time",
    "start": "Start time",
    "stop": "Stop time",
    "duration": "Trial length",
    "moment": "One moment in time",
    "experience": "Reviewer's experience",
    "date": "Date",
    "batch": "Batch",
    "quality": "Perceived quality",
    "unused": "Not used",
}
"""What can become of a column, with the label that a page shows."""
MEASURES = {"liking": "liking", "intensity": "qda", "cata": "cata", "jar": "jar"}
"""The uses that hold results, and the kind of data that each gives."""
ROLES = (
    *("panelist", "product", "replicate", "session", "condition", "attribute", "score"),
    *("time", "start", "stop", "duration", "experience", "date", "batch", "quality"),
)
"""The uses that `columns=` can name. All but the condition belong to one column at most."""
PARTS = {
    "attribute": "Attribute or question",
    "panelist": "Panelist or consumer",
    "product": "Product",
    "replicate": "Replicate",
    "condition": "Condition, such as a week",
    "time": "Moment within the tasting",
    "unused": "Nothing that matters",
}
"""What a part of the columns' names can stand for, with the label that a page shows."""
TEMPORAL_KINDS = tuple(key for key, kind in KINDS.items() if issubclass(kind.type, Trials))
TEMPORAL_LAYOUTS = {
    "clicks": "Clicks: a row per selection",
    "intervals": "Intervals: a start and a stop per row",
    "matrix": "Matrix: a 0/1 row per attribute",
    "slices": "Slices: a column per time",
    "moments": "A row per attribute and moment",
}
STATIC_LAYOUTS = {
    "wide": "A row per tasting, a column per question",
    "long": "A row per score",
    "attributes_in_rows": "A row per attribute, a column per product",
    "consumers_in_rows": "A row per consumer, a column per product",
    "products_in_rows": "A row per product, a column per consumer",
    "survey": "A row per person, a block of columns per product",
    "people_in_columns": "A row per product, a block of columns per person",
    "information": "Information on products or attributes",
}
MATRICES = ("consumers_in_rows", "products_in_rows")
LAYOUT_LABELS = TEMPORAL_LAYOUTS | STATIC_LAYOUTS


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

    def __post_init__(self) -> None:
        if self.time_unit is not None:
            require_choice("time_unit", self.time_unit, get_args(TimeUnit))
        if self.duration is not None:
            is_length = isinstance(self.duration, int | float) and 0 < self.duration < float("inf")
            require(is_length, f"duration must be a number of seconds above 0: {self.duration!r}.")
        if self.reverse is not None:
            ends = self.reverse if isinstance(self.reverse, tuple | list) else ()
            are_ends = len(ends) == 2 and all(isinstance(end, int | float) for end in ends)
            require(are_ends, f"reverse takes a scale's two ends, as (1, 9): {self.reverse!r}.")
        require_choice("fixed_length", self.fixed_length, (True, False))
        require_choice("day_first", self.day_first, (True, False, None))


@dataclass(frozen=True)
class Corrections:
    """What the analyst has settled about one table. All the rest is proposed anew around it.

    `kind` is a key of `KINDS`, and `layout` one of `LAYOUT_LABELS`. `uses` maps columns to keys of
    `USES`, and `absent` lists roles that no column has. `values`, if given, are the only columns
    that hold results. `parts` says, by keys of `PARTS`, what those columns' names are made of.
    `answers` maps a question's key to one of its choices.
    """

    kind: str | None = None
    layout: str | None = None
    uses: dict[str, str] = field(default_factory=dict)
    absent: tuple[str, ...] = ()
    values: tuple[str, ...] | None = None
    options: Options = field(default_factory=Options)
    answers: dict[str, str] = field(default_factory=dict)
    parts: tuple[str, ...] = ()

    @property
    def is_told(self) -> bool:
        """Whether the analyst has said what the table is, and not only what some columns are."""
        return bool(self.kind or self.layout or self.parts)

    def with_answer(self, question: Question, choice: str) -> Self:
        return replace(self, answers=self.answers | {question.key: question.id_of(choice)})

    def with_use(self, column: str, use: str) -> Self:
        """Settle a column's use. A role is taken from any other column that was given it."""
        is_single = use in ROLES and use != "condition"
        others = {c: own for c, own in self.uses.items() if not (is_single and own == use)}
        return replace(self, uses=others | {column: use})


@dataclass(frozen=True)
class Plan:
    """`uses` says what becomes of every column, in the table's order.

    `kind` is the main kind of data; a table of scores gives one for each use in `MEASURES`.
    `blocks` maps columns of results to the parts of their names, and `across` says what each part
    is. `stacked` is the plan of the table that has those parts as rows. `sheet_role` is that of
    the sheet's own name, if it has one. `questions` are the doubts so far, answered or not, and
    `corrections` what the plan was proposed under.
    """

    kind: str
    sheet: str
    layout: str
    uses: dict[str, str]
    options: Options = field(default_factory=Options)
    blocks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    corrections: Corrections = field(default_factory=Corrections)
    skipped: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The source rows that hold no results, by what they hold instead."""
    across: tuple[str, ...] = ()
    stacked: "Plan | None" = None
    sheet_role: str = ""

    def having(self, *uses: str) -> list[str]:
        """Return the columns with any of these uses."""
        return [column for column, use in self.uses.items() if use in uses]

    @property
    def columns(self) -> dict[str, str]:
        """The first column of each role that the table has."""
        return {use: column for column, use in reversed(self.uses.items()) if use in ROLES}

    @property
    def values(self) -> tuple[str, ...]:
        """The columns that hold a matrix: of moments, or of results."""
        return tuple(self.having("moment", *MEASURES))

    def column(self, role: str) -> str:
        """Return the column of a role that the layout cannot do without."""
        if role not in self.columns:
            raise DataError(f"No column is recognised as the {role}. {how_to_name(role)}")
        return self.columns[role]


def how_to_name(role: str, example: str = "…") -> str:
    return f'Choose it in the table of columns (in Python, columns={{"{role}": "{example}"}}).'
