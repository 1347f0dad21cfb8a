"""Intensities, liking, CATA and JAR from any of their layouts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.data import (
    KINDS,
    Dataset,
    Evaluations,
    FloatArray,
    InformationSheet,
    LikingScores,
    Note,
    Profiles,
    listing,
    name_key,
    require,
)
from tdscore.data.dataset import check_limits
from tdscore.data.information import MODALITY, fact_frame, facts_from_table
from tdscore.readers.answers import read_jar, read_ticks, with_grades_numbered
from tdscore.readers.hints import mentions, without_question_prefixes
from tdscore.readers.identities import Reading
from tdscore.readers.numbers import is_missing
from tdscore.readers.plan import MATRICES, MEASURES
from tdscore.readers.reshaping import row_names
from tdscore.readers.roles import is_hedonic, is_liking
from tdscore.readers.scales import (
    note_cells,
    one_way_round,
    ranks_turned,
    read_scores,
    reversed_if_asked,
    with_blanks_settled,
)
from tdscore.readers.scores import stated_scale
from tdscore.readers.table import Table
from tdscore.readers.tastings import Tastings, from_long, from_wide, settle_repeats

Parts = list[tuple[str, Dataset]]
"""Data sets, each with the name of its measure where a table has several of one kind."""
_MISSING = "Missing scores, left out"


def read_static(reading: Reading) -> Parts:
    """Return the table's data sets. The first carries its facts on products and people."""
    plan = reading.plan
    if plan.layout == "information":
        return [("", read_information(reading))]
    if plan.layout in MATRICES:
        return [("", _matrix(reading)), *_means_beside(reading)]
    if plan.layout == "long":
        tastings, who = from_long(reading)
    else:
        who = reading.identities()
        _require_headers(reading, "attribute")
        tastings = from_wide(reading, who)
    parts = [*_likings(tastings), *_evaluations(tastings)]
    require(parts, "The file holds no scores.")
    about = "panelist" if all(data.kind == "qda" for _, data in parts) else "consumer"
    people = who["panelist"] if "panelist" in plan.columns else _people(reading)
    facts = [facts_of(reading.table, about, people, plan.having("descriptor"))]
    if "product" in who:
        facts.append(facts_of(reading.table, "product", who["product"], plan.having("factor")))
    measure, first = parts[0]
    return [(measure, replace(first, facts=pd.concat(facts, ignore_index=True))), *parts[1:]]


def _means_beside(reading: Reading) -> Parts:
    """Return a panel's means from the table of products that holds a liking matrix too."""
    if not (means := reading.plan.having("intensity")):
        return []
    uses = {reading.plan.column("product"): "product"} | dict.fromkeys(means, "intensity")
    return read_static(replace(reading, plan=replace(reading.plan, layout="wide", uses=uses)))


def _people(reading: Reading) -> pd.Series:
    if "panelist" in reading.plan.columns:
        return reading.required_names("panelist")
    return pd.Series(row_names(reading.table), dtype="str")


def _require_headers(reading: Reading, noun: str) -> None:
    """Refuse columns of scores that have no name, or the same one."""
    columns = reading.plan.values
    remedy = "Mark them in the table of columns (in Python, values=)."
    require(columns, f"No column holds the scores of any {noun}. {remedy}")
    seen = set()
    for column in columns:
        name, use = reading.table.headers[column], reading.plan.uses[column]
        require(name, f"A column of scores, {column}, has no {noun} in its header. Name it.")
        require((name, use) not in seen, f"Two columns are headed “{name}”. Rename or delete one.")
        seen.add((name, use))


def _consumers(tastings: Tastings) -> pd.DataFrame:
    """Return who gave each rating. Each anonymous one counts as a consumer of its own."""
    who, table = tastings.who, tastings.reading.table
    return who.assign(consumer=who["panelist"] if who["panelist"].any() else row_names(table))


def _main_liking_first(column: str) -> tuple[bool, bool]:
    return is_hedonic(column) and not is_liking(column), "overall" not in name_key(column)


def _likings(tastings: Tastings) -> Parts:
    reading = tastings.reading
    columns = sorted(reading.plan.having("liking"), key=_main_liking_first)
    if not columns:
        return []
    scores = pd.DataFrame(
        {c: read_scores(reading, [c], tastings.source_rows([c]))[:, 0] for c in columns}
    )
    note_cells(reading, _MISSING, scores.isna().to_numpy(), tastings.source_rows(columns))
    scores = scores.dropna(axis="columns", how="all")
    who = _consumers(tastings)[LikingScores.KEY]
    reading.repair("Replicates, averaged with the consumer's other liking", who.duplicated())
    if "position" in tastings.who:
        who["position"] = tastings.who["position"].mask(who.duplicated(keep=False))
    if scores.shape[1] > 1:
        scores = one_way_round(reading, scores)
    parts: Parts = []
    for column, name in zip(scores, without_question_prefixes(list(scores)), strict=True):
        rated = who.assign(score=reversed_if_asked(reading, scores[column])).dropna(subset="score")
        means = rated.groupby(LikingScores.KEY, sort=False, as_index=False).mean()
        words = reading.table.text(column) if column in reading.table.columns else ()
        scale = stated_scale(column, set(words))
        liking = LikingScores(ranks_turned(reading, means), scale)
        parts.append((name if scores.shape[1] > 1 else "", liking))
    return parts


