"""Workbooks (xlsx, xls, ods) into cells."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

import python_calamine as calamine

from tdscore.data import DataError
from tdscore.readers.cells import Cells, check_size, collect_cells
from tdscore.readers.workbook_sizes import MAX_WORKBOOK_CELLS, Extent, xls_extent, zipped_extent

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS_SIGNATURE = b"opendocument"


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: Cells
    is_hidden: bool


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def extent_of(content: bytes) -> Extent:
    """Return a workbook's size without opening it, or refuse one that is past a limit."""
    with _refusing_damage():
        return zipped_extent(content) if content.startswith(_ZIP) else xls_extent(content)


def workbook_sheets(content: bytes) -> dict[str, Sheet]:
    """Return each sheet that has any cell, in the workbook's order."""
    extent_of(content)
    with _refusing_damage():
        return {name: sheet for name, sheet in _sheets(content).items() if len(sheet.cells.rows)}


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        raise DataError(
            "The workbook is damaged or has a password. Save it again as xlsx or CSV."
        ) from error


def _sheets(content: bytes) -> dict[str, Sheet]:
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    has_merges = _ODS_SIGNATURE not in content[:200]
    return {
        sheet.name: Sheet(
            collect_cells(_rows(book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges))),
            is_hidden=sheet.visible != calamine.SheetVisibleEnum.Visible,
        )
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    }


def _rows(sheet: calamine.CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield numbered rows. A cell merged downwards gives its value to each row that it covers."""
    if sheet.start is None:
        return
    top, left = sheet.start
    check_size(sheet.height, sheet.width, MAX_WORKBOOK_CELLS)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    try:
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        merged = []
    for (first, column), (last, _) in merged:
        if first >= top and left <= column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        yield number, [value if isinstance(value, str) else _as_text(value) for value in row]


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, calamine.CellError):
        return value.value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value)
