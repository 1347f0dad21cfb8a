"""The tabs of the Data page."""

from pages.server.visit import current
from tdscore.data import Study
from tdscore.sections import MissingData


def study_with_files() -> Study:
    study = current().study
    if not study.imported:
        raise MissingData("There is no data yet. Import a file first.")
    return study
