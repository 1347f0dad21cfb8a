"""What a click on a chart opens. The page scrolls to a section of its tab, or has a dialog."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from pages.server.runner import Pending
from pages.server.visit import current
from pages.widgets import address, display, page, reporting, text
from pages.widgets.settings import PageSettings
from tdscore.data import DataError, listing
from tdscore.sections import Section
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.layout import is_on_a_tab

_WIDEST_DIALOG, _DIALOG_MARGIN = 1100, 48
# The charts above may still be drawing, so the section is held in view until the analyst moves.
_SCROLL = """<script data-turn="{turn}">{{
const show = () => document.querySelector(".st-key-section-{key}")?.scrollIntoView()
const timer = setInterval(show, 100), stop = () => clearInterval(timer)
setTimeout(stop, 2500)
for (const move of ["wheel", "pointerdown", "keydown"]) addEventListener(move, stop, {{once: true}})
}}</script>"""


def _possible(keys: Sequence[str]) -> list[Section]:
    return [SECTIONS[key] for key in keys if SECTIONS[key].is_possible(current().study)]


def openers(section: Section, beside: Sequence[Section]) -> dict[str, display.Opener]:
    """Return what answers each kind of click, for those that the study's data can answer."""
    return {
        thing: partial(_open_picked, candidates, beside)
        for thing, keys in section.opens.items()
        if (candidates := _possible(keys))
    }


def _open_picked(
    candidates: Sequence[Section], beside: Sequence[Section], picked: Mapping[str, str]
) -> None:
    for section in candidates:
        settings = PageSettings(section.settings)
        if _can_show(section, settings, picked):
            for name, value in picked.items():
                settings.put(name, value)
            if section in beside:
                address.seek(section.key)
            else:
                _open(section.key, list(picked))
            return
    st.toast(text.literal(f"The data in use have no detail of {listing(picked.values())}."))


def _can_show(section: Section, settings: PageSettings, picked: Mapping[str, str]) -> bool:
    """A choice that does not fit would give way to another, and the wrong detail would open."""
    with suppress(DataError, Pending):
        _, fitted = section.prepared(settings.context, **picked)
        return all(getattr(fitted, name) == value for name, value in picked.items())
    return False


def buttons(section: Section, key: str) -> None:
    """Offer the details that stand on no tab, so that a keyboard can reach them too."""
    for keys in section.opens.values():
        for detail in _possible(keys)[:1]:
            if not is_on_a_tab(detail):
                st.button(
                    detail.title,
                    f"{key}/{detail.key}",
                    on_click=_open,
                    args=(detail.key, detail.reads[:1]),
                    icon=":material/zoom_in:",
                    type="tertiary",
                )


def scroll_if_sought(section: Section, *, is_first: bool) -> None:
    if address.is_sought(section.key) and not is_first:
        script = _SCROLL.format(key=section.key, turn=secrets.token_hex(4))
        st.html(script, unsafe_allow_javascript=True)


def _place() -> tuple[object, ...]:
    return current().entry.id, st.session_state.get("slot")


def _open(key: str, picked: Sequence[str]) -> None:
    st.session_state["detail"] = _place(), key, picked


def _close() -> None:
    st.session_state.pop("detail", None)


def show_if_opened() -> None:
    """Show the dialog until it is dismissed, so that it outlasts a wait for its result."""
    place, key, picked = st.session_state.get("detail", (None, "", ()))
    if place != _place():
        _close()
        return
    width = min(page.width(), _WIDEST_DIALOG)
    dialog = st.dialog(SECTIONS[key].title, width=width + _DIALOG_MARGIN, on_dismiss=_close)
    dialog(_show)(SECTIONS[key], picked, width)


def _show(section: Section, picked: Sequence[str], width: int) -> None:
    settings = PageSettings(section.settings, place="detail")
    key = f"{settings.prefix}/{section.key}"
    with page.until_ready(), st.container(gap="xsmall"):
        settings.show(picked)
        view = section.build(settings.context)
        display.view(view, key, width=width)
        with display.footer(view, key):
            reporting.add_button(section, settings, key)
