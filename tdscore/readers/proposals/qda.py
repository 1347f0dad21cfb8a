"""Which columns of a QDA table are identifiers, and which are attributes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.readers import roles
from tdscore.readers.guessing import score_columns
from tdscore.readers.plan import LAYOUT_ROLES, Columns, Plan, how_to_name
from tdscore.readers.proposals.columns import spare, with_role
from tdscore.readers.table import Table

_FEWEST_GROUPS_TO_TRUST = 6


def complete_qda(table: Table, plan: Plan, settled: Columns) -> Plan:
    if "product" not in plan.columns and "product" not in settled:
        plan = _find_qda_product(table, plan)
    if plan.layout == "wide":
        scores = score_columns(table, plan.columns)
        attributes = [c for c in scores if not roles.is_demographic(c)]
        plan = replace(plan, values=tuple(_without_counters(table, attributes)))
    if "product" not in plan.columns:
        return plan
    keys = [plan.columns.get(role) for role in (*LAYOUT_ROLES["qda"]["long"][:5], "attribute")]
    known = [column for column in keys if column]
    repeats = pd.DataFrame(table.block(known)).duplicated().any()
    if repeats and not {"panelist"} & {*plan.columns, *settled}:
        likely = _crossed_with(table, plan, "product")
        question = (
            "Products repeat, but no column is recognised as the panelist or replicate. "
            + (f"“{likely}” looks like the panelist. " if likely else "")
            + how_to_name("panelist", likely or "…")
        )
        if not likely:
            return replace(plan, questions=(*plan.questions, question))
        plan = with_role(plan, "panelist", likely, question)
        known.append(likely)
    unsettled = repeats and "replicate" not in {*plan.columns, *settled}
    if unsettled and (replicate := _separating_column(table, plan, known)):
        plan = with_role(plan, "replicate", replicate)
    return plan


def _find_qda_product(table: Table, plan: Plan) -> Plan:
    """With a panelist and nothing that could name products, the file is about one product."""
    text = [column for column in spare(table, plan) if table.numeric_share(column) < 0.5]
    unnamed = [column for column, header in table.headers.items() if not header]
    has_panelist = "panelist" in plan.columns
    if len(text) == 1 or (len(unnamed) == 1 and not has_panelist):
        return with_role(plan, "product", (text if len(text) == 1 else unnamed)[0])
    likely = next(iter(text), None) or (
        _crossed_with(table, plan, "panelist") if has_panelist else table.columns[0]
    )
    if not likely:
        return plan
    question = f"No column is recognised as the product. {how_to_name('product', likely)}"
    return with_role(plan, "product", likely, question)


def _without_counters(table: Table, columns: list[str]) -> list[str]:
    """Drop a column that numbers the rows, or that holds three-digit codes beside small scores."""

    def whole_numbers(column: str) -> np.ndarray:
        return table.text(column, lambda word: int(word) if word.isdecimal() else -1).astype(float)

    numbers = {column: whole_numbers(column) for column in columns}
    coded = {c for c, values in numbers.items() if ((values > 100) & (values < 1000)).all()}
    counters = {c for c, v in numbers.items() if len(v) >= 20 and (np.diff(v) == 1).all()}
    dropped = counters | (coded if 2 * len(coded) < len(columns) else set())
    return [column for column in columns if column not in dropped]


def _candidates(table: Table, plan: Plan) -> list[str]:
    return [*spare(table, plan), *plan.values]


def _crossed_with(table: Table, plan: Plan, role: str) -> str | None:
    """The column with most levels that each meet a role's equally often, as judges do products."""
    known = table.block([plan.columns[role]])[:, 0]
    levels = {}
    for column in _candidates(table, plan):
        codes = table.block([column])[:, 0]
        counts = pd.DataFrame({"known": known, "level": codes}).value_counts()
        n_levels, n_known = len(set(codes)), len(set(known))
        if min(n_levels, n_known) > 1 and counts.value_counts().max() >= 0.8 * n_levels * n_known:
            levels[column] = n_levels
    return max(levels, key=lambda column: levels[column], default=None)


def _separating_column(table: Table, plan: Plan, known: list[str]) -> str | None:
    """A column that numbers the repeats of each product and panelist, as no score would."""
    sizes = pd.DataFrame(table.block(known)).value_counts()
    if (sizes > 1).sum() < _FEWEST_GROUPS_TO_TRUST:
        return None
    for column in _candidates(table, plan):
        few_levels = len(set(table.block([column])[:, 0])) <= sizes.max()
        if few_levels and not pd.DataFrame(table.block([*known, column])).duplicated().any():
            return column
    return None
