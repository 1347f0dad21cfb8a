"""One uploaded file: what was read, what is in doubt, and where it would go."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.data_tabs import correcting
from pages.data_tabs.batch import Batch, FileChoices, ReadFile
from pages.widgets import page, text
from pages.widgets.bound import Bound
from tdscore.data import count, listing
from tdscore.data.staging import Arrival, Staged
from tdscore.readers import Question, SheetImport
from tdscore.readers.text import ENCODINGS, EncodingError

_MOST_BUTTONS = 5


def show(batch: Batch, file: ReadFile, staged: Staged) -> None:
    choices = batch.choices(file.id)
    st.markdown(f":material/draft: **{text.literal(file.name)}**")
    if file.refusal:
        text.error(file.refusal)
        if choices.encoding or isinstance(file.refusal, EncodingError):
            _encoding_picker(file, choices)
        return
    _encoding(file, choices)
    if len(file.sheets) > 1:
        chosen = [sheet.sheet for sheet in file.sheets if sheet.chosen]
        Bound(file.id, lambda _: chosen, vars(choices).__setitem__).multiselect(
            "sheets", "Sheets to import", [sheet.sheet for sheet in file.sheets]
        )
    for sheet in sorted(file.sheets, key=lambda sheet: not sheet.chosen):
        place = f"{file.id}/{sheet.sheet}"
        if sheet.chosen:
            _verdict(sheet, is_one_of_several=len(file.sheets) > 1)
        for question in sheet.questions:
            _ask(question, sheet, choices, place)
        if sheet.chosen:
            with _room_for_tables(sheet, is_one_of_several=len(file.sheets) > 1):
                correcting.show(sheet, choices, place)
            _destinations(batch, sheet, staged, place)


def _room_for_tables(sheet: SheetImport, *, is_one_of_several: bool) -> DeltaGenerator:
    """A workbook's side sheets fold away, so that they do not bury its results."""
    is_information = bool(sheet.plan and sheet.plan.kind == "information")
    if is_one_of_several and is_information and not sheet.corrections.uses:
        return st.expander("Columns and first rows", icon=":material/table:", type="compact")
    return st.container(gap="xsmall")


def _encoding(file: ReadFile, choices: FileChoices) -> None:
    opened = file.sheets[0].file
    if opened.accented_names or choices.encoding:
        with page.row():
            _encoding_picker(file, choices, opened.read_as)
            if opened.accented_names:
                names = listing(opened.accented_names, 8)
                st.text(f"If these look garbled, choose another encoding:\n{names}")


def _encoding_picker(file: ReadFile, choices: FileChoices, read_as: str = "") -> None:
    def put(_: str, encoding: str | None) -> None:
        choices.encoding = encoding
        choices.corrections.clear()  # They name columns as the other encoding spelled them.

    unlisted: dict[Any, str] = {} if read_as in ENCODINGS else {None: "Detected"}
    Bound(file.id, lambda _: choices.encoding or read_as, put).select(
        "encoding", "Text encoding", unlisted | ENCODINGS, width=320
    )


def _verdict(sheet: SheetImport, *, is_one_of_several: bool) -> None:
    """A green tick is kept for a reading with no doubt left."""
    where = f"Sheet “{sheet.sheet}”: " if is_one_of_several else ""
    if sheet.refusal:
        text.error(where + str(sheet.refusal).removeprefix(f"{sheet.file.name}: "))
    elif sheet.open_questions:
        words = f"{where}{sheet.design}. Check the answers chosen below."
        st.warning(text.literal(words), icon=":material/help:")
    else:
        st.success(text.literal(f"{where}{sheet.design}."), icon=":material/check:")
    if notes := [note for source in sheet.sources for note in source.data.notes]:
        st.caption("  \n".join(map(text.message, notes)))


def _ask(question: Question, sheet: SheetImport, choices: FileChoices, place: str) -> None:
    taken = sheet.answers[question.key]
    key = f"answer/{place}/{question.key}/{question.choices}/{taken}"

    def answer() -> None:
        said = choices.corrections.get(sheet.sheet, sheet.corrections)
        choices.corrections[sheet.sheet] = said.with_answer(question.key, st.session_state[key])

    label, index = f"**{text.message(question.text)}**", question.choices.index(taken)
    if len(question.choices) > _MOST_BUTTONS:
        st.selectbox(label, question.choices, index, key=key, on_change=answer)
    else:
        st.radio(
            label, question.choices, index, text.literal, key, on_change=answer, horizontal=True
        )


def _destinations(batch: Batch, sheet: SheetImport, staged: Staged, place: str) -> None:
    arrivals = [staged.arrivals[one.id] for one in sheet.sources if one.id in staged.arrivals]
    own = [one for one in arrivals if any(one.source.data is s.data for s in sheet.sources)]
    if sheet.sources and not own:
        st.info("The study has this file already, so it is passed over.")
    for arrival in own:
        if arrival.existing:
            with page.row():
                _destination(batch, arrival, f"{place}/{arrival.source.id}")


def _destination(batch: Batch, arrival: Arrival, place: str) -> None:
    source = arrival.source
    datasets = {name: name for name in arrival.existing} | {
        arrival.fresh: f"A new one: {arrival.fresh}"
    }
    Bound(f"dataset/{place}", lambda _: source.dataset, batch.datasets.__setitem__).select(
        source.id, f"Data set for these {source.data.unit_noun}s", datasets, width=400
    )
    if arrival.n_repeats:
        Bound(
            f"repeats/{place}", lambda _: source.on_duplicate, batch.on_duplicate.__setitem__
        ).select(
            source.id,
            f"It already has {count(arrival.n_repeats, source.data.UNIT)} of this file",
            arrival.ways_with_repeats,
            width=400,
        )
