"""File → cells → table → plan → data."""

from tdscore.readers.api import read_liking, read_qda, read_tds, read_tl
from tdscore.readers.files import DataFile, open_file
from tdscore.readers.plan import LAYOUT_LABELS, LAYOUT_ROLES, VALUE_COLUMNS, Options, Plan
from tdscore.readers.propose import propose
from tdscore.readers.reading import read_source

__all__ = [
    "LAYOUT_LABELS",
    "LAYOUT_ROLES",
    "VALUE_COLUMNS",
    "DataFile",
    "Options",
    "Plan",
    "open_file",
    "propose",
    "read_liking",
    "read_qda",
    "read_source",
    "read_tds",
    "read_tl",
]
