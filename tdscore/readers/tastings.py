"""A row per tasting, from any layout of scores, with repeated tastings settled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import EVALUATION_KEY, BoolArray, IntArray, count
from tdscore.data.dataset import check_limits
from tdscore.readers.dates import read_dates
from tdscore.readers.identities import Reading
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.measures import type_measures
from tdscore.readers.inference.profile import Profile
from tdscore.readers.numbers import is_missing
from tdscore.readers.plan import MEASURES, Corrections
from tdscore.readers.reshaping import spread
from tdscore.readers.scores import parse_score

_NAMES_THE_PREVIOUS = re.compile("previous|preced|carry", re.IGNORECASE)
_TELL_APART = (
    "Correct it or, if they are separate tastings, mark the column that tells them apart as the "
    "product, a condition or the replicate (in Python, columns=)."
)


@dataclass(frozen=True, eq=False)
class Tastings:
    """The table of `reading` has a column per question. `who` describes each of its rows.

    `rows` has each cell's source row, where that is not its table row's.
    """

    reading: Reading
    who: pd.DataFrame
    rows: pd.DataFrame | None = None

    def source_rows(self, columns: Sequence[str]) -> IntArray:
        if self.rows is not None:
            return self.rows[list(columns)].to_numpy()
        return np.broadcast_to(self.reading.table.rows[:, None], (len(self.who), len(columns)))


def from_wide(reading: Reading, who: pd.DataFrame) -> Tastings:
    who = settle_repeats(reading, with_reviews(reading, who), None, reading.plan.values)
    kept = reading.table.where(np.isin(np.arange(len(reading.table)), who.index))
    return Tastings(replace(reading, table=kept), who.reset_index(drop=True))


def from_long(reading: Reading) -> tuple[Tastings, pd.DataFrame]:
    """Also return who each row of the long table is about."""
    plan = reading.plan
    attribute, names = pd.factorize(reading.one_spelling(reading.required_names("attribute")))
    check_limits(list(names))
    score = next(iter(plan.having("score", *MEASURES)), None) or plan.column("score")
    everyone = reading.identities(1 / len(names))
    who = settle_repeats(reading, with_reviews(reading, everyone), attribute, [score])
    by_tasting = who.groupby(EVALUATION_KEY, sort=False)
    kept = reading.table.where(np.isin(np.arange(len(reading.table)), who.index))
    table, rows = spread(
        kept, score, by_tasting.ngroup().to_numpy(), attribute[who.index], list(names)
    )
    if plan.uses[score] in MEASURES:
        uses = dict.fromkeys(names, plan.uses[score])
    else:
        typed = Candidate(
            Profile(table), "", Corrections(plan.corrections.kind), (), reading.doubts
        )
        typed.identified = frozenset({"attribute"})
        type_measures(typed)
        uses = {name: typed.uses.get(name, "intensity") for name in names}
    scored = [n for n in names if uses[n] == "intensity" and not Profile(table)[n].is_graded]
    unreadable = _unreadable(reading, score, scored)
    reading.table.refuse(unreadable, [score], "is not a number. Correct or empty it.")
    wide = replace(reading, table=table, plan=replace(plan, uses=uses))
    source_rows = pd.DataFrame(rows, columns=list(names))
    return Tastings(wide, by_tasting.first().reset_index(), source_rows), everyone


def _unreadable(reading: Reading, score: str, attributes: Sequence[str]) -> BoolArray:
    table = reading.table
    is_text = table.text(score, lambda w: np.isnan(parse_score(w)) and not table.is_blank(w))
    return is_text.astype(bool) & reading.names("attribute").isin(attributes).to_numpy()


def with_reviews(reading: Reading, who: pd.DataFrame) -> pd.DataFrame:
    """Add what the table says of each review."""
    table, columns, rows = reading.table, reading.plan.columns, who[EVALUATION_KEY]
    for role in ("experience", "quality"):
        if role in columns:
            rows[role] = table.numbers([columns[role]])[:, 0]
    if "date" in columns:
        rows["date"] = read_dates(reading)
    if "batch" in columns:
        batch = table.text(columns["batch"], lambda word: "" if is_missing(word) else word)
        rows["batch"] = reading.one_spelling(pd.Series(batch, dtype="str"))
    # A column of the sample served before is about the order too, and holds no position.
    if orders := [c for c in reading.plan.having("order") if not _NAMES_THE_PREVIOUS.search(c)]:
        rows["position"] = table.text(orders[0], parse_score).astype(float)
    return rows


def settle_repeats(
    reading: Reading, who: pd.DataFrame, part: IntArray | None, scores: Sequence[str]
) -> pd.DataFrame:
    """Return the rows to keep, each a tasting of its own. Rows of one tasting differ in `part`."""
    table, plan = reading.table, reading.plan
    keys = who[EVALUATION_KEY].assign(part=0 if part is None else part)
    repeat = keys.groupby(list(keys), sort=False).cumcount()
    if not repeat.any():
        return who
    if "panelist" not in plan.columns:
        reading.repair("Further ratings of a product, by people who are not named", repeat > 0)
        return _numbered(who, repeat)
    is_exact = pd.concat([keys, pd.DataFrame(table.block(scores))], axis=1).duplicated()
    is_by_reviewers = bool(plan.having("intensity", "score")) and not plan.having("liking")
    if "replicate" in plan.columns:
        problem = f"repeats an earlier row's tasting, with other scores. {_TELL_APART}"
        table.refuse((repeat > 0) & ~is_exact, [plan.columns["panelist"]], problem)
    elif is_by_reviewers or _are_replicates(reading, (repeat > 0) & ~is_exact):
        reading.repair("Further ratings of a product by one person, numbered in order", repeat > 0)
        return _numbered(who, repeat)
    reading.repair("Exact duplicates of an earlier row, dropped", is_exact)
    reading.repair("Further ratings of a product by one person, dropped", (repeat > 0) & ~is_exact)
    return who[repeat == 0]


def _are_replicates(reading: Reading, is_repeat: pd.Series) -> bool:
    if not is_repeat.any():
        return False
    text = (
        f"In {count(int(is_repeat.sum()), 'row')}, from row {reading.table.rows[is_repeat][0]}, "
        "a person rates a product again, with other scores. What are these?"
    )
    meanings = {"Replicates: count them all": True, "Mistakes: keep only the first": False}
    return reading.doubts.choose("value:repeats", text, meanings, _TELL_APART)


def _numbered(who: pd.DataFrame, repeat: pd.Series) -> pd.DataFrame:
    number = (repeat + 1).astype("str")
    sessions_differ = who["replicate"].nunique() > 1
    return who.assign(replicate=who["replicate"] + "-" + number if sessions_differ else number)
