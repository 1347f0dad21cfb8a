"""A study's products, attributes or people as one table, and the changes typed into it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tdscore.data import editing
from tdscore.data.information import COLOUR, CONTROL, MODALITY, POSITION, Fact
from tdscore.data.names import name_key
from tdscore.data.notes import require
from tdscore.data.study import Study

NAME, IN_FILES = "@name", "@in_files"
AUTOMATIC = "Automatic"
Cells = Mapping[str, Mapping[str, Any]]
"""What was typed, by a row's present name and then by column. None empties a cell."""


def table_of(study: Study, about: str, new_fields: Sequence[str] = ()) -> pd.DataFrame:
    """Return a row for each product, attribute, panelist or consumer, indexed by its name.

    The columns are `NAME`, then the fields of information as text, with `new_fields` among them.
    Products and attributes also have `IN_FILES` (the files' spellings), `POSITION` (from 1) and
    `COLOUR` (the analyst's own, or `AUTOMATIC`). Products have `CONTROL`, true or false.
    """
    names, known = _names(study, about), study.information
    table = pd.DataFrame({NAME: names}, index=names, dtype="str")
    if about in study.edits.renames:
        spellings = defaultdict(list)
        for spelling, name in study.names_in_files(about).items():
            spellings[name].append(spelling)
        table.insert(0, IN_FILES, [", ".join(spellings[name]) for name in names])
        table[POSITION] = range(1, len(names) + 1)
        table[COLOUR] = known.values(about, COLOUR).reindex(names, fill_value=AUTOMATIC)
    if about == "product":
        table[CONTROL] = table[NAME] == known.control
    usual = [MODALITY] if about == "attribute" else []
    fields = list(dict.fromkeys([*usual, *known.fields(about), *new_fields]))
    return table.join(
        known.table(about).reindex(index=names, columns=fields).astype("str").fillna("")
    )


def new_field(table: pd.DataFrame, heading: str) -> str:
    """Return a typed heading as that of a further column, or refuse it."""
    heading = " ".join(heading.split())
    require(heading, "Type a heading for the new column.")
    require(heading[0] not in "@_", f"A heading cannot begin with {heading[0]}.")
    is_free = name_key(heading) not in map(name_key, table.columns)
    require(is_free, f"There is already a column “{heading}”.")
    return heading


def with_cells(study: Study, about: str, cells: Cells) -> Study:
    """Apply what was typed into `table_of`. An emptied name goes back to the files' own."""

    def typed(column: str) -> dict[str, Any]:
        return {name: row[column] for name, row in cells.items() if column in row}

    facts = [
        Fact(about, name, field, _as_fact(field, value))
        for name, row in cells.items()
        for field, value in row.items()
        if field not in (NAME, POSITION, CONTROL)
    ]
    study = editing.describe(study, facts)
    if ticks := typed(CONTROL):
        study = editing.set_control(study, _control(study.information.control, ticks))
    if positions := {name: int(n) for name, n in typed(POSITION).items() if n is not None}:
        study = editing.set_order(study, about, _moved(_names(study, about), positions))
    if names := typed(NAME):
        study = editing.respell(study, about, _respellings(study, about, names))
    return study


def without_field(study: Study, about: str, field: str) -> Study:
    """Take back a whole column of information."""
    names = study.information.values(about, field).index
    return editing.describe(study, [Fact(about, name, field, "") for name in names])


def _as_fact(field: str, value: str | None) -> str:
    return "" if value is None or (field, value) == (COLOUR, AUTOMATIC) else value.strip()


def _names(study: Study, about: str) -> list[str]:
    if about == "product":
        return study.products
    return study.attributes if about == "attribute" else study.people(about)


def _control(present: str | None, ticks: Mapping[str, bool]) -> str | None:
    ticked = [name for name, is_ticked in ticks.items() if is_ticked and name != present]
    require(len(ticked) < 2, "Only one product can be the control. Leave one tick.")
    if ticked:
        return ticked[0]
    return present if present is not None and ticks.get(present, True) else None


def _moved(names: Sequence[str], positions: Mapping[str, int]) -> list[str]:
    """Put some names at their positions. The others keep their order around them."""
    order = [name for name in names if name not in positions]
    index = -1
    for name in sorted(positions, key=positions.__getitem__):
        index = max(positions[name] - 1, index + 1)
        order.insert(index, name)
    return order


def _respellings(study: Study, about: str, names: Mapping[str, str | None]) -> dict[str, str]:
    in_files = study.names_in_files(about)
    for name in names:
        require(
            name in in_files.values(),
            f"“{name}” is in no file. Change it in the list of attributes that were never clicked.",
        )
    return {
        spelling: (names[name] or "").strip() or spelling
        for spelling, name in in_files.items()
        if name in names
    }
