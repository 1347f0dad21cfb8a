"""Tables and names that are safe to hand to a spreadsheet or a file system."""

import re

import pandas as pd

from tdscore.sections.numbers import is_p, p_cell, with_p_in_words

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its index, if that has a name, as the first column."""
    return table.reset_index(drop=not table.index.name, allow_duplicates=True)


def decimals(column: pd.Series) -> int:
    """Return how many decimals a column of numbers is shown with."""
    sizes = column.dropna().abs()
    if (sizes == sizes.round()).all() or sizes.median() >= 100:
        return 0
    return 3 if sizes.max() < 0.1 else 2


def rounded(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the table as it is presented: flat, rounded, and with p and truth in words."""
    shown = with_p_in_words(flattened(table))
    is_cross_table_of_p = bool(table.index.name) and is_p(name)
    for position, dtype in enumerate(shown.dtypes):
        column = shown.iloc[:, position]
        if dtype.kind == "f" and is_cross_table_of_p and column.dropna().between(0, 1).all():
            shown.isetitem(position, column.map(p_cell))
        elif dtype.kind == "f":
            shown.isetitem(position, column.round(decimals(column)) + 0.0)  # No "-0.00".
        elif dtype.kind == "b":
            shown.isetitem(position, column.map({True: "Yes", False: "No"}))
    return shown


def in_words(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the presented table with every cell as text."""
    shown = rounded(name, table)
    for position, dtype in enumerate(shown.dtypes):
        column = shown.iloc[:, position]
        pattern = f"{{:.{decimals(column)}f}}" if dtype.kind == "f" else "{}"
        words = column.astype(object).map(pattern.format).where(column.notna(), "")
        shown.isetitem(position, words)
    return shown


def to_csv(table: pd.DataFrame) -> bytes:
    """Return CSV that Excel opens as UTF-8, and in which no text can run as a formula."""
    flat = flattened(table)
    for position, dtype in enumerate(flat.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            flat.isetitem(position, flat.iloc[:, position].map(_as_text))
    return flat.rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def file_name(title: str, extension: str) -> str:
    stem = re.sub(r"\W+", "-", title).strip("-")[:80]
    return f"{stem or 'study'}.{extension}"
