"""Widgets that change what is in the report: "Add to report", the outline and the template."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.server import browser
from pages.server.memory import room_for
from pages.server.needs import to_unzip
from pages.server.uploads import require_kept
from pages.server.visit import current
from pages.widgets import page, text, writing
from pages.widgets.settings import PageSettings
from pages.widgets.writing import Words
from tdscore.report.outline import Item
from tdscore.report.settings import (
    KeptView,
    ReportSettings,
    basis_of,
    kept_view,
    with_swapped,
    with_view,
    without_view,
)
from tdscore.sections import Section

_FEW_ENTRIES = 12


class ReportChoices(PageSettings):
    """The first change to a report fixes its settings, so that exploring leaves it alone."""

    def __init__(self) -> None:
        super().__init__(ReportSettings)

    def update(self, name: str, make: Callable[[ReportSettings], Any]) -> None:
        if self.values.basis is None:
            basis = basis_of(current().with_settings())
            super().update("basis", lambda now: basis if now.basis is None else now.basis)
        super().update(name, make)


def add_button(section: Section, settings: PageSettings, key: str) -> None:
    """Offer to keep a section in the report as it shows now."""
    view = kept_view(section, *section.prepared(settings.context))
    is_added = view in ReportChoices().values.added.values()
    st.button(
        "In the report" if is_added else "Add to report",
        f"{key}/add to report",
        on_click=_add,
        args=(view,),
        icon=":material/check:" if is_added else ":material/add_notes:",
        type="tertiary",
        disabled=is_added,
    )


def _add(view: KeptView) -> None:
    ReportChoices().update("added", partial(with_view, view=view))


def show_outline(items: Sequence[Item], report: PageSettings) -> None:
    """List the entries, each with its comment and one menu. A long list starts folded."""
    keys = [item.key for item in items]
    is_open = len(items) <= _FEW_ENTRIES
    with (
        st.expander("Sections, in order", is_open, icon=":material/list:"),
        st.container(gap=None),
    ):
        for position, item in enumerate(items):
            with st.container(horizontal=True, vertical_alignment="center"):
                kept = "" if item.kept is None else " :blue-badge[As added]"
                line = f"{position + 1}\\. {text.literal(item.label)}{kept}"
                if item.comment:
                    line += f"  \n:gray[{text.literal(item.comment)}]"
                st.markdown(line, width="stretch")
                _entry_menu(item, keys, report)
    if report.values.removed:
        st.button("Put the removed sections back", on_click=report.put, args=("removed", ()))


def _entry_menu(item: Item, keys: Sequence[str], report: PageSettings) -> None:
    position, key = keys.index(item.key), f"{report.prefix}/{item.key}/menu"
    choices = {"Comment": partial(writing.begin, Words(item.label, item.key, item.comment))}
    for label, first in (("Move up", position - 1), ("Move down", position)):
        if 0 <= first < len(keys) - 1:
            swapped = partial(with_swapped, shown=keys, pair=keys[first : first + 2])
            choices[label] = partial(report.update, "order", swapped)
    choices["Remove"] = partial(_remove, item)
    st.menu_button(
        "Edit",
        list(choices),
        key=key,
        on_click=lambda: choices[st.session_state[key]](),
        type="tertiary",
        size="small",
    )


def _remove(item: Item) -> None:
    report = ReportChoices()
    values = report.values
    if item.kept is not None:
        report.update("added", partial(without_view, key=item.key))
    else:
        report.put("sections", [key for key in values.sections if key != item.key])
        report.put("removed", list(dict.fromkeys([*values.removed, item.key])))


def edit_recommendation(recommendation: str) -> None:
    if recommendation:
        st.text(f"Your recommendation, for the summary: {recommendation}")
    st.button(
        "Edit the recommendation" if recommendation else "Write your recommendation",
        on_click=writing.begin,
        args=(Words("Your recommendation, for the summary", None, recommendation),),
        icon=":material/edit:",
    )


@st.fragment
def follow_other_tabs() -> None:
    """Draw the page again once another tab has changed the report or its data."""
    visit = current()
    if browser.is_present():
        browser.ask("listen", "listener")
    if visit.store.version_of(visit.entry.id) != visit.version:
        page.draw_anew()


def show_template(report: PageSettings) -> None:
    if report.values.template:
        with page.row():
            st.caption("Slides take your template, unless names are replaced.", width="content")
            st.button("Remove the template", on_click=report.put, args=("template", ""))
        return
    key = f"{report.prefix}/template"
    st.file_uploader(
        "The company's template for slides",
        ["pptx", "potx"],
        key=key,
        on_change=text.attempt,
        args=(_take_template, report, key),
    )


def _take_template(report: PageSettings, key: str) -> None:
    from tdscore.report.slides.template import kept_template  # python-pptx is slow to import.

    if upload := st.session_state[key]:
        require_kept([upload])
        with room_for(to_unzip(upload.getvalue())):
            report.put("template", kept_template(upload.getvalue()))
