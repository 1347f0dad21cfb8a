"""The open study, its kinds of data, what is excluded from it, and how long it is kept."""

import streamlit as st

from pages.data_tabs import batch
from pages.server.arrival import edition_of, published_studies
from pages.server.limits import IS_HOSTED
from pages.server.memory import room_for
from pages.server.needs import to_edit
from pages.server.visit import Visit, current
from pages.widgets import display, drafts, keeping, text
from pages.widgets.bound import Bound
from tdscore import __version__
from tdscore.data import KINDS, summarise_exclusions
from tdscore.data.study_file import EXTENSION, study_bytes
from tdscore.report.tables import file_name


def show() -> None:
    visit = current()
    with st.sidebar:
        _study_picker(visit)
        kinds = dict.fromkeys(KINDS[data.kind].label for data in visit.study.datasets.values())
        if kinds:
            text.caption(" · ".join(kinds))
        if exclusions := visit.study.exclusions:
            st.info(f"Excluded from every page: {summarise_exclusions(exclusions)}.")
        drafts.remind()
        batch.remind()
        keeping.show()
        if IS_HOSTED:
            if visit.entry.id:
                study_file_button(visit, "sidebar")
            keeping.forget_button()
        st.caption(f"tdscore {__version__}")


def study_file_button(visit: Visit, place: str) -> None:
    def content() -> bytes:
        study = visit.as_it_is_now()
        with room_for(to_edit(study)):
            return study_bytes(study)

    name = file_name(visit.entry.name, EXTENSION)
    display.download("Save the study file", content, name, f"study/{place}", type="secondary")


def _study_picker(visit: Visit) -> None:
    options: dict[int | str, str] = {
        entry.id: entry.name for entry in sorted(visit.store.studies(), key=lambda e: e.id)
    }
    options |= {
        stem: f"{stem} (published)"
        for stem, file in published_studies().items()
        if not visit.workspace.has_copy_of(stem, edition_of(file))
    }

    def switch(_: str, chosen: int | str) -> None:
        text.attempt(visit.open if isinstance(chosen, int) else visit.open_published, chosen)

    if options:
        Bound("sidebar", lambda _: visit.entry.id, switch).select(
            "study", "Study", options if visit.entry.id else {0: "(none open)", **options}
        )
