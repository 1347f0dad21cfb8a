"""What a row stands for: a tasting, a score, a person, a product, or a piece of information."""

import re
from collections.abc import Sequence

import numpy as np

from tdscore.data import listing, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, series_shape
from tdscore.readers.plan import STATIC_LAYOUTS
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.key import crossed_pair, names_products
from tdscore.readers.proposals.placing import aside_use
from tdscore.readers.proposals.profile import Column
from tdscore.readers.proposals.repeats import KEY_USES
from tdscore.readers.proposals.survey import Blocks

_FEWEST_CONSUMERS = 15
_STAMP = re.compile(r"\d:\d\d")


def row_label(draft: Draft) -> str | None:
    """Return the column that names each row, if each row is one person or product."""
    profile = draft.profile
    for column in draft.having("panelist", "product", "attribute"):
        if _is_distinct(draft, column):
            return column
    unnamed = [column for column in draft.free if not draft.table.headers[column]]
    first = [c for c in draft.free[:3] if mentions(c, "person") or not profile[c].is_numeric]
    for column in (*first, *unnamed, *draft.free[:1]):
        own = profile[column]
        is_named = column in first or column in unnamed
        counts_up = own.is_whole and _numbers_the_rows(own)
        is_stamp = roles.role_of(column) in ("time", "date") or _STAMP.search(own.words[0])
        if _is_distinct(draft, column) and (is_named or counts_up) and not is_stamp:
            return column
    return None


def _numbers_the_rows(column: Column) -> bool:
    is_dense = np.ptp(column.scale) < 1.5 * column.n_levels and column.n_levels > 11
    return bool(is_dense or column.scale[0] > 100 or (np.diff(column.values) > 0).all())


def _is_distinct(draft: Draft, column: str) -> bool:
    """A row may be there twice by mistake."""
    return len(set(draft.profile[column].words) - {""}) >= 0.9 * len(draft.table)


def choose_layout(draft: Draft, label: str | None, blocks: Blocks | None) -> str:
    """The named key columns are placed by now."""
    person, product = draft.column("panelist"), draft.column("product")
    if _is_information(draft, label):
        return "information"
    if _has_attributes_in_rows(draft, label):
        return "attributes_in_rows"
    if draft.column("attribute"):
        return "long"
    if blocks and blocks.is_plain and product in (None, *blocks.parts) and _rows_are_people(draft):
        return "survey"
    repeats = [column for column in (person, product) if column and not _is_distinct(draft, column)]
    if repeats or (person and product) or draft.having("replicate", "session", "condition"):
        return "wide"
    scores = [c for c in draft.free if c != label and draft.profile[c].is_numeric]
    if not (person or product) and crossed_pair(draft) and not _has_known_headers(draft, scores):
        return "wide"
    if draft.kind in ("qda", "cata", "jar") or any(map(roles.is_liking, scores)):
        return "wide"
    if label is None and not _has_known_headers(draft, scores) and not blocks:
        has_groups = any(
            draft.profile[c].n_levels > 1
            and not draft.profile[c].is_numeric
            and not mentions(c, "descriptor")
            for c in draft.free
        )
        if has_groups or any(mentions(column, "attribute") for column in scores):
            return "wide"
        if not _says_liking(draft):
            return _ask(draft, ["consumers_in_rows"])
    likeliest, is_sure = _by_shape(draft, label, scores)
    may_be_survey = blocks is not None and likeliest == "consumers_in_rows"
    if may_be_survey and not (_says_liking(draft) or _has_known_headers(draft, scores)):
        assert blocks is not None
        is_mixed = len({draft.profile[c].is_ticks for c in blocks.parts}) > 1
        is_whole_grid = len(blocks.parts) >= 0.8 * len(scores) and len(blocks.parts) > 6
        return _ask(
            draft, ["survey", likeliest] if is_mixed or is_whole_grid else [likeliest, "survey"]
        )
    return likeliest if is_sure else _ask(draft, [likeliest, *(["survey"] if blocks else [])])


def product_columns(draft: Draft) -> list[str]:
    """Return the columns that may each hold a product's scores, beside a column of attributes."""
    numeric = [column for column in draft.free if draft.profile[column].is_numeric]
    return [
        c
        for c in numeric
        if not mentions(c, "summary") and (c.isdecimal() or not aside_use(draft, c))
    ]


def _has_attributes_in_rows(draft: Draft, label: str | None) -> bool:
    """A profile may be printed on its side, with a column for each product."""
    if draft.column("product") or draft.kind not in ("", "qda") or draft.having("score"):
        return False
    if not (draft.column("attribute") or label in draft.free) or draft.named("score"):
        return False
    products = [column for column in product_columns(draft) if column != label]
    if len(products) < 2 or 3 * sum(mentions(c, "attribute") for c in products) >= len(products):
        return False
    if draft.column("attribute"):
        return draft.profile.n_groups(draft.having("attribute", *KEY_USES)) == len(draft.table)
    names = draft.profile[str(label)].filled_words
    if 2 * sum(mentions(name, "attribute") for name in names) < len(names):
        return False
    if names_products(draft, names) or names_products(draft, products):
        return names_products(draft, products)
    meanings = {"Attributes, with a column per product": True, "Products": False}
    hint = 'Say so with layout="attributes_in_rows" or layout="wide".'
    return draft.doubts.choose("rows", f"What are {listing(names)}?", meanings, hint)


