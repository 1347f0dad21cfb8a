"""What a page shows, without the page."""

from tdscore.topics.layout import PAGES
from tests.making import context_of


def tabs_of(study, page):
    return [tab.label for tab in PAGES[page].tabs if tab.is_usable(context_of(study))]


def sections_on(study, page):
    sections = (section for tab in PAGES[page].tabs for section in tab.sections)
    return [section.key for section in sections if section.is_usable(context_of(study))]
