"""The buttons below a section: those that apply settings, exclude, and undo an exclusion."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from pages.server.runner import Pending
from pages.widgets import exclusions, page, text
from pages.widgets.settings import PageSettings
from tdscore.data import DataError
from tdscore.sections import Action, Apply, Exclude, Section, Undo


def show(section: Section, settings: PageSettings, key: str) -> None:
    actions: list[Action | None] = []
    for offer in section.actions:
        with suppress(DataError, Pending):
            actions.append(offer(settings.context, settings.values))
    if applying := [action for action in actions if isinstance(action, Apply)]:
        with page.row():
            for one in applying:
                # Keyed by what it does, so that a second click cannot reach the next thing.
                label, own_key = text.literal(one.label), f"{key}/{one}"
                st.button(label, own_key, on_click=_apply, args=(one, settings))
    if excluding := [action for action in actions if isinstance(action, Exclude)]:
        with page.row():
            exclusions.exclude_form({one.label: _picked(one, key) for one in excluding}, key)
    for action in actions:
        if isinstance(action, Undo):
            exclusions.undo_list(action.exclusions, key, by_step=action.by_step)


def _apply(action: Apply, settings: PageSettings) -> None:
    for name, value in action.values.items():
        settings.put(name, value)


def _picked(action: Exclude, key: str) -> Sequence[Any]:
    if not action.picker:
        return action.exclusions
    by_name = {exclusion.name: exclusion for exclusion in action.exclusions}
    name = st.selectbox(action.picker, list(by_name), None, key=f"{key}/picked")
    return [by_name[name]] if name else []
