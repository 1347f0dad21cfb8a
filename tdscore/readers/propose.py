"""Propose a plan for a file, around whatever the analyst has already settled."""

from collections.abc import Sequence
from dataclasses import replace

from tdscore.data import listing, match_names, require, require_choice
from tdscore.readers import roles
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.guessing import guess_kind, guess_layout
from tdscore.readers.plan import LAYOUT_ROLES, Columns, Options, Plan
from tdscore.readers.proposals.liking import complete_liking, orient
from tdscore.readers.proposals.qda import complete_qda
from tdscore.readers.proposals.temporal import complete_temporal
from tdscore.readers.table import Table

_ROLE_ALIASES = {"consumer": "panelist", "reviewer": "panelist", "liking": "score"}


def propose(
    file: DataFile,
    *,
    kind: str | None = None,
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
            layout, doubts = orient(table, named, products)
            questions += doubts
        require_choice("layout", layout, LAYOUT_ROLES[kind])
        usable = {role: c for role, c in named.items() if role in LAYOUT_ROLES[kind][layout]}
        plan = Plan(kind, sheet, layout, usable, options=options or Options(), questions=questions)
        if kind == "qda":
            plan = complete_qda(table, plan, settled)
        elif kind == "liking":
            plan = complete_liking(table, plan, products)
        else:
            plan = complete_temporal(table, plan, named, settled)
        if values is not None:
            plan = replace(plan, values=tuple(_find_column(table, name) for name in values))
    return plan


def _choose_sheet(
    file: DataFile, sheet: str | int | None, kind: str | None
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
