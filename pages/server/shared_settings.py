"""The settings that all browser tabs share, since they are work and no mere choice of a view."""

from tdscore.report.settings import PageChoices, ReportSettings
from tdscore.sections import Conventions
from tdscore.topics.catalogue import TOPICS

_SHARED = {topic.settings.PAGE: topic.settings.SHARED for topic in TOPICS.values()}
_SHARED |= {settings.PAGE: settings.SHARED for settings in (ReportSettings, Conventions)}


def shared_in(settings: PageChoices) -> PageChoices:
    shared = {
        page: {name: value for name, value in own.items() if name in _SHARED.get(page, ())}
        for page, own in settings.items()
    }
    return {page: own for page, own in shared.items() if own}


def with_shared(own: PageChoices, stored: PageChoices) -> PageChoices:
    """Return a tab's own choices, with the study's in place of the shared ones."""
    return own | {page: own.get(page, {}) | shared for page, shared in shared_in(stored).items()}
