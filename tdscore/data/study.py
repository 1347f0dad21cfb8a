"""A study: its files, the analyst's edits, and the data that analyses see."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from tdscore.data.dataset import Dataset, check_limits
from tdscore.data.exclusions import Exclusion, apply_exclusions, names_of, reaching
from tdscore.data.information import Fact, Information, fact_frame
from tdscore.data.joining import Joined, join
from tdscore.data.kinds import KINDS
from tdscore.data.names import arranged, in_order, match_names
from tdscore.data.notes import Note, require, spoken
from tdscore.data.pinning import restated
from tdscore.data.scores import CataTicks, JarAnswers, LikingScores, Profiles
from tdscore.data.sources import Source, by_consumers, placed
from tdscore.data.trials import AttributeTrials, LikingTrials, TcataTrials, TdsTrials


@dataclass(frozen=True)
class Edits:
    """The analyst's changes. The files stay as they were read, so each change can be undone.

    The two name maps go from a file's spelling to the study's. `offered` lists, by data set, the
    attributes that were on the screen but never clicked. `facts` stand over those of the files,
    and are about the files' spellings, so that they follow a renaming.
    """

    exclusions: tuple[Exclusion, ...] = ()
    product_names: dict[str, str] = field(default_factory=dict)
    attribute_names: dict[str, str] = field(default_factory=dict)
    offered: dict[str, tuple[str, ...]] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()

    @property
    def renames(self) -> dict[str, dict[str, str]]:
        return {"product": self.product_names, "attribute": self.attribute_names}


class Study:
    """Named data sets that are analysed together, and what is known of their products and people.

    `datasets` is what analyses should see: each data set's files, without what is excluded. `tds`,
    `qda` and their like give the first of that kind, or None. `settings` holds each page's last
    choices, seeds included. `tdscore.data.editing` makes changed copies.
    """

    def __init__(
        self,
        name: str,
        tds: TdsTrials | None = None,
        tl: LikingTrials | None = None,
        qda: Profiles | None = None,
        liking: LikingScores | None = None,
        *,
        sources: Iterable[Source] = (),
        edits: Edits | None = None,
        settings: Mapping[str, dict[str, Any]] | None = None,
        **other_kinds: Dataset | None,
    ) -> None:
        given = {"tds": tds, "tl": tl, "qda": qda, "liking": liking, **other_kinds}
        direct = []
        for kind, data in given.items():
            require(kind in KINDS, f"There is no kind of data named {kind}.")
            if data is not None:
                require(getattr(data, "kind", "") == kind, f"{kind}= takes read_{kind}'s result.")
                direct.append(Source(KINDS[kind].label, data))
        self.name = name
        self.edits = edits or Edits()
        self.sources = placed([*sources, *direct], self.edits.attribute_names)
        self.settings = dict(settings or {})

    def changed(
        self,
        *,
        name: str | None = None,
        sources: Iterable[Source] | None = None,
        edits: Edits | None = None,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> "Study":
        """Return a copy with another name, or other files, edits or settings."""
        if sources is None and edits is None:
            twin = copy(self)  # What has been derived from the files and edits still holds.
        else:
            sources = self.sources if sources is None else sources
            twin = Study(self.name, sources=sources, edits=edits or self.edits)
        twin.name = name or self.name
        by_page = self.settings if settings is None else settings
        twin.settings = {page: dict(choices) for page, choices in by_page.items()}
        return twin

    def derive(self) -> None:
        """Join the files and apply the exclusions now, so that later copies share that work."""
        _ = self.as_screened, self.datasets

    @cached_property
    def joined(self) -> Joined:
        return join(self.sources, self.edits.renames)

    @cached_property
    def information(self) -> Information:
        stated = [*(source.data.facts for source in self.sources), fact_frame(self.edits.facts)]
        return Information.of(self.joined.facts_in_study(facts) for facts in stated if len(facts))

    @cached_property
    def imported(self) -> dict[str, Any]:
        """Each data set before exclusions, by kind. Consumers' intensities follow a panel's."""
        of_consumers = by_consumers(self.sources)
        of_panels = {source.dataset for source in self.sources if source.id not in of_consumers}
        datasets, kinds = self.joined.datasets, list(KINDS)
        names = sorted(datasets, key=lambda n: (kinds.index(datasets[n].kind), n not in of_panels))
        split = _products_in_several_conditions([d for d in datasets.values() if d.has_conditions])
        return {name: self._as_presented(name, datasets[name], split) for name in names}

    @cached_property
    def scoring_consumers(self) -> dict[str, frozenset[str]]:
        """By data set of intensities, the people in its panelist column who are consumers.

        Where a panel's file was put into the same data set, a code that it has is a panelist's.
        """
        of_consumers = by_consumers(self.sources)

        def people(dataset: str, *, are_consumers: bool) -> frozenset[str]:
            return frozenset(
                name
                for source in self.sources
                if source.dataset == dataset and (source.id in of_consumers) == are_consumers
                for name in self.joined.keys[source.id]["panelist"].unique()
                if name
            )

        return {
            name: people(name, are_consumers=True) - people(name, are_consumers=False)
            for name in {source.dataset for source in self.sources if source.id in of_consumers}
        }

    def people_in(self, dataset: str, person: str) -> list[str]:
        """Return one data set's panelists, or its consumers, excluded or not."""
        return names_of(self.imported[dataset], person, self.scoring_consumers.get(dataset, ()))

    def without_spellings(self, dataset: str) -> Any:
        """Return a data set before exclusions, but for those that are limited to a spelling."""
        data = self.imported[dataset]
        limited = [e for e in self.exclusions if e.spelling and e.applies_to(dataset, data.kind)]
        if not limited:
            return data
        rest = self.joined.without_spellings(
            [source for source in self.sources if source.dataset == dataset],
            [exclusion.spelling for exclusion in limited if exclusion.scope == "product"],
            [exclusion.spelling for exclusion in limited if exclusion.scope == "attribute"],
        )
        return self._as_presented(dataset, rest, set(data.split))

    def _without(self, dataset: str, exclusions: Sequence[Exclusion]) -> Any:
        consumers = self.scoring_consumers.get(dataset, ())
        whole = [exclusion for exclusion in exclusions if not exclusion.spelling]
        return apply_exclusions(self.without_spellings(dataset), dataset, whole, consumers)

    def _as_presented(self, name: str, data: Dataset, split: set[str]) -> Dataset:
        attributes = list(data.attributes)
        if isinstance(data, AttributeTrials):
            offered = match_names(self.edits.offered.get(name, ()), attributes).values()
            attributes = in_order([*attributes, *offered])
        if isinstance(data, LikingScores):
            data = replace(data, scale=self._stated_scale(name) or data.scale)
        in_a_condition = (
            data.units.loc[data.units["condition"] != "", "product"].unique() if split else []
        )
        return replace(
            data,
            attributes=tuple(arranged(attributes, self.information.order("attribute"))),
            facts=fact_frame(),
            first=tuple(p for p in self.information.order("product") if p in data.products),
            split=tuple(in_order(split.intersection(in_a_condition))),
            condition_noun=self._condition_noun(name) or data.condition_noun,
        )

    def _stated_scale(self, dataset: str) -> tuple[float, float] | None:
        for source in self.sources:
            match source.mapping.get("scale"):
                case [int() | float() as low, int() | float() as high] if source.dataset == dataset:
                    return float(low), float(high)
        return None

    def _condition_noun(self, dataset: str) -> str:
        """Return the header of a data set's conditions, if all its files agree on one."""
        mappings = (source.mapping for source in self.sources if source.dataset == dataset)
        columns = (mapping.get("columns") for mapping in mappings)
        headers = {str(own.get("condition") or "") for own in columns if isinstance(own, dict)}
        return spoken(headers.pop()) if len(headers) == 1 else ""

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.joined.notes

    @cached_property
    def _in_present_names(self) -> dict[Exclusion, Exclusion | None]:
        """Restate each stored exclusion. It is None if the files have nothing that it names."""
        restatements = {e: restated(e, self.sources, self.joined) for e in self.edits.exclusions}
        current = [exclusion for exclusion in restatements.values() if exclusion]
        found: set[Exclusion] = set()
        for name, data in self.imported.items() if current else ():
            named = {
                column: list(self.names_in_files(column).values()) for column in self.edits.renames
            }
            named["consumer"] = list(self.scoring_consumers.get(name, ()))
            found.update(reaching(data, name, current, named))
        return {stored: now if now in found else None for stored, now in restatements.items()}

    @cached_property
    def exclusions(self) -> tuple[Exclusion, ...]:
        """What is excluded now, once each, under the study's present names."""
        return _once_each(filter(None, self._in_present_names.values()))

    @cached_property
    def dormant_exclusions(self) -> tuple[Exclusion, ...]:
        """Those of what no file has now. They hold again if it comes back."""
        in_force = {exclusion.trial for exclusion in self.exclusions if exclusion.scope == "trial"}
        return _once_each(
            stored
            for stored, now in self._in_present_names.items()
            if not now and stored.trial not in in_force
        )

    @cached_property
    def datasets(self) -> dict[str, Any]:
        """Each data set after exclusions, by name. One with nothing left is absent."""
        return {
            name: kept
            for name, data in self.imported.items()
            if len(kept := self._without(name, self.exclusions))
            and (kept.attributes or not data.attributes)
        }

    @cached_property
    def as_screened(self) -> dict[str, Any]:
        """The data sets with single excluded trials put back, as screening first saw them."""
        others = [exclusion for exclusion in self.exclusions if exclusion.scope != "trial"]
        if len(others) == len(self.exclusions):
            return self.datasets
        return {name: self._without(name, others) for name in self.datasets}

    def of_kind(self, kind: str) -> dict[str, Any]:
        return {name: data for name, data in self.datasets.items() if data.kind == kind}

    def first(self, kind: str) -> Any:
        return next(iter(self.of_kind(kind).values()), None)

    @property
    def tds(self) -> TdsTrials | None:
        return self.first("tds")

    @property
    def tl(self) -> LikingTrials | None:
        return self.first("tl")

    @property
    def qda(self) -> Profiles | None:
        return self.first("qda")

    @property
    def liking(self) -> LikingScores | None:
        return self.first("liking")

    @property
    def tcata(self) -> TcataTrials | None:
        return self.first("tcata")

    @property
    def cata(self) -> CataTicks | None:
        return self.first("cata")

    @property
    def jar(self) -> JarAnswers | None:
        return self.first("jar")

    @property
    def products(self) -> list[str]:
        """Every product, excluded or not."""
        names = in_order(name for data in self.imported.values() for name in data.products)
        return arranged(names, self.information.order("product"))

    @property
    def samples(self) -> list[str]:
        """Every product in each of its conditions, excluded or not."""
        return list(dict.fromkeys(name for data in self.imported.values() for name in data.samples))

    @property
    def attributes(self) -> list[str]:
        """Every attribute, excluded or not; those of TDS first."""
        names = dict.fromkeys(a for data in self.imported.values() for a in data.attributes)
        return arranged(names, self.information.order("attribute"))

    def people(self, person: str) -> list[str]:
        """Return every panelist, or every consumer, excluded or not."""
        return in_order(name for own in self.imported for name in self.people_in(own, person))

    def names_in_files(self, column: str) -> dict[str, str]:
        """Map each spelling of a product or attribute in the files to its name in the study."""
        return dict(self.joined.names[column])

    def has_file(self, source: Source) -> bool:
        return any(source.id == known.id for known in self.sources)

    def has_table(self, source: Source) -> bool:
        """Whether the study has anything from a source's table, however that was read."""
        return any(source.sheet == known.sheet for known in self.sources)

    def check(self) -> None:
        """Refuse a study past the limits, or one in which a renaming joins distinct things."""
        check_limits(products=self.products)
        for data in self.imported.values():
            data.check()


def _once_each(exclusions: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    return tuple({exclusion.label: exclusion for exclusion in exclusions}.values())


def _products_in_several_conditions(datasets: list[Dataset]) -> set[str]:
    if not datasets:
        return set()
    split: set[str] = set()
    served = []
    for data in datasets:
        split |= data.multi_condition_products
        served.append(data.units.loc[data.units["condition"] != "", ["product", "condition"]])
    n_conditions = pd.concat(served).groupby("product")["condition"].nunique()
    return split | set(n_conditions.index[n_conditions > 1])
