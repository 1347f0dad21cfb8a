"""Tables and names that are safe to hand to a spreadsheet or a file system."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def to_csv(table: pd.DataFrame) -> bytes:
    """Return CSV that Excel opens as UTF-8, and in which no text can run as a formula."""
    flat = table.reset_index(drop=not table.index.name, allow_duplicates=True)
    for position, dtype in enumerate(flat.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            flat.isetitem(position, flat.iloc[:, position].map(_as_text))
    return flat.rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def file_name(title: str, extension: str) -> str:
    stem = re.sub(r"\W+", "-", title).strip("-")[:80]
    return f"{stem or 'study'}.{extension}"
