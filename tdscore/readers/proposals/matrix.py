"""A liking matrix: which of its lines are products or consumers, and which describe them."""

from collections.abc import Sequence

import numpy as np

from tdscore.data import FloatArray, name_key, require
from tdscore.readers.hints import mentions, only_mentions, series_shape, shape_of
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.placing import aside_use
from tdscore.readers.proposals.summaries import n_summaries
from tdscore.readers.scores import MISSING_CODES

_FEWEST_TO_SEE_A_SCALE = 10


def propose_matrix(draft: Draft, label: str | None) -> None:
    """`label` is the column that names the rows, if one does."""
    by_product = draft.layout == "products_in_rows"
    if label:
        draft.uses[label] = "product" if by_product else "panelist"
    describing = "factor" if by_product else "descriptor"
    known = set() if by_product else set(map(name_key, draft.products))
    if draft.said.values is not None:
        draft.uses |= {c: "liking" for c in draft.said.values if c not in draft.uses}
    else:
        for column in draft.free:
            is_score = draft.profile[column].is_numeric
            if name_key(column) in known and is_score:
                continue
            if (use := aside_use(draft, column)) and not _is_a_name(draft, column):
                draft.uses[column] = use
            elif not is_score or (by_product and only_mentions(column, "factor")):
                draft.uses[column] = describing
        _place_scores(draft, describing)
    for column in draft.free:
        draft.uses[column] = aside_use(draft, column) or describing
    scores = draft.having("liking")
    require(scores, "No column holds liking scores. Mark them in the table of columns (values=).")
    if label:
        _skip_other_rows(draft, label, scores)


def _is_a_name(draft: Draft, column: str) -> bool:
    """A product may be called Test or X, and a consumer may use each point of the scale once."""
    own, key = draft.profile[column], name_key(draft.table.headers[column])
    is_counter = own.is_unique and bool((np.diff(own.values) == 1).all()) and len(own.level) > 3
    is_word = key in ("test", "x", "trial", "block") or not any(map(str.isalpha, key))
    in_series = shape_of(column) == series_shape(draft.table.columns)
    return bool(key) and own.is_numeric and not is_counter and (is_word or in_series)


def _place_scores(draft: Draft, describing: str) -> None:
    columns = draft.free
    if not columns:
        return
    values = np.column_stack([draft.profile[column].values for column in columns])
    others = set() if describing == "factor" else _not_products(draft, columns, values.T)
    kept = [n for n, column in enumerate(columns) if column not in others]
    names = [columns[n] for n in kept]
    n_last = n_summaries(draft, values.T[kept], names)
    draft.uses |= dict.fromkeys(others, describing)
    draft.uses |= dict.fromkeys(names, "liking")
    draft.uses |= dict.fromkeys(names[len(names) - n_last :], "unused")


def _skip_other_rows(draft: Draft, label: str, scores: Sequence[str]) -> None:
    def lines() -> FloatArray:
        return np.column_stack([draft.profile[column].values for column in scores])

    values = lines()
    is_code = (values > 100) & (values < 1000) & (values % 1 == 0) & (values != 999)
    if np.isfinite(values).any() and np.nanmedian(values) <= 100:
        draft.skip(is_code.all(axis=1), "Rows of product codes")
    if draft.layout == "products_in_rows":
        names = list(draft.table.text(label))
        others = _not_products(draft, names, lines())
        draft.skip(np.isin(names, list(others)), "Rows that describe the consumers")


def _not_products(draft: Draft, names: Sequence[str], lines: FloatArray) -> set[str]:
    """Return the lines that describe the consumers. Where name and values disagree, ask."""
    known, shape = set(map(name_key, draft.products)), series_shape(names)
    scores = {
        name: np.unique(line[np.isfinite(line) & ~np.isin(line, MISSING_CODES)], return_counts=True)
        for name, line in zip(names, lines, strict=True)
    }
    unnamed = [n for n in names if len(scores[n][0]) and not mentions(n, "descriptor")]
    surest = [name for name in unnamed if name_key(name) in known] or unnamed
    if not surest:
        return set()
    top = float(np.quantile([scores[name][0][-1] for name in surest], 0.5, method="higher"))
    others, doubtful = set(), {}
    for name, (points, counts) in scores.items():
        if name_key(name) in known or not len(points) or mentions(name, "summary"):
            continue
        is_many = counts.sum() >= _FEWEST_TO_SEE_A_SCALE
        is_far = counts[points > max(1.5 * top, 10)].sum() > counts.sum() / 2
        is_narrow = is_many and points[-1] <= 0.6 * top and not points[-1] % 1
        is_named = mentions(name, "descriptor")
        is_plain = name.startswith("_") or only_mentions(name, "descriptor")
        if is_far or is_plain or (is_named and is_narrow):
            others.add(name)
        elif is_named or (is_narrow and shape_of(name) != shape):
            doubtful[name] = is_many and (is_named or len(points) <= 2 or bool(shape or known))
    return others | {name for name, likely in doubtful.items() if _describes(draft, name, likely)}


def _describes(draft: Draft, name: str, is_likely: bool) -> bool:
    meanings = {"It describes the consumers": True, "It is a product": False}
    order = meanings if is_likely else dict(reversed(meanings.items()))
    text = f"Is “{name}” a product, or does it describe the consumers?"
    hint = "List the columns of scores with values=, or answer with read_files(ask=…)."
    return draft.doubts.choose(f"product or descriptor:{name}", text, order, hint)
