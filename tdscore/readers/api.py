"""The readers as a notebook calls them.

Each takes a path or a binary file object, and these keywords:

- `columns`: roles that the headers do not make clear, such as `{"panelist": "NJ"}`
- `sheet`, `encoding`, `layout`, and `values`, the columns that hold a matrix
- the fields of `Options`: `time_unit`, `duration`, `fixed_length`, `reverse` and `day_first`

Bad or ambiguous input raises `DataError`. Repairs are listed in the result's `notes`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from tdscore.data import DataError, LikingScores, LikingTrials, Profiles, TdsTrials
from tdscore.readers.files import FileLike, open_file
from tdscore.readers.plan import Columns, Options
from tdscore.readers.propose import propose
from tdscore.readers.reading import read_source


def read_tds(source: FileLike, **keywords: Any) -> TdsTrials:
    """Read TDS from clicks, intervals, a 0/1 matrix, slices or TDbear's YAML."""
    return _read("tds", source, **keywords)


def read_tl(source: FileLike, **keywords: Any) -> LikingTrials:
    """Read temporal liking from clicks, intervals or a column per time."""
    return _read("tl", source, **keywords)


def read_qda(source: FileLike, **keywords: Any) -> Profiles:
    """Read panel data, product means or reviews, wide or long."""
    return _read("qda", source, **keywords)


def read_liking(
    source: FileLike, products: Iterable[str] | None = None, **keywords: Any
) -> LikingScores:
    """Read consumer liking. `products` settles which axis and columns of a matrix are products."""
    known = None if products is None else list(dict.fromkeys(products))
    return _read("liking", source, products=known, **keywords)


def _read(
    kind: str,
    source: FileLike,
    *,
    columns: Columns | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    values: Sequence[str] | None = None,
    products: Sequence[str] | None = None,
    **options: Any,
) -> Any:
    file = open_file(source, encoding)
    plan = propose(
        file,
        kind=kind,
        sheet=sheet,
        layout=layout,
        columns=columns,
        values=values,
        products=products,
        options=Options(**options),
    )
    if plan.questions:
        raise DataError(f"{file.name}: {plan.questions[0]}")
    return read_source(file, plan).data
