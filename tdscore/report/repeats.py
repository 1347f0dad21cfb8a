"""The views that one section gives: one for each data set, and each product, pair or panelist."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tdscore.data import DataError
from tdscore.sections import Context, Section
from tdscore.sections.context import fitting

Overrides = dict[str, Any]


def repeats(section: Section, context: Context) -> list[Overrides]:
    """Return the settings of each view. What the context's settings choose does not repeat."""
    chosen = context.study.settings.get(section.settings.PAGE, {})
    names = [name for name in section.repeats if not chosen.get(name)]
    views: list[Overrides] = []
    for datasets in [{}] if chosen.get("datasets") else _dataset_choices(section, context):
        try:
            every = list(_combinations(section, context, datasets, names))
        except DataError:  # Building the view gives the reason.
            every = []
        # A against B is the same pair as B against A.
        distinct: dict[frozenset[Any], Overrides] = {}
        for overrides in every or [datasets]:
            distinct.setdefault(frozenset(overrides.get(name) for name in names), overrides)
        views += distinct.values()
    return [overrides for overrides in views if _applies(section, context, overrides)] or views[:1]


def _dataset_choices(section: Section, context: Context) -> list[Overrides]:
    """Each further data set takes a turn beside the first of the other kinds."""
    return [{}] + [
        {"datasets": {need: name}}
        for need in (*section.needs, *section.uses)
        for name in fitting(context.study.datasets, need)[1:]
    ]


def _combinations(
    section: Section, context: Context, fixed: Overrides, names: Sequence[str]
) -> Iterator[Overrides]:
    if not names:
        yield fixed
        return
    context, settings = section.prepared(context, **fixed)
    _, options = settings.fitted(names[0], context)
    for value in options or ():
        yield from _combinations(section, context, fixed | {names[0]: value}, names[1:])


def _applies(section: Section, context: Context, overrides: Mapping[str, Any]) -> bool:
    with suppress(DataError):
        return section.when is None or section.when(*section.prepared(context, **overrides))
    return True


def subject_of(section: Section, context: Context, settings: Any) -> str:
    """Say what a prepared view is of: "A against B · Texture TDS"."""
    names = (str(value) for name in section.repeats if (value := getattr(settings, name)))
    chosen = [context.titles.get(name, name) for name in names]
    return " · ".join(filter(None, [" against ".join(chosen), *section.datasets_in_use(context)]))
