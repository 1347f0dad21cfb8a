"""The names that a change to a study did away with, and what took their place."""

from tdscore.data.dataset import sample_labels
from tdscore.data.sources import Source
from tdscore.data.study import Study


def moved_names(before: Study, after: Study, column: str) -> dict[str, str]:
    """Map each name that a change did away with to its new one. `column` may also be "sample"."""
    if column == "sample":
        return _moved_samples(before, after)
    old = before.names_in_files(column)
    new = after.joined.in_study(column, list(old))
    unmoved = {name for spelling, name in old.items() if new[spelling] == name}
    return {name: new[spelling] for spelling, name in old.items() if name not in unmoved}


def _moved_samples(before: Study, after: Study) -> dict[str, str]:
    """Follow each file's tastings, since a sample's name holds its product and its occasion."""
    if before.sources == after.sources and before.edits.renames == after.edits.renames:
        return {}

    def labels(study: Study, source: Source) -> list[str]:
        keys = study.joined.keys[source.id]
        return sample_labels(keys, study.imported[source.dataset].multi_condition_products).tolist()

    later = {source.id: source for source in after.sources}
    moves = dict.fromkeys(
        move
        for source in before.sources
        if source.id in before.joined.keys and source.id in later
        if later[source.id].data is source.data
        for move in zip(labels(before, source), labels(after, later[source.id]), strict=True)
    )
    return {old: new for old, new in reversed(moves) if (old, old) not in moves}
