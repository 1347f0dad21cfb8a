"""Which tabs a page shows, without the page."""

from functools import partial

from tdscore.data import no_progress
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import TOPICS


def tabs_of(study, page):
    """Return the tab of each section that the page draws or asks a file for."""
    context = Context(study, partial(Memo(), no_progress))
    return [
        section.tab
        for section in TOPICS[page].sections.values()
        if not section.when or (section.is_possible(study) and section.applies(context))
    ]
