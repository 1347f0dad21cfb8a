"""Which sections a report has, and in what order: a reader's preset, and the analyst's changes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tdscore.data import DataError, Study
from tdscore.overview import questions, summary_in
from tdscore.report.advised_product import advised_product
from tdscore.report.sections import SECTIONS, available, usual_in
from tdscore.report.settings import ReportSettings, basis_in_use
from tdscore.sections import Context, Section
from tdscore.sections.settings import Conventions

_PANEL_PAGES = ("outliers", "trust")
_MOST_FOR_A_DIRECTOR = 9


def _is_about_the_panel(key: str) -> bool:
    return SECTIONS[key].settings.PAGE in _PANEL_PAGES


def _wanted_by(reader: str) -> list[str]:
    keys = [key for key, section in SECTIONS.items() if reader in section.ranks]
    return sorted(keys, key=lambda key: SECTIONS[key].ranks[reader])


def _for_an_analyst(context: Context) -> list[str]:
    """Choose the usual sections. The main questions lead, and the panel's checks come last."""
    asked = [question.section.key for question in questions(context)]
    keys = [*(key for key in asked if SECTIONS[key].is_main_question), *usual_in(context), *asked]
    return sorted(dict.fromkeys(keys), key=_is_about_the_panel)


def _for_a_developer(context: Context) -> list[str]:
    keys = _for_an_analyst(context)
    return [key for key in keys if not _is_about_the_panel(key)] or keys


def _has_advice(section: Section, context: Context) -> bool:
    try:
        return bool(section.build(context, product=advised_product(context)[0]).claims)
    except DataError:
        return False


def _for_a_director(context: Context) -> list[str]:
    found = {headline.section.key for headline in summary_in(context).headlines}
    asked = [question.section.key for question in questions(context)]
    usual = usual_in(context)
    keys = [key for key in asked if SECTIONS[key].is_main_question]
    advice = [key for key in usual if SECTIONS[key].settings.PAGE == "brief"][:1]
    keys += [key for key in advice if _has_advice(SECTIONS[key], context)]
    keys += [key for key in asked if key in found and not _is_about_the_panel(key)]
    keys += [key for key in _wanted_by("director") if key in usual]
    return list(dict.fromkeys(keys or usual))[:_MOST_FOR_A_DIRECTOR]


def _for_a_panel_leader(context: Context) -> list[str]:
    possible = available(context.study)
    return [k for k in _wanted_by("panel") if k in possible and SECTIONS[k].applies(context)]


@dataclass(frozen=True)
class Preset:
    """A `brief` one has each section once, on one slide. `has_headlines` is about its summary.

    One that `is_bounded` shows only as many products one by one as it has room for.
    """

    label: str
    about: str
    sections: Callable[[Context], list[str]]
    format: str = "pptx"
    brief: bool = False
    has_headlines: bool = True
    is_bounded: bool = False


PRESETS = {
    "director": Preset("Director", "The answers, a slide each", _for_a_director, brief=True),
    "developer": Preset("Product developer", "Every product and pair", _for_a_developer),
    "panel": Preset(
        "Panel leader", "The panel, and each panelist", _for_a_panel_leader, has_headlines=False
    ),
    "analyst": Preset(
        "Analyst", "All the usual sections", _for_an_analyst, "html", is_bounded=True
    ),
}


def preset_of(report: ReportSettings) -> Preset:
    return PRESETS.get(report.preset, PRESETS[ReportSettings.preset])


@dataclass(frozen=True)
class Item:
    """One entry of a report. With `kept` settings it is that one view, and does not repeat."""

    key: str
    section: Section
    kept: dict[str, Any] | None = None
    comment: str = ""

    @property
    def label(self) -> str:
        chosen = [str((self.kept or {}).get(name, "")) for name in self.section.repeats]
        return ": ".join(filter(None, [self.section.title, " against ".join(filter(None, chosen))]))


def as_reported(study: Study) -> Study:
    """Return the study under the settings that its report uses."""
    conventions = {page: own for page, own in study.settings.items() if page == Conventions.PAGE}
    return study.changed(settings=basis_in_use(study) | conventions)


def outline(context: Context, report: ReportSettings) -> list[Item]:
    """Return the report's entries in order. `context` is of the study `as_reported`."""
    own = [key for key in preset_of(report).sections(context) if key not in report.removed]
    items = [
        Item(key, SECTIONS[key], None, report.comments.get(key, ""))
        for key in dict.fromkeys([*own, *report.sections])
        if key in SECTIONS
    ]
    for key, view in report.added.items():
        if section := SECTIONS.get(view.section):
            kept = view.settings.get(section.settings.PAGE, {})
            items.append(Item(key, section, kept, report.comments.get(key, "")))
    places = {key: place for place, key in enumerate(report.order)}
    return sorted(items, key=lambda item: places.get(item.key, len(places)))
