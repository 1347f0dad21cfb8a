"""Kinds of data that are not analysed. Each is a reading too, which ends in a refusal by name."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from tdscore.readers.hints import mentions
from tdscore.readers.inference.candidate import KEY, Candidate
from tdscore.readers.inference.names import share
from tdscore.readers.inference.placing import order_chance
from tdscore.readers.inference.weights import SURE
from tdscore.readers.plan import MEASURES

_READ = "tdscore reads TDS, TCATA, temporal liking, QDA, liking, CATA and JAR."
OTHER_KINDS = {
    "time-intensity": (
        "Time-intensity",
        "This is time-intensity data: the strength of a sensation, rated over time. tdscore reads "
        "TDS, TCATA and temporal liking, and not time-intensity. To compare the products, import "
        "a summary of each curve, such as its peak, as QDA.",
    ),
    "one attribute": (
        "One attribute over time",
        "The file has a row for each moment and columns of 0 and 1, but does not name the "
        "panelist, product and attribute of each. Put all the attributes in one table, with the "
        "columns Panelist, Product, Attribute, Time and State.",
    ),
    "sorting": ("Free sorting", f"This is free sorting: the numbers only name groups. {_READ}"),
    "ranking": ("Ranking", f"This is a ranking test, whose numbers are no intensities. {_READ}"),
    "napping": ("Napping", f"This is napping: the numbers are places on a sheet. {_READ}"),
    "flash": ("Flash profile", f"This is a flash profile: people use their own words. {_READ}"),
    "discrimination": (
        "Discrimination or paired preference test",
        f"This is a discrimination test, such as a triangle test, or a paired preference. {_READ}",
    ),
}
"""Each kind's label, and its refusal."""
_COORDINATE = re.compile(r"(?i)[xy][\W_]*\w{0,3}\d+|.*[\W_\d][xy]|[xy]|[xy][\W_].*")
_FEWEST_TRIALS, _FEWEST_SORTED = 8, 5


def instead(base: Candidate, kind: str, lead: float, *, is_sure: bool = False) -> Candidate:
    """Return the same table as another kind, which scores `lead` more."""
    reading = base.fork(kind=kind, refusal=OTHER_KINDS[kind][1])
    reading.doubts.asked.clear()
    reading.identified = frozenset({kind} if is_sure else ())
    reading.weigh("signs of another kind", lead)
    return reading


def other_kinds(base: Candidate, ranked: Sequence[Candidate]) -> Iterator[Candidate]:
    """Yield the kinds that the table has signs of, given its readings from the best down."""
    best = ranked[0] if ranked else base
    for kind in ("sorting", "napping", "flash"):
        if any(mentions(name, kind) for name in (base.title, *best.having(*MEASURES)[:3])):
            yield instead(best, kind, 1)
    scores = best.having("intensity") if best.layout == "wide" else []
    if scores and all(order_chance(best, column) < SURE for column in scores):
        yield instead(best, "ranking", 1)
    if _is_a_choice_between_products(best):
        yield instead(best, "discrimination", 1)
    if _are_coordinates([c for c in base.numeric if best.uses.get(c) not in KEY]):
        yield instead(best, "napping", 1)
    if best.column("attribute") and best.kind != "information":
        for role, kind in (("panelist", "flash"), ("product", "discrimination")):
            if _shares_no_attributes(best, role) and (kind == "flash") == (best.layout == "long"):
                yield instead(best, kind, 1)
    matrix = next(
        (one for one in ranked[:3] if one.layout.endswith("s_in_rows") and one.kind == "liking"),
        None,
    )
    if matrix and not matrix.has("title names the kind") and _are_groups(matrix):
        yield instead(matrix, "sorting", best.score - matrix.score + 1)


def _are_coordinates(columns: list[str]) -> bool:
    n_across = sum("x" in column.lower() for column in columns if _COORDINATE.fullmatch(column))
    return share(columns, _COORDINATE.fullmatch) > 0.9 and 0 < n_across < len(columns)


def _is_a_choice_between_products(reading: Candidate) -> bool:
    """Look for right and wrong answers, or two columns that name the same products by turns."""
    profile, columns = reading.profile, reading.table.columns
    scores = reading.having(*MEASURES, "score", "moment", "attribute")
    if scores and reading.has("sensory words are attributes"):
        return False
    named = [column for column in columns if mentions(column, "discrimination")]
    is_named = named or mentions(reading.title, "discrimination")
    if is_named and (not scores or all(profile[c].n_levels <= 3 for c in named or scores)):
        return True
    worded = [c for c in columns[:8] if not profile[c].holds_answers and not profile[c].is_constant]
    return not (scores or reading.kind) and any(
        len({*profile[a].words} & {*profile[b].words}) > profile[a].n_levels / 2
        and (reading.table.text(a) != reading.table.text(b)).all()
        for a, b in combinations(worded, 2)
    )


def _shares_no_attributes(reading: Candidate, role: str) -> bool:
    column, (attribute,) = reading.column(role), reading.having("attribute")
    if not column or reading.profile[column].is_constant or len(reading.table) < 2 * _FEWEST_TRIALS:
        return False
    n_having = pd.Series(reading.profile[column].level).groupby(reading.profile[attribute].level)
    return bool(n_having.nunique().median() < min(2, reading.profile[column].n_levels / 2 + 0.5))


def _are_groups(matrix: Candidate) -> bool:
    """Look for sorting. The first products have low numbers, and so may pass for descriptors."""
    scores = matrix.having("liking")
    beside = [c for c in matrix.having("descriptor") if matrix.profile[c].is_numeric]
    return _number_groups(matrix, scores) or _number_groups(matrix, [*scores, *beside])


def _number_groups(matrix: Candidate, columns: Sequence[str]) -> bool:
    """Return whether each person numbers their groups from 1, with none left out."""
    values = np.column_stack([matrix.profile[c].values for c in columns])
    people = (values if matrix.layout == "consumers_in_rows" else values.T)[:200]
    used = [np.unique(own[np.isfinite(own)]) for own in people]
    is_run = [
        1 < len(own) < people.shape[1] and (own == np.arange(len(own)) + 1).all() for own in used
    ]
    return people.shape[1] >= _FEWEST_SORTED and bool(np.mean(is_run) > 0.6)
