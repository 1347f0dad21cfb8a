"""What a study keeps of its report, so that new data gives the same report again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from tdscore.data import Study
from tdscore.report.sections import SECTIONS, available
from tdscore.sections import Context, Section, Settings, Several, Toggle, setting
from tdscore.sections.settings import as_json
from tdscore.topics.catalogue import TOPICS

PageChoices = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class KeptView:
    """A section with the settings that it had when it was added, under their page's name."""

    section: str
    settings: PageChoices


def _titles(context: Context, _: "ReportSettings") -> dict[str, str]:
    return {name: SECTIONS[name].title for name in available(context.study)}


def _usual_products(_: Context, report: "ReportSettings") -> str:
    return "As many as there is room for" if report.preset == "analyst" else "All"


@dataclass(frozen=True)
class ReportSettings(Settings):
    """A report is its preset's sections, the further `sections` and the `added` views.

    `removed`, `order` and `comments` name each by its key. `basis` holds the pages' settings as
    the report last took them, and is None while it follows them. An empty `format` is the
    preset's. `template` is in Base64.
    """

    PAGE: ClassVar = "report"
    SHARED: ClassVar = (
        *("preset", "format", "sections", "products", "anonymise", "added", "removed", "order"),
        *("basis", "comments", "recommendation", "template"),
    )

    preset: str = "analyst"
    format: str = ""
    sections: tuple[str, ...] = setting((), Several("Further sections", _titles, "None"))
    products: tuple[str, ...] = setting(
        (),
        Several(
            "Products in detail",
            lambda context, _: context.study.samples,
            _usual_products,
            help="Those shown one by one and in pairs. The Excel workbook always has all.",
            names="sample",
        ),
    )
    anonymise: bool = setting(False, Toggle("Replace people's names with codes"))
    added: dict[str, KeptView] = field(default_factory=dict)
    removed: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    basis: PageChoices | None = None
    comments: dict[str, str] = field(default_factory=dict)
    recommendation: str = ""
    template: str = ""


def kept_view(section: Section, context: Context, settings: Settings) -> KeptView:
    """Return the view as a page shows it now, tied to the data sets in use."""
    choices = {name: getattr(settings, name) for name in section.reads}
    needs = filter(context.has, section.data_in(context.study))
    choices["datasets"] = {need: context.name_of(need) for need in needs}
    return KeptView(section.key, {settings.PAGE: as_json(choices)})


def with_view(report: ReportSettings, view: KeptView) -> dict[str, Any]:
    """Return the value of `added` with one more view, under a key that nothing has had."""
    if view in report.added.values():
        return as_json(report.added)
    taken = {*report.added, *report.removed, *report.order, *report.comments}
    keys = (f"{view.section} {number}" for number in range(1, len(taken) + 2))
    return as_json(report.added | {next(key for key in keys if key not in taken): view})


def without_view(report: ReportSettings, key: str) -> dict[str, Any]:
    """Return the value of `added` without one view."""
    return as_json({name: view for name, view in report.added.items() if name != key})


def with_swapped(report: ReportSettings, shown: Sequence[str], pair: Sequence[str]) -> list[str]:
    """Return the value of `order` with the second of a `pair` of entries before the first."""
    order = list(dict.fromkeys([*report.order, *shown]))
    first, second = sorted(map(order.index, pair))
    order[second], order[first] = pair
    return order


def basis_of(study: Study) -> PageChoices:
    """Return the pages' present settings, less the choices that a report runs through."""
    basis = {}
    for page in study.settings.keys() & TOPICS.keys():
        repeated = {name for section in TOPICS[page].sections.values() for name in section.repeats}
        own = study.settings[page]
        if kept := {name: own[name] for name in own.keys() - repeated - {"datasets"}}:
            basis[page] = kept
    return as_json(basis)


def basis_in_use(study: Study) -> PageChoices:
    """Return the report's own settings or, until it has any, the pages' present ones."""
    basis = ReportSettings.saved_in(study.settings).basis
    return basis_of(study) if basis is None else basis
