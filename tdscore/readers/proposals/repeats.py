"""The rest of the key: what tells one person's tastings of a product apart."""

import re
from collections.abc import Sequence

import numpy as np

from tdscore.data import count, listing, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.evidence import POSSIBLE, SURE, chance_of_crossing, effect_of

KEY_USES = ("panelist", "product", "replicate", "session", "condition")
_REPLICATE_VALUE = re.compile(r"(r|rep\w*?|s|session|run|round)[_.-]?\d+|first|second|third")
_COUNTING_VALUE = re.compile(r"\D{0,8}\d+|\w")
_CLEAR_EFFECT = 5
_MOST_LEVELS = 50
_MOST_OCCASIONS = 10


def candidates(draft: Draft, codes: bool = False) -> list[str]:
    """Return the free columns that could be part of the key, the likeliest first.

    With `codes`, those headed as a code or a number are among them.
    """
    profile, n_rows, found = draft.profile, len(draft.table), []
    for column in draft.free:
        own, header = profile[column], draft.table.headers[column]
        if own.n_levels < 2 or own.is_unique or own.n_filled < 0.9 * n_rows:
            continue
        if own.is_numeric:
            is_even = own.counts.min() >= max(0.5 * own.counts.max(), 2)
            is_result = roles.is_liking(header) or mentions(header, "attribute")
            is_result |= column in (draft.said.values or ()) or roles.role_of(header) == "score"
            if is_result or not (own.is_whole or is_even):
                continue
        elif own.is_jar_words:
            continue
        is_code = name_key(header).endswith("code")
        is_aside = header and roles.is_never_a_score(header) and not roles.role_of(header)
        is_aside = is_aside or roles.role_of(header) in ("date", "time", "experience", "quality")
        may_be_key = mentions(header, "replicate") or only_mentions(header, "person")
        may_be_key |= roles.role_of(header) == "time" and own.n_levels <= _MOST_OCCASIONS
        if not is_aside or may_be_key or (is_code and codes):
            found.append(column)

    def unevenness(column: str) -> tuple[bool, float]:
        counts = profile[column].counts
        return profile[column].is_numeric, float(counts.std() / counts.mean())

    return sorted(found, key=unevenness)


def crossing(
    draft: Draft, given: Sequence[str], column: str, within: Sequence[str] | None
) -> float:
    """Return the chance of so even a crossing. Tastings of uneven length count once each."""
    profile = draft.profile
    if within is not None:
        return chance_of_crossing(profile, given, column)
    n_cells = profile.n_groups([*given, column])
    is_full = n_cells >= 0.8 * profile.n_groups(given) * profile[column].n_levels
    return 0.0 if is_full and 2 * n_cells <= len(draft.table) else 1.0


def place_repeats(draft: Draft, within: Sequence[str] | None) -> None:
    """While tastings repeat, place the column that best tells them apart."""
    passed: set[str] = set()
    while column := _separating(draft, within, passed):
        passed.add(column)
        if use := _use_of(draft, column, within):
            draft.uses[column] = use


def _separating(draft: Draft, within: Sequence[str] | None, passed: set[str]) -> str | None:
    profile, key = draft.profile, [*draft.having(*KEY_USES), *(within or ())]
    sizes = np.bincount(profile.groups(key))
    if not key or sizes.max() == 1:
        return None
    found = {}
    for column in candidates(draft):
        own = profile[column]
        if column in passed or own.n_levels > _MOST_LEVELS or mentions(column, "order"):
            continue
        if own.is_three_digit or (own.is_numeric and own.n_levels > sizes.max()):
            continue
        chance = crossing(draft, key, column, within)
        is_named = mentions(column, "condition") or mentions(column, "replicate")
        tells_all_apart = profile.n_groups([*key, column]) == len(draft.table)
        if own.is_numeric and not is_named:
            is_design = chance < (POSSIBLE if tells_all_apart else SURE / 10)
        else:
            varies = not profile.fixes(key, column)
            is_design = varies and (chance < POSSIBLE or tells_all_apart or is_named)
        if is_design and (within is not None or chance < 1):
            found[column] = (is_named, -chance, not own.is_numeric)
    return max(found, key=found.__getitem__, default=None)


def _may_name_attributes(draft: Draft, column: str, numeric: Sequence[str]) -> bool:
    """In a table with a row per score, all other columns are alike for each attribute."""
    if not draft.is_open("attribute") or draft.profile[column].is_numeric:
        return False
    scores = [c for c in numeric if chance_of_crossing(draft.profile, [column], c) >= SURE]
    return len(scores) == 1 and not (roles.is_liking(scores[0]) or mentions(scores[0], "attribute"))


def _use_of(draft: Draft, column: str, within: Sequence[str] | None) -> str | None:
    """A replicate if its name or values say so, else a condition; in doubt, ask."""
    profile = draft.profile
    words = profile[column].filled_words
    keys = list(map(name_key, words))
    repeat = next((role for role in ("replicate", "session") if draft.is_open(role)), None)
    if mentions(column, "condition") or roles.role_of(column) == "time":
        return "condition"
    if repeat and (mentions(column, "replicate") or all(map(_REPLICATE_VALUE.fullmatch, keys))):
        return repeat
    measures = [c for c in draft.free if c != column and profile[c].is_numeric]
    may_be_attribute = within == () and _may_name_attributes(draft, column, measures)
    counts_up = all(map(_COUNTING_VALUE.fullmatch, keys))
    product = draft.column("product")
    is_nested = product is not None and profile.fixes([column], product)
    if not (counts_up or may_be_attribute or is_nested or within is None):
        return "condition"
    meanings: dict[str, str | None] = {}
    attribute = {"Attributes, each scored on a row of its own": "attribute"}
    if may_be_attribute and (len(words) > 2 or any(mentions(word, "attribute") for word in words)):
        meanings |= attribute
    condition = {"Conditions, to be kept apart": "condition"}
    replicate = {"Replicates of the same tasting": repeat} if repeat else {}
    is_plain_repeat = counts_up and draft.is_open("replicate")
    if is_plain_repeat and effect_of(profile, column, measures) < _CLEAR_EFFECT:
        # In one kind of scores, a mere count that leaves them as they are is their replicate.
        if draft.kind and profile[column].is_whole and within is not None:
            return repeat
        meanings |= {**replicate, **condition}
    else:
        meanings |= {**condition, **replicate}
    meanings |= attribute if may_be_attribute else {}
    meanings["None of these"] = None
    text = (
        f"“{column}” tells apart tastings of one product, with {count(len(words), 'value')}: "
        f"{listing(words, 4)}. What are they?"
    )
    hint = (
        f'Say so with columns={{"replicate": "{column}"}} or columns={{"condition": "{column}"}}.'
    )
    return draft.doubts.choose(f"repeats:{column}", text, meanings, hint)
