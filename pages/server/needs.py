"""The memory that work takes, in bytes, estimated from the size of its data.

`benchmarks/needs.py` compares these with measured peaks. The server keeps a margin for a shortfall.
"""

import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any

from tdscore.data import AttributeTrials, Dataset, Study
from tdscore.data.files import MB
from tdscore.readers import DataFile
from tdscore.readers.workbooks import extent_of, is_workbook
from tdscore.report.content import Report

TO_DRAW = 105 * MB
_LEAST = 8 * MB
# Analyses work through their data in blocks of about this size.
_BLOCKS = 32 * MB
_CELL = re.compile(rb"[^,;\t\n]+")


def _n_rows(datasets: Iterable[Dataset]) -> int:
    return sum(len(frame) for data in datasets for frame in (*data.frames.values(), data.facts))


def to_open(content: bytes) -> float:
    """Estimate the splitting of a data file into cells. Each distinct word of a text is kept."""
    if is_workbook(content):
        extent = extent_of(content)
        return _LEAST + 100 * extent.n_cells + 5 * extent.n_text_bytes
    n_words = len(set(_CELL.findall(content, 0, MB))) * max(1, len(content) / MB)
    return _LEAST + 10 * len(content) + 200 * n_words


def to_read(files: Iterable[DataFile]) -> float:
    """Estimate the reading of the largest table, any cell of which may become a row."""
    n_cells = (table.codes.size for file in files for table in file.tables.values())
    return _LEAST + 70 * max(n_cells, default=0)


def to_unzip(content: bytes) -> float:
    """Estimate the opening of a study file or a template, whose pictures stay as they are."""
    parts = []
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):  # Its reader says why.
        parts = zipfile.ZipFile(BytesIO(content)).infolist()
    return _LEAST + sum(
        part.file_size * (3 if "/media/" in part.filename else 30) for part in parts
    )


def to_store(study: Study) -> float:
    """Estimate what a stored study takes for as long as it is open."""
    return _LEAST + 200 * _n_rows(source.data for source in study.sources)


def to_edit(study: Study) -> float:
    """Estimate an edit of a study, or its loading or saving."""
    return _LEAST + 300 * _n_rows(source.data for source in study.sources)


def to_analyse(arguments: Mapping[str, Any]) -> float:
    """Estimate an analysis by its rows, and a liking model also by the curves that it makes."""
    need = _BLOCKS + 200 * _n_rows(v for v in arguments.values() if isinstance(v, Dataset))
    if "n_resamples" in arguments and isinstance(tds := arguments.get("tds"), AttributeTrials):
        a_curve = arguments.get("n_intervals", 100) * (len(tds.attributes) + 1)
        need += a_curve * (5 * len(tds) + 28 * len(tds.samples) * arguments["n_resamples"])
    return need


def to_write(report: Report, format: str) -> float:
    """Estimate the writing of a report. Slides draw pictures, and a workbook copies its tables."""
    n_cells = sum(table.size for part in report.parts for table in part.view.tables.values())
    return {"pptx": TO_DRAW, "xlsx": _LEAST + 60 * n_cells}.get(format, _LEAST)
