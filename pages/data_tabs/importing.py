"""Upload files, see how they are read, import them together, and take that back."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from pages.data_tabs import contents, product_pairs, upload_card
from pages.data_tabs.batch import Batch, Destination, ReadFile, current_batch
from pages.data_tabs.new_studies import new_studies
from pages.server import imports
from pages.server.uploads import open_study_file, require_kept
from pages.server.visit import Visit, current
from pages.widgets import page, text
from pages.widgets.bound import Bound
from pages.widgets.navigation import script_of
from tdscore.data import DataError, Study, count, editing, listing
from tdscore.data.occasions import title_of_files
from tdscore.data.staging import Staged
from tdscore.data.undoing import Import
from tdscore.demo import DEMO_NAME
from tdscore.readers import chosen_sources, is_study_file, shares_products


def show() -> None:
    if not show_uploads():
        show_last_import()
        contents.show_files(current())
        contents.show_starters()


def show_uploads() -> bool:
    """Draw the uploader and how the waiting files are read, and say whether there are any."""
    if st.session_state.pop("has_imported", False):
        text.say_again()
        st.switch_page(script_of("overview"))
    visit, batch = current(), current_batch()
    key = f"uploads/{batch.id}"

    def changed() -> None:
        shown = st.session_state[key] or ()
        batch.leave_out(*batch.in_uploader - {upload.file_id for upload in shown})
        batch.take(shown)

    uploads = st.file_uploader(
        "CSV, text, Excel, OpenDocument or TDbear YAML files, or a tdscore study file",
        accept_multiple_files=True,
        key=key,
        on_change=changed,
    )
    batch.take(uploads)
    _show_earlier_uploads(batch)
    require_kept(list(batch.waiting.values()))
    if batch.destination.open_id != visit.entry.id:
        batch.destination = Destination(visit.entry.id)
    if any(map(is_study_file, batch.waiting.values())):
        _show_study_files(visit, batch)
    elif batch.waiting:
        _show_data_files(visit, batch)
    return bool(batch.waiting)


def _show_earlier_uploads(batch: Batch) -> None:
    """Give an × to each waiting file that the uploader no longer shows."""
    if earlier := [one for one in batch.waiting.values() if one.file_id not in batch.in_uploader]:
        with page.row():
            for upload in earlier:
                st.button(
                    text.literal(f"Leave out {upload.name}"),
                    f"leave out/{upload.file_id}",
                    on_click=batch.leave_out,
                    args=(upload.file_id,),
                    icon=":material/close:",
                    type="tertiary",
                )


def _show_study_files(visit: Visit, batch: Batch) -> None:
    made, waiting = new_studies(), list(batch.waiting.values())

    def open_study(upload: UploadedFile) -> None:
        made.open(
            visit,
            (batch.id, upload.file_id),
            lambda: visit.workspace.create(open_study_file(upload.getvalue())),
        )
        batch.leave_out(upload.file_id)
        if not batch.waiting:
            _finish(batch, f"Opened {upload.name}.")

    for upload in filter(is_study_file, waiting):
        label = text.literal(f"Open {upload.name}")
        page.button(label, open_study, upload, type="primary", key=f"open/{upload.file_id}")
    if others := [upload.name for upload in waiting if not is_study_file(upload)]:
        text.caption(f"Open the study first. Then {listing(others)} can be imported into it.")


def _show_data_files(visit: Visit, batch: Batch) -> None:
    with st.spinner("Reading…"):
        into_new = _goes_to_a_new_study(visit, batch)
        study = None if into_new else visit.study
        files = batch.read(study)
        staged = batch.staged(files, study)
    st.caption("Check how each file is read, then click **Import** at the foot of the page.")
    for file in files:
        with st.container(border=True, gap="xsmall"):
            upload_card.show(batch, file, staged)
    obstacle = _obstacle(batch, files, staged)
    pairs = {} if obstacle else _accepted_pairs(batch, staged)
    title, made = title_of_files([file.name for file in files]), new_studies()
    sources, placing = chosen_sources(file.sheets for file in files), batch.placing(files)
    name_key = f"new_study/{batch.id}"

    def add(study: Study) -> Study:
        return editing.add_and_pair(study, sources, placing, pairs)

    def import_files() -> None:
        if into_new:
            name = st.session_state.get(name_key, "").strip() or title
            made.open(visit, batch.id, partial(imports.into_new, visit.workspace, name, add))
        else:
            with batch.importing:  # A second click may run beside the first.
                if not batch.is_imported:
                    imports.into(visit.workspace, visit.entry, add)
                    batch.is_imported = True
        _finish(batch, _news(staged, pairs), undo_button)

    with page.row():
        if visit.entry.id:
            places = {False: f"The open study: {visit.entry.name}", True: "A new study"}
            Bound(batch.id, lambda _: into_new, partial(_redirect, batch)).select(
                "into_new", "Import into", places, width=320
            )
        if into_new:
            batch.study_name = st.text_input(
                "Name of the new study",
                batch.study_name,
                placeholder=title,
                max_chars=120,
                width=320,
                key=name_key,
            )
        page.button(
            "Import" if len(files) == 1 else f"Import {len(files)} files",
            import_files,
            type="primary",
            disabled=bool(obstacle),
            key=f"import/{batch.id}",
        )
    if into_new and batch.destination.into_new is None and not _is_an_example(visit):
        text.caption(
            f"They go to a new study, since they share no product with “{visit.entry.name}”. A "
            "number alone, or a name such as Control, could be any study's."
        )
    text.caption(obstacle or _reminder(batch, files, staged))


def _redirect(batch: Batch, _: str, into_new: bool) -> None:
    """Change where the files go, and forget the choices that were about the other study."""
    batch.destination = Destination(batch.destination.open_id, into_new)


def _is_an_example(visit: Visit) -> bool:
    """Whether the open study is the demo, a published one, or none at all."""
    entry = visit.entry
    return not entry.id or entry.name == DEMO_NAME or visit.workspace.is_a_copy(entry.id)


def _goes_to_a_new_study(visit: Visit, batch: Batch) -> bool:
    if batch.destination.into_new is not None:
        return batch.destination.into_new
    if _is_an_example(visit):
        return True
    files = batch.read(visit.study)
    sources = chosen_sources(file.sheets for file in files)
    return not batch.shelf.once(("belongs", *files), lambda: shares_products(visit.study, sources))


def _obstacle(batch: Batch, files: Sequence[ReadFile], staged: Staged) -> str:
    """Say why nothing can be imported yet, if so."""
    sheets = [sheet for file in files for sheet in file.sheets if sheet.chosen]
    if unsettled := [sheet.file.name for sheet in sheets if upload_card.is_unsettled(sheet)]:
        return f"First choose what this holds: {listing(dict.fromkeys(unsettled))}."
    if refused := [file.name for file in files if file.is_refused]:
        return f"First correct {listing(refused)}. To leave a file out, click its × at the top."
    if undecided := [
        arrival.source.name
        for arrival in upload_card.unanswered(batch, staged.arrivals.values())
        if arrival.repeats and arrival.repeats.looks_like_a_correction
    ]:
        return f"First answer the question about {listing(dict.fromkeys(undecided))}."
    return "" if staged.arrivals else "There is nothing new to import."


def _reminder(batch: Batch, files: Sequence[ReadFile], staged: Staged) -> str:
    n_open = sum(len(sheet.open_questions) for file in files for sheet in file.sheets)
    if n_open := n_open + len(upload_card.unanswered(batch, staged.arrivals.values())):
        return f"Import accepts the answer shown for {count(n_open, 'question')} above."
    return "Nothing is stored before you click Import."


def _accepted_pairs(batch: Batch, staged: Staged) -> dict[str, str]:
    try:
        possible = batch.shelf.once(staged, lambda: product_pairs.possible_pairs(staged.study))
    except DataError as refusal:
        text.error(refusal)
        return {}
    if possible.table.empty:
        return {}
    with st.container(border=True, gap="xsmall"):
        destination = batch.destination
        pairs = product_pairs.show(possible, batch.id, destination.pairs)
        destination.accepts_pairs = st.checkbox(
            "Accept all", destination.accepts_pairs, key=f"accept/{batch.id}", disabled=not pairs
        )
    return pairs if destination.accepts_pairs else {}


def _news(staged: Staged, pairs: dict[str, str]) -> str:
    names = listing(dict.fromkeys(arrival.source.name for arrival in staged.arrivals.values()))
    return f"Imported {names}." + (f" Paired {count(len(pairs), 'product')}." if pairs else "")


def _finish(batch: Batch, news: str, offer: Callable[[], None] | None = None) -> None:
    if current_batch() is batch:
        batch.shelf.clear()
        text.say(news, offer=offer)
        st.session_state["batch"] = Batch()
        st.session_state["has_imported"] = True


def show_last_import() -> None:
    if last := _last_import(current()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Last import: {last.files}")
            undo_button("list")


def undo_button(place: str = "message") -> None:
    if last := _last_import(visit := current()):
        key = f"undo import/{place}/{id(last)}"
        page.button("Undo this import", _undo, visit, last, icon=":material/undo:", key=key)


def _last_import(visit: Visit) -> Import | None:
    return imports.last_of(visit.workspace, visit.entry, visit.study)


def _undo(visit: Visit, done: Import) -> None:
    if imports.undo(visit.workspace, visit.entry, done):
        text.say(f"Undid the import of {done.files}.")
    visit.leave()
