"""What a table says of its products, attributes and people."""

from collections.abc import Sequence

import pandas as pd

from tdscore.data import InformationSheet, require
from tdscore.data.information import MODALITY, fact_frame, facts_from_table
from tdscore.readers.hints import mentions, without_question_prefixes
from tdscore.readers.identities import Reading
from tdscore.readers.numbers import is_missing
from tdscore.readers.table import Table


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
