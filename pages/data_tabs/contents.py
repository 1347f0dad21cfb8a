"""The study's files by data set, and what to start from without one."""

from collections.abc import Sequence

import streamlit as st

from pages.server.visit import Visit
from pages.widgets import display, page, text
from pages.widgets.erasure import warn_of_older_copies
from tdscore.data import KINDS, Source, count, editing
from tdscore.topics.trust.raters import contents_of


def show_files(visit: Visit) -> None:
    study = visit.study
    if not study.sources:
        return
    with page.row():
        for stem, label, is_ready in (
            ("curves", "See the curves", study.tds or study.tl),
            ("profiles", "Compare the profiles", study.qda),
            ("consumers", "See what consumers say", study.liking or study.cata or study.jar),
            ("liking", "Predict liking", study.tds and study.tl),
            ("prefmap", "Map the preferences", study.qda and study.liking),
        ):
            if is_ready:
                page.link(stem, label)
    st.subheader("Data sets and their files", anchor=False)
    for name in dict.fromkeys([*study.imported, *(source.dataset for source in study.sources)]):
        with st.container(border=True, gap=None):
            _show_dataset(visit, name, [one for one in study.sources if one.dataset == name])


def _show_dataset(visit: Visit, name: str, sources: Sequence[Source]) -> None:
    key, kind = f"dataset/{visit.entry}/{name}", KINDS[sources[0].data.kind].label
    with st.container(horizontal=True, vertical_alignment="center"):
        kind_if_unsaid = "" if name.startswith(kind) else f" :gray[({kind})]"
        title = f"**{text.literal(name)}**{kind_if_unsaid}"
        # One file's own line has the counts, unless something of it is excluded.
        if name in visit.study.datasets and (len(sources) > 1 or visit.study.exclusions):
            title += f" · In use: {contents_of(visit.study, name)}"
        st.markdown(title, width="stretch")
        with st.popover("Rename", type="tertiary", key=f"rename/{key}"):
            st.text_input("Name of the data set", name, max_chars=120, key=key)
            page.button(
                "Rename the data set",
                lambda: visit.change(editing.rename_dataset, name, st.session_state[key]),
                key=f"renaming/{key}",
            )
    set_aside = visit.revision_shelf.once(
        ("set aside", name), lambda: visit.study.joined.n_set_aside(sources)
    )
    for source in sources:
        with st.container(horizontal=True, vertical_alignment="center"):
            holds = contents_of(visit.study, name, source.data)
            if n_unused := set_aside.get(source.id):
                holds += f". In {count(n_unused, source.data.UNIT)}, another file's scores are used"
            st.text(f"{source.title}: {holds}", width="stretch")
            if name in visit.study.imported and any(one.occasion for one in visit.study.sources):
                _occasion_menu(visit, source)
            with st.popover("Remove", type="tertiary", key=f"remove/{visit.entry}/{source.id}"):
                warn_of_older_copies()
                page.button(
                    "Remove this file from the data set",
                    visit.change,
                    editing.remove_files,
                    [source],
                    key=f"removing/{source.id}",
                )


def _occasion_menu(visit: Visit, source: Source) -> None:
    key = f"occasion/{visit.entry}/{source.id}"
    label = text.literal(f"Occasion: {source.occasion or 'none'}")
    with st.popover(label, type="tertiary", key=f"menu/{key}"):
        st.text_input("Name of the occasion", source.occasion, max_chars=80, key=key)
        page.button(
            "Rename the occasion",
            lambda: visit.change(editing.name_occasion, source, st.session_state[key]),
            key=f"renaming/{key}",
        )


def show_starters() -> None:
    st.subheader("No file at hand?", anchor=False)
    page.demo_button()
    st.caption("Or fill in a template. Its rows are made up, so replace them.")
    with page.row():
        for key, kind in KINDS.items():
            display.download(
                kind.label, kind.template.encode, f"{key}_template.csv", f"template/{key}"
            )
