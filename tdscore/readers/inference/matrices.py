"""A liking matrix, either way round: which of its lines are products or consumers."""

from collections.abc import Iterator, Sequence

import numpy as np

from tdscore.data import FloatArray, name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, series_shape, shape_of
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.keys import row_label
from tdscore.readers.inference.names import stem_of, weigh_column, weigh_names
from tdscore.readers.inference.placing import aside_use, weigh_columns
from tdscore.readers.inference.summaries import n_summaries
from tdscore.readers.inference.weights import MANY_PEOPLE
from tdscore.readers.scores import MISSING_CODES, says_liking

_FEWEST_TO_SEE_A_SCALE = 10
_SHORTEST_HEDONIC, _LONGEST_HEDONIC = 7, 10


def consumers_in_rows(base: Candidate) -> Iterator[Candidate]:
    yield from _matrix(base.fork(layout="consumers_in_rows"), "panelist", "product")


def products_in_rows(base: Candidate) -> Iterator[Candidate]:
    yield from _matrix(base.fork(layout="products_in_rows"), "product", "panelist")


def lines_of(reading: Candidate, columns: Sequence[str]) -> FloatArray:
    return np.column_stack([reading.profile[column].values for column in columns])


def _matrix(reading: Candidate, down: str, across: str) -> Iterator[Candidate]:
    profile, is_said = reading.profile, bool(reading.corrections.layout)
    label = reading.column(down) or row_label(reading) or next(iter(reading.named(down)), None)
    keys = [c for role in (down, across) for c in reading.having(role) or reading.named(role)]
    repeats = any(0 < profile[c].n_levels < 0.6 * len(reading.table) for c in keys)
    is_headed = any(roles.is_hedonic(c) or profile[c].is_jar_words for c in reading.free)
    if not is_said and (repeats or is_headed or reading.having(across, "attribute", "score")):
        return
    if label:
        reading.uses[label] = down
    _place_columns(reading, "factor" if down == "product" else "descriptor")
    scores = reading.having("liking")
    if (down == "product" and not label) or len(scores) < (1 if is_said else 2):
        return
    if label:
        _skip_other_rows(reading, label, scores)
        weigh_column(reading, down, label)
    else:
        weigh_names(reading, down, [f"Row {row}" for row in reading.table.rows], "", "in rows")
    weigh_names(reading, across, scores, stem_of(scores), "in columns")
    values = lines_of(reading, scores)
    points = np.unique(values[np.isfinite(values) & ~np.isin(values, MISSING_CODES)])
    is_whole = len(points) > 2 and not (points % 1).any()
    is_named = roles.is_hedonic(reading.title) or says_liking(profile[scores[0]].filled_words)
    by_consumers = mentions(label or "", "consumer") or mentions(stem_of(scores), "consumer")
    by_consumers |= len(reading.names["panelist"][0]) >= MANY_PEOPLE and bool(reading.identified)
    is_hedonic = is_whole and points[0] >= 0 and _SHORTEST_HEDONIC <= points[-1] <= _LONGEST_HEDONIC
    reading.kind = "liking"
    reading.identified |= {"liking"} if is_named or (is_hedonic and by_consumers) else set()
    reading.weigh("title names the kind", is_named or reading.corrections.kind == "liking")
    reading.weigh("scores suit the kind", (is_whole + is_hedonic) / 2 - (not is_whole))
    reading.weigh("tastings are told apart")
    reading.weigh("people cross products", 0.3)
    if means := reading.having("intensity"):
        weigh_names(reading, "attribute", means, "", "")
    weigh_columns(reading, scores)
    yield reading


def _place_columns(reading: Candidate, describing: str) -> None:
    profile, known = reading.profile, set(map(name_key, reading.products))
    names = list(reading.corrections.values or ())
    for column in reading.free if reading.corrections.values is None else ():
        is_score = profile[column].is_numeric and not (
            describing == "factor" and only_mentions(column, "factor")
        )
        is_known = describing == "descriptor" and name_key(column) in known
        if is_score and (is_known or _is_a_name(reading, column) or not aside_use(reading, column)):
            names.append(column)
    if names and reading.corrections.values is None:
        if describing == "descriptor":
            others = _not_products(reading, names, lines_of(reading, names).T)
            names = [name for name in names if name not in others]
        elif series_shape(whole := [c for c in names if profile[c].is_whole]) and len(whole) > 2:
            # A table of products may have a panel's means beside the consumers' scores.
            means = [c for c in names if c not in whole and shape_of(c) != series_shape(whole)]
            reading.uses |= dict.fromkeys(means if len(means) > 2 else (), "intensity")
            names = [name for name in names if name not in reading.uses]
        n_last = n_summaries(reading, lines_of(reading, names).T, names) if names else 0
        reading.uses |= dict.fromkeys(names[len(names) - n_last :], "unused")
    reading.uses |= {name: "liking" for name in names if name not in reading.uses}
    reading.uses |= {column: aside_use(reading, column) or describing for column in reading.free}


def _is_a_name(reading: Candidate, column: str) -> bool:
    """Return whether a header such as Test or X names a line of scores, and is no counter."""
    own, key = reading.profile[column], name_key(reading.table.headers[column])
    is_counter = own.is_unique and bool((np.diff(own.values) == 1).all()) and len(own.level) > 3
    is_word = key in ("test", "x", "trial", "block") or any(map(str.isdigit, key))
    return is_word and not is_counter


def _skip_other_rows(reading: Candidate, label: str, scores: Sequence[str]) -> None:
    values = lines_of(reading, scores)
    is_code = (values > 100) & (values < 1000) & (values % 1 == 0) & (values != 999)
    if np.isfinite(values).any() and np.nanmedian(values) <= 100:
        reading.skip(is_code.all(axis=1), "Rows of product codes")
    if reading.layout == "products_in_rows" and len(reading.table) <= 500:
        names = list(reading.table.text(label))
        others = _not_products(reading, names, lines_of(reading, scores))
        reading.skip(np.isin(names, list(others)), "Rows that describe the consumers")


def _not_products(reading: Candidate, names: Sequence[str], lines: FloatArray) -> set[str]:
    """Return the lines that describe the consumers. Where name and values disagree, ask."""
    known, shape = set(map(name_key, reading.products)), series_shape(names)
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
    return others | {name for name, likely in doubtful.items() if _describes(reading, name, likely)}


def _describes(reading: Candidate, name: str, is_likely: bool) -> bool:
    meanings = {"It describes the consumers": True, "It is a product": False}
    order = meanings if is_likely else dict(reversed(meanings.items()))
    text = f"Is “{name}” a product, or does it describe the consumers?"
    hint = "List the columns of scores with values=, or answer with read_files(ask=…)."
    return reading.doubts.choose(f"product or descriptor:{name}", text, order, hint)
