"""One uploaded file: what was read, what is in doubt, and where it would go."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd
import streamlit as st

from pages.data_tabs import correcting
from pages.data_tabs.batch import Batch, FileChoices, ReadFile
from pages.widgets import page, text
from pages.widgets.bound import Bound
from tdscore.data import listing
from tdscore.data.repeats import NO_OCCASION, WAYS, WHICH_OCCASION
from tdscore.data.staging import Arrival, Staged
from tdscore.readers import READING, Question, SheetImport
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
    left_out = [sheet for sheet in file.sheets if not sheet.chosen and sheet.open_questions]
    for sheet in sorted(file.sheets, key=lambda sheet: not sheet.chosen):
        place, arrivals = f"{file.id}/{sheet.sheet}", _arrivals_of(sheet, staged)
        if sheet.chosen and not is_unsettled(sheet):
            is_in_doubt = bool(sheet.open_questions or unanswered(batch, arrivals) or left_out)
            _verdict(sheet, is_one_of_several=len(file.sheets) > 1, is_in_doubt=is_in_doubt)
        for question in sheet.questions:
            if question.key in (READING, "sheet") or not is_unsettled(sheet):
                _ask(question, sheet, choices, place)
        if sheet.chosen and is_unsettled(sheet):
            st.caption("The first rows of the file")
            st.dataframe(sheet.file.tables[sheet.sheet].preview(4), placeholder="", row_height=28)
        elif sheet.chosen:
            if sheet.sheet in file.read_otherwise:
                _offer_to_reread(sheet, choices, place)
            elif sheet.sources and not arrivals:
                st.info(
                    "The study has this file already, so it is passed over. To change how it is "
                    "read, correct it below."
                )
            for arrival in arrivals:
                _repeats(batch, arrival, staged, f"{place}/{arrival.source.id}")
            with _room_for_tables(sheet, is_one_of_several=len(file.sheets) > 1):
                correcting.show(sheet, choices, place)
            for arrival in (arrival for arrival in arrivals if arrival.existing):
                _dataset_picker(batch, arrival, f"{place}/{arrival.source.id}")


def is_unsettled(sheet: SheetImport) -> bool:
    """Whether the sheet's reading is a guess that the analyst has not seen."""
    return any(question.key == READING for question in sheet.open_questions)


def unanswered(batch: Batch, arrivals: Iterable[Arrival]) -> list[Arrival]:
    """Return those that repeat tastings with other scores, where the analyst has not spoken."""
    ways = batch.destination.placing.ways
    return [a for a in arrivals if a.repeats and a.repeats.is_in_doubt and a.source.id not in ways]


def _arrivals_of(sheet: SheetImport, staged: Staged) -> list[Arrival]:
    """Return the sheet's staged sources. Of two uploads of one file, only the first has any."""
    return [
        arrival
        for arrival in staged.arrivals.values()
        if any(arrival.source.data is source.data for source in sheet.sources)
    ]


def _room_for_tables(
    sheet: SheetImport, *, is_one_of_several: bool
) -> AbstractContextManager[object]:
    """Return where a sheet's tables go. Side sheets fold away, so that they bury no results."""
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


def _verdict(sheet: SheetImport, *, is_one_of_several: bool, is_in_doubt: bool) -> None:
    """Say how a sheet was read. Only a reading with no doubt left gets a green tick."""
    where = f"Sheet “{sheet.sheet}”: " if is_one_of_several else ""
    if sheet.refusal:
        text.error(where + str(sheet.refusal).removeprefix(f"{sheet.file.name}: "))
    elif is_in_doubt:
        words = f"{where}{sheet.design}. Check the answers chosen below."
        st.warning(text.literal(words), icon=":material/help:")
    else:
        st.success(text.literal(f"{where}{sheet.design}."), icon=":material/check:")
    if notes := [note for source in sheet.sources for note in source.data.notes]:
        st.caption("  \n".join(map(text.message, notes)))


