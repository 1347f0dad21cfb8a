"""Carry out a plan."""

from collections.abc import Callable
from dataclasses import asdict, replace

from tdscore.data import Dataset, Note, Source, listing, name_key
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.identities import Reading
from tdscore.readers.plan import Plan
from tdscore.readers.roles import SUMMARY_NAMES, role_of
from tdscore.readers.static import read_liking_table, read_qda_table
from tdscore.readers.table import Table
from tdscore.readers.temporal import read_tds_table, read_tl_table

_READERS: dict[str, Callable[[Reading], Dataset]] = {
    "tds": read_tds_table,
    "tl": read_tl_table,
    "qda": read_qda_table,
    "liking": read_liking_table,
}


def read_source(file: DataFile, plan: Plan) -> Source:
    """Read the file as planned, with every repair noted and the plan kept beside the data."""
    with naming_file(file.name):
        table = _without_summary_rows(file.tables[plan.sheet], plan)
        reading = Reading(table, plan, list(table.notes))
        data = _READERS[plan.kind](reading)
        data.check()
    notes = (*reading.notes, *data.notes, *_what_was_used(file, plan, data))
    mapping = {
        "sheet": plan.sheet,
        "layout": plan.layout,
        "columns": plan.columns,
        "values": list(plan.values),
        "encoding": file.encoding,
        **asdict(plan.options),
        "reverse": list(plan.options.reverse or ()),
    }
    return Source(file.name, replace(data, notes=notes), file.sha256, mapping)


def _without_summary_rows(table: Table, plan: Plan) -> Table:
    """A row of means or totals under a table is no product and no person."""
    column = next((c for c in table.columns if c in plan.columns.values()), table.columns[0])
    is_summary = table.text(column, lambda word: name_key(word) in SUMMARY_NAMES).astype(bool)
    n_below = int(is_summary[::-1].argmin())
    if not n_below or is_summary.sum() > n_below or n_below > len(SUMMARY_NAMES):
        return table
    # SD may as well be a panelist's initials, so it counts only under another summary.
    if all(name_key(word) == "sd" for word in table.text(column)[is_summary]):
        return table
    notes = table.note("Rows of totals or means below the table, skipped", is_summary)
    return replace(table.where(~is_summary), notes=(*table.notes, *notes))


def _what_was_used(file: DataFile, plan: Plan, data: Dataset) -> list[Note]:
    """Say what the analyst would not otherwise see: roles found by shape, and what was not read."""
    headers = file.tables[plan.sheet].headers
    descriptors = list(data.facts["field"].unique())
    used = {*plan.columns.values(), *plan.values, *descriptors}
    unused = [column for column in headers if column not in used]
    by_shape = [
        f"“{column}” as the {role}"
        for role, column in plan.columns.items()
        if role in ("panelist", "product", "replicate")
        and role_of(column) != role
        and headers[column]
    ]
    other_sheets = [sheet for sheet in file.tables if sheet != plan.sheet]
    return [
        Note(f"{opening} {listing(items, 12)}.")
        for opening, items in (
            ("Reading", by_shape),
            ("Kept as descriptors of the consumers:", descriptors),
            ("Columns not used:", unused),
            ("Sheets not read:", other_sheets),
        )
        if items
    ]
