"""Delimited text into cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from statistics import mode

from tdscore.data import DataError, require
from tdscore.readers.cells import Cells, collect_cells, note_on_rows

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Detecting cp1250 and cp1254 as well garbles Spanish, Danish and French, so they must be chosen.
_DETECTED = (*_UNICODE, "cp1252", "cp932", "cp1251", "gb18030", "cp949")
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
"""The encodings that an analyst can choose, with their labels."""
_ACCENTED = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,40}[\x80-\xff][\x40-\xff]*")
_DELIMITERS = [",", ";", "\t", "|", " "]
_NUMBER = re.compile(r"\s*-?[\d.,:]+\s*")
_SAMPLE_LINES = 40
_SAMPLE_LINE_LENGTH = 20_000


class EncodingError(DataError):
    """The bytes are not text in the encoding that was tried. Another may read them."""


@dataclass(frozen=True)
class Decoded:
    """A file's text, and Python's name for the encoding that it was read in."""

    text: str
    encoding: str


def decode(content: bytes, encoding: str | None) -> Decoded:
    import chardet

    # Numbers drown the evidence, so the detector gets the words with accents, if there are any.
    is_narrow = not content.isascii() and b"\0" not in content
    words = b" ".join(dict.fromkeys(_ACCENTED.findall(content))) if is_narrow else b""
    sample = words or content[:100_000]
    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_DETECTED)
    encoding = encoding or found["encoding"]
    try:
        text = content.decode(encoding or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise EncodingError(
            f"This is not {encoding or 'readable'} text. Upload a CSV, text or workbook file, "
            "or choose its encoding (in Python, encoding=)."
        ) from error
    require("\0" not in text, "This is not a text file or a workbook. Save it as CSV or xlsx.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, codecs.lookup(encoding or "utf-8").name)


def delimited_cells(text: str) -> Cells:
    """Split text into cells, on the delimiter that gives its rows the most regular shape."""
    stream = io.BytesIO(text.encode())  # A stream of text would take four bytes a character.
    filled = (line.rstrip("\n") for line in map(bytes.decode, stream) if line.strip())
    lines = [line[:_SAMPLE_LINE_LENGTH] for line in islice(filled, _SAMPLE_LINES)]
    require(lines, "The file is empty.")
    delimiter = _find_delimiter("\n".join(lines))
    width = mode(len(_split(line, delimiter)) for line in lines)
    stream.seek(0)
    unclosed: list[int] = []
    cells = collect_cells(_rows(stream, delimiter, width, unclosed))
    notes = note_on_rows("Quotes that are never closed, ignored", unclosed)
    return replace(cells, notes=tuple(notes))


def _find_delimiter(sample: str) -> str:
    # Names contain spaces, so a space separates cells only in a file with no other delimiter.
    present = [mark for mark in _DELIMITERS[:-1] if sample.count(mark) >= sample.count("\n")]
    if len(present) == 1:
        return present[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present or _DELIMITERS)
    return (dialect and dialect.delimiter) or (present or _DELIMITERS)[0]


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _rows(
    stream: io.BytesIO, delimiter: str, width: int, unclosed: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """Yield numbered rows. A quote that would swallow other rows ends with its own instead."""
    lines = map(bytes.decode, stream)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    for number in count(1):
        position, lines_before = stream.tell(), reader.line_num
        try:
            row = next(reader)
            is_sound = reader.line_num == lines_before + 1 or not _holds_rows(row, delimiter, width)
        except StopIteration:
            return
        except csv.Error:
            is_sound = False
        if not is_sound:
            stream.seek(position)
            row = _row_alone(stream.readline().decode(), number, delimiter)
            if row[-1].endswith("\n"):
                unclosed.append(number)
                row[-1:] = row[-1].rsplit(delimiter, max(width - len(row), 0))
        yield number, row


def _row_alone(line: str, number: int, delimiter: str) -> list[str]:
    """Split one line. A cell whose quote is still open ends in a line break."""
    try:
        return _split(line.removesuffix("\n") + "\n", delimiter)
    except csv.Error as error:
        raise DataError(
            f"Row {number} has a cell past the limit of {csv.field_size_limit():,} characters. "
            "Shorten it."
        ) from error


def _holds_rows(row: list[str], delimiter: str, width: int) -> bool:
    """Tell rows between two stray quotes from a comment of several lines."""
    lines = [line for line in delimiter.join(row).split("\n") if line.strip()]
    cells = [line.split(delimiter) for line in lines]
    is_row = [len(line) >= width and any(map(_NUMBER.fullmatch, line)) for line in cells[1:]]
    return len(cells) > 1 and len(cells[0]) >= width and 2 * sum(is_row) > len(is_row)
