"""An analysis page: the tabs that the study can use, and the sections of the open one."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.server.runner import Pending
from pages.widgets import actions, address, details, display, navigation, page, reporting
from pages.widgets.settings import PageSettings
from tdscore.data import DataError, Study, listing
from tdscore.sections import Section
from tdscore.sections.context import fitting, label_of
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.layout import PAGES, Tab, place_of


def show_page(name: str) -> None:
    layout = PAGES[name]
    page.heading(layout.title, layout.question, has_charts=True)
    with page.until_ready():
        usable = navigation.usable_tabs(layout)
        # A tab that a link or a search asks for is shown even so, to say what it lacks.
        tabs = [tab for tab in layout.tabs if tab in usable or tab.label == address.tab_asked(name)]
        if not tabs:
            _show_tab(layout.tabs[0])
            return
        drawers = {tab.label: partial(_show_tab, tab) for tab in tabs}
        page.tabs(name, drawers, navigation.leading_tab(tabs).label)


def _applies(section: Section) -> bool:
    context = PageSettings(section.settings).context
    try:
        return section.is_possible(context.study) and section.applies(context)
    except Pending:
        return False


def _show_tab(tab: Tab) -> None:
    """Show the sections in turn. One that has no answer says why, and the next follows."""
    sections = [section for section in tab.sections if _applies(section)]
    if not sections:
        _say_what_is_missing(tab.sections)
    drawn: dict[object, object] = {}
    refusals: set[str] = set()
    try:
        for section in sections:
            with st.container(key=f"section-{section.key}", gap="xsmall"):
                if section is not sections[0]:
                    st.subheader(section.title, anchor=False, divider="gray")
                try:
                    _show_section(section, PageSettings(section.settings, drawn), sections)
                except DataError as refusal:
                    if str(refusal) not in refusals:
                        page.refuse(refusal)
                    refusals.add(str(refusal))
                details.scroll_if_sought(section, is_first=section is sections[0])
    finally:
        address.note_choices(drawn)
    details.show_if_opened()


def _say_what_is_missing(sections: Sequence[Section]) -> None:
    """Name the kind of file that a tab needs, or else offer the study's other data sets."""
    settings = PageSettings(sections[0].settings)
    possible = [section for section in sections if section.is_possible(settings.context.study)]
    if not possible and _lead_elsewhere(sections[0], settings.context.study):
        return
    if not possible:
        sections[0].require_data(settings.context)
    settings = PageSettings(possible[0].settings)
    settings.show((), possible[0].data_in(settings.context.study))
    possible[0].build(settings.context)  # Its analysis knows best what the design lacks.
    st.info("These data have nothing for this tab.", icon=":material/info:")


def _lead_elsewhere(section: Section, study: Study) -> bool:
    """Link to what answers a like question from the study's data, and say if anything does."""
    if not (
        others := [SECTIONS[key] for key in section.instead if SECTIONS[key].is_possible(study)]
    ):
        return False
    lacking = listing(label_of(need) for need in section.needs if not fitting(study.datasets, need))
    st.info(f"This needs a file of {lacking}. Your data can answer these:", icon=":material/info:")
    for other in others:
        layout, tab = place_of(other)
        words = f"{other.title} ({layout.title})"
        page.tab_link(layout.address, tab.label, words, section=other.key)
    return True


def _show_section(section: Section, settings: PageSettings, beside: Sequence[Section]) -> None:
    key = f"{settings.prefix}/{section.key}"
    try:
        settings.show(section.reads, section.data_in(settings.context.study), section.follows)
        with st.spinner("Computing…"):
            view = section.shown(settings.context, settings.values)
        display.view(view, key, details.openers(section, beside))
        with display.footer(view, key):
            reporting.add_button(section, settings, key)
            details.buttons(section, key)
    finally:
        # An exclusion may be the very reason that there is no view, so its undo shows regardless.
        actions.show(section, settings, key)
