"""Upload files, and import them together."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.data_tabs.reading import Upload
from pages.server.cache import Shelf
from pages.server.visit import Visit, current
from pages.widgets import display, page, text
from tdscore.data import KINDS, OnDuplicate, Source, Study, count, editing, listing, name_key
from tdscore.data.study_file import EXTENSION, load_study
from tdscore.demo import DEMO_NAME

_ON_DUPLICATE: dict[OnDuplicate, str] = {
    "skip": "Keep the earlier ones",
    "replace": "Replace them",
    "add": "Add them as further replicates",
}


def show() -> None:
    visit = current()
    uploads = st.file_uploader(
        "CSV, text, Excel, OpenDocument or TDbear YAML files, or a tdscore study file",
        accept_multiple_files=True,
        key=f"uploads/{st.session_state.get('imports', 0)}",
    )
    study_files = [upload for upload in uploads if upload.name.lower().endswith(f".{EXTENSION}")]
    for upload in study_files:
        page.button(
            text.literal(f"Open {upload.name}"),
            _open_study_file,
            visit,
            upload,
            type="primary",
            key=upload.file_id,
        )
    if data_files := [upload for upload in uploads if upload not in study_files]:
        _show_uploads(visit, data_files)
    elif not uploads:
        _show_files(visit)
        _show_starters()


def _show_uploads(visit: Visit, files: list[UploadedFile]) -> None:
    top = st.container()
    with top:
        name = _new_study_name(visit, files)
    target = visit.study if name is None else Study(name)
    uploads = [Upload(file) for file in files]
    with st.spinner("Reading…"):
        products = list(
            dict.fromkeys([*target.products, *(p for upload in uploads for p in upload.products())])
        )
    sources, n_refused = [], 0
    for upload in uploads:
        with st.container(border=True):
            for source in upload.show(products):
                if source is None:
                    n_refused += 1
                elif target.has_file(source):
                    st.info("The study has this file already, so it is passed over.")
                else:
                    sources.append(_with_duplicates_settled(target, source))
                    target = target.changed(sources=[*target.sources, sources[-1]])
    with top:
        if _are_unrelated(sources, visit.study) and name is None:
            st.info("No product here is in the open study. Should this be a new study?")
        label = "Import" if len(sources) < 2 else f"Import {len(sources)} files"
        page.button(
            label,
            _import,
            visit,
            name,
            sources,
            type="primary",
            disabled=bool(n_refused) or not sources,
        )
        if n_refused:
            st.caption(
                f"Correct or remove the {count(n_refused, 'file')} marked below. Nothing is "
                "stored yet."
            )


def _are_unrelated(sources: list[Source], study: Study) -> bool:
    new = {name_key(product) for source in sources for product in source.data.products}
    return bool(new and study.products) and new.isdisjoint(map(name_key, study.products))


def _new_study_name(visit: Visit, files: list[UploadedFile]) -> str | None:
    """Return the name of the study to make, or None to add to the open one."""
    is_own = visit.entry.name != DEMO_NAME and not visit.workspace.is_a_copy(visit.entry.id)
    with page.row():
        if visit.entry.id:
            places = [f"The open study: {visit.entry.name}", "A new study"]
            if st.selectbox("Import into", places, 0 if is_own else 1, width=380) == places[0]:
                return None
        stem = PurePath(files[0].name).stem
        return (
            st.text_input(
                "Name of the new study", placeholder=stem, max_chars=120, width=380, key="new_study"
            )
            or stem
        )


def _with_duplicates_settled(target: Study, source: Source) -> Source:
    if not (n_repeats := editing.n_repeats(target, source)):
        return source
    choices = [
        choice for choice in _ON_DUPLICATE if choice != "add" or "replicate" in source.data.KEY
    ]
    chosen = st.radio(
        f"The study already has {count(n_repeats, source.data.UNIT)} of this file.",
        choices,
        format_func=_ON_DUPLICATE.__getitem__,
        key=f"duplicates/{source.id}",
        horizontal=True,
    )
    return replace(source, on_duplicate=chosen)


def _import(visit: Visit, name: str | None, sources: list[Source]) -> None:
    if name is None:
        visit.change(editing.add_files, sources)
    else:
        typed = st.session_state.get("new_study", "").strip()
        visit.open(visit.store.create(Study(typed or name, sources=sources)))
    _finish(visit, f"Imported {listing(source.name for source in sources)}.")


def _open_study_file(visit: Visit, upload: UploadedFile) -> None:
    visit.open(visit.store.create(load_study(upload)))
    _finish(visit, f"Opened {upload.name}.")


def _finish(visit: Visit, news: str) -> None:
    text.say(news)
    Shelf(visit.workspace.id, "uploads").clear()
    st.session_state.pop("corrections", None)
    st.session_state["imports"] = st.session_state.get("imports", 0) + 1


def _show_files(visit: Visit) -> None:
    if not visit.study.sources:
        return
    st.subheader("Files in this study", anchor=False)
    for source in visit.study.sources:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            sheet = f" ({sheet})" if (sheet := source.mapping.get("sheet")) else ""
            st.text(
                f"{source.name}{sheet}\n{source.dataset}: {source.data.describe()}",
                width="stretch",
            )
            with st.popover("Remove", type="tertiary", key=f"remove/{visit.entry}/{source.id}"):
                page.button(
                    "Remove this file from the study",
                    visit.change,
                    editing.remove_files,
                    [source],
                    key=f"removing/{source.id}",
                )
    with page.row():
        for stem, label, is_ready in (
            ("curves", "See the curves", visit.study.tds or visit.study.tl),
            ("trust", "Score the reviews", visit.study.qda),
            ("liking", "Predict liking", visit.study.tds and visit.study.tl),
            ("prefmap", "Map the preferences", visit.study.qda and visit.study.liking),
        ):
            if is_ready:
                page.link(stem, label)


def _show_starters() -> None:
    st.subheader("No file at hand?", anchor=False)
    page.demo_button()
    st.caption("Or fill in a template. Its rows are made up, so replace them.")
    with page.row():
        for key, kind in KINDS.items():
            display.download(
                kind.label, kind.template.encode, f"{key}_template.csv", f"template/{key}"
            )
