"""Taking an import back, without the edits that were made since."""

from dataclasses import dataclass, replace
from typing import Self

from tdscore.data import editing
from tdscore.data.notes import listing, require
from tdscore.data.sources import Source
from tdscore.data.study import Study


@dataclass(frozen=True, eq=False)
class Import:
    """What an import did to a study.

    `added` has the ids of the sources that it brought, `replaced` the earlier readings that it
    removed, and `order` the ids of all earlier sources. `occasions` has those that it gave to
    earlier files, by id. `renames` has each spelling's name before and after, by column.
    """

    files: str
    added: frozenset[str]
    replaced: tuple[Source, ...]
    order: tuple[str, ...]
    occasions: dict[str, str]
    renames: dict[str, dict[str, tuple[str, str]]]
    began_the_study: bool = False

    def can_be_undone_in(self, study: Study) -> bool:
        """Whether the study has just the files that the import left it with."""
        left = self.added | (set(self.order) - {source.id for source in self.replaced})
        return left == {source.id for source in study.sources}

    @classmethod
    def between(cls, before: Study, after: Study) -> Self:
        earlier = {source.id: source for source in before.sources}
        kept = {s.id: s for s in after.sources if s.id in earlier and s.data is earlier[s.id].data}
        added = [source for source in after.sources if source.id not in kept]
        return cls(
            listing(dict.fromkeys(source.name for source in added)),
            frozenset(source.id for source in added),
            tuple(source for source in before.sources if source.id not in kept),
            tuple(earlier),
            {s.id: s.occasion for s in kept.values() if s.occasion != earlier[s.id].occasion},
            {
                column: {
                    spelling: (old.get(spelling, spelling), new.get(spelling, spelling))
                    for spelling in {*old, *new}
                    if old.get(spelling) != new.get(spelling)
                }
                for column, old in before.edits.renames.items()
                for new in [after.edits.renames[column]]
            },
        )


def undo_import(study: Study, done: Import) -> Study:
    """Remove what an import brought, and put back what it changed and nothing has since."""
    require(done.can_be_undone_in(study), "The study's files have changed since that import.")
    datasets = {source.id: source.dataset for source in study.sources}
    replaced = [replace(s, dataset=datasets.get(s.id, s.dataset)) for s in done.replaced]
    study = editing.remove_files(study, [s for s in study.sources if s.id in done.added])
    study = study.changed(
        sources=[
            replace(source, occasion="")
            if done.occasions.get(source.id) == source.occasion
            else source
            for source in study.sources
        ]
    )
    for column, renames in done.renames.items():
        now = study.edits.renames[column]
        names = {own: old for own, (old, new) in renames.items() if now.get(own, own) == new}
        study = editing.respell(study, column, names) if names else study
    if replaced:
        # Each goes back to its own place, so the trials' exclusions are all that adding is for.
        edits = editing.add_files(study, replaced).edits
        sources = sorted([*study.sources, *replaced], key=lambda s: done.order.index(s.id))
        study = study.changed(sources=sources, edits=edits)
    return study
