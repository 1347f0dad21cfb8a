"""Who tasted what: the columns that may hold the people and the products."""

from collections.abc import Sequence
from itertools import product as pairs

import numpy as np

from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions
from tdscore.readers.inference.candidate import KEY, REPEATS, Candidate
from tdscore.readers.inference.dependence import chance_of_crossing
from tdscore.readers.inference.names import is_sensory, known_share, weigh_column
from tdscore.readers.inference.profile import Column
from tdscore.readers.inference.repeats import labels, place_repeats, take_named_repeats
from tdscore.readers.inference.weights import POSSIBLE, SURE

_MOST_OPTIONS, _MOST_KEYS, _REACH = 8, 8, 5.0
_LABELS = ("panelist", "product", "attribute")
_MOST_REPEATS = 5
_ANONYMOUS = 0.7  # How far tastings count as told apart where nobody is named.


def with_keys(base: Candidate, within: Sequence[str] = ()) -> list[Candidate]:
    """Return a reading for each likely pair of person and product, with its repeats placed.

    `within` are the columns that tell one tasting's rows apart, such as the attribute.
    """
    base = base.fork()
    take_named_repeats(base)
    found = []
    for person, product in pairs(_options(base, "panelist"), _options(base, "product")):
        if person is None or person != product:
            chosen = {"panelist": person, "product": product}
            reading = base.fork({column: role for role, column in chosen.items() if column})
            if _weigh_pair(reading, person, product, within):
                found.append(reading)
    # Of pairs that are alike, the one that tells most rows apart is tried first.
    found.sort(key=lambda own: (-round(own.score), -own.profile.n_groups(own.having(*KEY))))
    found = [reading for reading in found[:_MOST_KEYS] if reading.score > found[0].score - _REACH]
    for reading in found:
        place_repeats(reading, within)
        _weigh_repeats(reading, [c for c in reading.having(*REPEATS) if c not in base.uses], within)
    return found


def _weigh_repeats(reading: Candidate, found: list[str], within: Sequence[str]) -> None:
    """Weigh how well tastings are told apart. No header names the columns that are `found`."""
    profile = reading.profile
    pair = [c for c in reading.having("panelist", "product") if not profile[c].is_constant]
    finer = [*found, *(reading.named("product") if found else ())]
    is_coarse = any(
        profile.fixes([a], b) and not profile.fixes([b], a) for a, b in pairs(finer, pair)
    )
    reading.weigh("a finer column names them", is_coarse)
    untimed = [c for c in found if not (roles.role_of(c) or mentions(c, "calendar"))]
    reading.weigh("unnamed conditions", sum(reading.uses[c] == "condition" for c in untimed))
    reading.weigh("very many repeats", any(profile[c].n_levels > _MOST_REPEATS for c in untimed))
    n_tastings = profile.n_groups([*reading.having(*KEY, "date", "batch"), *within])
    least = 0 if reading.column("panelist") else _ANONYMOUS
    reading.weigh("tastings are told apart", max(n_tastings / len(reading.table), least))


def row_label(reading: Candidate) -> str | None:
    """Return the column that names each row, if one does. A row may be there twice by mistake."""
    profile, headers = reading.profile, reading.table.headers
    named = [c for role in _LABELS for c in reading.having(role) or reading.named(role)]
    hinted = [c for c in reading.free if only_mentions(c, "panelist") or not headers[c]]
    worded = [c for c in reading.free[:3] if not profile[c].holds_answers]
    counting = [c for c in reading.free[:1] if profile[c].is_whole and _counts(profile[c])]
    for column in [*named, *hinted, *worded, *counting]:
        is_distinct = len(set(profile[column].words) - {""}) >= 0.9 * len(reading.table)
        if is_distinct and not profile[column].is_dated:
            return column
    return None


def _counts(own: Column) -> bool:
    return bool(own.scale[0] > 100 or own.n_levels > 11 or (np.diff(own.values) > 0).all())


def _options(reading: Candidate, role: str) -> list[str | None]:
    """Return the columns that may have a role.

    A header that names the role leaves only the columns that say the same more fully.
    """
    if not reading.is_open(role):
        return [reading.column(role)]
    profile, named = reading.profile, reading.named(role)
    if role == "panelist" and named:
        # Two people may share a name, but never a code.
        return [max(named, key=lambda c: (profile[c].n_levels, "name" not in c.lower()))]
    varied = [column for column in named if not profile[column].is_constant]
    others = [c for c in labels(reading) if roles.role_of(c) not in ("panelist", "product")]
    if varied:
        others = [column for column in others if _says_more(reading, column, varied[0])]
    else:
        once = [c for c in reading.free[:4] if profile[c].is_unique and not profile[c].is_dated]
        once = [c for c in once if profile[c].is_three_digit or not profile[c].holds_answers]
        unique = (c for c in (row_label(reading), *once) if c in reading.free)
        others += [column for column in unique if not roles.role_of(column)]
    kept: list[str] = []
    for column in sorted([*varied, *others], key=lambda column: profile[column].is_numeric):
        is_alias = any(profile.fixes([column], c) and profile.fixes([c], column) for c in kept)
        if not is_alias and len(kept) < _MOST_OPTIONS:
            kept.append(column)
    return [*kept] if varied else [*kept, next(iter(named), None)]


def _says_more(reading: Candidate, column: str, product: str) -> bool:
    """Whether a column has known products, or the names behind the numbers of `product`."""
    profile, people = reading.profile, reading.having("panelist") or reading.named("panelist")
    if profile[column].is_numeric:
        return False
    is_behind = profile[product].is_numeric and profile.fixes([column], product)
    is_behind &= not any(profile.fixes([column], person) for person in people[:1])
    return is_behind or known_share(reading, profile[column].filled_words) > 0


def _weigh_pair(
    reading: Candidate, person: str | None, product: str | None, within: Sequence[str]
) -> bool:
    """Return False where a column of numbers is no more like a key than any scores are."""
    profile = reading.profile
    for role, column in (("panelist", person), ("product", product)):
        if column and role not in reading.names:
            weigh_column(reading, role, column)
    if product and profile[product].is_constant and len(reading.table) > 1:
        reading.weigh("header names the role", -0.8)
    given = [*reading.having(*REPEATS), *within]
    crossing = 0.0
    if person and product:
        chance = min(chance_of_crossing(profile, [person, *rest], product) for rest in (given, []))
        n_cells = profile.n_groups([person, product])
        is_full = n_cells == profile[person].n_levels * profile[product].n_levels
        is_full &= n_cells > max(profile[person].n_levels, profile[product].n_levels)
        crossing = 1.0 if chance < SURE else 0.6 if chance < POSSIBLE else 0.3 * is_full
        reading.weigh("people cross products", crossing)
        is_nested = any(
            profile.fixes([product], c) and not profile[c].is_constant
            for c in reading.having("replicate")
        )
        reading.weigh("replicate is part of the product", is_nested)
    for role, column in (("panelist", person), ("product", product)):
        if not column or role in reading.identified:
            continue
        own = profile[column]
        is_hinted = mentions(column, role) or not reading.table.headers[column]
        if own.is_numeric and not (is_hinted or own.is_unique or own.is_three_digit):
            is_alone = not (person and product) and own.is_even and not is_sensory(column)
            if not (crossing > 0.5 or (crossing and own.is_even) or is_alone):
                return False
            reading.weigh("header names another role", 0.25 * (crossing < 1))
    return True
