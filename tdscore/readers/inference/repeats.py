"""The rest of the key: what tells one person's tastings of a product apart."""

import re
from collections.abc import Sequence

import numpy as np

from tdscore.data import count, listing, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions
from tdscore.readers.inference.candidate import KEY, REPEATS, Candidate
from tdscore.readers.inference.dependence import chance_of_crossing, effect_of
from tdscore.readers.inference.names import is_sensory
from tdscore.readers.inference.weights import CLEAR_EFFECT, POSSIBLE, SURE

_REPLICATE_VALUE = re.compile(r"(r|rep\w*?|s|session|run|round)[_.-]?\d+|first|second|third")
_COUNTING_VALUE = re.compile(r"\D{0,8}\d+|\w")
_MOST_LEVELS = 60


def labels(reading: Candidate) -> list[str]:
    """Return the free columns that could be part of the key, the likeliest first."""
    profile, found = reading.profile, []
    for column in reading.free:
        own, header = profile[column], reading.table.headers[column]
        if own.is_constant or own.is_unique or own.n_filled < 0.9 * len(reading.table):
            continue
        is_result = is_sensory(header) or roles.role_of(header) in (
            "score",
            "experience",
            "quality",
        )
        is_result |= column in (reading.corrections.values or ()) or own.is_measured
        is_key = any(mentions(header, topic) for topic in ("replicate", "calendar"))
        is_key |= only_mentions(header, "panelist") or name_key(header).endswith("code")
        is_aside = bool(header) and roles.is_bookkeeping(header) and not is_key
        if not (is_aside or own.is_jar_words or own.is_dated or (own.is_numeric and is_result)):
            found.append(column)

    def unevenness(column: str) -> tuple[bool, float]:
        counts = profile[column].counts
        return profile[column].is_numeric, float(counts.std() / counts.mean())

    return sorted(found, key=unevenness)


def take_named_repeats(reading: Candidate) -> None:
    for role in REPEATS:
        named = [c for c in reading.named(role) if not reading.profile[c].is_measured]
        if named and reading.is_open(role):
            reading.uses[named[0]] = role


def place_repeats(reading: Candidate, within: Sequence[str]) -> None:
    """While tastings repeat, place the column that best tells them apart."""
    passed: set[str] = set()
    while column := _separating(reading, within, passed):
        passed.add(column)
        if use := _use_of(reading, column):
            reading.uses[column] = use
    for column in reading.free:
        own = reading.profile[column]
        is_period = only_mentions(column, "calendar") and not mentions(column, "replicate")
        if is_period and own.n_levels == 1 and own.filled.all():
            reading.uses[column] = "condition"  # The next file may have the next month.
    if date := reading.column("date"):
        _settle_date(reading, date, within)


def _separating(reading: Candidate, within: Sequence[str], passed: set[str]) -> str | None:
    profile, key = reading.profile, [*reading.having(*KEY), *within]
    if not key or profile.n_groups(key) == len(reading.table):
        return None
    most_rows, found = np.bincount(profile.groups(key)).max(), {}
    for column in labels(reading):
        own = profile[column]
        is_named = any(mentions(column, topic) for topic in ("condition", "calendar", "replicate"))
        is_named |= roles.role_of(column) == "time" and own.n_levels <= most_rows
        is_code = own.is_three_digit or (own.is_numeric and own.n_levels > most_rows)
        if column in passed or own.n_levels > _MOST_LEVELS or mentions(column, "order"):
            continue
        if (is_code and not is_named) or profile.fixes(key, column):
            continue
        chance = chance_of_crossing(profile, key, column)
        tells_all_apart = profile.n_groups([*key, column]) == len(reading.table)
        if own.is_numeric and not is_named:
            is_design = chance < (POSSIBLE if tells_all_apart else SURE / 10)
        else:
            is_design = chance < POSSIBLE or tells_all_apart or is_named
        if is_design:
            found[column] = (is_named, -chance, not own.is_numeric)
    return max(found, key=found.__getitem__, default=None)


def _use_of(reading: Candidate, column: str) -> str | None:
    """Return a column's use: a replicate if its name or values say so, else a condition."""
    own = reading.profile[column]
    keys = list(map(name_key, own.filled_words))
    repeat = next((role for role in ("replicate", "session") if reading.is_open(role)), None)
    counts_from_one = not own.is_numeric or own.scale[-1] == own.n_levels
    is_period = mentions(column, "calendar") and not (
        mentions(column, "replicate") and counts_from_one
    )
    if is_period or mentions(column, "condition") or roles.role_of(column) == "time":
        return "condition"
    if repeat and (mentions(column, "replicate") or all(map(_REPLICATE_VALUE.fullmatch, keys))):
        return repeat
    if not all(map(_COUNTING_VALUE.fullmatch, keys)):
        return "condition"
    has_gaps = own.is_numeric and np.ptp(own.scale) >= own.n_levels
    is_idle = reading.is_open("replicate") and not has_gaps and not _changes_scores(reading, column)
    # In one kind of scores, a mere count that leaves them as they are is their replicate.
    if is_idle and reading.corrections.kind and own.is_whole:
        return repeat
    return _ask(reading, column, repeat, is_replicate=is_idle)


def _settle_date(reading: Candidate, date: str, within: Sequence[str]) -> None:
    """Tell a review's date from a storage study's, on which a panel tastes the products again."""
    profile, key = reading.profile, [*reading.having(*KEY), *within]
    is_review = reading.having("batch", "experience") or date in reading.corrections.uses
    if is_review or profile[date].n_levels > _MOST_LEVELS or profile.fixes(key, date):
        return
    if profile.n_groups([*key, date]) >= 0.7 * profile.n_groups(key) * profile[date].n_levels:
        is_idle = not _changes_scores(reading, date) and profile[date].n_levels < 4
        if reading.corrections.kind:
            reading.uses[date] = "date" if is_idle else "condition"
        else:
            reading.uses[date] = _ask(reading, date, "date", is_replicate=is_idle) or "date"


def _changes_scores(reading: Candidate, column: str) -> bool:
    return effect_of(reading.profile, column, reading.numeric) >= CLEAR_EFFECT


def _ask(reading: Candidate, column: str, repeat: str | None, *, is_replicate: bool) -> str | None:
    words = reading.profile[column].filled_words
    condition = {"Conditions, to be kept apart": "condition"}
    replicate = {"Replicates of the same tasting": repeat} if repeat else {}
    meanings = {**replicate, **condition} if is_replicate else {**condition, **replicate}
    text = (
        f"“{column}” tells apart tastings of one product, with {count(len(words), 'value')}: "
        f"{listing(words, 4)}. What are they?"
    )
    hint = (
        f'Say so with columns={{"replicate": "{column}"}} or columns={{"condition": "{column}"}}.'
    )
    return reading.doubts.choose(f"repeats:{column}", text, {**meanings, "Neither": None}, hint)
