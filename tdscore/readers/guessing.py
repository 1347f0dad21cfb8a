"""What kind of data a table holds, and in which layout."""

import re

import numpy as np

from tdscore.data import name_key
from tdscore.readers import roles
from tdscore.readers.numbers import parse_number
from tdscore.readers.table import Table


def time_columns(table: Table, columns: dict[str, str]) -> list[str]:
    taken = set(columns.values())
    return [c for c, text in table.headers.items() if c not in taken and roles.time_header(text)]


def score_columns(table: Table, columns: dict[str, str]) -> list[str]:
    """Columns with no role that hold mostly numbers, and are not known to be something else."""
    taken = set(columns.values())
    return [
        column
        for column, text in table.headers.items()
        if column not in taken
        and not roles.is_never_a_score(text)
        and table.numeric_share(column) >= 0.5
    ]


def guess_kind(table: Table, columns: dict[str, str], title: str) -> str:
    """`columns` holds every role that a header names. `title` is the sheet's or file's name."""
    both_named = "product" in columns and "panelist" in columns
    moments = time_columns(table, columns)
    if len(moments) >= 3 and (both_named or "attribute" in columns):
        if "attribute" in columns:
            return "tl" if _only_liking(table, columns["attribute"]) else "tds"
        middle = _numbers_in(table, moments)
        return "tl" if np.isfinite(middle).all() and (middle != 0).any() else "tds"
    if "time" in columns or "start" in columns:
        if "attribute" in columns and _is_timed(table, columns):
            return "tl" if _only_liking(table, columns["attribute"]) else "tds"
        if "attribute" not in columns and len(score_columns(table, columns)) <= 1:
            return "tl"
    if "attribute" in columns and "score" in columns:
        return "liking" if _only_liking(table, columns["attribute"]) else "qda"
    scores = [c for c in score_columns(table, columns) if not roles.is_descriptor(c)]
    if both_named:
        about_liking = sum(map(roles.is_liking, scores))
        single = len(scores) + ("score" in columns) == 1 and "experience" not in columns
        return "liking" if single or 2 * about_liking >= max(len(scores), 1) else "qda"
    if "panelist" in columns or roles.is_liking(title) or "consumer" in name_key(title):
        return "liking"
    if re.search("qda|sensory|profil|descripti", name_key(title)) or _labels_repeat(table, columns):
        return "qda"
    values = _numbers_in(table, scores)
    return "liking" if (values[np.isfinite(values)] % 1 == 0).all() else "qda"


def guess_layout(kind: str, table: Table, columns: dict[str, str]) -> str:
    """For a liking matrix this is only "matrix": which way round depends on the products."""
    if kind == "qda":
        return "long" if "attribute" in columns else "wide"
    if kind == "liking":
        return "long" if "product" in columns and "panelist" in columns else "matrix"
    if len(time_columns(table, columns)) >= 2:
        return "matrix" if kind == "tds" and "attribute" in columns else "slices"
    return "intervals" if "start" in columns and columns.keys() & {"stop", "duration"} else "clicks"


def _numbers_in(table: Table, columns: list[str]) -> np.ndarray:
    """The distinct filled cells of some columns, with NaN for those that are text."""
    words = table.words[table.words_in(table.block(columns)[:200])]
    return np.array([parse_number(word) for word in words if not table.is_blank(word)])


def _only_liking(table: Table, attribute: str) -> bool:
    named = {word for word in set(table.text(attribute)) if word and not roles.marker_of(word)}
    return bool(named) and all(map(roles.is_liking, named))


def _is_timed(table: Table, columns: dict[str, str]) -> bool:
    """Tell clicks from a long QDA export with time stamps, which has scores but no markers."""
    if "score" not in columns or "start" in columns or "duration" in columns:
        return True
    marked = table.text(columns["attribute"], roles.marker_of).any()
    switches = np.isin(_numbers_in(table, [columns["score"]]), [0, 1]).all()
    return bool(marked or switches or _only_liking(table, columns["attribute"]))


def _labels_repeat(table: Table, columns: dict[str, str]) -> bool:
    return len(set(table.text(columns.get("product", table.columns[0])))) < len(table)


def propose_temporal(draft) -> bool:  # type: ignore[no-untyped-def]
    """Stands in until `proposals.temporal.propose_temporal` exists."""
    from tdscore.readers.proposals.key import find_key

    draft.take_named(
        "panelist", "product", "attribute", "time", "start", "stop", "duration", "score"
    )
    named = {use: column for column, use in draft.uses.items()}
    draft.kind = draft.kind or guess_kind(draft.table, named, draft.title)
    if draft.kind not in ("tds", "tl", "tcata"):
        return False
    draft.layout = draft.layout or guess_layout(draft.kind, draft.table, named)
    if draft.layout in ("matrix", "slices"):
        draft.uses |= dict.fromkeys(time_columns(draft.table, named), "moment")
    find_key(draft, None)
    return True
