"""Exclusions between the study's names, which change, and the files' own, which do not."""

from collections.abc import Iterable, Sequence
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
    names = joined.names[exclusion.scope]
    target = match_names([exclusion.name], names.values())[exclusion.name]
    files = {
        spelling: source.id
        for source in relevant
        for spelling in source.data.names(exclusion.scope)
        if names[spelling] == target
    }
    return [replace(exclusion, name=name, file=file) for name, file in files.items()] or [exclusion]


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
    )


def restated(exclusion: Exclusion, sources: Sequence[Source], joined: Joined) -> Exclusion | None:
    """Return an exclusion in the study's present names, or None if its trial's file is gone."""
    if not exclusion.file:
        return exclusion
    if exclusion.scope != "trial":
        name = joined.in_study(exclusion.scope, [exclusion.name])[exclusion.name]
        return replace(exclusion, name=name, file="")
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
    )


def adopted(exclusion: Exclusion, added: Iterable[Source]) -> Exclusion:
    """Move the exclusion of a trial whose file is gone to a new file that has that very trial."""
    for source in added:
        if source.data.kind == exclusion.kind and exclusion.trial in source.positions:
            digest = source.digest_of(source.positions[exclusion.trial])
            if source.id == exclusion.file or digest == exclusion.digest:
                return replace(exclusion, file=source.id)
    return exclusion
