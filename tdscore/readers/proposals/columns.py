"""Columns that have no role yet, and giving them one."""

from dataclasses import replace

from tdscore.readers import roles
from tdscore.readers.plan import Plan
from tdscore.readers.table import Table


def spare(table: Table, plan: Plan) -> list[str]:
    """Columns that have no role, and that no name explains."""
    taken = {*plan.columns.values(), *plan.values}
    return [c for c in table.columns if c not in taken and not roles.is_never_a_score(c)]


def with_role(plan: Plan, role: str, column: str, question: str = "") -> Plan:
    return replace(
        plan,
        columns=plan.columns | {role: column},
        values=tuple(value for value in plan.values if value != column),
        questions=(*plan.questions, question) if question else plan.questions,
    )
