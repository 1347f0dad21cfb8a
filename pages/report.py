"""Hand the study to someone else."""

import hashlib
import json
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.server.jobs import REPORT_LANE
from pages.server.memory import memo_on, room_for
from pages.server.needs import to_write
from pages.server.visit import current
from pages.widgets import display, reporting, writing
from pages.widgets.page import heading, row, until_ready
from pages.widgets.sidebar import study_file_button
from tdscore.data import Progress
from tdscore.report.anonymity import TITLE
from tdscore.report.outline import PRESETS, as_reported, outline, preset_of
from tdscore.report.settings import ReportSettings, basis_in_use, basis_of
from tdscore.report.tables import file_name
from tdscore.report.writing import FORMATS, make_report
from tdscore.sections import MissingData

heading("Report", "Hand the results to someone else. “Add to report” on any tab adds that view.")
visit, page = current(), reporting.ReportChoices()
study = visit.with_settings()
writing.show(page)
with st.sidebar:  # It draws nothing, and would leave a gap on the page.
    reporting.follow_other_tabs()


def request_for(format: str) -> str:
    """Name a report by everything that it depends on."""
    in_use = {"format": format, "basis": basis_in_use(study)}
    choices = study.settings.get(ReportSettings.PAGE, {}) | in_use
    described = json.dumps(
        [study.name, visit.entry.id, visit.entry.revision, choices], sort_keys=True
    )
    return hashlib.sha256(described.encode()).hexdigest()


def made(format: str, label: str) -> bytes:
    shelf, request = visit.revision_shelf, request_for(format)
    make = partial(
        make_report,
        study,
        format,
        anonymise=page.values.anonymise,
        memo=memo_on(visit.shelf),
        admit=lambda report: room_for(to_write(report, format)),
    )
    st.session_state["slot"] = label

    def work(progress: Progress) -> bytes:
        return shelf.once(request, partial(make, progress=progress))

    return visit.in_view.keep(
        request,
        lambda: shelf.get(request) or page.runner.in_background(request, label, work, REPORT_LANE),
    )


def choices() -> str:
    """Show the reader and the format, and return the format.

    They have no callbacks, since a progress bar's rerun can fire that of a widget just replaced.
    """
    preset = preset_of(page.values)
    chosen = st.radio(
        "For",
        list(PRESETS),
        list(PRESETS.values()).index(preset),
        format_func=lambda name: PRESETS[name].label,
        captions=[one.about for one in PRESETS.values()],
        horizontal=True,
        key=f"{page.prefix}/preset/{preset.label}",
    )
    if PRESETS[chosen] != preset:
        page.put("preset", chosen)
        st.rerun()
    with row():
        format = page.values.format if page.values.format in FORMATS else preset.format
        labels, key = list(FORMATS.values()), f"{page.prefix}/format/{format}"
        label = st.selectbox("Format", labels, labels.index(FORMATS[format]), key=key, width=380)
        if label != FORMATS[format]:
            page.put("format", list(FORMATS)[labels.index(label)])
            st.rerun()
        page.show(["anonymise"])
    return format


def ask_for_report(preset: str = "") -> None:
    if preset:
        page.put("preset", preset)
        page.put("format", "")
    st.session_state["report_clicked"] = True


def make_and_download(format: str) -> None:
    state, asked = st.session_state, (visit.entry, request_for(format))
    if state.pop("report_clicked", False):
        state["report_asked"] = asked
    if state.get("report_asked") != asked:
        with row():
            st.button("Make the report", type="primary", on_click=ask_for_report)
            if page.values.preset != "director":
                st.button("Make a director's deck", on_click=ask_for_report, args=("director",))
        return
    content = made(format, "Making the report")
    name = file_name(TITLE if page.values.anonymise else study.name, format)
    display.download("Download the report", content, name, "report", type="primary")


def contents() -> None:
    st.subheader("Contents", anchor=False)
    reporting.edit_recommendation(page.values.recommendation)
    if (basis := basis_of(study)) != basis_in_use(study):
        st.caption("Settings have changed on the pages. The report keeps its own.")
        st.button("Use the pages' settings in the report", on_click=page.put, args=("basis", basis))
    st.session_state["slot"] = "Contents"
    with until_ready(), st.container(gap="xxsmall"):
        context = replace(page.context, study=as_reported(study))
        reporting.show_outline(outline(context, page.values), page)
    page.show(["sections"] if preset_of(page.values).brief else ["sections", "products"])
    reporting.show_template(page)


with until_ready():
    page.context.refuse_if_all_excluded()
    if not visit.study.datasets:
        raise MissingData("A report needs a study with at least one file.")
    chosen_format = choices()
    with until_ready():
        make_and_download(chosen_format)
    contents()
    if st.toggle("Preview"):
        with until_ready():
            st.iframe(made("html", "Making the preview").decode(), height=700, alt="The report")
    st.subheader("Study file", anchor=False)
    st.caption(
        "One file with the data, exclusions, settings and seeds. Opened on the Data page of any "
        "tdscore, it gives the same numbers. It keeps people's real names."
    )
    study_file_button(visit, "report")
