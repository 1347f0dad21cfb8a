"""QDA, reviews and consumer liking from any of their layouts."""

import re

import numpy as np
import pandas as pd

from tdscore.data import (
    EVALUATION_KEY,
    FloatArray,
    LikingScores,
    Note,
    Profiles,
    listing,
    name_key,
    require,
)
from tdscore.data.dataset import check_limits
from tdscore.data.information import fact_frame, facts_from_table
from tdscore.readers import roles
from tdscore.readers.dates import read_dates
from tdscore.readers.identities import Reading
from tdscore.readers.numbers import is_missing
from tdscore.readers.scales import read_scores, reversed_if_asked
from tdscore.readers.spells import TWO_TRIALS

_QUESTION_PREFIX = re.compile(r"^Q\d+(?:[_.]+\d+)*(?:__+|[_.:]\s*|\s+)(?=\D)", re.IGNORECASE)


def _value_names(reading: Reading, noun: str) -> list[str]:
    """The headers of a matrix's columns, each of which must name a different thing."""
    columns = reading.plan.values
    require(columns, f"No column holds the scores of any {noun}. Check the layout and the columns.")
    names = [reading.table.headers[column] for column in columns]
    for column, name in zip(columns, names, strict=True):
        require(name, f"A column of scores, {column}, has no {noun} in its header.")
        require(name == column, f"Two columns are headed “{name}”. Rename or delete one.")
    return names


def _without_question_prefixes(names: list[str]) -> list[str]:
    stripped = [_QUESTION_PREFIX.sub("", name) for name in names]
    taken = pd.Series(map(name_key, stripped)).duplicated(keep=False)
    return [old if clash else new for old, new, clash in zip(names, stripped, taken, strict=True)]


def read_qda_table(reading: Reading) -> Profiles:
    plan = reading.plan
    if plan.layout == "wide":
        attributes = _value_names(reading, "attribute")
        check_limits(attributes)
        values = read_scores(reading, plan.values)
        reviews = _reviews(reading, pd.Series(0, range(len(values))), values, share=1)
        values = values[reviews.index]
    else:
        codes, distinct = pd.factorize(reading.one_spelling(reading.required_names("attribute")))
        attributes = list(distinct)
        check_limits(attributes)
        scores = read_scores(reading, [plan.column("score")])
        rows = _reviews(reading, pd.Series(codes), scores, share=1 / len(attributes))
        by_review = rows.groupby(EVALUATION_KEY, sort=False)
        reviews = by_review.first().reset_index()
        values = np.full((len(reviews), len(attributes)), np.nan)
        values[by_review.ngroup(), codes[rows.index]] = scores[rows.index, 0]
    require(not np.isnan(values).all(), "The file holds no scores.")
    if skipped := int(np.isnan(values).sum()):
        if plan.layout == "wide":
            reading.repair(
                "Missing scores, left out", reviews.index[np.nonzero(np.isnan(values))[0]]
            )
        else:
            reading.notes.append(Note(f"Missing scores, left out: {skipped:,}."))
    profiles = Profiles.from_values(reviews, values, _without_question_prefixes(attributes))
    product = profiles.evaluations["product"]
    is_scored = product.isin(product[profiles.ratings["evaluation"]].unique())
    if not is_scored.all():
        reading.notes.append(
            Note(f"Skipped, with no score at all: {listing(product[~is_scored].unique())}.")
        )
    return profiles.take(is_scored)


def _reviews(reading: Reading, part: pd.Series, scores: FloatArray, share: float) -> pd.DataFrame:
    """Describe the review of each row that is kept. Rows of one review differ in `part`."""
    table, plan = reading.table, reading.plan
    who = reading.identities(share)
    rows = who[EVALUATION_KEY]
    for role in ("experience", "quality"):
        if role in plan.columns:
            rows[role] = table.numbers([plan.columns[role]])[:, 0]
    if "date" in plan.columns:
        rows["date"] = read_dates(reading)
    if "batch" in plan.columns:
        batch = table.text(plan.columns["batch"], lambda word: "" if is_missing(word) else word)
        rows["batch"] = reading.one_spelling(pd.Series(batch, dtype="str"))
    repeat = rows.groupby([*EVALUATION_KEY, part]).cumcount()
    if not repeat.any():
        return rows
    if "replicate" in plan.columns:
        return rows[_first_of_repeats(reading, rows[EVALUATION_KEY].assign(part=part), scores)]
    reading.repair("Further reviews of a product by one person, numbered in order", repeat > 0)
    number = (repeat + 1).astype("str")
    sessions_differ = rows["replicate"].nunique() > 1
    return rows.assign(replicate=rows["replicate"] + "-" + number if sessions_differ else number)