def _rows_are_people(draft: Draft) -> bool:
    person = draft.column("panelist")
    return _is_distinct(draft, person) if person else crossed_pair(draft) is None


def _says_liking(draft: Draft) -> bool:
    return draft.kind == "liking" or roles.is_liking(draft.title)


def _has_known_headers(draft: Draft, scores: Sequence[str]) -> bool:
    known = set(map(name_key, draft.products))
    return 2 * sum(name_key(column) in known for column in scores) > max(len(known), 2)


def _is_information(draft: Draft, label: str | None) -> bool:
    if draft.kind:
        return draft.kind == "information"
    if label is None or len(draft.having("panelist", "product", "attribute")) > 1:
        return False
    others = [column for column in draft.free if column != label]
    topic = "descriptor" if label == draft.column("panelist") else "factor"
    answers = [c for c in others if draft.profile[c].holds_answers and not mentions(c, topic)]
    if any(mentions(column, "modality") for column in others):
        return True
    is_titled = mentions(draft.title, "information") and not any(map(roles.is_liking, answers))
    if answers and is_titled and topic == "factor":
        meanings = {"Information on the products": True, "Sensory scores": False}
        return draft.doubts.choose("information", f"What do {listing(answers)} hold?", meanings)
    return bool(others) and not answers


def _by_shape(draft: Draft, label: str | None, scores: Sequence[str]) -> tuple[str, bool]:
    """With a row per person or product, return the likeliest layout and whether it is sure."""
    names = draft.profile[label].filled_words if label else []
    is_whole = sum(draft.profile[c].is_whole for c in scores) >= 0.6 * len(scores)
    n_attributes = sum(mentions(column, "attribute") for column in scores)
    are_attributes = draft.kind != "liking" and 3 * n_attributes >= len(scores) > 0
    n_rows, n_columns = len(draft.table), len(scores)
    is_series = series_shape(scores) is not None
    by_rows, by_columns = (_likeness(draft, axis) for axis in (names, scores))
    if by_columns > max(by_rows, 0.3):
        return "consumers_in_rows", True
    if label and (label == draft.column("panelist") or only_mentions(label, "consumer")):
        return ("wide", False) if are_attributes else ("consumers_in_rows", True)
    are_products = bool(label) and (
        label == draft.column("product") or names_products(draft, names)
    )
    if are_attributes:
        return "wide", True
    if not (is_whole or _says_liking(draft)):
        if is_series and n_columns >= 2 * _FEWEST_CONSUMERS:
            return "products_in_rows", False
        is_long = n_rows >= 2 * _FEWEST_CONSUMERS and not are_products
        return ("consumers_in_rows", False) if is_long else ("wide", n_columns > 1)
    if are_products:
        is_many = is_series and n_columns >= _FEWEST_CONSUMERS
        if _says_liking(draft) or is_many:
            return "products_in_rows", True
        return (
            ("products_in_rows", False) if is_series else ("wide", mentions(draft.title, "profile"))
        )
    is_lopsided = max(n_rows, n_columns) >= 2 * min(n_rows, n_columns)
    is_clear = _says_liking(draft) or max(n_rows, n_columns) >= _FEWEST_CONSUMERS
    if n_rows < n_columns:
        is_liking = is_series or _says_liking(draft)
        return ("products_in_rows", is_lopsided and is_clear) if is_liking else ("wide", False)
    worded = [c for c in draft.free if c != label and not draft.profile[c].holds_answers]
    may_have_products = any(not mentions(column, "descriptor") for column in worded)
    is_people = _says_liking(draft) or (series_shape(names) is not None and not may_have_products)
    return "consumers_in_rows", is_lopsided and is_clear and is_people


def _likeness(draft: Draft, names: Sequence[str]) -> float:
    """Both axes may be numbered from 1, so what counts is the likeness of the whole sets."""
    own, known = set(map(name_key, names)), set(map(name_key, draft.products))
    return len(own & known) / max(len(own | known), 1)


def _ask(draft: Draft, likeliest: Sequence[str]) -> str:
    layouts = [*likeliest, "consumers_in_rows", "products_in_rows"]
    layouts += [] if draft.kind else ["wide", "information"]
    labels = STATIC_LAYOUTS | {"wide": "A column per attribute"}
    text = "How is this table laid out: are the products in rows or in columns?"
    hint = f'Say so with layout="{likeliest[0]}", or name the products with products=.'
    return draft.doubts.choose("layout", text, {labels[name]: name for name in layouts}, hint)
