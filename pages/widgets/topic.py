"""A topic's page, built from its declared sections."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.server.runner import Pending
from pages.widgets import display, exclusions, page, reporting, text
from pages.widgets.settings import PageSettings
from tdscore.data import DataError
from tdscore.sections import Action, Apply, Exclude, Section, Undo, View
from tdscore.topics.catalogue import TOPICS


def show_topic(address: str) -> None:
    topic = TOPICS[address]
    page.heading(topic.title, topic.question)
    settings, sections = PageSettings(topic.settings), list(topic.sections.values())
    with page.until_ready():
        if not topic.is_possible(settings.context.study):
            sections[0].require_data(settings.context)
        tabs: dict[str, list[Section]] = {}
        for section in (section for section in sections if section.tab):
            tabs.setdefault(section.tab, []).append(section)
        details = {section.opens_on: section for section in sections if section.opens_on}
        page.tabs(
            address,
            {
                tab: partial(_show_tab, own, details, settings)
                for tab, own in tabs.items()
                if any(_applies(section, settings) for section in own)
            },
        )


def _applies(section: Section, settings: PageSettings) -> bool:
    if section.when and not section.is_possible(settings.context.study):
        return False
    try:
        return section.applies(settings.context)
    except Pending:
        return False


def _show_tab(
    sections: Sequence[Section], details: Mapping[str, Section], settings: PageSettings
) -> None:
    """Show a tab's sections in turn, since later ones need the first, and then their numbers."""
    shown: list[tuple[Section, View]] = []
    try:
        for section in (section for section in sections if _applies(section, settings)):
            if shown:
                st.subheader(section.title, anchor=False)
            shown.append((section, _show_section(section, details, settings)))
    finally:
        for section, view in shown:
            display.numbers(view, f"{settings.prefix}/{section.key}")
    if opened := details.get(st.session_state.pop("opened_detail", "")):
        st.dialog(opened.title, width="large")(_show_detail)(opened, settings)


def _show_section(section: Section, details: Mapping[str, Section], settings: PageSettings) -> View:
    key = f"{settings.prefix}/{section.key}"

    def pick(name: str, value: str) -> None:
        settings.put(name, value)
        _open_detail(name)

    section.require_data(settings.context)
    try:
        settings.show(section.reads, (*section.needs, *section.uses), section.follows)
        with st.spinner("Computing…"):
            view = section.view(settings.context, settings.values)
        display.view(view, key, pick)
        reporting.add_button(section, settings, key)
        for name in details.keys() & section.reads:
            st.button(
                details[name].title,
                f"{key}/{name}",
                on_click=_open_detail,
                args=(name,),
                icon=":material/zoom_in:",
            )
    finally:
        # An exclusion may be the very reason that there is no view, so its undo shows regardless.
        _show_actions(section, key, settings)
    return view


def _open_detail(name: str) -> None:
    st.session_state["opened_detail"] = name


def _show_detail(section: Section, settings: PageSettings) -> None:
    key = f"{settings.prefix}/{section.key}"
    with page.until_ready():
        view = section.build(settings.context)
        display.view(view, key)
        reporting.add_button(section, settings, key)
        display.numbers(view, key)


def _show_actions(section: Section, key: str, settings: PageSettings) -> None:
    actions: list[Action | None] = []
    for offer in section.actions:
        with suppress(DataError, Pending):
            actions.append(offer(settings.context, settings.values))
    excluding = [action for action in actions if isinstance(action, Exclude)]
    for action in actions:
        match action:
            case Apply():
                # Keyed by what it does, so that a second click cannot reach the next thing.
                label, own_key = text.literal(action.label), f"{key}/{action}"
                st.button(label, own_key, on_click=_apply, args=(action, settings))
            case Exclude() if action is excluding[0]:
                with page.row():
                    exclusions.exclude_form({e.label: _picked(e, key) for e in excluding}, key)
            case Undo():
                exclusions.undo_list(action.exclusions, by_step=action.by_step)


def _apply(action: Apply, settings: PageSettings) -> None:
    for name, value in action.values.items():
        settings.put(name, value)


def _picked(action: Exclude, key: str) -> Sequence[Any]:
    if not action.picker:
        return action.exclusions
    by_name = {exclusion.name: exclusion for exclusion in action.exclusions}
    name = st.selectbox(action.picker, list(by_name), None, key=f"{key}/picked")
    return [by_name[name]] if name else []
