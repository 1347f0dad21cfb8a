"""Upload files, see how they are read, and import them together."""

from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.data_tabs import contents, pairing, upload_card
from pages.data_tabs.batch import Batch, ReadFile, current_batch
from pages.data_tabs.new_studies import new_studies
from pages.server.uploads import take
from pages.server.visit import Visit, current
from pages.widgets import page, text
from pages.widgets.bound import Bound
from pages.widgets.navigation import script_of
from tdscore.data import DataError, Study, count, editing, listing
from tdscore.data.staging import Staged
from tdscore.data.study_file import load_study
from tdscore.data.titles import title_of_files
from tdscore.demo import DEMO_NAME
from tdscore.readers import chosen_sources, is_study_file, shares_products


def show() -> None:
    if not show_uploads():
        contents.show_files(current())
        contents.show_starters()


def show_uploads() -> bool:
    """Draw the uploader and how its files are read, and say whether it holds any."""
    if st.session_state.pop("has_imported", False):
        text.say_again()
        st.switch_page(script_of("overview"))
    visit, batch = current(), current_batch()
    uploads = st.file_uploader(
        "CSV, text, Excel, OpenDocument or TDbear YAML files, or a tdscore study file",
        accept_multiple_files=True,
        key=f"uploads/{batch.id}",
    )
    take(uploads)
    waiting = [upload for upload in uploads if upload.file_id not in batch.done]
    if any(map(is_study_file, waiting)):
        _show_study_files(visit, batch, waiting)
    elif waiting:
        _show_data_files(visit, batch, waiting)
    return bool(waiting)


def _show_study_files(visit: Visit, batch: Batch, waiting: Sequence[UploadedFile]) -> None:
    made = new_studies()

    def open_study(upload: UploadedFile) -> None:
        made.open(visit, (batch.id, upload.file_id), lambda: load_study(upload))
        batch.done.add(upload.file_id)
        batch.into_new = None
        if len(waiting) == 1:
            _finish(batch, f"Opened {upload.name}.")

    for upload in filter(is_study_file, waiting):
        label = text.literal(f"Open {upload.name}")
        page.button(label, open_study, upload, type="primary", key=f"open/{upload.file_id}")
    if others := [upload.name for upload in waiting if not is_study_file(upload)]:
        text.caption(f"Open the study first. Then {listing(others)} can be imported into it.")


def _show_data_files(visit: Visit, batch: Batch, uploads: Sequence[UploadedFile]) -> None:
    with st.spinner("Reading…"):
        into_new = _goes_to_a_new_study(visit, batch, uploads)
        study = None if into_new else visit.study
        files = batch.read(uploads, study)
        staged = batch.staged(files, study)
    st.caption("Check how each file is read, then click **Import** at the foot of the page.")
    for file in files:
        with st.container(border=True, gap="xsmall"):
            upload_card.show(batch, file, staged)
    obstacle = _obstacle(files, staged)
    pairs = {} if obstacle else _accepted_pairs(batch, staged)
    title = title_of_files([upload.name for upload in uploads])
    name_key, made = f"new_study/{batch.id}", new_studies()

    def import_files() -> None:
        if into_new:
            empty = Study(st.session_state.get(name_key, "").strip() or title)
            made.open(visit, batch.id, lambda: editing.add_and_pair(empty, staged.sources, pairs))
        else:
            visit.change(editing.add_and_pair, staged.sources, pairs)
        _finish(batch, _news(staged, pairs))

    with page.row():
        if visit.entry.id:
            places = {False: f"The open study: {visit.entry.name}", True: "A new study"}
            Bound(batch.id, lambda _: into_new, _setter(batch)).select(
                "into_new", "Import into", places, width=320
            )
        if into_new:
            st.text_input(
                "Name of the new study", placeholder=title, max_chars=120, width=320, key=name_key
            )
        page.button(
            "Import" if len(files) == 1 else f"Import {len(files)} files",
            import_files,
            type="primary",
            disabled=bool(obstacle),
            key=f"import/{batch.id}",
        )
    text.caption(obstacle or _reminder(files))


def _setter(batch: Batch) -> Callable[[str, bool], None]:
    def put(_: str, into_new: bool) -> None:
        batch.into_new = into_new
        batch.datasets.clear()  # They named the other study's data sets.

    return put


def _goes_to_a_new_study(visit: Visit, batch: Batch, uploads: Sequence[UploadedFile]) -> bool:
    if not visit.entry.id:
        return True
    if batch.into_new is not None:
        return batch.into_new
    if visit.entry.name == DEMO_NAME or visit.workspace.is_a_copy(visit.entry.id):
        return True
    files = batch.read(uploads, visit.study)
    sources = chosen_sources(file.sheets for file in files)
    return not batch.shelf.once(("belongs", *files), lambda: shares_products(visit.study, sources))


def _obstacle(files: Sequence[ReadFile], staged: Staged) -> str:
    """Say why nothing can be imported yet, if so."""
    if refused := [file.name for file in files if file.is_refused]:
        return f"First correct {listing(refused)}. To leave a file out, click its × at the top."
    return "" if staged.arrivals else "There is nothing new to import."


def _reminder(files: Sequence[ReadFile]) -> str:
    n_open = sum(len(sheet.open_questions) for file in files for sheet in file.sheets)
    if n_open:
        return f"Import accepts the answer shown for {count(n_open, 'question')} above."
    return "Nothing is stored before you click Import."


def _accepted_pairs(batch: Batch, staged: Staged) -> dict[str, str]:
    try:
        possible = batch.shelf.once(staged, lambda: pairing.possible_pairs(staged.study))
    except DataError as refusal:
        text.error(refusal)
        return {}
    if possible.table.empty:
        return {}
    with st.container(border=True, gap="xsmall"):
        pairs = pairing.show(possible, batch.id)
        is_accepted = st.checkbox("Accept all", True, key=f"accept/{batch.id}", disabled=not pairs)
    return pairs if is_accepted else {}


def _news(staged: Staged, pairs: dict[str, str]) -> str:
    names = listing(dict.fromkeys(source.name for source in staged.sources))
    return f"Imported {names}." + (f" Paired {count(len(pairs), 'product')}." if pairs else "")


def _finish(batch: Batch, news: str) -> None:
    if current_batch() is batch:
        batch.shelf.clear()
        text.say(news)
        st.session_state["batch"] = Batch()
        st.session_state["has_imported"] = True
