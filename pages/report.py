"""Hand the study to someone else."""

import json

import streamlit as st

from pages.server.visit import current
from pages.widgets import display
from pages.widgets.page import heading, until_ready
from pages.widgets.settings import PageSettings
from pages.widgets.sidebar import study_file_button
from tdscore.report import sections
from tdscore.report.anonymity import TITLE
from tdscore.report.settings import ReportSettings
from tdscore.report.tables import file_name
from tdscore.report.writing import make_report
from tdscore.sections import MissingData

heading(
    "Report",
    "Hand the results to someone else. Each section uses the settings last chosen on its page.",
)
visit, page = current(), PageSettings(ReportSettings)


def report() -> None:
    page.show(["sections"])
    page.show(["format", "anonymise"])
    study, settings = visit.with_settings(), page.values
    chosen, format = settings.sections or sections.usual(study), settings.format
    st.caption(
        " · ".join(sections.SECTIONS[name].title for name in sections.SECTIONS if name in chosen)
    )

    asked = json.dumps(
        [study.name, visit.entry.revision, chosen, format, settings.anonymise, study.settings],
        sort_keys=True,
    )
    if st.session_state.get("report_asked") != (visit.entry, asked):
        st.button(
            "Make the report",
            type="primary",
            on_click=st.session_state.__setitem__,
            args=("report_asked", (visit.entry, asked)),
        )
        return
    shelf = visit.revision_shelf
    content = shelf.get(asked) or page.runner.in_background(
        asked,
        "Making the report",
        lambda progress: shelf.once(
            asked,
            lambda: make_report(
                study,
                format,
                chosen,
                anonymise=settings.anonymise,
                shelf=visit.shelf,
                progress=progress,
            ),
        ),
    )
    display.download(
        "Download the report",
        lambda: content,
        file_name(TITLE if settings.anonymise else study.name, format),
        "report",
        type="primary",
    )


with until_ready():
    if not visit.study.datasets:
        raise MissingData("A report needs a study with at least one file.")
    with until_ready():
        report()
    st.subheader("Study file", anchor=False)
    st.caption(
        "One file with the data, exclusions, settings and seeds. Opened on the Data page of any "
        "tdscore, it gives the same numbers. It keeps people's real names."
    )
    study_file_button(visit, "report")
