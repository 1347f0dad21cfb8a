"""What an import would do to a study, for the analyst to see and change before it is stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from tdscore.data.kinds import KINDS
from tdscore.data.names import name_key, unused_name
from tdscore.data.repeats import Repeats, Settling, Way
from tdscore.data.sources import Source
from tdscore.data.study import Edits, Study


@dataclass
class ImportChoices:
    """What the analyst has said of new files. The first three go by a source's id.

    `rereads` lists the tables, as `Source.sheet`, whose new reading replaces the study's.
    """

    datasets: dict[str, str] = field(default_factory=dict)
    ways: dict[str, Way] = field(default_factory=dict)
    occasions: dict[str, str] = field(default_factory=dict)
    rereads: set[tuple[str, str]] = field(default_factory=set)


@dataclass(frozen=True, eq=False)
class Arrival:
    """A new `source`, placed in its data set, and the tastings that it `repeats` there, if any.

    It could join any of `existing`, or begin a data set named `fresh`.
    """

    source: Source
    existing: tuple[str, ...]
    fresh: str
    repeats: Repeats | None


@dataclass(frozen=True, eq=False)
class Staged:
    """The `study` as it would be, and by source id the `arrivals`, which it did not have yet."""

    study: Study
    arrivals: dict[str, Arrival]

    def without_occasions(self, dataset: str) -> list[str]:
        """Name the data sets of the same products that have none of this one's occasions."""
        own = self.study.imported[dataset]
        return [
            name
            for name, data in self.study.imported.items()
            if set(data.samples).isdisjoint(own.samples)
            and not set(data.products).isdisjoint(own.products)
        ]


def stage(study: Study, sources: Iterable[Source], choices: ImportChoices) -> Staged:
    """Try an import. A file that the study has is passed over, unless it is to be read anew."""
    given = list(sources)
    rereads = choices.rereads & {source.sheet for source in given}
    kept = [source for source in study.sources if source.sheet not in rereads]
    new: dict[str, Source] = {}
    for source in given:
        if source.id not in (*new, *(known.id for known in kept)):
            source = _like_its_forerunner(source, study)
            new[source.id] = replace(
                source, dataset=choices.datasets.get(source.id, source.dataset)
            )
    edits = _with_renames_following(study, list(new.values()))
    grown, repeats = _settled(
        study.changed(sources=[*kept, *new.values()], edits=edits), new, choices
    )
    arrivals = {
        source.id: _arrival(grown, position, repeats.get(source.id))
        for position, source in enumerate(grown.sources)
        if source.id in new
    }
    return Staged(grown, arrivals)


def is_read_otherwise(study: Study, sources: Sequence[Source]) -> bool:
    """Whether the study has these sources' table, with data that they do not give again."""
    fresh = {source.id: source.data for source in sources}
    return any(
        known.id not in fresh
        or fresh[known.id].fingerprint != known.data.fingerprint
        or fresh[known.id].facts.to_numpy().tolist() != known.data.facts.to_numpy().tolist()
        for known in study.sources
        if known.sheet in {source.sheet for source in sources}
    )


def _like_its_forerunner(source: Source, study: Study) -> Source:
    """Put a file where its earlier reading was, or else where its question's other files are."""
    for known in study.sources:
        if known.id == source.id:
            return replace(source, dataset=known.dataset, occasion=known.occasion)
    if source.dataset == source.question:
        alike = [known.dataset for known in study.sources if known.question == source.question]
        if source.question and alike and source.dataset not in alike:
            return replace(source, dataset=alike[0])
    return source


def _with_renames_following(study: Study, new: Sequence[Source]) -> Edits:
    """Give ALPINE in a new file the name that the analyst gave to Alpine in an earlier one."""
    renames = {}
    for column, given in study.edits.renames.items():
        known = given | study.names_in_files(column)
        renamed = {name_key(spelling) for spelling in given}
        meanings = defaultdict(set)
        for spelling, name in known.items():
            meanings[name_key(spelling)].add(name)
        renames[column] = given | {
            spelling: next(iter(meanings[key]))
            for source in new
            for key, (spelling, *others) in _by_key(source.data.names(column)).items()
            if key in renamed and len(meanings[key]) == 1 and spelling not in known and not others
        }
    return replace(
        study.edits, product_names=renames["product"], attribute_names=renames["attribute"]
    )


def _by_key(spellings: Iterable[str]) -> dict[str, list[str]]:
    alike = defaultdict(list)
    for spelling in spellings:
        alike[name_key(spelling)].append(spelling)
    return alike


def _settled(
    grown: Study, new: Mapping[str, Source], choices: ImportChoices
) -> tuple[Study, dict[str, Repeats | None]]:
    """Settle what each new file repeats. That may give earlier files their occasions too."""
    joined, repeats = grown.joined, {}
    settled: dict[str, Source | None] = {}
    in_doubt = {
        source.dataset
        for source in grown.sources
        if source.occasion
        or joined.n_repeats.get(source.id)
        or (source.id in joined.named and _lacks_the_conditions(source, grown))
    }
    for dataset in in_doubt & {s.dataset for s in grown.sources if s.id in new}:
        files = [source for source in grown.sources if source.dataset == dataset]
        settling = Settling([file for file in files if file.id not in new], joined.named)
        for file in (file for file in files if file.id in new):
            way, occasion = choices.ways.get(file.id), choices.occasions.get(file.id)
            repeats[file.id] = settling.add(file, way, occasion)
        settled |= dict.fromkeys(file.id for file in files)  # One may have been replaced whole.
        settled |= {file.id: file for file in settling.files}
    if settled:
        sources = (settled.get(source.id, source) for source in grown.sources)
        grown = grown.changed(sources=[source for source in sources if source])
    return grown, repeats


def _lacks_the_conditions(source: Source, study: Study) -> bool:
    return study.joined.datasets[source.dataset].has_conditions and not source.data.has_conditions


def _arrival(grown: Study, position: int, repeats: Repeats | None) -> Arrival:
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
    return Arrival(source, existing, fresh, repeats)
