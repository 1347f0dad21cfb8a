"""File → cells → table → plan → data sets. `importing` tells how the pieces fit."""

from tdscore.readers.api import (
    read_cata,
    read_jar,
    read_liking,
    read_qda,
    read_tcata,
    read_tds,
    read_tl,
)
from tdscore.readers.files import DataFile, open_file
from tdscore.readers.importing import Upload, chosen_sources, read_uploads, shares_products
from tdscore.readers.plan import (
    LAYOUT_LABELS,
    PARTS,
    STATIC_LAYOUTS,
    TEMPORAL_KINDS,
    TEMPORAL_LAYOUTS,
    USES,
    Corrections,
    Options,
    Plan,
)
from tdscore.readers.product_matching import propose_pairs
from tdscore.readers.propose import example_of_parts, propose
from tdscore.readers.questions import READING, Question
from tdscore.readers.reading import read_plan
from tdscore.readers.sheets import SheetImport, read_sheet
from tdscore.readers.study_reading import is_study_file, read_files

__all__ = [
    "LAYOUT_LABELS",
    "PARTS",
    "READING",
    "STATIC_LAYOUTS",
    "TEMPORAL_KINDS",
    "TEMPORAL_LAYOUTS",
    "USES",
    "Corrections",
    "DataFile",
    "Options",
    "Plan",
    "Question",
    "SheetImport",
    "Upload",
    "chosen_sources",
    "example_of_parts",
    "is_study_file",
    "open_file",
    "propose",
    "propose_pairs",
    "read_cata",
    "read_files",
    "read_jar",
    "read_liking",
    "read_plan",
    "read_qda",
    "read_sheet",
    "read_tcata",
    "read_tds",
    "read_tl",
    "read_uploads",
    "shares_products",
]
