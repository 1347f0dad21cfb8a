"""What a report says, whatever its format: a summary, its parts, and an appendix."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from tdscore.data import (
    DataError,
    Progress,
    Study,
    called,
    listing,
    part_of,
    require,
    require_choice,
    spoken,
    summarise_exclusions,
)
from tdscore.overview import Summary, answer, questions
from tdscore.report.advised_product import advised_product
from tdscore.report.focus import (
    Focus,
    Overrides,
    Views,
    is_by_product,
    on_chosen,
    repeats,
    subject_of,
    within_room,
)
from tdscore.report.outline import Item, as_reported, outline, preset_of
from tdscore.report.sections import SECTIONS
from tdscore.report.settings import KeptView, ReportSettings, kept_view
from tdscore.sections import Context, Section, View
from tdscore.sections.memo import Memo
from tdscore.sections.view import exclusion_table
from tdscore.topics.trust.raters import contents_of

Line = tuple[str, str]
"""A short label, and what is said under it."""
_MOST_VIEWS = 200
_MOST_IN_FULL = 4
_FEWEST_SHARING = 3


@dataclass(frozen=True, eq=False)
class Part:
    """One view. `subject` is its product, pair or data set, and `notes` its own caveats.

    `source` is the section with all the settings that made it.
    """

    item: Item
    subject: str
    view: View
    source: KeptView
    comment: str = ""
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ": ".join(filter(None, [self.item.section.title, self.subject]))

    @property
    def title(self) -> str:
        """Its headline, without the full stop."""
        return self.view.headline.removesuffix(".")


@dataclass(frozen=True, eq=False)
class Report:
    """`appendix` has the housekeeping: the data, shared notes and what could not be made."""

    title: str
    date: str
    summary: list[Line]
    recommendation: str
    parts: list[Part]
    appendix: list[Line]
    exclusions: pd.DataFrame
    brief: bool
    template: str


def gather(
    study: Study,
    sections: Sequence[str] | None,
    memo: Memo,
    progress: Progress,
    *,
    every_product: bool = False,
) -> Report:
    """Build the report that the study keeps or, under their pages' settings, the `sections`.

    The kept report may show only some products one by one, unless `every_product` is set.
    """
    require(study.datasets, "There is nothing to report. Import a file, or choose a section.")
    settings = ReportSettings.saved_in(study.settings)
    preset = preset_of(settings if sections is None else ReportSettings())
    reported = as_reported(study) if sections is None else study
    context = Context(reported, partial(memo, part_of(progress, 0, 4)))
    items = outline(context, settings) if sections is None else _named(sections)
    require(items, "There is nothing to report. Choose another reader, or add a section.")
    views = {item.key: _views_of(item, context, once=preset.brief) for item in items}
    is_whole = every_product or preset.brief or sections is not None
    focus = Focus({}) if is_whole else _focus(items, views, context, settings)
    parts, left_out = _parts(
        items, {**views, **focus.views}, context, memo, lambda done: progress((1 + 3 * done) / 4)
    )
    require(parts, f"No section could be made. {' '.join(left_out)}")
    asked = questions(context) if preset.has_headlines else []
    shown = {item.section.key for item in items}
    wanted = [one for one in asked if sections is None or one.section.key in shown]
    context = replace(context, run=partial(memo, lambda _: progress(1)))
    answers = [found for one in wanted if (found := answer(context, one))]
    parts, shared_notes = _with_own_notes(parts)
    if preset.brief:
        parts = [_saying_why(part, context) for part in parts]
    if preset.is_bounded and not is_whole and not settings.products:
        parts = _without_echoes(parts, settings)
    parts = _saying_what_is_cut(parts, views, focus)
    return Report(
        title=study.name,
        date=datetime.date.today().isoformat(),
        summary=_headlines(Summary(answers, len(asked))) or _first_findings(parts),
        recommendation=settings.recommendation,
        parts=parts,
        appendix=[
            *(("Data", _about_data(study, name)) for name in study.datasets),
            ("Excluded", f"{summarise_exclusions(study.exclusions) or 'Nothing'}."),
            *((f"Note {number}", note) for number, note in enumerate(shared_notes, 1)),
            *focus.lines,
            *(("Left out", reason) for reason in left_out),
        ],
        exclusions=exclusion_table(study),
        brief=preset.brief,
        template=settings.template,
    )


def _about_data(study: Study, name: str) -> str:
    assumed = (note.text for note in study.imported[name].notes if note.is_an_assumption)
    return " ".join([f"{spoken(name)}: {contents_of(study, name)}.", *assumed])


def _named(sections: Sequence[str]) -> list[Item]:
    for name in sections:
        require_choice("A section", name, SECTIONS)
    return [Item(key, section) for key, section in SECTIONS.items() if key in sections]


def _views_of(item: Item, context: Context, *, once: bool) -> list[Overrides]:
    if item.kept is not None:
        return [item.kept]
    if once and item.section.key == "brief":
        return [{"product": advised_product(context)[0]}]
    return [{}] if once else repeats(item.section, context)


def _saying_why(part: Part, context: Context) -> Part:
    """Give the reason for the one product that a brief report advises on."""
    if part.item.section.key != "brief" or part.item.kept is not None:
        return part
    product, reason = advised_product(context)
    why = f"The advice is for {called('product', product)}, since it {reason}."
    return replace(part, notes=(why, *part.notes)) if reason else part


def _focus(
    items: Sequence[Item], views: Views, context: Context, settings: ReportSettings
) -> Focus:
    """Choose the views that stay. Sections added by name are cut only to the analyst's choice."""
    keys = [item.key for item in items if item.kept is None]
    if products := [name for name in settings.products if name in context.study.samples]:
        by_product = {key: views[key] for key in keys if is_by_product(SECTIONS[key])}
        return on_chosen(by_product, context, products)
    if not preset_of(settings).is_bounded:
        return Focus({})
    return within_room({key: views[key] for key in keys if key not in settings.sections}, context)


