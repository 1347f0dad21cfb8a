"""The report as an Excel workbook: tables to present, then the words, then the long data."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import inf
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tdscore.charts.pictures import printable
from tdscore.data import Progress, require
from tdscore.report.content import Line, Part, Report
from tdscore.report.tables import decimals, flattened, rounded

# Rows go to temporary files as they are written, since a cell in memory takes 300 bytes.
_OPTIONS = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_MOST_ROWS, _LONGEST_SHEET_NAME = 1_000_000, 31
_MOST_PRESENTED_ROWS = 80
_LOOKS = {
    "title": {"bold": True, "font_size": 13, "font_color": "#005C91"},
    "heading": {"bold": True, "text_wrap": True, "bottom": 1, "bg_color": "#EEF5FA"},
    "label": {"bold": True, "text_wrap": True, "valign": "top"},
    "words": {"text_wrap": True, "valign": "top"},
}


def to_workbook(report: Report, progress: Progress) -> bytes:
    import xlsxwriter

    lines = [(report.title, f"Made with tdscore on {report.date}."), *report.summary]
    lines += [("Recommendation", report.recommendation)] if report.recommendation else []
    tables = {"Exclusions": report.exclusions}
    for number, (_, group) in enumerate(groupby(report.parts, lambda part: part.item.key), 1):
        parts = list(group)
        own = _long_data(number, parts)
        lines += [("", ""), *_words(number, parts), ("Sheets", "; ".join(own))]
        tables |= own
    lines += [("", ""), ("Appendix", ""), *report.appendix]

    output = io.BytesIO()
    with (
        TemporaryDirectory() as folder,
        xlsxwriter.Workbook(output, _OPTIONS | {"tmpdir": folder}) as book,
    ):
        looks = {name: book.add_format(look) for name, look in _LOOKS.items()}
        _present(book, report.parts, looks)
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 34, looks["label"])
        summary.set_column(1, 1, 120, looks["words"])
        for row, line in enumerate(lines):
            _write_row(summary, row, line)
        for position, (name, table) in enumerate(tables.items()):
            progress(position / len(tables))
            require(len(table) <= _MOST_ROWS, f"The table “{name}” has more rows than Excel holds.")
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(table.columns), 16)
            sheet.freeze_panes(1, 0)
            _write_table(sheet, 0, table, looks["heading"])
            # macOS lets a process hold only 256 files open, and no public method closes one.
            getattr(sheet, "_opt_close", lambda: None)()
    return output.getvalue()


def _words(number: int, parts: Sequence[Part]) -> list[Line]:
    lines = [(f"{number}. {part.name}", part.view.finding) for part in parts]
    lines += dict.fromkeys(("Evidence", part.view.evidence) for part in parts)
    lines += [("Comment", part.comment) for part in parts if part.comment]
    lines += dict.fromkeys(("Note", note) for part in parts for note in part.notes)
    return [*lines, *dict.fromkeys(("Method", part.view.method) for part in parts)]


def _long_data(number: int, parts: Sequence[Part]) -> dict[str, pd.DataFrame]:
    """Return a section's unrounded tables by sheet. Those of its repeats go below each other."""
    alike: dict[tuple[str, ...], list[pd.DataFrame]] = {}
    for part in parts:
        for name, table in part.view.tables.items():
            flat = flattened(table)
            if len(parts) > 1:
                flat.insert(0, "Of", part.subject, allow_duplicates=True)
            alike.setdefault((name, *flat.columns), []).append(flat)
    sheets: dict[str, pd.DataFrame] = {}
    for (name, *_), tables in alike.items():
        sheet = _sheet_name(f"{number} {name}")
        if sheet.casefold() in map(str.casefold, sheets):
            sheet = _sheet_name(f"{number}.{len(sheets)} {name}")
        sheets[sheet] = pd.concat(tables, ignore_index=True)
    return sheets


def _sheet_name(title: str) -> str:
    return re.sub(r" \(.*\)|[\[\]:*?/\\']", "", printable(title))[:_LONGEST_SHEET_NAME]


def _present(book: Any, parts: Sequence[Part], looks: dict[str, Any]) -> None:
    """Write each part's first table, rounded. The cross tables, which have the letters, lead."""
    sheet = book.add_worksheet("Tables")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 30)
    sheet.set_column(1, 60, 14)
    digits = [book.add_format({"num_format": f"{0:.{n}f}"}) for n in range(4)]
    firsts = [(part, *first) for part in parts for first in list(part.view.tables.items())[:1]]
    row = 0
    for part, name, table in sorted(firsts, key=lambda first: not first[2].index.name):
        shown = rounded(name, table.iloc[:_MOST_PRESENTED_ROWS])
        sheet.write_string(row, 0, printable(f"{part.name} · {name}"), looks["title"])
        cut = f" These are the first of {len(table):,} rows." if len(shown) < len(table) else ""
        _write_row(sheet, row + 1, [part.view.finding + cut])
        formats = [
            digits[decimals(column)] if column.dtype.kind == "f" else None
            for _, column in shown.items()
        ]
        _write_table(sheet, row + 2, shown, looks["heading"], formats)
        row += len(shown) + 5


def _write_table(
    sheet: Any, top: int, table: pd.DataFrame, heading: Any, formats: Sequence[Any] = ()
) -> None:
    _write_row(sheet, top, map(str, table.columns), [heading] * len(table.columns))
    cells = table.astype(object).where(table.notna(), "").replace({inf: "inf", -inf: "-inf"})
    for row, values in enumerate(cells.itertuples(index=False), top + 1):
        _write_row(sheet, row, values, formats)


def _write_row(sheet: Any, row: int, values: Iterable[object], formats: Sequence[Any] = ()) -> None:
    for column, value in enumerate(values):
        look = formats[column] if formats else None
        if value and isinstance(value, str):  # `write` would take "{=A1}" for an array formula.
            sheet.write_string(row, column, printable(value), look)
        else:
            sheet.write(row, column, value, look)
