"""Who tasted what: the person and the product, by their names or by how they cross."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from tdscore.data import name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, series_shape
from tdscore.readers.plan import how_to_name
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.evidence import POSSIBLE, SURE, effect_of
from tdscore.readers.proposals.repeats import KEY_USES, candidates, crossing, place_repeats

_FEWEST_SURE_PEOPLE = 6
_MOST_CHOICES = 8
_NO_PERSON = "None: the ratings are anonymous"
_NO_PRODUCT = "None: there is one product"


def find_key(draft: Draft, within: Sequence[str] | None = ()) -> None:
    """Place the person, product, replicate, session and conditions among the free columns.

    Place the times, attributes and scores first. `within` are the columns that tell one tasting's
    rows apart, such as the attribute of a matrix; None says that nothing does, as with clicks.
    Doubts go to `draft.doubts`.
    """
    take_named_key(draft)
    if draft.is_open("panelist") and draft.is_open("product"):
        _find_either(draft, within)
    if draft.is_open("product"):
        _find_product(draft, within)
    if draft.is_open("panelist"):
        _find_person(draft, within)
    place_repeats(draft, within)


def take_named_key(draft: Draft) -> None:
    """Place the key columns that a header, or the products of other files, make plain."""
    profile = draft.profile
    draft.uses |= {c: "unused" for c in draft.free if roles.role_of(c) in draft.said.absent}
    draft.take_named("replicate", "session", "condition")
    if draft.is_open("panelist") and (people := draft.named("panelist")):
        # Two people may share a name, but never a code.
        person = max(people, key=lambda c: (profile[c].n_levels, "name" not in name_key(c)))
        draft.uses[person] = "panelist"
    if not draft.is_open("product"):
        return
    named = [c for c in draft.named("product") if profile[c].n_levels > 1 or len(draft.table) == 1]
    worded = [column for column in draft.free if not profile[column].is_numeric]
    known = [c for c in (*named, *worded) if names_products(draft, profile[c].filled_words)]
    if known:
        draft.uses[known[0]] = "product"
    elif named:
        first = min(named, key=lambda column: profile[column].is_numeric)
        draft.uses[_names_behind(draft, first)] = "product"


def names_products(draft: Draft, names: Sequence[str]) -> bool:
    """Whether most of the names are products of other files."""
    known = set(map(name_key, draft.products))
    if not known or not 1 < len(names) < 2 * len(known) + 1:
        return False
    return 2 * sum(name_key(name) in known for name in names) > len(names)


def crossed_pair(draft: Draft, within: Sequence[str] | None = ()) -> tuple[str, str] | None:
    """Return two free columns that cross as people and products do, the likelier person first."""
    profile, given = draft.profile, [*draft.having(*KEY_USES), *(within or ())]
    found = {}
    for one, other in combinations(candidates(draft)[:15], 2):
        pair = sorted((one, other), key=lambda c: (_is_id(c), profile[c].n_levels), reverse=True)
        chance = crossing(draft, [*given, pair[0]], pair[1], within)
        n_worded = sum(not profile[column].is_numeric for column in pair)
        tells_apart = profile.n_groups([*given, *pair]) == len(draft.table)
        if chance < ((SURE, POSSIBLE, 0.9)[n_worded] if tells_apart else SURE / 10):
            found[pair[0], pair[1]] = (_is_id(pair[0]), n_worded, profile.n_groups(pair), -chance)
    return max(found, key=found.__getitem__, default=None)


def _is_id(column: str) -> bool:
    return only_mentions(column, "person")


def _names_behind(draft: Draft, product: str) -> str:
    """Names that match a column of numbers, or are nested in it, are the products."""
    profile = draft.profile
    if not profile[product].is_numeric:
        return product
    for column in candidates(draft):
        own = profile[column]
        repeats = 3 * own.n_levels <= len(draft.table) and own.n_filled == len(draft.table)
        if own.is_numeric or not repeats or not profile.fixes([column], product):
            continue
        person = draft.column("panelist")
        if person is None or not profile.fixes([column], person):
            return column
    return product


def _find_either(draft: Draft, within: Sequence[str] | None) -> None:
    """Nothing in a crossing says which side is the people, unless one is headed "id"."""
    if not (pair := crossed_pair(draft, within)):
        return
    person, product = pair
    if _is_id(person):
        draft.uses[person] = "panelist"
    else:
        apart = [c for c in candidates(draft) if not any(draft.profile.fixes([p], c) for p in pair)]
        ranked = sorted([product, person, *apart], key=lambda c: not _has_product_names(draft, c))
        _ask(draft, "product", [*ranked, *candidates(draft)])
        _find_person(draft, within, is_in_doubt=True)


def _has_product_names(draft: Draft, column: str) -> bool:
    """People and replicates tend to be numbered, and products named."""
    own = draft.profile[column]
    words = own.filled_words
    are_attributes = 3 * sum(mentions(word, "attribute") for word in words) >= len(words)
    return not (own.is_numeric or series_shape(words) or are_attributes) and own.n_levels > 2


def _find_product(draft: Draft, within: Sequence[str] | None) -> None:
    profile, given = draft.profile, [*draft.having(*KEY_USES), *(within or ())]
    person = draft.column("panelist")
    options = [c for c in candidates(draft, codes=True) if not mentions(c, "order")]
    if person and profile[person].n_levels > 1 and not profile[person].is_unique:
        options = [column for column in options if not profile.fixes([person], column)]
    chances = {column: crossing(draft, given, column, within) for column in options}
    worded = [column for column in options if not profile[column].is_numeric]
    plausible = [c for c in options if c in worded or chances[c] < 0.1 or _is_balanced(draft, c)]
    measures = [column for column in draft.free if profile[column].is_numeric]

    def likelihood(column: str) -> tuple[bool, bool, bool, bool, float]:
        is_other = mentions(column, "condition") or mentions(column, "replicate")
        size = (
            profile[column].n_levels if column in worded else effect_of(profile, column, measures)
        )
        is_crossed = chances[column] < 0.5
        return mentions(column, "product"), not is_other, is_crossed, column in worded, size

    ranked = sorted(plausible, key=likelihood, reverse=True)
    if not ranked and person and profile.n_groups(given) < len(draft.table):
        # Each product was tasted once only.
        unique = [c for c in draft.free if profile[c].is_unique]
        ranked = [c for c in unique if profile[c].is_three_digit or not profile[c].is_numeric]
        chances |= dict.fromkeys(ranked, 1.0)
    if not ranked:
        draft.take_named("product")  # A constant column names the one product.
        return
    best = ranked[0]
    # A column that groups the products, or renames them, is no rival to them.
    rivals = [
        column
        for column in ranked[1:]
        if column in worded
        and likelihood(column)[:3] == likelihood(best)[:3]
        and not profile.fixes([best], column)
    ]
    is_plain = best in worded and likelihood(best)[1] and not rivals
    if is_plain and person and chances[best] < 0.5:
        draft.uses[best] = "product"
    else:
        _ask(draft, "product", ranked, none_first=bool(person) and _is_one_product(draft, chances))


def _is_one_product(draft: Draft, chances: dict[str, float]) -> bool:
    return bool(draft.named("product")) and min(chances.values()) == 1


def _is_balanced(draft: Draft, column: str) -> bool:
    counts = draft.profile[column].counts
    return bool(counts.min() >= max(0.9 * counts.max(), 3)) or mentions(column, "product")


def _find_person(draft: Draft, within: Sequence[str] | None, is_in_doubt: bool = False) -> None:
    profile, given = draft.profile, [*draft.having(*KEY_USES), *(within or ())]
    if profile.n_groups(given) == len(draft.table):
        return
    product = draft.column("product")
    options = [
        column
        for column in candidates(draft, codes=True)
        if not (product and (profile.fixes([product], column) or profile.fixes([column], product)))
        and not any(mentions(column, topic) for topic in ("order", "condition", "descriptor"))
    ]
    chances = {column: crossing(draft, given, column, within) for column in options}
    crossed = [c for c in options if _is_id(c) or _may_be_people(draft, given, c, chances[c])]
    crossed.sort(
        key=lambda c: (_is_id(c), profile[c].n_levels, not profile[c].is_numeric), reverse=True
    )
    if crossed:
        best = crossed[0]
        is_sure = chances[best] < SURE and profile[best].n_levels >= _FEWEST_SURE_PEOPLE
        if _is_id(best) or (is_sure and not is_in_doubt and not mentions(best, "replicate")):
            draft.uses[best] = "panelist"
        else:
            _ask(draft, "panelist", crossed, none_first=mentions(best, "replicate"))
    elif worded := [c for c in options if not profile[c].is_numeric and profile[c].n_levels > 2]:
        _ask(draft, "panelist", worded, none_first=True)


def _may_be_people(draft: Draft, given: Sequence[str], column: str, chance: float) -> bool:
    own = draft.profile[column]
    if not own.is_numeric:
        return chance < 1
    n_cells = draft.profile.n_groups(given) * own.n_levels
    fills_the_design = n_cells == draft.profile.n_groups([*given, column]) == len(draft.table)
    is_even = own.n_levels > 3 and own.counts.min() >= max(0.9 * own.counts.max(), 4)
    return chance < 0.02 or fills_the_design or is_even


def _ask(draft: Draft, role: str, ranked: Sequence[str], none_first: bool = False) -> None:
    columns = list(dict.fromkeys(ranked))[:_MOST_CHOICES]
    none = _NO_PERSON if role == "panelist" else _NO_PRODUCT
    text = (
        f"Which column says {'who tasted' if role == 'panelist' else 'which product was tasted'}?"
    )
    choices = [none, *columns] if none_first else [*columns, none]
    answer = draft.doubts.ask(role, text, choices, how_to_name(role, columns[0]))
    if answer == none:
        draft.said = replace(draft.said, absent=(*draft.said.absent, role))
    else:
        draft.uses[answer] = role