def _without_echoes(parts: Sequence[Part], settings: ReportSettings) -> list[Part]:
    """Merge the parts of products of which a section claims nothing, in the very same words."""
    alike: dict[object, list[Part]] = {}
    for part in parts:
        chosen = part.source.settings[part.item.section.settings.PAGE]
        can_share = list(part.item.section.repeats) == ["product"] and not part.view.claims
        if can_share and part.item.key not in settings.sections:
            words = (part.view.finding, *part.notes)
            unnamed = tuple(
                text.replace(called("product", chosen["product"]), "") for text in words
            )
            alike.setdefault((part.item.key, str(chosen["datasets"]), unnamed), []).append(part)
        else:
            alike[part] = [part]
    kept = []
    for first, *others in alike.values():
        names = [p.source.settings[p.item.section.settings.PAGE]["product"] for p in others]
        same = [f"The finding is the same for {listing(names, len(names))}."] if others else []
        kept.append(replace(first, notes=(*same, *first.notes)))
    return kept


def _saying_what_is_cut(parts: Sequence[Part], views: Views, focus: Focus) -> list[Part]:
    """Note on a section's first part that some of its views are left out."""
    pending = {
        key: f"This section covers {len(kept)} of its {len(views[key])} views. See the appendix."
        for key, kept in focus.views.items()
        if kept != views[key]
    }
    return [
        replace(part, notes=(*part.notes, pending.pop(part.item.key)))
        if part.item.key in pending
        else part
        for part in parts
    ]


def _parts(
    items: Sequence[Item], by_key: Views, context: Context, memo: Memo, progress: Progress
) -> tuple[list[Part], list[str]]:
    """Return the parts, and the reasons for those that could not be made."""
    parts: list[Part] = []
    left_out = []
    for position, item in enumerate(items):
        step = part_of(progress, position, len(items))
        step(0)
        views = by_key[item.key]
        if len(views) > _MOST_VIEWS:
            left_out.append(f"{item.label}: all but the first {_MOST_VIEWS} of {len(views)} views.")
        own = []
        failures: dict[str, list[str]] = {}
        for number, overrides in enumerate(views[:_MOST_VIEWS]):
            turn = part_of(step, number, min(len(views), _MOST_VIEWS))
            turn(0)
            try:
                own.append(_part(item, replace(context, run=partial(memo, turn)), overrides))
            except DataError as error:
                failures.setdefault(str(error), []).extend(_names_in(overrides))
        parts += [replace(own[0], comment=item.comment), *own[1:]] if own else []
        for reason, names in failures.items():
            which = f" ({listing(dict.fromkeys(names))})" if own and names else ""
            left_out.append(f"{item.label}{which}: {reason}")
    return _each_once(parts), left_out