def _evaluations(tastings: Tastings) -> Parts:
    reading, parts = tastings.reading, []
    for use, kind in MEASURES.items():
        data_type = KINDS[kind].type
        if not issubclass(data_type, Evaluations) or not (columns := reading.plan.having(use)):
            continue
        check_limits(columns)
        rows, names = tastings.source_rows(columns), [reading.table.headers[c] for c in columns]
        if kind == "cata":
            values, names = read_ticks(reading, columns)
            rows = np.broadcast_to(rows[:, :1], values.shape)
        else:
            read = read_scores if kind == "qda" else read_jar
            values = read(with_grades_numbered(reading, columns), columns, rows)
        if kind == "qda":
            values = with_blanks_settled(reading, values)
        if not np.isnan(values).all():
            note_cells(reading, _MISSING, np.isnan(values), rows)
            who = tastings.who if kind == "qda" else _consumers(tastings)
            parts.append(_scored(reading, data_type, who, values, names))
    return [("", data) for data in parts]


def _scored(
    reading: Reading,
    kind: type[Evaluations],
    who: pd.DataFrame,
    values: FloatArray,
    names: Sequence[str],
) -> Evaluations:
    is_answered = ~np.isnan(values).all(axis=1)
    is_scored = who["product"].isin(who["product"][is_answered].unique()).to_numpy()
    if not is_scored.all():
        unscored = listing(who["product"][~is_scored].unique())
        reading.notes.append(Note(f"Skipped, with no score at all: {unscored}."))
    kept = is_scored if kind is Profiles else is_answered
    return kind.from_values(who[kept], values[kept], without_question_prefixes(names))


def _matrix(reading: Reading) -> LikingScores:
    plan, columns = reading.plan, reading.plan.having("liking")
    by_product = plan.layout == "products_in_rows"
    down, across = ("product", "consumer") if by_product else ("consumer", "product")
    _require_headers(reading, across)
    labels = reading.required_names("product") if by_product else _people(reading)
    check_limits(products=list(labels.unique()) if by_product else columns)
    if by_product:
        is_repeat = pd.DataFrame(reading.table.block(columns)).assign(label=labels).duplicated()
        problem = "is on an earlier row too, with other scores. Rename or delete one."
        reading.table.refuse(labels.duplicated() & ~is_repeat, [plan.column("product")], problem)
        reading.repair("Exact duplicates of an earlier row, dropped", is_repeat)
        kept = labels.index[~is_repeat]
    else:
        who = pd.DataFrame({"product": "", "panelist": labels, "replicate": "1", "condition": ""})
        kept = settle_repeats(reading, who, None, columns).index
    values = read_scores(reading, columns)[kept]
    reading.repair(_MISSING, kept[np.nonzero(np.isnan(values))[0]])
    cells = pd.MultiIndex.from_product([labels[kept], columns], names=[down, across])
    scores = cells.to_frame(index=False).assign(score=values.ravel()).dropna(subset="score")
    require(len(scores), "The file holds no liking scores.")
    if labels[kept].duplicated().any():
        scores = scores.groupby([down, across], sort=False, as_index=False)["score"].mean()
    facts = facts_of(reading.table, down, labels, plan.having("descriptor", "factor"))
    scores = scores.assign(score=reversed_if_asked(reading, scores["score"]))
    scale = stated_scale("", {word for name in columns for word in reading.table.text(name)})
    return LikingScores(ranks_turned(reading, scores), scale, facts=facts)


def facts_of(table: Table, about: str, names: pd.Series, columns: Sequence[str]) -> pd.DataFrame:
    """Return each name's first filled cell in each column. `names` has one for every row."""
    if not columns:
        return fact_frame()
    cells = {c: table.text(c, lambda word: None if is_missing(word) else word) for c in columns}
    first = pd.DataFrame(cells).groupby(names.to_numpy(), sort=False).first()
    return facts_from_table(about, first.drop(index="", errors="ignore"))


def read_information(reading: Reading) -> InformationSheet:
    plan = reading.plan
    role = next((r for r in ("attribute", "panelist") if r in plan.columns), "product")
    names = reading.names(role)
    if role == "attribute":
        names = pd.Series(without_question_prefixes(list(names)), dtype="str")
    abouts = [role]
    if role == "panelist":
        abouts = ["consumer"] if mentions(plan.column(role), "consumer") else ["consumer", role]
    columns = plan.having("factor", "descriptor", "modality")
    facts = pd.concat([facts_of(reading.table, about, names, columns) for about in abouts])
    require(len(facts), "The table holds no information beside its names.")
    facts["field"] = facts["field"].mask(facts["field"].isin(plan.having("modality")), MODALITY)
    return InformationSheet(facts=facts.reset_index(drop=True))
