"""What an import would do to a study, for the analyst to see and change before it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from tdscore.data.kinds import KINDS
from tdscore.data.names import unused_name
from tdscore.data.sources import OnDuplicate, Source
from tdscore.data.study import Study

ON_DUPLICATE: dict[OnDuplicate, str] = {
    "skip": "Keep the earlier ones",
    "replace": "Replace them",
    "add": "Add them as further replicates",
}


@dataclass(frozen=True, eq=False)
class Arrival:
    """A new `source`, placed in its data set, which already has `n_repeats` of its units.

    It could join any of `existing`, or begin a data set named `fresh`.
    """

    source: Source
    existing: tuple[str, ...]
    fresh: str
    n_repeats: int

    @property
    def ways_with_repeats(self) -> dict[OnDuplicate, str]:
        has_replicates = "replicate" in self.source.data.KEY
        return {way: label for way, label in ON_DUPLICATE.items() if way != "add" or has_replicates}


@dataclass(frozen=True, eq=False)
class Staged:
    """The `study` as it would be, and by source id the `arrivals`, which it did not have yet."""

    study: Study
    arrivals: dict[str, Arrival]

    @property
    def sources(self) -> list[Source]:
        return [arrival.source for arrival in self.arrivals.values()]


def stage(
    study: Study,
    sources: Sequence[Source],
    datasets: Mapping[str, str],
    on_duplicate: Mapping[str, OnDuplicate],
) -> Staged:
    """Try an import. `datasets` and `on_duplicate` are the analyst's choices, by source id."""
    new: dict[str, Source] = {}
    for source in sources:
        if not study.has_file(source):
            new.setdefault(source.id, source)
    chosen = [
        replace(
            source,
            dataset=datasets.get(source.id, source.dataset),
            on_duplicate=on_duplicate.get(source.id, source.on_duplicate),
        )
        for source in new.values()
    ]
    grown = study.changed(sources=[*study.sources, *chosen])
    arrivals = {
        source.id: _arrival(grown, position)
        for position, source in enumerate(grown.sources)
        if source.id in new
    }
    return Staged(grown, arrivals)


def _arrival(grown: Study, position: int) -> Arrival:
    source, earlier = grown.sources[position], grown.sources[:position]
    kind = source.data.kind
    # Two measures of one table are two questions, so neither can join the other.
    siblings = {other.dataset for other in earlier if other.sheet == source.sheet}
    alike = (o.dataset for o in earlier if o.data.kind == kind and o.dataset not in siblings)
    existing = () if kind == "information" else tuple(dict.fromkeys(alike))
    fresh = source.dataset
    if fresh in existing:
        wanted = f"{KINDS[kind].label}: {PurePath(source.name).stem}"
        fresh = unused_name(wanted, {other.dataset for other in grown.sources})
    return Arrival(source, existing, fresh, grown.joined.n_repeats.get(source.id, 0))
