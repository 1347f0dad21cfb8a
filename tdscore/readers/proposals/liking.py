"""Which way round a liking table is, and which columns hold the liking."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tdscore.data import DataError, listing, match_names, name_key
from tdscore.readers import roles
from tdscore.readers.guessing import score_columns
from tdscore.readers.plan import Plan, how_to_name
from tdscore.readers.proposals.columns import with_role
from tdscore.readers.table import Table


def complete_liking(table: Table, plan: Plan, products: Sequence[str] | None) -> Plan:
    if plan.layout == "long":
        return plan if "score" in plan.columns else choose_liking_column(table, plan)
    (role,) = LAYOUT_ROLES["liking"][plan.layout]
    plan = with_role(plan, role, _label_column(table, plan.columns))
    scores = score_columns(table, plan.columns)
    values = [column for column in scores if not roles.is_descriptor(column)]
    if plan.layout == "consumers_in_rows" and products is not None:
        headers = [c for c in table.columns if c not in plan.columns.values()]
        values = _product_columns(headers, values, [str(p) for p in products]) or values
    if not values:
        raise DataError("No column holds liking scores.")
    return replace(plan, values=tuple(values))


def choose_liking_column(table: Table, plan: Plan) -> Plan:
    numeric = [c for c in score_columns(table, plan.columns) if not roles.is_descriptor(c)]
    candidates = [column for column in numeric if roles.is_liking(column)] or numeric
    if not candidates:
        return plan
    likeliest = next((c for c in candidates if "overall" in name_key(c)), candidates[0])
    question = f"{listing(candidates)} could each be the liking. {how_to_name('score', likeliest)}"
    return with_role(plan, "score", likeliest, question if len(candidates) > 1 else "")


def _label_column(table: Table, columns: Mapping[str, str]) -> str:
    """The column that names the rows of a matrix."""
    text = (c for c in table.columns[:2] if table.numeric_share(c) < 0.5)
    first_text = next((c for c in text if not roles.is_descriptor(c)), table.columns[0])
    return columns.get("product") or columns.get("panelist") or first_text


def orient(
    table: Table, named: dict[str, str], products: Sequence[str] | None
) -> tuple[str, tuple[str, ...]]:
    """Say which way round a liking matrix is."""
    if "product" in named or "panelist" in named:
        return "products_in_rows" if "product" in named else "consumers_in_rows", ()
    label = _label_column(table, named)
    rows = {name_key(word) for word in set(table.text(label))}
    columns = {name_key(c) for c in table.columns if c != label and not roles.is_descriptor(c)}
    known = {name_key(str(product)) for product in products or ()}
    # Both axes may be numbered from 1, so what counts is the likeness of the whole sets.
    by_rows, by_columns = (len(axis & known) / len(axis | known | {""}) for axis in (rows, columns))
    if by_rows != by_columns:
        return "products_in_rows" if by_rows > by_columns else "consumers_in_rows", ()
    layout = "products_in_rows" if len(rows) < len(columns) else "consumers_in_rows"
    if max(len(rows), len(columns)) >= 2 * min(len(rows), len(columns)):
        return layout, ()
    question = "Are the products in rows or in columns? Choose the layout (in Python, products=)."
    return layout, (question,)


def _product_columns(headers: list[str], numeric: list[str], products: list[str]) -> list[str]:
    """Columns named as the known products, and the nearest spelling of each that is not."""
    matched = {c: name for c, name in match_names(headers, products).items() if name in products}
    if len(matched) < len(products) / 2:
        return []
    others = {name_key(column): column for column in numeric if column not in matched}
    near = {
        others[key]
        for product in set(products) - set(matched.values())
        for key in difflib.get_close_matches(name_key(product), others, n=1)
    }
    return [column for column in headers if column in matched or column in near]