def _names_in(overrides: dict[str, Any]) -> list[str]:
    values = [*overrides.get("datasets", {}).values(), *overrides.values()]
    return [value for value in values if isinstance(value, str)]


def _part(item: Item, context: Context, overrides: dict[str, Any]) -> Part:
    section = item.section
    context, settings = section.prepared(context, **overrides)
    # A setting that does not fit gives way to another, which would put a comment on the wrong view.
    gone = [name for name in settings.datasets.values() if name not in context.study.datasets]
    for name, control in settings.controls().items():
        wanted = overrides.get(name)
        if control.names and wanted and isinstance(wanted, str):
            gone += [wanted] if wanted != getattr(settings, name) else []
    require(item.kept is None or not gone, f"The data no longer has {listing(gone)}.")
    saved = context.study.settings.get(section.settings.PAGE, {}) | overrides
    view = section.shown(context, _without_a_stray_ring(section, settings, saved))
    subject = subject_of(section, context, settings)
    return Part(item, subject, view, kept_view(section, context, settings))


def _without_a_stray_ring(section: Section, settings: Any, saved: dict[str, Any]) -> Any:
    """Drop the ring around the consumer that a map's page opens on, unless they were chosen."""
    has_ring = "consumer" in section.reads and section.key != "consumer"
    if has_ring and saved.get("consumer") != settings.consumer:
        return replace(settings, consumer="")
    return settings


def _each_once(parts: Sequence[Part]) -> list[Part]:
    """Drop an added view that the report has already, unless it has a comment."""
    seen = [part.source for part in parts if part.comment]
    kept = []
    for part in parts:
        if part.comment or part.source not in seen:
            kept.append(part)
            seen.append(part.source)
    return kept


def _with_own_notes(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """Move the notes that many sections share, which are about the data, to the appendix."""
    in_sections = {(str(n), p.item.section.key): None for p in parts for n in p.view.notes}
    counts = Counter(note for note, _ in in_sections)
    shared = [note for note, count in counts.items() if count >= _FEWEST_SHARING]

    def own_notes(part: Part) -> tuple[str, ...]:
        notes = [str(note) for note in part.view.notes]
        numbers = [number for number, note in enumerate(shared, 1) if note in notes]
        word = "note" if len(numbers) == 1 else "notes"
        pointer = (
            [f"See {word} {listing(numbers, len(numbers))} in the appendix."] if numbers else []
        )
        return (*(note for note in notes if note not in shared), *pointer)

    return [replace(part, notes=own_notes(part)) for part in parts], shared


def _headlines(summary: Summary) -> list[Line]:
    """Word the summary: the first answers in full, and the main ones that found nothing."""
    lines: list[Line] = []
    further, also_asked, headlines = [], [], summary.headlines
    for found in summary.answers:
        of = f" ({listing(found.datasets)})" if found.datasets else ""
        if found in headlines and len(lines) >= _MOST_IN_FULL:
            further.append(f"{found.headline.removesuffix('.')}{of}.")
        elif found in headlines or (found.section.is_main_question and not found.claims):
            lines.append((found.subject, found.finding))
        elif found in summary.undecided:
            also_asked.append(f"{found.subject}: {summary.brief(found)}")
    rest = [("Also found", " ".join(further)), ("Also asked", " ".join(also_asked))]
    return [*lines, *(line for line in rest if line[1])]


def _first_findings(parts: Sequence[Part]) -> list[Line]:
    firsts: dict[str, Part] = {}
    for part in parts:
        firsts.setdefault(part.item.key, part)
    return [(part.name, part.view.finding) for part in firsts.values()][:_MOST_IN_FULL]