def _ask(question: Question, sheet: SheetImport, choices: FileChoices, place: str) -> None:
    is_guess = question.key == READING and is_unsettled(sheet)
    taken = None if is_guess else sheet.answers[question.key]
    key = f"answer/{place}/{question.key}/{question.choices}/{taken}"

    def answer() -> None:
        corrections = choices.corrections.get(sheet.sheet, sheet.corrections)
        choices.corrections[sheet.sheet] = corrections.with_answer(question, st.session_state[key])

    label = f"**{text.message(question.text)}**"
    index = None if taken is None else question.choices.index(taken)
    if question.key == READING:
        if len(sheet.file.tables) > 1:
            label = f"**{text.literal(f'What does the sheet “{sheet.sheet}” hold?')}**"
        st.radio(label, question.choices, index, text.literal, key, on_change=answer)
        _previews({c: rows for c, rows in question.previews.items() if taken in (None, c)})
    elif len(question.choices) > _MOST_BUTTONS:
        st.selectbox(label, question.choices, index, key=key, on_change=answer)
    else:
        st.radio(
            label, question.choices, index, text.literal, key, on_change=answer, horizontal=True
        )


def _previews(previews: dict[str, pd.DataFrame]) -> None:
    columns = st.columns(2)
    for number, (choice, rows) in enumerate(previews.items()):
        with columns[number % 2]:
            text.caption(f"As {choice}")
            st.dataframe(rows, hide_index=True, placeholder="", row_height=28)


def _offer_to_reread(sheet: SheetImport, choices: FileChoices, place: str) -> None:
    st.info("The study has this file already, but read in another way.")
    Bound(f"reread/{place}", choices.is_reread, choices.rereads.__setitem__).toggle(
        sheet.sheet, "Replace the earlier reading with this one"
    )


def _repeats(batch: Batch, arrival: Arrival, staged: Staged, place: str) -> None:
    """Ask what becomes of tastings that the data set has already, and name the occasions."""
    source, repeats, placing = arrival.source, arrival.repeats, batch.destination.placing
    if repeats:
        is_open = repeats.looks_like_a_correction and source.id not in placing.ways
        key = f"repeats/{place}/{repeats.ways}/{None if is_open else repeats.way}"
        ways = {WAYS[way]: way for way in repeats.ways}

        def answer() -> None:
            placing.ways[source.id] = ways[st.session_state[key]]

        in_dataset = f"{source.dataset}: " if len(staged.study.imported) > 1 else ""
        st.radio(
            f"**{text.literal(in_dataset + repeats.question)}**",
            list(ways),
            None if is_open else repeats.ways.index(repeats.way),
            key=key,
            on_change=answer,
            horizontal=True,
        )
        if is_open:
            st.caption("Most scores are the same, so this may be a corrected export.")
            return
        if repeats.has_occasions_to_choose:
            occasions = {name: name or NO_OCCASION for name in repeats.occasions}
            Bound(
                f"occasion/{place}", lambda _: source.occasion, placing.occasions.__setitem__
            ).select(source.id, WHICH_OCCASION, occasions, width=320)
    if source.occasion:
        every = dict.fromkeys(
            s.occasion for s in staged.study.sources if s.dataset == source.dataset
        )
        names = listing(filter(None, every), 12)
        text.caption(
            f"This file is the occasion “{source.occasion}”, among {names}. "
            "You can rename them after the import."
        )
        if apart := staged.without_occasions(source.dataset):
            words = (
                f"The products of {listing(apart)} have no such occasions, so a page that needs "
                "both cannot link them. After the import, give those files their occasion on this "
                "tab. If these are only further sessions, add them as replicates."
            )
            st.warning(text.literal(words), icon=":material/link_off:")


def _dataset_picker(batch: Batch, arrival: Arrival, place: str) -> None:
    source, placing = arrival.source, batch.destination.placing
    datasets = {name: name for name in arrival.existing} | {
        arrival.fresh: f"A new one: {arrival.fresh}"
    }
    Bound(f"dataset/{place}", lambda _: source.dataset, placing.datasets.__setitem__).select(
        source.id, f"Data set for these {source.data.unit_noun}s", datasets, width=400
    )
