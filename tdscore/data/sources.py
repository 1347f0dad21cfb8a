"""An imported file, and the data set that it belongs to."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal

from tdscore.data.dataset import Dataset
from tdscore.data.kinds import KINDS
from tdscore.data.names import name_key, unused_name
from tdscore.data.trials import Trials

OnDuplicate = Literal["skip", "replace", "add"]
# Clicks show only the attributes that someone chose, so a short list may be part of any other.
_FEWEST_IN_A_LIST = 4
CONSUMER_INTENSITIES = "Consumer intensities"
OF_CONSUMERS = {"people": "consumer"}
"""In a source's mapping, this says who gave its intensities, whatever becomes of their liking."""


@dataclass(frozen=True, eq=False)
class Source:
    """What one imported file gave of one kind and measure, as it was read.

    `dataset` names the data set that it is part of. A study finds one for a source that has none.
    `on_duplicate` settles trials that an earlier file of that data set has too: `skip` keeps the
    earlier ones, `replace` keeps these, and `add` counts these as further replicates. Both files
    keep all their rows, so removing one restores the other. An `occasion` becomes the condition of
    all the file's tastings, which keeps them apart from the same tastings in other files.
    """

    name: str
    data: Dataset
    sha256: str = ""
    mapping: dict[str, Any] = field(default_factory=dict)
    on_duplicate: OnDuplicate = "skip"
    dataset: str = ""
    occasion: str = ""

    @property
    def sheet(self) -> tuple[str, str]:
        """Which table it was read from. One table can give several sources."""
        return self.sha256 or self.name, self.mapping.get("sheet") or ""

    @property
    def title(self) -> str:
        """The file's name, with that of its sheet."""
        return f"{self.name} ({self.sheet[1]})" if self.sheet[1] else self.name

    @property
    def question(self) -> str:
        """The name that its reader gave its data set, if any."""
        if OF_CONSUMERS.items() <= self.mapping.items():
            return CONSUMER_INTENSITIES
        return self.mapping.get("measure") or ""

    @cached_property
    def id(self) -> str:
        """The same for two imports of the same thing."""
        identity = (*self.sheet, self.data.kind, self.mapping.get("measure") or "")
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    @cached_property
    def positions(self) -> dict[tuple[str, ...], int]:
        """The position of each unit, by its key in the file."""
        return {key: position for position, key in enumerate(self.data.keys)}

    def digest_of(self, position: int) -> str:
        """Return a digest of one trial's contents, by which a later export of it is recognised."""
        details = list(self.data.frames.values())[-1]
        own = details[details[self.data.LINK] == position].drop(columns=self.data.LINK)
        return hashlib.sha256(repr(own.to_numpy().tolist()).encode()).hexdigest()[:16]


def by_consumers(sources: Sequence[Source]) -> set[str]:
    """Return the ids of the intensities that stood beside consumers' answers in their table.

    Earlier releases did not mark them, so theirs are known by the table's other sources.
    """
    asked = {source.sheet for source in sources if source.data.PERSON == "consumer"}
    return {
        source.id
        for source in sources
        if source.data.kind == "qda"
        and (source.sheet in asked or OF_CONSUMERS.items() <= source.mapping.items())
    }


def placed(sources: Iterable[Source], attribute_names: Mapping[str, str]) -> tuple[Source, ...]:
    """Give each source a data set of its own kind."""
    given = list(sources)
    of_consumers = by_consumers(given)
    done: list[Source] = []
    for source in given:
        kind, label = source.data.kind, KINDS[source.data.kind].label
        if source.dataset:
            name = unused_name(source.dataset, {s.dataset for s in done if s.data.kind != kind})
        else:
            alike = [
                earlier
                for earlier in done
                if earlier.data.kind == kind
                and (earlier.id in of_consumers) == (source.id in of_consumers)
            ]
            name = _to_join(source, alike, attribute_names)
            if not name:
                taken = {earlier.dataset for earlier in done}
                wanted = f"{label}: {PurePath(source.name).stem}" if label in taken else label
                name = unused_name(wanted, taken)
        done.append(source if name == source.dataset else replace(source, dataset=name))
    return tuple(done)


def _to_join(source: Source, alike: Sequence[Source], attribute_names: Mapping[str, str]) -> str:
    """Return the data set that a source joins, or "" for none.

    Scores always join. Over time each list of attributes has its own chance level, so not.
    """
    if not (isinstance(source.data, Trials) and source.data.attributes):
        return alike[0].dataset if alike else ""

    def listed(files: Iterable[Source]) -> set[str]:
        return {name_key(attribute_names.get(a, a)) for f in files for a in f.data.attributes}

    own, shares = listed([source]), {}
    for dataset in dict.fromkeys(earlier.dataset for earlier in alike):
        files = [earlier for earlier in alike if earlier.dataset == dataset]
        theirs = listed(files)
        shortest = min(len(own), len(theirs))
        share = len(own & theirs) / max(shortest, 1)
        same_tastings = any(source.data.shares_key_with(file.data).any() for file in files)
        if share > 0.5 or (shortest < _FEWEST_IN_A_LIST and not same_tastings):
            shares[dataset] = share
    return max(shares, key=shares.__getitem__, default="")
