"""Hand the study to someone else."""

import json

import streamlit as st

from pages.common import display
from pages.common.page import AnalysisPage, row, until_ready
from pages.common.sidebar import study_file_button
from pages.common.visit import current
from tdscore.report import sections
from tdscore.report.anonymity import TITLE
from tdscore.report.tables import file_name
from tdscore.report.writing import FORMATS, make_report
from tdscore.settings import ReportSettings
from tdscore.views import MissingData

page = AnalysisPage(
    ReportSettings,
    "Report",
    "Hand the results to someone else. Each section uses the settings last chosen on its page.",
)
visit = current()


def report() -> None:
    study, settings = visit.with_settings(), page.settings
    titles = {name: sections.SECTIONS[name].title for name in sections.available(study)}
    chosen = page.multiselect(
        "sections", "Sections", titles, placeholder="The usual ones"
    ) or sections.usual(study)
    st.caption(" · ".join(title for name, title in titles.items() if name in chosen))
    with row():
        format = page.select("format", "Format", FORMATS, width=380)
        page.toggle("anonymise", "Replace people's names with codes")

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
