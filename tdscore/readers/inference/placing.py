"""Place the columns beside the key by what they depend on. What is free to vary is a measure."""

import numpy as np

from tdscore.data import listing, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, splits
from tdscore.readers.inference.candidate import REPEATS, Candidate
from tdscore.readers.inference.dependence import chance_of_constancy, chance_of_order, effect_of
from tdscore.readers.inference.names import is_sensory
from tdscore.readers.inference.weights import CLEAR_EFFECT, POSSIBLE, SURE, TOP_OF_ANY_SCALE
from tdscore.readers.plan import MEASURES

_TIMES = ("time", "start", "stop", "duration")
_FEWEST_TO_COUNT = 8
_MOST_ANSWERS_IN_WORDS = 9


def place_others(reading: Candidate) -> None:
    """Give a use to each free column that holds no results."""
    for step in (aside_use, _fixed_use, _order_use, _off_scale_use):
        listed = reading.corrections.values or ()
        found = {column: step(reading, column) for column in reading.free if column not in listed}
        reading.uses |= {column: use for column, use in found.items() if use}


def aside_use(reading: Candidate, column: str) -> str | None:
    """Return the use of a column that is empty, numbers the rows, or is named as no result."""
    own, header = reading.profile[column], reading.table.headers[column]
    role = roles.role_of(header)
    if role in ("panelist", "product") and own.n_filled:
        return "alias"
    is_counter = own.is_whole and own.is_unique and len(own.level) >= _FEWEST_TO_COUNT
    if not own.n_filled or own.is_dated or (is_counter and np.ptp(own.scale) == own.n_levels - 1):
        return "unused"
    if own.is_whole and mentions(header, "order") and not is_sensory(header.split("_")[-1]):
        return "order"
    if own.is_jar_words or (not header and own.is_numeric and column != reading.table.columns[0]):
        return None  # Scores that have lost their header are refused, and not dropped.
    if roles.is_bookkeeping(header) and not (len(header) == 1 and own.is_measured):
        return "order" if order_chance(reading, column) < POSSIBLE else "unused"
    # A panel may score the onset of a taste, or the flavour of dates.
    may_be_scored = own.is_measured or role in ("score", "date", *_TIMES)
    if role and not (own.is_numeric and may_be_scored):
        return "unused"
    return "unused" if _is_an_ideal(reading, header) else None


def _is_an_ideal(reading: Candidate, header: str) -> bool:
    """Return whether a header asks a question again for the ideal product."""
    if not mentions(header, "ideal"):
        return False
    asked = set(map(name_key, reading.table.columns))
    halves = (pair for both in splits(header) for pair in (both, both[::-1]))
    return any(only_mentions(tag, "ideal") and name_key(rest) in asked for tag, rest in halves)


def _fixed_use(reading: Candidate, column: str) -> str | None:
    profile, own = reading.profile, reading.profile[column]
    person, product = reading.column("panelist"), reading.column("product")
    if person and mentions(column, "demographic"):
        return "descriptor"
    if own.is_constant and not own.holds_answers:
        return "unused"
    for by, use, noun in ((person, "descriptor", "person"), (product, "factor", "product")):
        if by is None or profile[by].is_constant:
            continue
        is_named, is_unique = mentions(column, use), profile[by].is_unique
        is_fixed = is_unique or profile.fixes([by], column)
        chance = 1.0 if is_unique else chance_of_constancy(profile, [by], column)
        if not own.holds_answers or (own.is_graded and is_fixed):
            if chance < 1 or is_fixed:
                is_name = profile[by].n_levels == own.n_levels > 2 and not is_unique
                return "alias" if is_name and by == person and not is_named else use
        elif (only_mentions(column, use) and is_fixed) or (is_named and chance < 1):
            return use
        elif chance < POSSIBLE and not _may_be_a_result(reading, column, by, chance):
            if own.is_three_digit and by == product:
                return "alias"
            text = f"“{column}” is the same on all of a {noun}'s rows. What does it hold?"
            measure = "cata" if own.is_ticks else "intensity"
            return use if chance < SURE else reading.ask_use(column, text, [use, measure])
    return None


def _may_be_a_result(reading: Candidate, column: str, by: str, chance: float) -> bool:
    """Everyone may tick one term for one product, but nobody scores a dose to the decimal."""
    profile, own = reading.profile, reading.profile[column]
    answers = [c for c in (*reading.free, *reading.having("score")) if profile[c].holds_answers]
    varied = (c for c in answers if c != column and not profile.fixes([by], c))
    if own.is_ticks and reading.uses[by] == "product":
        return any(profile[c].is_ticks for c in answers if c != column) or not any(varied)
    is_asked = is_sensory(column) or own.is_jar_words
    is_plain = chance < SURE**2 and profile.fixes([by], column) and not own.is_jar_words
    is_plain &= reading.uses[by] == "panelist" or not roles.is_hedonic(column)
    return next(varied, None) is None or (is_asked and not is_plain)


