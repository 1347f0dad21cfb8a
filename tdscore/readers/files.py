"""An uploaded file, opened into tables."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from tdscore.data import DataError, listing, name_key, require
from tdscore.data.files import MAX_FILE_BYTES, FileLike, read_bytes
from tdscore.readers.blocks import separate_tables
from tdscore.readers.cells import Cells
from tdscore.readers.headers import unique_labels
from tdscore.readers.roles import role_of
from tdscore.readers.table import Table, find_table
from tdscore.readers.tdbear import is_tdbear, tdbear_cells
from tdscore.readers.text import decode, delimited_cells
from tdscore.readers.workbooks import is_workbook, workbook_sheets

_LABEL_COLUMNS = ("display", "label", "name", "libelle")
_OPENING = re.compile(
    r"xlstat\b.*\d|summary output$|anova: |t-test: |(row|column) labels$|étiquettes de lignes$",
    re.IGNORECASE,
)
_FEWEST_TABLES = 4


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's tables by sheet name. A text file has one, named ""."""

    name: str
    sha256: str
    encoding: str | None
    """The encoding that the analyst chose, if any."""
    tables: dict[str, Table]
    read_as: str = ""
    """The encoding that a text file was read in, chosen or detected."""

    @property
    def accented_names(self) -> list[str]:
        """A few names by which to check the encoding of a file that is not Unicode."""
        if not self.read_as or self.read_as.startswith("utf"):
            return []
        return list(
            islice((w[:40] for w in next(iter(self.tables.values())).words if not w.isascii()), 8)
        )


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Put the file's name before any error about it."""
    try:
        yield
    except DataError as error:
        error.args = (f"{name}: {error}",)  # The error keeps its type and fields.
        raise


def open_file(
    source: FileLike, encoding: str | None = None, sheet: str | int | None = None
) -> DataFile:
    """Hidden sheets and another program's results are left out, unless `sheet` may be one."""
    is_path = isinstance(source, str | os.PathLike)
    name = Path(str(source if is_path else getattr(source, "name", "The file"))).name
    with naming_file(name):
        content = read_bytes(source, MAX_FILE_BYTES)
        require(content.strip(), "The file is empty.")
        sha256 = hashlib.sha256(content).hexdigest()
        if is_workbook(content):
            return DataFile(name, sha256, encoding, _workbook_tables(content, sheet))
        decoded = decode(content, encoding)
        to_cells = tdbear_cells if is_tdbear(name, decoded.text) else delimited_cells
        tables = _with_series_named(_tables_of("", to_cells(decoded.text)))
        return DataFile(name, sha256, encoding, tables, read_as=decoded.encoding)


def _tables_of(sheet: str, cells: Cells) -> dict[str, Table]:
    """Return a sheet's table under its name. Where it has several, each is named by its title."""
    tables = [find_table(own) for own in separate_tables(cells)]
    if len(tables) == 1:
        return {sheet: tables[0]}
    titles = [table.title[:40] or f"{sheet} table {n}".strip() for n, table in enumerate(tables, 1)]
    return dict(zip(unique_labels(titles), tables, strict=True))


def _workbook_tables(content: bytes, wanted: str | int | None) -> dict[str, Table]:
    """Return the tables that may hold data."""
    tables: dict[str, Table] = {}
    set_aside: dict[str, Table] = {}
    for name, sheet in workbook_sheets(content).items():
        is_wanted = isinstance(wanted, int) or name_key(wanted or "") == name_key(name)
        is_aside = not is_wanted and (sheet.is_hidden or is_result_sheet(sheet.cells))
        group = set_aside if is_aside else tables
        with suppress(DataError):  # A cover sheet or a chart's sheet holds no table.
            group |= _tables_of(name, sheet.cells)
    require(
        tables or not set_aside,
        f"The sheets with a table ({listing(set_aside)}) are hidden, or hold another program's "
        "results. Unhide the sheet of raw data, or copy the data to a sheet of its own.",
    )
    require(tables, "The workbook is empty: no sheet has a header with rows of data below it.")
    code_lists = {
        name: found for name, t in (set_aside | tables).items() if (found := _code_list(name, t))
    }
    labels = dict(code_lists.values())
    labelled = {n: replace(t, labels=labels) for n, t in tables.items() if n not in code_lists}
    return _with_series_named(labelled or tables)


def _with_series_named(tables: dict[str, Table]) -> dict[str, Table]:
    """Name the sheets that share their headers as a series, whose names say how they differ."""
    n_alike = Counter(frozenset(table.columns) for table in tables.values())
    return {
        name: replace(table, name_in_series=name)
        if n_alike[frozenset(table.columns)] > 1
        else table
        for name, table in tables.items()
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


def is_result_sheet(cells: Cells) -> bool:
    """Whether a sheet opens as a statistics program's output does, or is a run of small tables."""
    if any(_OPENING.match(word) for word in cells.words[cells.codes[:2, :3].ravel()]):
        return True
    filled = np.count_nonzero(cells.codes, axis=1)
    starts = np.flatnonzero(np.diff(cells.rows, prepend=-1) > 1)
    widths = np.maximum.reduceat(filled, starts)
    heights = np.diff(starts, append=len(filled))
    # Data in blocks, such as one for each product, has much the same width throughout.
    tables = widths[(widths > 1) & (heights > 1)]
    n_captions = int((filled[starts] == 1).sum())
    widest_rows = heights[widths >= 0.75 * widths.max()].sum()
    return bool(
        min(len(set(tables)), n_captions) >= _FEWEST_TABLES and 2 * widest_rows < len(filled)
    )
