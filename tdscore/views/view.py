"""A view, and what it is built from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ParamSpec, Protocol, TypeVar

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.charts.theme import Palette, heading
from tdscore.data import (
    KINDS,
    Claim,
    DataError,
    LikingScores,
    LikingTrials,
    Note,
    Profiles,
    Result,
    Study,
    TdsTrials,
    listing,
)

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output")


class Runner(Protocol):
    """Calls an analysis. The dashboard's runner also caches it, or runs it in the background."""

    def __call__(
        self,
        analysis: Callable[Arguments, Output],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Output: ...


class MissingData(DataError):
    """The study lacks a kind of data that a view needs."""


@dataclass(frozen=True, eq=False)
class Context:
    """A study's data without what is excluded. Asking for a kind that it lacks is an error.

    `chosen` names the data set to use of each kind, where that is not the first.
    """

    study: Study
    run: Runner
    chosen: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def palette(self) -> Palette:
        return Palette.of(self.study)

    def need(self, *kinds: str) -> None:
        imported = {data.kind for data in self.study.imported.values()}
        if absent := [KINDS[kind].label for kind in kinds if kind not in imported]:
            files = listing(f"a file of {label}" for label in absent)
            raise MissingData(f"This needs {files}.")
        if emptied := [KINDS[kind].label for kind in kinds if not self.study.of_kind(kind)]:
            raise MissingData(f"All the data of {listing(emptied)} is excluded. Undo an exclusion.")

    def name_of(self, kind: str) -> str:
        """Return the name of the data set in use of this kind."""
        self.need(kind)
        names = list(self.study.of_kind(kind))
        return self.chosen[kind] if self.chosen.get(kind) in names else names[0]

    def data(self, kind: str) -> Any:
        return self.study.datasets[self.name_of(kind)]

    def as_screened(self, kind: str) -> Any:
        """Return the data set with its single excluded trials put back."""
        return self.study.as_screened[self.name_of(kind)]

    @property
    def tds(self) -> TdsTrials:
        return self.data("tds")

    @property
    def tl(self) -> LikingTrials:
        return self.data("tl")

    @property
    def qda(self) -> Profiles:
        return self.data("qda")

    @property
    def liking(self) -> LikingScores:
        return self.data("liking")


@dataclass(frozen=True, eq=False)
class View:
    """`tables` hold the numbers behind the figures. One with a named index shows it.

    `draw` is called only if the figures are wanted, since it can cost more than the analysis.
    """

    finding: str
    claims: tuple[Claim, ...]
    method: str
    notes: tuple[Note, ...]
    draw: Callable[[], Sequence[Figure]]
    tables: dict[str, pd.DataFrame]

    @cached_property
    def figures(self) -> Sequence[Figure]:
        return self.draw()

    @classmethod
    def of(
        cls,
        results: Sequence[Result | None],
        draw: Callable[[], Sequence[Figure]],
        tables: Mapping[str, pd.DataFrame],
        finding: str = "",
        claims: Sequence[Claim] | None = None,
    ) -> "View":
        """Join the words of some results. `finding` and `claims` replace theirs."""
        given = [result for result in results if result is not None]
        if claims is None:
            claims = [claim for result in given for claim in result.claims]
        return cls(
            finding or " ".join(result.finding for result in given),
            tuple(dict.fromkeys(claims)),
            " ".join(dict.fromkeys(result.method for result in given)),
            tuple(dict.fromkeys(note for result in given for note in result.notes)),
            draw,
            {title: with_headings(table) for title, table in tables.items()},
        )


def with_headings(table: pd.DataFrame) -> pd.DataFrame:
    """Put our own column names into words. Those of a cross table are the analyst's."""
    return table if table.index.name else table.rename(columns=heading)


def exclusion_table(study: Study) -> pd.DataFrame:
    rows = [(exclusion.label, exclusion.reason) for exclusion in study.exclusions]
    return pd.DataFrame(rows, columns=["Excluded", "Reason"])
