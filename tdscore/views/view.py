"""A view, and what it is built from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ParamSpec, Protocol, TypeVar

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.charts.theme import Palette, heading
from tdscore.data import (
    KIND_LABELS,
    Claim,
    DataError,
    Kind,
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
    """A study's data without what is excluded. Asking for a kind that it lacks is an error."""

    study: Study
    run: Runner

    @cached_property
    def palette(self) -> Palette:
        return Palette.of(self.study)

    def need(self, *kinds: Kind) -> None:
        absent = [KIND_LABELS[kind] for kind in kinds if kind not in self.study.imported]
        if absent:
            files = listing(f"a file of {label}" for label in absent)
            raise MissingData(f"This needs {files}.")
        if emptied := [KIND_LABELS[kind] for kind in kinds if kind not in self.study.included]:
            raise MissingData(f"All the data of {listing(emptied)} is excluded. Undo an exclusion.")

    def _data(self, kind: Kind) -> Any:
        self.need(kind)
        return self.study.included[kind]

    @property
    def tds(self) -> TdsTrials:
        return self._data("tds")

    @property
    def tl(self) -> LikingTrials:
        return self._data("tl")

    @property
    def qda(self) -> Profiles:
        return self._data("qda")

    @property
    def liking(self) -> LikingScores:
        return self._data("liking")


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
    rows = [(exclusion.label, exclusion.reason) for exclusion in study.edits.exclusions]
    return pd.DataFrame(rows, columns=["Excluded", "Reason"])
