"""What all tables over time share: the key of their trials, and what kind of task they record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tdscore.data import BoolArray, DataError, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.identities import Reading
from tdscore.readers.inference.candidate import KEY, Candidate
from tdscore.readers.inference.keys import with_keys
from tdscore.readers.inference.names import is_sensory
from tdscore.readers.inference.other_kinds import instead
from tdscore.readers.inference.placing import weigh_columns
from tdscore.readers.inference.profile import Profile
from tdscore.readers.overlaps import PERVASIVE, overlap_share
from tdscore.readers.questions import Doubts
from tdscore.readers.states import parse_state
from tdscore.readers.temporal import attribute_events

_KINDS = {
    "One at a time, the dominant one (TDS)": "tds",
    "All that applied at each moment (TCATA)": "tcata",
}
_BRIEF, _MANY_RELEASES = 0.02, 10


def named_key(reading: Candidate) -> list[str]:
    """Return the columns that the analyst or a header gives to a part of the trial's key."""
    return reading.having(*KEY) + [column for role in KEY for column in reading.named(role)]


def with_trials(
    base: Candidate, of_trials: Sequence[str], rows: BoolArray | None = None
) -> Iterator[Candidate]:
    """Find the key among the columns that describe whole trials, on one row for each trial.

    `rows`, if given, has one row of each trial.
    """
    kept = list(dict.fromkeys([*named_key(base), *of_trials]))
    every = np.arange(len(base.table)) if rows is None else np.flatnonzero(rows)
    is_first = np.zeros(len(base.table), dtype=bool)
    is_first[every[np.unique(base.profile.groups(kept)[every], return_index=True)[1]]] = True
    hidden = {column: "unused" for column in base.free if column not in kept}
    for own in with_keys(base.fork(hidden, profile=Profile(base.table.where(is_first)))):
        uses = {column: use for column, use in own.uses.items() if column not in hidden}
        reading = replace(own, profile=base.profile, uses=uses)
        reading.take_named("panelist")  # It may be blank on just those rows, and is then refused.
        key = reading.having(*KEY)
        described = [c for c in reading.free if c in kept and own.profile.fixes(key, c)]
        reading.uses |= {column: "unused" for column in described if not is_sensory(column)}
        weigh_columns(reading, [])
        if (
            reading.column("panelist")
            or reading.corrections.kind
            or reading.has("trials are marked off")
        ):
            yield reading


def as_ratings(
    base: Candidate, names: list[str], *, fades: bool, may_be_codes: bool = False
) -> Iterator[Candidate]:
    """Yield readings of a rating over time. It is liking if words say so and nothing `fades`."""
    if base.column("attribute"):
        names = [*names, *base.profile[base.having("attribute")[0]].filled_words]
    liking = base.fork(kind="tl")
    if base.corrections.kind or any(map(roles.is_liking, [*names, base.title])):
        liking.identified |= {"liking"}
        liking.weigh("sensory words are attributes", not liking.has("sensory words are attributes"))
        yield liking
    elif mentions(base.title, "time-intensity"):
        yield instead(base, "time-intensity", 10, is_sure=True)
    else:
        yield from (liking, instead(base, "time-intensity", 0.5 if fades else -0.5))
        if may_be_codes:
            coded = base.fork(kind="tds")
            coded.weigh("scores suit the kind", -0.5)
            yield coded


def tds_or_tcata(reading: Candidate) -> str:
    """On/off events are TCATA if attributes overlap throughout, and TDS if they do not."""
    if reading.layout in ("slices", "clicks", "moments") and not reading.having("score", "cata"):
        return "tds"
    least = most = _overlap(reading, "tds")
    n_releases = _count_releases(reading) if reading.layout == "clicks" else 0
    # What is never released ends at the next click in TDS, and holds on in TCATA. Many releases,
    # none of them after a newer click, show that there was one attribute at a time.
    if n_releases and least <= PERVASIVE and (least > _BRIEF or n_releases < _MANY_RELEASES):
        most = _overlap(reading, "tcata")
    if least > PERVASIVE or (most > PERVASIVE and least > _BRIEF):
        return "tcata"
    if most <= PERVASIVE / 2:
        return "tcata" if "tcata" in name_key(reading.title) else "tds"
    text = "Attributes are sometimes on together. How were the panelists to choose them?"
    return reading.doubts.choose("tds or tcata", text, _KINDS, "Use read_tds or read_tcata.")


def _count_releases(reading: Candidate) -> int:
    if not (attribute := reading.column("attribute")):
        return 0
    is_click = reading.table.text(attribute, roles.marker_of) == ""
    is_click &= reading.profile[reading.having("time")[0]].filled
    score = reading.profile[reading.having("score")[0]]
    states = np.array([parse_state(word) for word in score.words])
    may_release = ~(states > 0) & ~score.blank
    return int(may_release[score.level[is_click]].sum())


def _overlap(reading: Candidate, kind: str) -> float:
    plan = replace(reading.plan(), kind=kind)
    try:
        read, _ = attribute_events(Reading(reading.table, plan, [], Doubts(reading.doubts.answers)))
    except DataError:
        return 0.0  # The reader will say what is wrong.
    return overlap_share(read.events)
