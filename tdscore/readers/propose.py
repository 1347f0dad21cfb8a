"""Propose a plan for a file, around whatever the analyst has already settled."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.data import DataError, Kind, listing, match_names, name_key, require, require_choice
from tdscore.readers import roles
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.guessing import guess_kind, guess_layout, score_columns, time_columns
from tdscore.readers.plan import LAYOUT_ROLES, Options, Plan, how_to_name
from tdscore.readers.table import Table

Columns = Mapping[str, str | None]
"""Roles that the analyst has settled. None says that the file has no such column."""

_ROLE_ALIASES = {"consumer": "panelist", "reviewer": "panelist", "liking": "score"}
_FEWEST_GROUPS_TO_TRUST = 6


def propose(
    file: DataFile,
    *,
    kind: Kind | None = None,
    sheet: str | int | None = None,
    layout: str | None = None,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    products: Sequence[str] | None = None,
    options: Options | None = None,
) -> Plan:
    """`products` are those known from other files; they settle a liking matrix."""
    with naming_file(file.name):
        sheet, questions = _choose_sheet(file, sheet, kind)
        table = file.tables[sheet]
        settled = _settled_roles(table, columns or {})
        named = _named_roles(table, settled)
        kind = kind or guess_kind(table, named, f"{sheet} {file.name}")
        layout = layout or guess_layout(kind, table, named)
        if layout == "matrix" and kind == "liking":
            layout, doubts = _orient(table, named, products)
            questions += doubts
        require_choice("layout", layout, LAYOUT_ROLES[kind])
        usable = {role: c for role, c in named.items() if role in LAYOUT_ROLES[kind][layout]}
        plan = Plan(kind, sheet, layout, usable, options=options or Options(), questions=questions)
        if kind == "qda":
            plan = _complete_qda(table, plan, settled)
        elif kind == "liking":
            plan = _complete_liking(table, plan, products)
        else:
            plan = _complete_temporal(table, plan, named, settled)
        if values is not None:
            plan = replace(plan, values=tuple(_find_column(table, name) for name in values))
    return plan


def _choose_sheet(
    file: DataFile, sheet: str | int | None, kind: Kind | None
) -> tuple[str, tuple[str, ...]]:
    names = list(file.tables)
    if names == [""]:
        return "", ()
    if sheet is not None:
        by_position = isinstance(sheet, int) and 0 <= sheet < len(names)
        name = names[int(sheet)] if by_position else match_names([str(sheet)], names)[str(sheet)]
        require(name in names, f"No sheet “{sheet}” holds data. These do: {listing(names, 20)}.")
        return name, ()

    def fitness(name: str) -> tuple[bool, int]:
        named = _named_roles(file.tables[name], {})
        return kind == guess_kind(file.tables[name], named, name), len(named)

    fitnesses = {name: fitness(name) for name in names}
    best = [name for name in names if fitnesses[name] == max(fitnesses.values())]
    question = f"The sheets {listing(best)} all hold data. Choose one (in Python, sheet=)."
    return best[0], (question,) if len(best) > 1 else ()


def _find_column(table: Table, name: str) -> str:
    column = match_names([name], table.columns)[name]
    require(
        column in table.headers,
        f"There is no column “{name}”. The columns are {listing(table.columns, 20)}.",
    )
    return column


def _settled_roles(table: Table, columns: Columns) -> dict[str, str | None]:
    settled = {}
    for role, name in columns.items():
        role = _ROLE_ALIASES.get(role, role)
        require_choice("A role", role, roles.ROLES)
        settled[role] = None if name is None else _find_column(table, str(name))
    chosen = list(filter(None, settled.values()))
    require(len(set(chosen)) == len(chosen), "One column is given two roles. Give it one.")
    return settled


def _named_roles(table: Table, settled: Columns) -> dict[str, str]:
    named = {role: column for role, column in settled.items() if column}
    free = [c for c, text in table.headers.items() if c == text and c not in named.values()]
    free = [column for column in free if roles.role_of(column)]
    for role in roles.ROLES:
        candidates = [] if role in settled else roles.columns_for(role, free)
        # Exports keep columns that a test did not use, and constant ones beside the real one.
        n_words = {column: len(set(table.text(column)) - {""}) for column in candidates}
        filled = sorted((c for c in candidates if n_words[c]), key=lambda c: n_words[c] == 1)
        if filled:
            named[role] = filled[0]
    return named


def _spare(table: Table, plan: Plan) -> list[str]:
    """Columns that have no role, and that no name explains."""
    taken = {*plan.columns.values(), *plan.values}
    return [c for c in table.columns if c not in taken and not roles.is_never_a_score(c)]


def _with_role(plan: Plan, role: str, column: str, question: str = "") -> Plan:
    return replace(
        plan,
        columns=plan.columns | {role: column},
        values=tuple(value for value in plan.values if value != column),
        questions=(*plan.questions, question) if question else plan.questions,
    )


def _complete_temporal(table: Table, plan: Plan, named: dict[str, str], settled: Columns) -> Plan:
    if plan.layout in ("matrix", "slices"):
        plan = replace(plan, values=tuple(time_columns(table, plan.columns)))
    elif plan.layout == "clicks" and "time" not in plan.columns and "start" in named:
        plan = _with_role(plan, "time", named["start"])
    elif plan.layout == "intervals" and "start" not in plan.columns and "time" in named:
        plan = _with_role(plan, "start", named["time"])
    if plan.kind == "tl" and not plan.values and "score" not in plan.columns:
        plan = _choose_liking_column(table, plan)
    if (
        "product" not in plan.columns
        and "product" not in settled
        and (spare := _spare(table, plan))
    ):
        question = f"No column is recognised as the product. {how_to_name('product', spare[0])}"
        plan = _with_role(plan, "product", spare[0], question)
    return plan


def _complete_qda(table: Table, plan: Plan, settled: Columns) -> Plan:
    if "product" not in plan.columns and "product" not in settled:
        text = [column for column in _spare(table, plan) if table.numeric_share(column) < 0.5]
        first = table.columns[0]
        if len(text) == 1:
            plan = _with_role(plan, "product", text[0])
        elif not table.headers[first] and "panelist" not in plan.columns:
            plan = _with_role(plan, "product", first)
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
        likely = _crossed_with_products(table, plan)
        question = (
            "Products repeat, but no column is recognised as the panelist or replicate. "
            + (f"“{likely}” looks like the panelist. " if likely else "")
            + how_to_name("panelist", likely or "…")
        )
        if not likely:
            return replace(plan, questions=(*plan.questions, question))
        plan = _with_role(plan, "panelist", likely, question)
        known.append(likely)
    unsettled = repeats and "replicate" not in {*plan.columns, *settled}
    if unsettled and (replicate := _separating_column(table, plan, known)):
        plan = _with_role(plan, "replicate", replicate)
    return plan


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
    return [*_spare(table, plan), *plan.values]


def _crossed_with_products(table: Table, plan: Plan) -> str | None:
    """The column with most levels of which each meets each product equally often, as judges do."""
    product = table.block([plan.columns["product"]])[:, 0]
    levels = {}
    for column in _candidates(table, plan):
        codes = table.block([column])[:, 0]
        counts = pd.DataFrame({"product": product, "level": codes}).value_counts()
        n_levels = len(set(codes))
        if n_levels > 1 and counts.value_counts().max() >= 0.8 * n_levels * len(set(product)):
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


def _choose_liking_column(table: Table, plan: Plan) -> Plan:
    numeric = [c for c in score_columns(table, plan.columns) if not roles.is_descriptor(c)]
    candidates = [column for column in numeric if roles.is_liking(column)] or numeric
    if not candidates:
        return plan
    likeliest = next((c for c in candidates if "overall" in name_key(c)), candidates[0])
    question = f"{listing(candidates)} could each be the liking. {how_to_name('score', likeliest)}"
    return _with_role(plan, "score", likeliest, question if len(candidates) > 1 else "")


def _label_column(table: Table, columns: Mapping[str, str]) -> str:
    """The column that names the rows of a matrix."""
    text = (c for c in table.columns[:2] if table.numeric_share(c) < 0.5)
    first_text = next((c for c in text if not roles.is_descriptor(c)), table.columns[0])
    return columns.get("product") or columns.get("panelist") or first_text


def _orient(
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


def _complete_liking(table: Table, plan: Plan, products: Sequence[str] | None) -> Plan:
    if plan.layout == "long":
        return plan if "score" in plan.columns else _choose_liking_column(table, plan)
    (role,) = LAYOUT_ROLES["liking"][plan.layout]
    plan = _with_role(plan, role, _label_column(table, plan.columns))
    scores = score_columns(table, plan.columns)
    values = [column for column in scores if not roles.is_descriptor(column)]
    if plan.layout == "consumers_in_rows" and products is not None:
        headers = [c for c in table.columns if c not in plan.columns.values()]
        values = _product_columns(headers, values, [str(p) for p in products]) or values
    if not values:
        raise DataError("No column holds liking scores.")
    return replace(plan, values=tuple(values))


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
