"""The numbers behind every chart, as an Excel workbook."""

import io
import re
from collections.abc import Iterable
from math import inf
from typing import Any

import pandas as pd

from tdscore.data import Progress, require
from tdscore.report.sections import Report

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_MOST_ROWS, _LONGEST_SHEET_NAME = 1_000_000, 31


def to_workbook(report: Report, progress: Progress) -> bytes:
    """The first sheet has each section's words, and names the sheets that hold its tables."""
    import xlsxwriter

    lines = [(report.title, f"Made with tdscore on {report.date}.")]
    lines += [("Data", line) for line in report.data] + [
        ("Left out", why) for why in report.left_out
    ]
    tables = {"Exclusions": report.exclusions}
    for number, (title, view) in enumerate(report.views.items(), 1):
        own = {_sheet_name(f"{number} {name}"): table for name, table in view.tables.items()}
        lines += [("", ""), (f"{number}. {title}", view.finding)]
        lines += [("Note", str(note)) for note in view.notes]
        lines += [("Method", f"{view.method} {report.excluded}"), ("Sheets", "; ".join(own))]
        tables |= own

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, _OPTIONS) as book:
        bold, wrapped = (
            book.add_format({"text_wrap": True, "valign": "top", "bold": b}) for b in (True, False)
        )
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 34, bold)
        summary.set_column(1, 1, 120, wrapped)
        for row, line in enumerate(lines):
            _write_row(summary, row, line)
        for position, (name, table) in enumerate(tables.items()):
            progress(position / len(tables))
            require(len(table) <= _MOST_ROWS, f"The table “{name}” has more rows than Excel holds.")
            _write_table(book.add_worksheet(name), table, bold)
    return output.getvalue()


def _sheet_name(title: str) -> str:
    return re.sub(r" \(.*\)|[\[\]:*?/\\']", "", title)[:_LONGEST_SHEET_NAME]


def _write_table(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    table = table.reset_index(drop=not table.index.name, allow_duplicates=True)
    sheet.set_column(0, len(table.columns), 16)
    sheet.set_row(0, None, bold)
    sheet.freeze_panes(1, 0)
    _write_row(sheet, 0, map(str, table.columns))
    cells = table.astype(object).where(table.notna(), "").replace({inf: "inf", -inf: "-inf"})
    for row, values in enumerate(cells.itertuples(index=False), 1):
        _write_row(sheet, row, values)


def _write_row(sheet: Any, row: int, values: Iterable[object]) -> None:
    for column, value in enumerate(values):
        # `write` would still take "{=A1}" for an array formula.
        write = sheet.write_string if value and isinstance(value, str) else sheet.write
        write(row, column, value)
