"""A survey: a row per person, and a block of columns per product."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from tdscore.data import listing, require
from tdscore.readers import roles
from tdscore.readers.hints import mentions, splits
from tdscore.readers.plan import MEASURES
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.key import names_products
from tdscore.readers.proposals.measures import type_measures
from tdscore.readers.proposals.placing import aside_use
from tdscore.readers.reshaping import PERSON, PRODUCT, stacked

Parts = dict[str, tuple[str, str]]
_MOST_COLUMNS = 5000


@dataclass(frozen=True)
class Blocks:
    """`parts` maps columns to their product and question, which `is_plain` if no doubt is left."""

    parts: Parts
    is_plain: bool


def find_blocks(draft: Draft) -> Blocks | None:
    """Find headers that repeat, whole or in part, as questions do from product to product."""
    headers = {c: text for c, text in draft.table.headers.items() if text}
    headers = {c: t for c, t in headers.items() if draft.uses.get(c) not in ("panelist", "unused")}
    if len(headers) > _MOST_COLUMNS:
        return None
    if repeated := _repeated(draft, headers):
        return Blocks(repeated, any(_is_question(question) for _, question in repeated.values()))
    halves = {column: splits(text) for column, text in headers.items()}
    parts = _largest_grid(draft, halves) or _one_question(draft, halves)
    if not parts:
        return None
    sides = [list(dict.fromkeys(side)) for side in zip(*parts.values(), strict=True)]
    known = [names_products(draft, side) for side in sides]
    asked = [sum(map(_is_question, side)) / len(side) for side in sides]
    if known[0] != known[1]:
        is_swapped, is_plain = known[1], True
    elif asked[0] != asked[1]:
        is_swapped, is_plain = asked[0] > asked[1], min(asked) < 0.25 * max(asked) + 0.1
    else:
        is_swapped, is_plain = _n_runs(parts, 1) < _n_runs(parts, 0), False
    side = 1 if is_swapped else 0
    products = set(sides[side])
    # A question may be asked of only some products.
    extra = {c: pair for c, pairs in halves.items() for pair in pairs if pair[side] in products}
    every = {c: (extra | parts)[c] for c in headers if c in parts or (is_plain and c in extra)}
    return Blocks(_swapped(every) if is_swapped else every, is_plain)


def _is_question(part: str) -> bool:
    return roles.is_liking(part) or any(mentions(part, t) for t in ("attribute", "rating", "jar"))


def _swapped(parts: Parts) -> Parts:
    return {column: (second, first) for column, (first, second) in parts.items()}


def _n_runs(parts: Parts, side: int) -> int:
    return sum(1 for _ in groupby(pair[side] for pair in parts.values()))


def _repeated(draft: Draft, headers: dict[str, str]) -> Parts:
    """A form asks the same questions, in the same words, of each product in turn."""
    columns = defaultdict(list)
    for column, text in headers.items():
        columns[text].append(column)
    n_blocks = max(map(len, columns.values()), default=0)
    parts = {
        column: (f"Product {number}", text)
        for text, own in columns.items()
        if len(own) == n_blocks > 1
        for number, column in enumerate(own, 1)
    }
    has_answers = any(draft.profile[column].holds_answers for column in parts)
    return parts if has_answers and 3 * len(parts) >= len(headers) else {}


def _largest_grid(draft: Draft, halves: dict[str, list[tuple[str, str]]]) -> Parts:
    """Find the most columns of answers in which some beginnings all have the same endings."""
    endings: dict[str, dict[str, str]] = defaultdict(dict)
    for column, pairs in halves.items():
        for first, second in pairs:
            endings[first][second] = column
    n_beginnings: dict[str, int] = defaultdict(int)
    for second in (second for own in endings.values() for second in own):
        n_beginnings[second] += 1
    alike = defaultdict(list)
    for first, own in endings.items():
        alike[frozenset(second for second in own if n_beginnings[second] > 1)].append(first)
    order = {column: position for position, column in enumerate(halves)}
    grids = []
    for seconds, firsts in alike.items():
        if len(seconds) > 1 and len(firsts) > 1:
            grid = {endings[a][b]: (a, b) for a in firsts for b in seconds}
            grids.append(dict(sorted(grid.items(), key=lambda item: order[item[0]])))

    def merit(grid: Parts) -> tuple[int, int, int]:
        n_answers = sum(draft.profile[column].holds_answers for column in grid)
        n_names = [len({pair[side] for pair in grid.values()}) for side in (0, 1)]
        n_breaks = min(_n_runs(grid, side) - n_names[side] for side in (0, 1))
        return n_answers, -n_breaks, _n_marked(grid)

    best = max(grids, key=merit, default={})
    return best if best and merit(best)[0] > 1 else {}


def _n_marked(grid: Parts) -> int:
    """Count the cuts made at a mark such as " - ", which parts a header more than a space does."""
    return sum(
        len(column[column.find(first) + len(first) : column.rfind(second)].replace(" ", "", 1))
        for column, (first, second) in grid.items()
    )


def _one_question(draft: Draft, halves: dict[str, list[tuple[str, str]]]) -> Parts:
    """Find "Liking A", "Liking B" and so on."""
    found: dict[tuple[int, str], Parts] = defaultdict(dict)
    for column, pairs in halves.items():
        for pair in pairs if draft.profile[column].is_numeric else ():
            for side in (0, 1):
                is_asked = roles.is_liking(pair[side]) or mentions(pair[side], "rating")
                if is_asked and not _is_question(pair[1 - side]):
                    found[side, pair[side]][column] = pair
    best = max(found, key=lambda key: (len(found[key]), len(key[1])), default=None)
    return found[best] if best and len(found[best]) > 1 else {}


def propose_survey(draft: Draft, blocks: Blocks | None, label: str | None) -> None:
    """`label` is the column that names the people, if one does."""
    remedy = "Head the columns as “Product A - Liking”, or choose another layout."
    require(blocks, f"No part of the headers repeats from product to product. {remedy}")
    assert blocks is not None
    if label and label not in blocks.parts:
        draft.uses[label] = "panelist"
    parts = blocks.parts if blocks.is_plain else _ask_side(draft, blocks.parts)
    if draft.said.values is not None:
        parts = {column: pair for column, pair in parts.items() if column in draft.said.values}
    draft.blocks = parts
    uses = _type_questions(draft, parts)
    for column, (_, question) in parts.items():
        if draft.said.uses.get(column) != "unused":
            draft.uses[column] = uses.get(question, "unused")
    for column in draft.free:
        draft.uses[column] = aside_use(draft, column) or "descriptor"


def _ask_side(draft: Draft, parts: Parts) -> Parts:
    def products(own: Iterable[tuple[str, str]]) -> str:
        return listing(dict.fromkeys(product for product, _ in own))

    meanings = {products(own.values()): own for own in (parts, _swapped(parts))}
    return draft.doubts.choose("blocks", "Which are the products?", meanings)


def _type_questions(draft: Draft, parts: Parts) -> dict[str, str]:
    """Type each question on its answers about all the products. One column's use is its block's."""
    table = stacked(draft.table, parts, None)
    uses = {PERSON: "panelist", PRODUCT: "product"}
    uses |= {
        parts[column][1]: use
        for column, use in draft.said.uses.items()
        if column in parts and use in (*MEASURES, "product")
    }
    whole = replace(draft, table=table, uses=uses)
    for question in whole.free:
        own = whole.profile[question]
        is_code = own.is_three_digit and not _is_question(question)
        if roles.role_of(question) == "product" or (is_code and not _has_product(whole.uses)):
            uses[question] = "product"
        elif use := aside_use(whole, question):
            uses[question] = use
    type_measures(whole)
    return whole.uses


def _has_product(uses: dict[str, str]) -> bool:
    return any(use == "product" for column, use in uses.items() if column != PRODUCT)
