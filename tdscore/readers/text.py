"""Delimited text into cells."""

import csv
import io
from itertools import islice

import chardet
import clevercsv

from tdscore.data import DataError, require
from tdscore.readers.cells import Cells, collect_cells

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932")
_DELIMITERS = [",", ";", "\t", "|", " "]
_SAMPLE_LINES = 40
_SAMPLE_LINE_LENGTH = 20_000


def decode(content: bytes, encoding: str | None) -> str:
    encoding = (
        encoding
        or (
            chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
        )
    )
    try:
        text = content.decode(encoding or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"This is not {encoding or 'readable'} text. Upload a CSV, text or workbook file, "
            "or choose its encoding (in Python, encoding=)."
        ) from error
    require("\0" not in text, "This is not a text file or a workbook. Save it as CSV or xlsx.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def delimited_cells(text: str) -> Cells:
    """Split text into cells, on the delimiter that gives its rows the most regular shape."""
    stream = io.StringIO(text)
    lines = islice((line.rstrip("\n") for line in stream if line.strip()), _SAMPLE_LINES)
    sample = "\n".join(line[:_SAMPLE_LINE_LENGTH] for line in lines)
    # Names contain spaces, so a space separates cells only in a file with no other delimiter.
    present = [mark for mark in _DELIMITERS[:-1] if sample.count(mark) >= sample.count("\n")]
    dialect = clevercsv.Detector().detect(sample, delimiters=present or _DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or (present or _DELIMITERS)[0]
    stream.seek(0)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    try:
        return collect_cells(enumerate(reader, 1))
    except csv.Error as error:
        raise DataError(
            f"Row {reader.line_num} has a cell that does not end. Look for an unclosed quote."
        ) from error