def _first_of_repeats(reading: Reading, keys: pd.DataFrame, scores: FloatArray) -> np.ndarray:
    """Drop rows that repeat an earlier one exactly, and refuse those that contradict it."""
    repeated = keys.duplicated().to_numpy()
    exact = pd.concat([keys, pd.DataFrame(scores)], axis=1).duplicated().to_numpy()
    column = reading.plan.columns.get("panelist") or reading.plan.column("product")
    problem = f"repeats an earlier row's tasting, with other scores. Correct it. {TWO_TRIALS}"
    reading.table.refuse(repeated & ~exact, [column], problem)
    reading.repair("Exact duplicates of an earlier row, dropped", repeated)
    return ~repeated


def read_liking_table(reading: Reading) -> LikingScores:
    scores, consumers = (_long if reading.plan.layout == "long" else _matrix)(reading)
    scores = scores.dropna(subset="score")
    require(len(scores), "The file holds no liking scores.")
    scores = scores.assign(score=reversed_if_asked(reading, scores["score"]))
    return LikingScores(scores, facts=_descriptors(reading, consumers))


def _long(reading: Reading) -> tuple[pd.DataFrame, pd.Series | None]:
    for role in ("panelist", "product"):
        reading.plan.column(role)
    who = reading.identities()
    values = read_scores(reading, [reading.plan.column("score")])
    reading.repair("Missing scores, left out", np.isnan(values[:, 0]))
    rows = who.assign(consumer=who["panelist"], score=values[:, 0])
    rows = rows[_first_of_repeats(reading, who, values)]
    again = rows.index[rows.duplicated(LikingScores.KEY)]
    reading.repair("Replicates, averaged with the consumer's other scores of the product", again)
    means = rows.groupby(LikingScores.KEY, sort=False, as_index=False)["score"].mean()
    return means, who["panelist"]


def _matrix(reading: Reading) -> tuple[pd.DataFrame, pd.Series | None]:
    by_product = reading.plan.layout == "products_in_rows"
    down, across = ("product", "consumer") if by_product else ("consumer", "product")
    names = _value_names(reading, across)
    labels = reading.required_names("product" if by_product else "panelist")
    check_limits(products=list(labels.unique()) if by_product else names)
    values = read_scores(reading, reading.plan.values)
    reading.repair("Missing scores, left out", np.nonzero(np.isnan(values))[0])
    kept = _first_of_repeats(reading, labels.to_frame("label"), values)
    cells = pd.MultiIndex.from_product([labels[kept], names], names=[down, across])
    scores = cells.to_frame(index=False).assign(score=values[kept].ravel())
    return scores, None if by_product else labels


def _descriptors(reading: Reading, consumers: pd.Series | None) -> pd.DataFrame:
    """Other columns that say one thing about each consumer."""
    table, plan = reading.table, reading.plan
    found = [fact_frame()]
    taken = {*plan.columns.values(), *plan.values}
    for column in table.columns if consumers is not None else ():
        if column in taken or roles.is_never_a_score(table.headers[column]):
            continue
        filled = ~table.text(column, is_missing).astype(bool)
        rows = pd.DataFrame({"consumer": consumers, "value": table.text(column)})[filled]
        rows = rows.drop_duplicates()
        if rows["consumer"].is_unique:
            found.append(
                facts_from_table("consumer", rows.set_index("consumer").set_axis([column], axis=1))
            )
    return pd.concat(found)


def read_static(reading: Reading) -> list[tuple[str, Profiles]]:
    return [("", read_qda_table(reading))]
