"""An uploaded file, opened into tables."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tdscore.data import DataError, name_key, require
from tdscore.data.files import MAX_FILE_BYTES, FileLike, read_bytes
from tdscore.readers.roles import role_of
from tdscore.readers.table import Table, find_table
from tdscore.readers.tdbear import is_tdbear, tdbear_cells
from tdscore.readers.text import decode, delimited_cells
from tdscore.readers.workbooks import is_workbook, workbook_sheets

_LABEL_COLUMNS = ("display", "label", "name", "libelle")


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's tables by sheet name. A text file has one, named ""."""

    name: str
    sha256: str
    encoding: str | None
    tables: dict[str, Table]


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Put the file's name before any error about it."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{name}: {error}") from error


def open_file(source: FileLike, encoding: str | None = None) -> DataFile:
    is_path = isinstance(source, str | os.PathLike)
    name = Path(str(source if is_path else getattr(source, "name", "The file"))).name
    with naming_file(name):
        content = read_bytes(source, MAX_FILE_BYTES)
        require(content.strip(), "The file is empty.")
        if is_workbook(content):
            tables = _workbook_tables(content)
        else:
            text = decode(content, encoding)
            cells = tdbear_cells(text) if is_tdbear(name, text) else delimited_cells(text)
            tables = {"": find_table(cells)}
    return DataFile(name, hashlib.sha256(content).hexdigest(), encoding, tables)


def _workbook_tables(content: bytes) -> dict[str, Table]:
    tables = {}
    for sheet, cells in workbook_sheets(content).items():
        with suppress(DataError):  # A cover sheet or a chart's sheet holds no table.
            tables[sheet] = find_table(cells)
    require(tables, "The workbook is empty: no sheet has a header with rows of data below it.")
    code_lists = {sheet: found for sheet, t in tables.items() if (found := _code_list(sheet, t))}
    if len(code_lists) == len(tables):
        return tables
    labels = dict(code_lists.values())
    return {
        sheet: replace(table, labels=labels)
        for sheet, table in tables.items()
        if sheet not in code_lists
    }


def _code_list(sheet: str, table: Table) -> tuple[str, dict[str, str]] | None:
    """Recognise a sheet that lists one role's codes, each once, beside their labels."""
    codes = table.columns[0]
    role = role_of(sheet.removesuffix("s")) or role_of(sheet) or role_of(codes)
    label = next((c for c in table.columns[1:] if name_key(c) in _LABEL_COLUMNS), None)
    if not role or not label or len(set(table.text(codes))) < len(table):
        return None
    pairs = zip(table.text(codes), table.text(label), strict=True)
    return role, {code: name for code, name in pairs if name}
