"""Which columns of a TDS or temporal liking table hold the times."""

from dataclasses import replace

from tdscore.data import require
from tdscore.readers import roles
from tdscore.readers.guessing import time_columns
from tdscore.readers.plan import Columns, Plan, how_to_name
from tdscore.readers.proposals.columns import spare, with_role
from tdscore.readers.proposals.liking import choose_liking_column
from tdscore.readers.table import Table


def complete_temporal(table: Table, plan: Plan, named: dict[str, str], settled: Columns) -> Plan:
    if plan.layout in ("matrix", "slices"):
        plan = replace(plan, values=tuple(time_columns(table, plan.columns)))
        _refuse_gap_in_times(table, plan)
    elif plan.layout == "clicks" and "time" not in plan.columns and "start" in named:
        plan = with_role(plan, "time", named["start"])
    elif plan.layout == "intervals" and "start" not in plan.columns and "time" in named:
        plan = with_role(plan, "start", named["time"])
    if plan.kind == "tl" and not plan.values and "score" not in plan.columns:
        plan = choose_liking_column(table, plan)
    if "product" not in plan.columns and "product" not in settled and (free := spare(table, plan)):
        question = f"No column is recognised as the product. {how_to_name('product', free[0])}"
        plan = with_role(plan, "product", free[0], question)
    return plan


def _refuse_gap_in_times(table: Table, plan: Plan) -> None:
    """A column amid the time columns is one of them, and skipping it would move events."""
    if len(plan.values) > 2:
        first, last = (table.columns.index(plan.values[end]) for end in (0, -1))
        known = {*plan.values, *plan.columns.values()}
        for column in table.columns[first:last]:
            is_explained = column in known or (
                table.headers[column] and roles.is_never_a_score(column)
            )
            require(
                is_explained,
                f"The header “{column}” stands among times, and is no time. Correct it.",
            )
