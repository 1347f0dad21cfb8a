"""What a section shows, on a page or in a report, and what the analyst can do from its tab."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.charts.theme import heading
from tdscore.data import (
    Exclusion,
    Note,
    Outcome,
    Result,
    Study,
)
from tdscore.data.outcome import Worded


@dataclass(frozen=True, eq=False)
class View(Worded):
    """`tables` hold the numbers behind the figures. One with a named index shows it.

    `draw` is called only if the figures are wanted, since it can cost more than the analysis.
    `glance` draws the small chart of its card on the Overview, if it has one.
    """

    outcome: Outcome
    method: str
    notes: tuple[Note, ...]
    draw: Callable[[], Sequence[Figure]]
    tables: dict[str, pd.DataFrame]
    glance: Callable[[], Figure | None] = lambda: None

    @cached_property
    def figures(self) -> Sequence[Figure]:
        """Those that have something to draw, which is in the first of their frames."""
        return [figure for figure in self.draw() if len(next(iter(figure.data.values())))]

    @classmethod
    def of(
        cls,
        results: Sequence[Result | None],
        draw: Callable[[], Sequence[Figure]],
        tables: Mapping[str, pd.DataFrame],
        part: Outcome | None = None,
        *,
        glance: Callable[[], Figure | None] = lambda: None,
    ) -> "View":
        """Show some results or, with its outcome, only a `part` of them such as one product."""
        given = [result for result in results if result is not None]
        return cls(
            part or reduce(Outcome.beside, (result.outcome for result in given)),
            " ".join(dict.fromkeys(result.method for result in given)),
            tuple(dict.fromkeys(note for result in given for note in result.notes)),
            draw,
            {title: with_headings(table) for title, table in tables.items()},
            glance,
        )

    def noting(self, *notes: Note) -> "View":
        return replace(self, notes=(*notes, *self.notes))

    def with_caution(self, caution: str) -> "View":
        """Add what only the study knows. An earlier caution becomes a note."""
        earlier = [Note(self.outcome.caution)] if self.outcome.caution else []
        return replace(self.noting(*earlier), outcome=replace(self.outcome, caution=caution))


def with_headings(table: pd.DataFrame) -> pd.DataFrame:
    """Put our own column names into words. Those of a cross table are the analyst's."""
    if table.index.name:
        return table
    if "significance" in table:
        table = table.drop(columns=["differs", "stands_out"], errors="ignore")
    return table.rename(columns=heading)


def exclusion_table(study: Study) -> pd.DataFrame:
    rows = [(exclusion.label, exclusion.reason) for exclusion in study.exclusions]
    return pd.DataFrame(rows, columns=["Excluded", "Reason"])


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

    @classmethod
    def of(cls, study: Study, scope: str) -> "Undo":
        """List the study's exclusions of one scope."""
        return cls([exclusion for exclusion in study.exclusions if exclusion.scope == scope])

    def steps(self) -> list[list[Exclusion]]:
        """Return what each button undoes, the latest first."""
        steps = defaultdict(list)
        for exclusion in self.exclusions:
            steps[(self.by_step and exclusion.step) or exclusion.label].append(exclusion)
        return list(steps.values())[::-1]


Action = Apply | Exclude | Undo
