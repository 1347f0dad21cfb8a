"""Make a report in one of the three formats."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from tdscore.data import Progress, Study, no_progress, part_of, require_choice
from tdscore.report.anonymity import anonymised
from tdscore.report.content import Report, gather
from tdscore.report.html import to_html
from tdscore.report.workbook import to_workbook
from tdscore.sections.memo import Memo

FORMATS = {
    "html": "Web page, with interactive charts",
    "xlsx": "Excel workbook, with the numbers",
    "pptx": "PowerPoint slides",
}


def _to_slides(report: Report, progress: Progress) -> bytes:
    from tdscore.report.slides.deck import to_slides  # python-pptx is slow to import.

    return to_slides(report, progress)


_WRITERS: dict[str, Callable[[Report, Progress], bytes]] = {
    "html": to_html,
    "xlsx": to_workbook,
    "pptx": _to_slides,
}


def make_report(
    study: Study,
    format: str,
    sections: Sequence[str] | None = None,
    *,
    anonymise: bool = False,
    memo: Memo | None = None,
    admit: Callable[[Report], AbstractContextManager[object]] = nullcontext,
    progress: Progress = no_progress,
) -> bytes:
    """Return the report's bytes.

    `memo` may know results of this study already. The writing runs inside `admit` of the content.
    """
    require_choice("The report's format", format, FORMATS)
    if anonymise:
        study = anonymised(study)
    gathering = part_of(progress, 0, 2)
    report = gather(study, sections, memo or Memo(), gathering, every_product=format == "xlsx")
    with admit(report):
        return _WRITERS[format](report, part_of(progress, 1, 2))


def format_of(path: str | os.PathLike[str]) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    require_choice("The report's format", format, FORMATS)
    return format


def write_report(
    study: Study,
    path: str | os.PathLike[str],
    sections: Sequence[str] | None = None,
    *,
    anonymise: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write an `.html`, `.xlsx` or `.pptx` report, by the path's ending.

    `sections` are keys of `tdscore.report.sections.SECTIONS`, and take the settings last chosen on
    their pages. Without them it is the report that the study keeps, at first the usual sections
    under their pages' settings.

    `study` is what to report on. `path` is the file to write. `anonymise` replaces people's names
    with codes. `progress` is called with the share done.
    """
    Path(path).write_bytes(
        make_report(study, format_of(path), sections, anonymise=anonymise, progress=progress)
    )
