"""Workbooks (xlsx, xls, ods) into cells."""

import datetime
import io
import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

import python_calamine as calamine

from tdscore.data import DataError, require
from tdscore.readers.cells import Cells, check_size, collect_cells

MAX_UNPACKED_BYTES = 500 * 2**20
# The parser holds a whole sheet as one dense block, at about 100 bytes a cell on the way here.
MAX_WORKBOOK_CELLS = 5_000_000
# A long text is stored once, and copied into each cell that uses it.
MAX_TEXT_BYTES = 64 * 2**20
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS_SIGNATURE = b"opendocument"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_ANY_FILLED_CELL = re.compile(rb"</(?:\w+:)?c>")
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: Cells
    is_hidden: bool


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def workbook_sheets(content: bytes) -> dict[str, Sheet]:
    """Return each sheet that has any cell, in the workbook's order."""
    try:
        if content.startswith(_ZIP):
            _check_archive(content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        has_merges = _ODS_SIGNATURE not in content[:200]
        sheets = {
            sheet.name: Sheet(
                collect_cells(
                    _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges))
                ),
                is_hidden=sheet.visible != calamine.SheetVisibleEnum.Visible,
            )
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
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
    return {name: sheet for name, sheet in sheets.items() if len(sheet.cells.rows)}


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


def _check_archive(content: bytes) -> None:
    """Refuse a small file that would unpack, or spread out, into a huge one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require(
            unpacked <= MAX_UNPACKED_BYTES,
            f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, and the limit is "
            f"{MAX_UNPACKED_BYTES // 2**20} MB. Save the data sheet as CSV.",
        )
        shared = [m for m in archive.infolist() if "sharedstrings" in m.filename.lower()]
        _check_text(sum(member.file_size for member in shared))
        text_sizes = array("q")
        for member in shared:
            if member.filename.lower().endswith(".xml"):
                text_sizes = _shared_text_sizes(_chunks(archive, member))
        n_text_bytes = 0
        for member in archive.infolist():
            if member.filename == "content.xml":
                _check_ods_extent(_chunks(archive, member))
            else:
                n_text_bytes += _check_xlsx_extent(_chunks(archive, member), text_sizes)
                _check_text(n_text_bytes)


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading to the end also verifies the declared size, through the checksum."""
    with archive.open(member) as part:
        while chunk := part.read(2**22):
            yield chunk


def _check_text(n_bytes: int) -> None:
    require(
        n_bytes <= MAX_TEXT_BYTES,
        f"The workbook's cells hold more text than the limit of {MAX_TEXT_BYTES // 2**20} MB. "
        "Delete the columns of long comments.",
    )


def _shared_text_sizes(chunks: Iterator[bytes]) -> "array[int]":
    sizes = array("q")

    def start(tag: str, _: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            sizes.append(0)

    def add(text: str) -> None:
        if sizes:
            sizes[-1] += len(text.encode())

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, add
    for chunk in chunks:
        parser.Parse(chunk)
    return sizes


def _check_xlsx_extent(chunks: Iterator[bytes], text_sizes: "array[int]") -> int:
    """Check the size of a sheet, and return the bytes of shared text that its cells use."""
    n_rows = n_columns = n_cells = n_text_bytes = 0
    tail = b""
    for chunk in chunks:
        n_cells += len(_ANY_FILLED_CELL.findall(chunk))
        require(
            n_cells <= MAX_WORKBOOK_CELLS,
            f"A sheet is past the limit of {MAX_WORKBOOK_CELLS:,} cells. Save it as CSV.",
        )
        if places := _FILLED_CELL.findall(tail + chunk):
            n_rows = max(n_rows, *map(int, {row[:12] for _, row in places}))
            n_columns = max(n_columns, *map(_column_number, {letters[:6] for letters, _ in places}))
        check_size(n_rows, n_columns, MAX_WORKBOOK_CELLS)
        used = map(int, _SHARED_TEXT.findall(chunk))
        n_text_bytes += sum(text_sizes[index] for index in used if index < len(text_sizes))
        tail = chunk[-256:]
    return n_text_bytes


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _check_ods_extent(chunks: Iterator[bytes]) -> None:
    """Follow the repeat counts, by which a few bytes of an ods file stand for many cells."""
    row = column = widest = n_text_bytes = 0
    n_down = n_across = 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest, n_down, n_across
        if tag == "table:table":
            row = widest = 0
        elif tag == "table:table-row":
            n_down = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + n_down, 0
        elif tag.endswith("table-cell"):
            n_across = int(attributes.get("table:number-columns-repeated", 1))
            column += n_across
            if "office:value-type" in attributes:
                widest = max(widest, column)
                check_size(row, widest, MAX_WORKBOOK_CELLS)

    def add(text: str) -> None:
        nonlocal n_text_bytes
        n_text_bytes += len(text.strip()) * n_down * n_across
        _check_text(n_text_bytes)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, add
    for chunk in chunks:
        parser.Parse(chunk)
