"""The Report page's settings."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.report.sections import SECTIONS, available
from tdscore.report.writing import FORMATS
from tdscore.sections import Choice, Context, Settings, Several, Toggle, setting


def _titles(context: Context, _: "ReportSettings") -> dict[str, str]:
    return {name: SECTIONS[name].title for name in available(context.study)}


@dataclass(frozen=True)
class ReportSettings(Settings):
    PAGE: ClassVar = "report"

    sections: tuple[str, ...] = setting((), Several("Sections", _titles, "The usual ones"))
    format: str = setting("html", Choice("Format", FORMATS, width=380))
    anonymise: bool = setting(False, Toggle("Replace people's names with codes"))
