"""Place the columns beside the key by what they depend on. What is free to vary is a measure."""

import numpy as np

from tdscore.data import listing
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.evidence import (
    POSSIBLE,
    SURE,
    chance_of_constancy,
    chance_of_order,
    effect_of,
)

_TIMES = ("time", "start", "stop", "duration")
_FEWEST_TO_COUNT = 8
_CLEAR_EFFECT = 8


def place_others(draft: Draft) -> None:
    """Give a use to each free column that holds no results."""
    for column in draft.free:
        if column not in (draft.said.values or ()) and (use := _use_of(draft, column)):
            draft.uses[column] = use
    for column in draft.free:
        if column not in (draft.said.values or ()) and (use := _off_scale_use(draft, column)):
            draft.uses[column] = use


def aside_use(draft: Draft, column: str) -> str | None:
    """Return the use of a column that is empty, numbers the rows, or is named as no result."""
    own, header = draft.profile[column], draft.table.headers[column]
    role = roles.role_of(header)
    if role in ("panelist", "product") and own.n_filled:
        return "alias"
    is_counter = own.is_whole and own.is_unique and len(own.scale) == len(own.level)
    is_counter = is_counter and own.scale[-1] - own.scale[0] == len(own.level) - 1
    if not own.n_filled or (is_counter and len(own.level) >= _FEWEST_TO_COUNT):
        return "unused"
    if own.is_whole and mentions(header, "order") and not mentions(header, "attribute"):
        return "order"
    if own.is_jar_words or (role in _TIMES and own.holds_answers):
        return None  # A panel may score the onset or duration of a taste.
    if not header and own.is_numeric and column != draft.table.columns[0] and not is_counter:
        return None  # Scores that have lost their header are refused, and not dropped.
    return "unused" if roles.is_never_a_score(header) else None


def _use_of(draft: Draft, column: str) -> str | None:
    own = draft.profile[column]
    if use := aside_use(draft, column):
        return "order" if use == "unused" and _order_chance(draft, column) < POSSIBLE else use
    if roles.is_demographic(column) and draft.column("panelist"):
        return "descriptor"
    if own.n_levels == 1 and not own.holds_answers:
        return "unused"
    is_last = not any(draft.profile[c].holds_answers for c in draft.free if c != column)
    is_named_result = roles.is_liking(column) or mentions(column, "jar") or own.is_jar_words
    if own.holds_answers and is_last and not draft.having("score", "liking", "intensity"):
        return None
    if is_named_result and not _is_surely_fixed(draft, column):
        return None
    return _fixed_use(draft, column) or _order_use(draft, column)


def _is_surely_fixed(draft: Draft, column: str) -> bool:
    """Liking for a whole category is asked once of each person, and is no product's liking."""
    person = draft.column("panelist")
    return bool(person) and chance_of_constancy(draft.profile, [person], column) < SURE**2


def _fixed_use(draft: Draft, column: str) -> str | None:
    profile, own = draft.profile, draft.profile[column]
    person, product = draft.column("panelist"), draft.column("product")
    for by, use, noun in ((person, "descriptor", "person"), (product, "factor", "product")):
        if by is None or not profile.n_groups([by]) > 1:
            continue
        is_named, chance = mentions(column, use), chance_of_constancy(profile, [by], column)
        if not own.holds_answers and (chance < 1 or profile.fixes([by], column)):
            is_name = profile[by].n_levels == own.n_levels > 2 and not is_named
            return "alias" if is_name and by == person and not profile[by].is_unique else use
        if only_mentions(column, use) and profile.fixes([by], column):
            return use
        if chance >= POSSIBLE and not (is_named and chance < 1):
            continue
        if own.is_three_digit and by == product:
            return "alias"
        if is_named or (chance < SURE and not _looks_like_results(draft, column)):
            return use
        if not mentions(column, "attribute"):
            text = f"“{column}” is the same on all of a {noun}'s rows. What does it hold?"
            return draft.ask_use(column, text, [use, "cata" if own.is_ticks else "intensity"])
    return "unused" if _belongs_to_session(draft, column) else None


def _looks_like_results(draft: Draft, column: str) -> bool:
    """One tick among many, or a rare note, can be constant by product or person and be a result."""
    own = draft.profile[column]
    n_ticks = sum(draft.profile[c].is_ticks for c in draft.free)
    is_rare = own.counts[own.numbers == 0].sum() > 0.8 * own.n_filled
    return mentions(column, "attribute") or is_rare or (own.is_ticks and n_ticks > 2)


def _belongs_to_session(draft: Draft, column: str) -> bool:
    """A booth, a day or a replicate's blinding code changes only with the session."""
    sessions = draft.having("replicate", "session", "condition")
    if not sessions or _looks_like_results(draft, column):
        return False
    return any(
        chance_of_constancy(draft.profile, [*sessions, draft.column(role)], column) < SURE**2
        and draft.profile.fixes([*sessions, draft.column(role)], column)
        for role in ("panelist", "product")
    )


def _order_chance(draft: Draft, column: str) -> float:
    if not (person := draft.column("panelist")) or not draft.profile[column].is_whole:
        return 1.0
    parts = draft.having("replicate", "session", "condition")
    sessions = [[], parts, *([part] for part in parts)]
    within = draft.having("attribute")
    return min(chance_of_order(draft.profile, [person, *s, *within], column) for s in sessions)


def _order_use(draft: Draft, column: str) -> str | None:
    """Ranks also run from 1 to k, but unlike a serving order they differ between products."""
    chance = _order_chance(draft, column)
    if chance >= POSSIBLE or mentions(column, "attribute"):
        return None
    product = draft.column("product")
    may_be_ranks = product and effect_of(draft.profile, product, [column]) > _CLEAR_EFFECT
    if chance < SURE and not (may_be_ranks and draft.profile[column].scale[0] == 1):
        return "order"
    text = f"“{column}” numbers each person's samples once each. What does it hold?"
    return draft.ask_use(column, text, ["order", "intensity"])


def _off_scale_use(draft: Draft, column: str) -> str | None:
    """Codes, times and constants vary freely, or not at all, but are not on the scores' scale."""
    profile, own = draft.profile, draft.profile[column]
    others = [profile[c].points for c in draft.free if c != column and profile[c].is_numeric]
    others += [profile[c].points for c in draft.having("score") if profile[c].is_numeric]
    if not own.is_numeric or not others or roles.is_liking(column):
        return None
    top = max(float(np.median([points[-1] for points in others])), 5)
    is_far = np.nanmedian(own.values) > max(2 * top, 15)
    if is_far and own.is_whole and own.points[0] > 100 and top <= 100:
        return "alias"
    if own.n_levels == 1 and len(own.level) >= _FEWEST_TO_COUNT and own.scale[0] != 0:
        if is_far:
            return "unused"
        if own.n_filled == len(own.level) and not mentions(column, "attribute"):
            text = f"“{column}” is {own.filled_words[0]} on every row. What does it hold?"
            return draft.ask_use(column, text, ["unused", "intensity"])
    elif is_far and not mentions(column, "attribute") and draft.column("panelist"):
        examples = listing(own.filled_words[:3])
        text = f"“{column}” is far off the other scores' scale ({examples}). What does it hold?"
        return draft.ask_use(column, text, ["unused", "intensity"])
    return None
