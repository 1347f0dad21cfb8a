"""The sections that a report can have."""

from functools import partial

from tdscore.data import DataError, Study, no_progress
from tdscore.sections import Context, Section
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS


def available(study: Study) -> list[str]:
    """Return the sections that the study's kinds of data allow."""
    return [name for name, section in SECTIONS.items() if section.is_possible(study)]


def usual(study: Study) -> list[str]:
    """Return the sections that a report has by default."""
    return usual_in(Context(study, partial(Memo(), no_progress)))


def usual_in(context: Context) -> list[str]:
    return [
        name
        for name in available(context.study)
        if SECTIONS[name].usual
        and SECTIONS[name].applies(context)
        and _has_a_subject(SECTIONS[name], context)
    ]


def _has_a_subject(section: Section, context: Context) -> bool:
    """Return whether a section that needs no kind of data has a product to be about."""
    if section.needs or not section.repeats:
        return True
    try:
        context, settings = section.prepared(context)
        _, options = settings.fitted(section.repeats[0], context)
    except DataError:  # The report gives the reason.
        return True
    return options is None or bool(options)
