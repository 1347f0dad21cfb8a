"""Whether a table follows tastings over time, in which layout, and what it records."""

import numpy as np

from tdscore.data import DataError, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.identities import Reading
from tdscore.readers.overlaps import PERVASIVE, overlap_share
from tdscore.readers.plan import Plan
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.summaries import skip_summary_rows
from tdscore.readers.proposals.time_columns import place_time_columns
from tdscore.readers.proposals.time_rows import place_time_rows
from tdscore.readers.questions import Doubts
from tdscore.readers.states import parse_state
from tdscore.readers.temporal import attribute_spells

_KINDS = {
    "One at a time, the dominant one (TDS)": "tds",
    "All that applied at each moment (TCATA)": "tcata",
}
_BRIEF = 0.02
_MANY_RELEASES = 10


def propose_temporal(draft: Draft) -> bool:
    """Fill in the draft and return True, or return False if the table is not over time."""
    table = draft.table
    if any(mentions(word, "summary") for word in table.words[table.codes[-1, :4]]):
        skip_summary_rows(draft)
    if not (place_time_columns(draft) or place_time_rows(draft)):
        draft.table = table
        return False
    draft.kind = draft.kind or _tds_or_tcata(draft)
    return True


def _tds_or_tcata(draft: Draft) -> str:
    """On/off events are TCATA if attributes overlap throughout, and TDS if they do not."""
    if draft.layout in ("slices", "clicks", "moments") and not draft.having("score", "cata"):
        return "tds"
    least = most = _overlap(draft, "tds")
    n_releases = _count_releases(draft) if draft.layout == "clicks" else 0
    # What is never released ends at the next click in TDS, and holds on in TCATA. Many releases,
    # none of them after a newer click, show that there was one attribute at a time.
    if n_releases and least <= PERVASIVE and (least > _BRIEF or n_releases < _MANY_RELEASES):
        most = _overlap(draft, "tcata")
    if least > PERVASIVE or (most > PERVASIVE and least > _BRIEF):
        return "tcata"
    if most <= PERVASIVE / 2:
        return "tcata" if "tcata" in name_key(draft.title) else "tds"
    text = "Attributes are sometimes on together. How were the panelists to choose them?"
    return draft.doubts.choose("tds or tcata", text, _KINDS, "Use read_tds or read_tcata.")


def _count_releases(draft: Draft) -> int:
    if not (attribute := draft.column("attribute")):
        return 0
    is_click = draft.table.text(attribute, roles.marker_of) == ""
    is_click &= draft.profile[draft.having("time")[0]].filled
    score = draft.profile[draft.having("score")[0]]
    states = np.array([parse_state(word) for word in score.words])
    may_release = ~(states > 0) & ~score.blank
    return int(may_release[score.level[is_click]].sum())


def _overlap(draft: Draft, kind: str) -> float:
    plan = Plan(kind, "", draft.layout, draft.uses, draft.options)
    try:
        read, _ = attribute_spells(Reading(draft.table, plan, [], Doubts(draft.doubts.answers)))
    except DataError:
        return 0.0  # The reader will say what is wrong.
    return overlap_share(read.spells)
