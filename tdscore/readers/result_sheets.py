"""Sheets that another program filled with its results, which are no data."""

import re

import numpy as np

from tdscore.readers.cells import Cells

_OPENING = re.compile(
    r"xlstat\b.*\d|summary output$|anova: |t-test: |(row|column) labels$|étiquettes de lignes$",
    re.IGNORECASE,
)
_FEWEST_TABLES = 4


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
