"""The sections that a report can have."""

from functools import partial

from tdscore.data import Study, no_progress
from tdscore.sections import Context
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
        if SECTIONS[name].usual and SECTIONS[name].applies(context)
    ]
