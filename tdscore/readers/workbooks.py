"""Workbooks (xlsx, xls, ods) into cells."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.parsers import expat

import python_calamine as calamine

from tdscore.data import DataError, require
from tdscore.readers.cells import Cells, check_size, collect_cells

MAX_UNPACKED_BYTES = 500 * 2**20
# The parser holds a whole sheet as one dense block, at about 100 bytes a cell on the way here.
MAX_WORKBOOK_CELLS = 5_000_000
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS_SIGNATURE = b"opendocument"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_ANY_FILLED_CELL = re.compile(rb"</(?:\w+:)?c>")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def workbook_sheets(content: bytes) -> dict[str, Cells]:
    """Return each sheet that has any cell, in the workbook's order."""
    try:
        if content.startswith(_ZIP):
            _check_archive(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        has_merges = _ODS_SIGNATURE not in content[:200]
        sheets = {
            sheet.name: collect_cells(
                _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges))
            )
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        RuntimeError,
    ) as error:
        raise DataError(
            "The workbook is damaged or has a password. Save it again as xlsx or CSV."
        ) from error
    return {name: cells for name, cells in sheets.items() if len(cells.rows)}


def _rows(sheet: calamine.CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield numbered rows. A cell merged downwards gives its value to each row that it covers."""
    if sheet.start is None:
        return
    top, left = sheet.start
    check_size(sheet.height, sheet.width, MAX_WORKBOOK_CELLS)
    rows = sheet.to_python()
    try:
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        merged = []
    for (first, column), (last, _) in merged:
        if first >= top and left <= column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        yield number, [_as_text(value) for value in row]


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value)


def _check_archive(content: bytes) -> None:
    """Refuse a small file that would unpack, or spread out, into a huge one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require(
            unpacked <= MAX_UNPACKED_BYTES,
            f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, and the limit is "
            f"{MAX_UNPACKED_BYTES // 2**20} MB. Save the data sheet as CSV.",
        )
        for member in archive.infolist():
            # Reading to the end also verifies the declared size, through the checksum.
            with archive.open(member) as part:
                chunks = iter(lambda part=part: part.read(2**22), b"")  # type: ignore[misc]
                if member.filename == "content.xml":
                    _check_ods_extent(chunks)
                else:
                    _check_xlsx_extent(chunks)


def _check_xlsx_extent(chunks: Iterator[bytes]) -> None:
    n_rows = n_columns = n_cells = 0
    tail = b""
    for chunk in chunks:
        n_cells += len(_ANY_FILLED_CELL.findall(chunk))
        require(
            n_cells <= MAX_WORKBOOK_CELLS,
            f"A sheet is past the limit of {MAX_WORKBOOK_CELLS:,} cells. Save it as CSV.",
        )
        for letters, row in _FILLED_CELL.findall(tail + chunk):
            n_rows = max(n_rows, int(row))
            n_columns = max(n_columns, _column_number(letters))
        check_size(n_rows, n_columns, MAX_WORKBOOK_CELLS)
        tail = chunk[-256:]


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _check_ods_extent(chunks: Iterator[bytes]) -> None:
    """Follow the repeat counts, by which a few bytes of an ods file stand for many cells."""
    row = column = widest = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest
        if tag == "table:table":
            row = widest = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, column)
                check_size(row, widest, MAX_WORKBOOK_CELLS)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    for chunk in chunks:
        parser.Parse(chunk)
