"""What a view is built from: a study's data sets, and a way to run analyses on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ParamSpec, Protocol, TypeVar

from tdscore.charts.theme import Palette
from tdscore.data import (
    KINDS,
    DataError,
    LikingScores,
    LikingTrials,
    Profiles,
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


class AllExcluded(MissingData):
    """The study has the data, and all of it is excluded."""


def resolved(datasets: Mapping[str, Any], need: str) -> str:
    """Return the first of a need's alternatives that the study has. In "a>b", b stands in for a."""
    kinds, alternatives = {data.kind for data in datasets.values()}, need.split(">")
    return next(
        (one for one in alternatives if kinds.intersection(one.split("|"))), alternatives[0]
    )


def fitting(datasets: Mapping[str, Any], need: str) -> list[str]:
    """Name the data sets that meet a need, which is a kind or a choice of kinds: "tds|tcata"."""
    kinds = resolved(datasets, need).split("|")
    return [name for name, data in datasets.items() if data.kind in kinds]


def label_of(need: str) -> str:
    *others, last = (KINDS[kind].label for kind in need.replace(">", "|").split("|"))
    return f"{', '.join(others)} or {last}" if others else last


@dataclass(frozen=True, eq=False)
class Context:
    """A study's data without what is excluded. Asking for a kind that it lacks is an error.

    `chosen` names the data set to use for each need, where that is not the first that fits.
    """

    study: Study
    run: Runner
    chosen: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def palette(self) -> Palette:
        return Palette.of(self.study)

    @property
    def titles(self) -> dict[str, str]:
        """How some of the study's names read, as in `Dataset.titles`."""
        every = self.study.datasets.values()
        return {name: title for data in every for name, title in data.titles.items()}

    def has(self, need: str) -> bool:
        return bool(fitting(self.study.datasets, need))

    def need(self, *needs: str) -> None:
        if absent := [need for need in needs if not fitting(self.study.imported, need)]:
            raise MissingData(f"This needs {listing(f'a file of {label_of(n)}' for n in absent)}.")
        emptied = [need for need in needs if not self.has(need)]
        if names := [name for need in emptied for name in fitting(self.study.imported, need)]:
            named = listing(f"“{name}”" for name in dict.fromkeys(names))
            raise AllExcluded(f"Everything in {named} is excluded. Undo an exclusion.")

    def refuse_if_all_excluded(self) -> None:
        """Raise if everything is excluded. A study with no data at all passes."""
        if not self.study.datasets:
            self.need(*(data.kind for data in self.study.imported.values()))

    def name_of(self, need: str) -> str:
        """Return the name of the data set in use."""
        self.need(need)
        need = resolved(self.study.datasets, need)
        names = fitting(self.study.datasets, need)
        return self.chosen[need] if self.chosen.get(need) in names else names[0]

    def data(self, need: str) -> Any:
        return self.study.datasets[self.name_of(need)]

    def optional(self, need: str) -> Any:
        """Return the data set in use, or None if the study has none."""
        return self.data(need) if self.has(need) else None

    def as_screened(self, need: str) -> Any:
        """Return the data set in use, with its single excluded trials put back."""
        return self.study.as_screened[self.name_of(need)]

    def control_first(self, need: str) -> list[str]:
        """Return the samples of the data set in use, those of the study's control first."""
        data = self.data(need)
        own = set(data.sample_labels()[data.units["product"] == self.study.information.control])
        return sorted(data.samples, key=lambda sample: sample not in own)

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
