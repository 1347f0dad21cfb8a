"""How large a workbook will be, found before it is opened."""

import io
import re
import struct
import zipfile
from array import array
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from tdscore.data import require
from tdscore.data.files import MB
from tdscore.readers.cells import check_size

MAX_UNPACKED_BYTES = 500 * MB
# The parser holds a whole sheet as one dense block, at about 100 bytes a cell on the way here.
MAX_WORKBOOK_CELLS = 5_000_000
# A long text is stored once, and copied into each cell that uses it.
MAX_TEXT_BYTES = 64 * MB
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_ANY_FILLED_CELL = re.compile(rb"</(?:\w+:)?c>")
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
# The binary formats' records of a sheet's first and last row and column.
_XLS_SIZE = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)
_XLSB_SIZE = re.compile(rb"\x81\x01\x00.{0,200}?\x94\x01\x10(.{16})", re.DOTALL)


class Extent(NamedTuple):
    """`n_cells` counts the empty cells between the filled ones too."""

    n_cells: int
    n_text_bytes: int


def zipped_extent(content: bytes) -> Extent:
    """Refuse a small file that would unpack, or spread out, into a huge one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require(
            unpacked <= MAX_UNPACKED_BYTES,
            f"The workbook unpacks to {unpacked / MB:,.0f} MB, and the limit is "
            f"{MAX_UNPACKED_BYTES // MB} MB. Save the data sheet as CSV.",
        )
        shared = [m for m in archive.infolist() if "sharedstrings" in m.filename.lower()]
        _check_text(sum(member.file_size for member in shared))
        text_sizes = array("q")
        for member in shared:
            if member.filename.lower().endswith(".xml"):
                text_sizes = _shared_text_sizes(_chunks(archive, member))
        n_cells = n_text_bytes = 0
        for member in archive.infolist():
            if member.filename == "content.xml":
                own = _ods_extent(_chunks(archive, member))
            elif member.filename.endswith(".bin"):
                own = _xlsb_extent(_chunks(archive, member))
            else:
                own = _xlsx_extent(_chunks(archive, member), text_sizes)
            n_cells, n_text_bytes = n_cells + own.n_cells, n_text_bytes + own.n_text_bytes
            _check_text(n_text_bytes)
        return Extent(n_cells, n_text_bytes + sum(member.file_size for member in shared))


def xls_extent(content: bytes) -> Extent:
    """Add up the sizes that the sheets of an old Excel file declare."""
    spans = (struct.unpack("<IIHH", found) for found in _XLS_SIZE.findall(content))
    n_cells = sum(
        (bottom - top) * (right - left)
        for top, bottom, left, right in spans
        if top < bottom <= 2**16 and left < right <= 2**8
    )
    return Extent(n_cells, len(content))


def _xlsb_extent(chunks: Iterator[bytes]) -> Extent:
    if found := _XLSB_SIZE.match(next(chunks, b"")):
        top, bottom, left, right = struct.unpack("<IIII", found[1])
        return Extent((bottom - top + 1) * (right - left + 1), 0)
    return Extent(0, 0)


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield a part's bytes. Reading to the end also verifies its declared size, by checksum."""
    with archive.open(member) as part:
        while chunk := part.read(2**20):
            yield chunk


def _check_text(n_bytes: int) -> None:
    require(
        n_bytes <= MAX_TEXT_BYTES,
        f"The workbook's cells hold more text than the limit of {MAX_TEXT_BYTES // MB} MB. "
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


def _xlsx_extent(chunks: Iterator[bytes], text_sizes: "array[int]") -> Extent:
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
    return Extent(max(n_cells, n_rows * n_columns), n_text_bytes)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extent(chunks: Iterator[bytes]) -> Extent:
    """Follow the repeat counts, by which a few bytes of an ods file stand for many cells."""
    row = column = widest = n_text_bytes = 0
    n_down = n_across = 1
    sheet_sizes = [0]

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest, n_down, n_across
        if tag == "table:table":
            row = widest = 0
            sheet_sizes.append(0)
        elif tag == "table:table-row":
            n_down = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + n_down, 0
        elif tag.endswith("table-cell"):
            n_across = int(attributes.get("table:number-columns-repeated", 1))
            column += n_across
            if "office:value-type" in attributes:
                widest = max(widest, column)
                check_size(row, widest, MAX_WORKBOOK_CELLS)
                sheet_sizes[-1] = row * widest

    def add(text: str) -> None:
        nonlocal n_text_bytes
        n_text_bytes += len(text.strip()) * n_down * n_across
        _check_text(n_text_bytes)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, add
    for chunk in chunks:
        parser.Parse(chunk)
    return Extent(sum(sheet_sizes), n_text_bytes)
