"""A study's files put together: one spelling of each name, and one data set of each name."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count as count_from

import pandas as pd

from tdscore.data.dataset import Dataset, InformationSheet
from tdscore.data.information import with_names
from tdscore.data.names import match_names
from tdscore.data.notes import Note, listing
from tdscore.data.sources import OnDuplicate, Source, by_consumers

Renames = Mapping[str, Mapping[str, str]]
"""For products and for attributes, the name that the analyst gave to a file's spelling."""


@dataclass(eq=False)
class Joined:
    """The data sets by name, and what became of each file's names and units.

    `names` maps, for each column, every spelling in the files to its name in the study. By source
    id, `named` has the data under those names, `keys` has the study's key of each unit, and
    `n_repeats` counts those met in earlier files.
    """

    renames: Renames
    datasets: dict[str, Dataset] = field(default_factory=dict)
    names: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    named: dict[str, Dataset] = field(default_factory=dict)
    attribute_names: dict[str, dict[str, str]] = field(default_factory=dict)
    keys: dict[str, pd.DataFrame] = field(default_factory=dict)
    n_repeats: dict[str, int] = field(default_factory=dict)
    respelled: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[Note, ...]:
        if not self.respelled:
            return ()
        pairs = listing((f"“{old}” as “{new}”" for old, new in sorted(self.respelled.items())), 12)
        return (Note(f"Names that differ only in spelling between files are one: {pairs}."),)

    def in_study(self, column: str, spellings: Sequence[str]) -> dict[str, str]:
        """Map spellings to the study's names, whether or not a file still has them."""
        known = self.names[column]
        wanted = self._as_renamed(column, [name for name in spellings if name not in known])
        matched = match_names(wanted.values(), known.values()) if wanted else {}
        return {s: known[s] if s in known else matched[wanted[s]] for s in spellings}

    def facts_in_study(self, facts: pd.DataFrame) -> pd.DataFrame:
        for about, own in facts.groupby("about")["name"]:
            facts = with_names(facts, about, self.in_study(about, list(own.unique())))
        return facts

    def _as_renamed(self, column: str, spellings: Sequence[str]) -> dict[str, str]:
        renamed = self.renames.get(column, {})
        return {spelling: renamed.get(spelling, spelling) for spelling in spellings}

    def add(self, source: Source, *, is_by_consumers: bool) -> None:
        data = source.data
        for column in ("attribute", *data.KEY):
            about = "consumer" if is_by_consumers and column == data.PERSON else column
            wanted = self._as_renamed(about, data.names(column))
            matched = match_names(wanted.values(), self.names[about].values())
            self.respelled |= {old: new for old, new in matched.items() if old != new}
            names = {spelling: matched[name] for spelling, name in wanted.items()}
            self.names[about] |= names
            data = data.relabel(column, names)
            if column == "attribute":
                self.attribute_names[source.id] = names
        self.named[source.id] = data
        data = on_occasion(data, source.occasion)
        earlier = self.datasets.get(source.dataset)
        self.n_repeats[source.id] = 0 if earlier is None else n_repeated(earlier, data)
        self.datasets[source.dataset], data = followed_by_file(earlier, data, source.on_duplicate)
        self.keys[source.id] = data.units[data.KEY]

    def n_set_aside(self, sources: Sequence[Source]) -> dict[str, int]:
        """Count, by source id, the units with a score that gives way to another file's."""
        contested = {source.dataset for source in sources if self.n_repeats.get(source.id)}
        return {
            source.id: int(self._part(source).lacking_in(self.datasets[source.dataset]).sum())
            for source in sources
            if source.dataset in contested
        }

    def without_spellings(
        self, sources: Sequence[Source], products: Collection[str], attributes: Collection[str]
    ) -> Dataset:
        """Join one data set's files anew, without the rows that they name in these ways."""
        joined = None
        for source in sources:
            part = self._part(source, attributes).take(~source.data.units["product"].isin(products))
            way: OnDuplicate = "replace" if source.on_duplicate == "replace" else "skip"
            joined, _ = followed_by_file(joined, part, way)
        assert joined is not None
        return joined

    def _part(self, source: Source, without: Collection[str] = ()) -> Dataset:
        """Return a file's data as it went into its data set, but for some of its attributes."""
        data = source.data.without_attributes(set(without))
        data = data.relabel("attribute", self.attribute_names[source.id])
        return data.with_units(**self.keys[source.id])


def on_occasion(data: Dataset, occasion: str) -> Dataset:
    """Return the data with an occasion as its condition, or after the one that it has."""
    if not occasion:
        return data
    if not data.has_conditions:
        return data.with_units(condition=occasion)
    own = data.units["condition"]
    return data.with_units(condition=own.mask(own != "", own + ", ") + occasion)


def n_repeated(earlier: Dataset, later: Dataset) -> int:
    """Count the units of a later file that say again what earlier ones have said."""
    return int(later.shares_key_with(earlier.repeatable_by(later)).sum())


def followed_by_file(
    earlier: Dataset | None, data: Dataset, on_duplicate: OnDuplicate
) -> tuple[Dataset, Dataset]:
    """Return a data set with one more file, and that file's data under the keys that it got."""
    if earlier is None:
        return data, data
    for part in (earlier, data):
        part.check_distinct()
    if on_duplicate == "add" and "replicate" in data.KEY:
        data = _as_further_replicates(earlier.repeatable_by(data), data)
    if on_duplicate == "replace":
        earlier = earlier.giving_way_to(data)
    return earlier.completed_by(data), data


def join(sources: Sequence[Source], renames: Renames) -> Joined:
    joined, of_consumers = Joined(renames), by_consumers(sources)
    for source in sources:
        if not isinstance(source.data, InformationSheet):
            joined.add(source, is_by_consumers=source.id in of_consumers)
    return joined


def _as_further_replicates(earlier: Dataset, later: Dataset) -> Dataset:
    """Give each repeated unit the lowest replicate number that neither file uses."""
    columns = [*(column for column in later.KEY if column != "replicate"), "replicate"]
    both = pd.concat([earlier.units[columns], later.units[columns]])
    taken = set(both.itertuples(index=False, name=None))
    replicates = later.units["replicate"].copy()
    for position, *who, _ in later.units.loc[later.shares_key_with(earlier), columns].itertuples():
        free = next(key for n in count_from(1) if (key := (*who, str(n))) not in taken)
        taken.add(free)
        replicates[position] = free[-1]
    return later.with_units(replicate=replicates)
