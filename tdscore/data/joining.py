"""A study's files put together: one spelling of each name, and one data set of each name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count as count_from

import pandas as pd

from tdscore.data.dataset import Dataset, InformationSheet
from tdscore.data.information import with_names
from tdscore.data.names import match_names
from tdscore.data.notes import Note, listing
from tdscore.data.sources import Source, by_consumers

Renames = Mapping[str, Mapping[str, str]]
"""For products and for attributes, the name that the analyst gave to a file's spelling."""


@dataclass(eq=False)
class Joined:
    """The data sets by name, and what became of each file's names and units.

    `names` maps, for each column, every spelling in the files to its name in the study. By source
    id, `keys` has the study's key of each unit, and `n_repeats` counts those met in earlier files.
    """

    renames: Renames
    datasets: dict[str, Dataset] = field(default_factory=dict)
    names: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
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
        earlier = self.datasets.get(source.dataset)
        if earlier is None:
            self.n_repeats[source.id], joined = 0, data
        else:
            for part in (earlier, data):
                part.check_distinct()
            repeatable = earlier.repeatable_by(data)
            self.n_repeats[source.id] = int(data.shares_key_with(repeatable).sum())
            if source.on_duplicate == "add" and "replicate" in data.KEY:
                data = _as_further_replicates(repeatable, data)
            if source.on_duplicate == "replace":
                earlier = earlier.giving_way_to(data)
            joined = earlier.completed_by(data)
        self.keys[source.id] = data.units[data.KEY]
        self.datasets[source.dataset] = joined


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