def order_chance(reading: Candidate, column: str) -> float:
    person, profile = reading.having("panelist"), reading.profile
    if not person or not profile[column].is_whole or profile[person[0]].is_unique:
        return 1.0
    within = reading.having("attribute")
    sessions = ([*person, *within], [*person, *within, *reading.having(*REPEATS)])
    return min(chance_of_order(profile, given, column) for given in sessions)


def _order_use(reading: Candidate, column: str) -> str | None:
    """Tell a serving order from ranks, which also run from 1 but go with the product."""
    if is_sensory(column) or len(reading.numeric) + len(reading.having("score")) < 2:
        return None
    if (chance := order_chance(reading, column)) >= POSSIBLE:
        return None
    product = reading.column("product")
    is_rank = product and effect_of(reading.profile, product, [column]) > 2 * CLEAR_EFFECT
    if chance < SURE and not is_rank:
        return "order"
    text = f"“{column}” numbers each person's tastings from 1. What does it hold?"
    return reading.ask_use(column, text, ["order", "intensity"])


def _off_scale_use(reading: Candidate, column: str) -> str | None:
    """Return the use of a column that is not on the scale, such as codes or a constant."""
    profile, own = reading.profile, reading.profile[column]
    scores = [c for c in (*reading.numeric, *reading.having("score")) if c != column]
    tops = [profile[c].points[-1] for c in scores[:40] if profile[c].is_numeric]
    if not own.is_numeric or not tops or roles.is_hedonic(column):
        return None
    top = max(float(np.median(tops)), 5)
    is_far = own.points[-1] > max(2 * top, 15) and np.nanmedian(own.values) > max(2 * top, 15)
    if is_far and own.is_whole and own.points[0] > 100 >= top:
        return "alias"
    is_coarse = own.is_whole and own.n_levels <= 3 and own.scale[0] > 0
    is_coarse = is_coarse and all(profile[other].is_measured for other in scores[:40])
    if own.n_levels == 1 and len(own.level) >= _FEWEST_TO_COUNT and own.scale[0] != 0:
        if is_far:
            return "unused"
        is_a_term = own.is_ticks and any(
            profile[c].is_ticks and profile[c].n_levels > 1 for c in scores
        )
        if own.filled.all() and not (is_sensory(column) or is_a_term):
            text = f"“{column}” is {own.filled_words[0]} on every row. What does it hold?"
            return reading.ask_use(column, text, ["unused", "intensity"])
    elif (is_far or is_coarse or only_mentions(column, "instrument")) and not is_sensory(column):
        text = f"“{column}” ({listing(own.filled_words[:3])}) is unlike the scores. What is it?"
        return reading.ask_use(column, text, ["unused", "intensity"])
    return None


def unexplained(reading: Candidate) -> list[str]:
    """Return the columns that vary as answers do, and that the reading has no use for."""
    profile = reading.profile
    return [
        column
        for column in reading.free
        if not profile[column].is_constant
        and (profile[column].holds_answers or profile[column].n_levels <= _MOST_ANSWERS_IN_WORDS)
        and not (reading.having("time", "start") and _is_a_time(column))
        and 2 * profile[column].n_filled > len(reading.table)
        and not aside_use(reading, column)
    ]


def _is_a_time(column: str) -> bool:
    """Return whether a column gives the times again, standardised or for the whole trial."""
    return any(roles.role_of(half) in _TIMES for pair in splits(column) for half in pair)


def share_explained(reading: Candidate) -> float:
    """Return 1 where every column of answers has a use, and less for each that has none."""
    return 2 / (len(unexplained(reading)) + 2)


def weigh_columns(reading: Candidate, scores: list[str]) -> None:
    """Weigh how much of the table is explained, and whether the `scores` share a scale."""
    profile = reading.profile
    reading.weigh("columns are explained", share_explained(reading))
    for role in ("panelist", "product", "attribute"):
        named = [c for c in reading.table.columns if roles.role_of(c) == role]
        varied = [
            c for c in named if not profile[c].is_constant and c not in reading.corrections.uses
        ]
        is_unused = varied and not reading.having(role) and role not in reading.corrections.absent
        reading.weigh("named column is passed over", bool(is_unused))
    asked = [(reading.table.headers[c], reading.uses[c]) for c in reading.having(*MEASURES)]
    reading.weigh("named column is passed over", len(set(asked)) < len(asked))
    tops = np.array([np.abs(profile[c].points).max() for c in scores if profile[c].is_numeric])
    usual = max(float(np.median(tops)), 5) if len(tops) else 1
    on_scale = (tops <= min(3 * usual, TOP_OF_ANY_SCALE)).mean() if len(tops) else 1
    reading.weigh("scores share a scale", on_scale)
