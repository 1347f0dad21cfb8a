"""One data set from one file, as a notebook reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tdscore.data import (
    KINDS,
    CataTicks,
    DataError,
    JarAnswers,
    LikingScores,
    LikingTrials,
    Note,
    Profiles,
    TcataTrials,
    TdsTrials,
    listing,
    match_names,
    require,
    require_choice,
)
from tdscore.data.files import FileLike
from tdscore.readers.files import DataFile, naming_file, open_file
from tdscore.readers.plan import ROLES, Columns, Corrections, Options, TimeUnit, how_to_name
from tdscore.readers.propose import find_column
from tdscore.readers.questions import Question
from tdscore.readers.roles import is_liking
from tdscore.readers.sheets import SheetImport, fitness, read_sheet
from tdscore.readers.table import Table

_ROLE_ALIASES = {"consumer": "panelist", "reviewer": "panelist", "liking": "score"}


def read_tds(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    time_unit: TimeUnit | None = None,
    duration: float | None = None,
    fixed_length: bool = False,
) -> TdsTrials:
    """Read TDS: `.trials`, `.events` and `.attributes`.

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `time_unit` is that of the times. `duration` is the seconds of a trial with no stop. With
    `fixed_length`, every trial runs to the last time column.
    """
    corrections = Corrections(
        "tds",
        layout,
        options=Options(time_unit=time_unit, duration=duration, fixed_length=fixed_length),
    )
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def read_tcata(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    time_unit: TimeUnit | None = None,
    duration: float | None = None,
    fixed_length: bool = False,
) -> TcataTrials:
    """Read TCATA: `.trials`, `.events` and `.attributes`.

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `time_unit` is that of the times. `duration` is the seconds of a trial with no stop. With
    `fixed_length`, every trial runs to the last time column.
    """
    corrections = Corrections(
        "tcata",
        layout,
        options=Options(time_unit=time_unit, duration=duration, fixed_length=fixed_length),
    )
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def read_tl(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    time_unit: TimeUnit | None = None,
    duration: float | None = None,
    fixed_length: bool = False,
    reverse: tuple[float, float] | None = None,
) -> LikingTrials:
    """Read temporal liking: `.trials` and `.events`.

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `time_unit` is that of the times. `duration` is the seconds of a trial with no stop. With
    `fixed_length`, every trial runs to the last time column. `reverse` gives the ends of a scale on
    which low means liked.
    """
    corrections = Corrections(
        "tl",
        layout,
        options=Options(
            time_unit=time_unit, duration=duration, fixed_length=fixed_length, reverse=reverse
        ),
    )
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def read_qda(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    parts: Sequence[str] = (),
    day_first: bool | None = None,
) -> Profiles:
    """Read panel data, means or reviews. `.scores`: product, panelist, replicate, attribute, score.

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `parts` says what the columns' names are made of, as ("attribute", "panelist").
    `day_first` says how to read a date such as 03/04/2025.
    """
    corrections = Corrections(
        "qda", layout, options=Options(day_first=day_first), parts=tuple(parts)
    )
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def read_liking(
    source: FileLike,
    products: Iterable[str] | None = None,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    parts: Sequence[str] = (),
    reverse: tuple[float, float] | None = None,
) -> LikingScores:
    """Read consumer liking. `.scores`: product, consumer, score.

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `parts` says what the columns' names are made of, as ("attribute", "panelist").
    `products` settles which axis of a matrix holds them. `reverse` gives the ends of a scale on
    which low means liked.
    """
    corrections = Corrections(
        "liking", layout, options=Options(reverse=reverse), parts=tuple(parts)
    )
    known = [] if products is None else list(dict.fromkeys(map(str, products)))
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values, known)


def read_cata(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    parts: Sequence[str] = (),
) -> CataTicks:
    """Read CATA. `.scores`: product, consumer, replicate, attribute, score (0 or 1).

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `parts` says what the columns' names are made of, as ("attribute", "panelist").
    """
    corrections = Corrections("cata", layout, parts=tuple(parts))
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def read_jar(
    source: FileLike,
    *,
    columns: Columns | None = None,
    values: Sequence[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    parts: Sequence[str] = (),
) -> JarAnswers:
    """Read JAR. `.scores`: product, consumer, replicate, attribute, score (0 is just right).

    `source` is a path or a binary file object. `columns` gives roles, as {"panelist": "NJ"}, and
    `values` the columns of results. `sheet`, `encoding` and `layout` are otherwise detected.
    `parts` says what the columns' names are made of, as ("attribute", "panelist").
    """
    corrections = Corrections("jar", layout, parts=tuple(parts))
    return _read(open_file(source, encoding, sheet), sheet, corrections, columns, values)


def _read(
    file: DataFile,
    sheet: str | int | None,
    corrections: Corrections,
    columns: Columns | None,
    values: Sequence[str] | None,
    products: Sequence[str] = (),
) -> Any:
    def attempt(name: str) -> SheetImport:
        try:
            with naming_file(file.name):
                own = _with_columns(file.tables[name], corrections, columns or {}, values)
        except DataError as error:
            return SheetImport(file, name, corrections, refusal=error)
        return read_sheet(file, name, own, products)

    read = _likeliest([attempt(name) for name in _sheets(file, sheet)])
    if read.open_questions:
        raise read.open_questions[0]
    if read.refusal:
        raise read.refusal
    return _of_kind(read, str(corrections.kind))


def _sheets(file: DataFile, sheet: str | int | None) -> list[str]:
    names = list(file.tables)
    if sheet is None or names == [""]:
        return names
    by_position = isinstance(sheet, int) and 0 <= sheet < len(names)
    name = names[int(sheet)] if by_position else match_names([str(sheet)], names)[str(sheet)]
    problem = f"No sheet “{sheet}” holds data. These do: {listing(names, 20)}."
    require(name in names, f"{file.name}: {problem}")
    return [name]


def _likeliest(sheets: Sequence[SheetImport]) -> SheetImport:
    """Return the one sheet of the wanted kind. Size is no reason to prefer one to another."""
    ranked = sorted(sheets, key=fitness, reverse=True)
    best = [one.sheet for one in ranked if fitness(one)[:-1] == fitness(ranked[0])[:-1]]
    if len(best) > 1 and ranked[0].sources:
        text = "Several sheets hold such data. Which is meant?"
        raise Question("sheet", text, best, "Choose one with sheet=.", ranked[0].file.name)
    return ranked[0]


def _with_columns(
    table: Table, corrections: Corrections, columns: Columns, values: Sequence[str] | None
) -> Corrections:
    settled = {_ROLE_ALIASES.get(role, role): name for role, name in columns.items()}
    for role in settled:
        require_choice("A role", role, ROLES)
    named = {role: name for role, name in settled.items() if name is not None}
    uses = {find_column(table, str(name)): role for role, name in named.items()}
    require(len(uses) == len(named), "One column is given two roles. Give it one.")
    require(not isinstance(values, str), "values takes a list of columns.")
    return replace(
        corrections,
        uses=uses,
        absent=tuple(role for role in settled if role not in named),
        values=None if values is None else tuple(find_column(table, str(v)) for v in values),
    )


def _of_kind(read: SheetImport, kind: str) -> Any:
    """Return the sheet's data set of a kind, with all the sheet's notes and facts."""
    found = [source for source in read.sources if source.data.kind == kind]
    remedy = "Name its columns with values=, or use read_files."
    require(found, f"{read.file.name}: No column holds {KINDS[kind].label}. {remedy}")
    found = [source for source in found if is_liking(source.dataset)] or found
    if len(found) > 1:
        measures = [source.dataset for source in found]
        text = f"{listing(measures)} could each be the liking. Which is meant?"
        raise Question("liking", text, measures, how_to_name("score", measures[0]), read.file.name)
    notes = [note for source in read.sources for note in source.data.notes]
    if others := [sheet for sheet in read.file.tables if sheet != read.sheet]:
        notes.append(Note(f"Sheets not read: {listing(others, 12)}."))
    facts = pd.concat([source.data.facts for source in read.sources], ignore_index=True)
    return replace(found[0].data, notes=tuple(notes), facts=facts)
