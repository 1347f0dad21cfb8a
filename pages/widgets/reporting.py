"""Widgets that change what is in the report: "Add to report", the outline and the template."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.server.uploads import require_kept
from pages.server.visit import current
from pages.widgets import page, text
from pages.widgets.settings import PageSettings
from tdscore.report.outline import Item
from tdscore.report.settings import (
    KeptView,
    ReportSettings,
    basis_of,
    kept_view,
    with_view,
    without_view,
)
from tdscore.sections import Section

_LONGEST_COMMENT = 600


class ReportChoices(PageSettings):
    """The first change to a report fixes its settings, so that exploring leaves it alone."""

    def __init__(self) -> None:
        super().__init__(ReportSettings)

    def put(self, name: str, value: Any) -> None:
        visit = current()
        if ReportSettings.saved_in(visit.choices).basis is None:
            super().put("basis", basis_of(visit.with_settings()))
        super().put(name, value)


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
        disabled=is_added,
    )


def _add(view: KeptView) -> None:
    report = ReportChoices()
    if view not in report.values.added.values():
        report.put("added", with_view(report.values, view))


def words_box(label: str, value: str, key: str, put: Callable[[str], None], **looks: Any) -> None:
    """The widget's key holds its value, so a change made elsewhere gives a new widget."""
    key = f"{key}/{value}"
    st.text_area(
        label,
        value,
        max_chars=_LONGEST_COMMENT,
        key=key,
        on_change=lambda: put(st.session_state[key].strip()),
        **looks,
    )


def show_outline(items: Sequence[Item], report: PageSettings) -> None:
    """List the entries, each with its comment and the buttons that move or remove it."""
    keys = [item.key for item in items]
    for position, item in enumerate(items):
        key = f"{report.prefix}/{item.key}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            kept = "" if item.kept is None else " :blue-badge[As added]"
            st.markdown(f"{position + 1}\\. {text.literal(item.label)}{kept}", width="stretch")
            label = "Edit comment" if item.comment else "Comment"
            with st.popover(label, type="tertiary", key=f"{key}/popover"):
                comment = partial(_comment, item.key)
                words_box("Comment", item.comment, f"{key}/comment", comment, width=420)
            for label, step in (("Up", -1), ("Down", 1)):
                st.button(
                    label,
                    f"{key}/{label}",
                    on_click=_swap,
                    args=(report, keys, position, position + step),
                    type="tertiary",
                    disabled=not 0 <= position + step < len(keys),
                )
            st.button("Remove", f"{key}/remove", on_click=_remove, args=(item,), type="tertiary")
    if report.values.removed:
        st.button("Put the removed sections back", on_click=report.put, args=("removed", ()))


def _comment(key: str, words: str) -> None:
    report = ReportChoices()
    report.put("comments", report.values.comments | {key: words})


def _swap(report: PageSettings, keys: Sequence[str], first: int, second: int) -> None:
    order = list(keys)
    order[first], order[second] = order[second], order[first]
    report.put("order", order)


def _remove(item: Item) -> None:
    report = ReportChoices()
    values = report.values
    if item.kept is not None:
        report.put("added", without_view(values, item.key))
    else:
        report.put("sections", [key for key in values.sections if key != item.key])
        report.put("removed", list(dict.fromkeys([*values.removed, item.key])))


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
        report.put("template", kept_template(upload.getvalue()))
