"""Exclusions between the study's names, which change, and the files' own, which do not."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from tdscore.data.exclusions import Exclusion, excluded_units
from tdscore.data.joining import Joined
from tdscore.data.names import match_names
from tdscore.data.sources import Source


def pinned(exclusion: Exclusion, sources: Sequence[Source], joined: Joined) -> list[Exclusion]:
    """Restate an exclusion in the names of each file that has its target.

    People cannot be renamed, and one whose target no file has stays as it is.
    """
    if exclusion.file or exclusion.scope in ("panelist", "consumer"):
        return [exclusion]
    relevant = [s for s in sources if s.id in joined.keys]
    relevant = [s for s in relevant if exclusion.applies_to(s.dataset, s.data.kind)]
    if exclusion.scope == "trial":
        pins = [
            _on_trial(exclusion, source, int(position))
            for source in relevant
            for position in np.flatnonzero(
                excluded_units(joined.keys[source.id], source.data, [exclusion])
            )
        ]
        return pins or [exclusion]
    column, name = _renamable(exclusion)
    names = joined.names[column]
    target = match_names([name], names.values())[name]
    files = {
        spelling: source.id
        for source in relevant
        for spelling in source.data.names(column)
        if names[spelling] == target and exclusion.spelling in ("", spelling)
    }
    return [_respelled(exclusion, own, file) for own, file in files.items()] or [exclusion]


def _renamable(exclusion: Exclusion) -> tuple[str, str]:
    """Return the sort of name that a renaming can change in an exclusion, and that name."""
    if exclusion.scope == "batch":
        return "product", exclusion.product
    return exclusion.scope, exclusion.name


def _respelled(exclusion: Exclusion, name: str, file: str) -> Exclusion:
    if exclusion.scope == "batch":
        return replace(exclusion, product=name, file=file)
    return replace(exclusion, name=name, file=file)


def _on_trial(exclusion: Exclusion, source: Source, position: int) -> Exclusion:
    product, person, replicate, condition = source.data.units[source.data.KEY].iloc[position]
    return Exclusion(
        "trial",
        person,
        exclusion.reason,
        source.data.kind,
        product,
        replicate,
        condition,
        file=source.id,
        digest=source.digest_of(position),
        step=exclusion.step,
    )


def restated(exclusion: Exclusion, sources: Sequence[Source], joined: Joined) -> Exclusion | None:
    """Return an exclusion in the study's present names, or None if its rows are gone."""
    if not exclusion.file:
        return exclusion
    if exclusion.scope != "trial":
        if exclusion.spelling and not _files_spelling(exclusion, sources):
            return None
        column, name = _renamable(exclusion)
        return _respelled(exclusion, joined.in_study(column, [name])[name], "")
    source = next((source for source in sources if source.id == exclusion.file), None)
    if source is None or exclusion.trial not in source.positions:
        return None
    key = joined.keys[source.id].iloc[source.positions[exclusion.trial]]
    product, person, replicate, condition = key
    return Exclusion(
        "trial",
        person,
        exclusion.reason,
        source.data.kind,
        product,
        replicate,
        condition,
        source.dataset,
        step=exclusion.step,
    )


def _files_spelling(pin: Exclusion, sources: Iterable[Source]) -> list[Source]:
    return [
        source
        for source in sources
        if pin.applies_to(source.dataset, source.data.kind)
        and pin.name in source.data.names(pin.scope)
    ]


def limited_to_their_rows(
    pins: Sequence[Exclusion], column: str, sources: Sequence[Source], joined: Joined
) -> tuple[Exclusion, ...]:
    """Limit a product's or attribute's exclusion to its spelling, if others of its name are in use.

    `joined` has the names after a renaming, and `sources` are the files whose rows were in use.
    """
    own = [pin for pin in pins if pin.scope == column and pin.file]
    names = joined.in_study(column, [pin.name for pin in own])
    in_use = {
        (source, joined.names[column][spelling])
        for source in sources
        if source.id in joined.keys
        for spelling in _not_excluded(source, column, own)
    }

    def limited(pin: Exclusion) -> Exclusion:
        is_merged = any(
            name == names[pin.name] and pin.applies_to(source.dataset, source.data.kind)
            for source, name in in_use
        )
        return replace(pin, spelling=pin.name if is_merged else "")

    return tuple(limited(pin) if pin in own else pin for pin in pins)


def _not_excluded(source: Source, column: str, pins: Collection[Exclusion]) -> set[str]:
    excluded = {pin.name for pin in pins if pin.applies_to(source.dataset, source.data.kind)}
    return set(source.data.names(column)) - excluded


def adopted(exclusion: Exclusion, added: Iterable[Source]) -> Exclusion:
    """Move the exclusion of a trial whose file is gone to a new file that has that very trial.

    Its own file, read anew, may have the trial's names in other columns.
    """
    for source in (source for source in added if source.data.kind == exclusion.kind):
        is_its_file, position = source.id == exclusion.file, source.positions.get(exclusion.trial)
        candidates = [] if position is None else [position]
        if is_its_file:
            named = {exclusion.name, exclusion.product}
            candidates += [n for key, n in source.positions.items() if named <= set(key)]
        for candidate in candidates:
            if source.digest_of(candidate) == exclusion.digest:
                return _on_trial(exclusion, source, candidate)
        if is_its_file and position is not None:
            return _on_trial(exclusion, source, position)
    return exclusion
