"""A whole study from its files, with each doubt put to a function."""

import os
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO

from tdscore.data import (
    OnDuplicate,
    Source,
    Study,
    count,
    editing,
    listing,
    require,
    require_choice,
)
from tdscore.data.files import MAX_FILE_BYTES, FileLike, read_bytes
from tdscore.data.staging import Arrival, Staged, stage
from tdscore.data.study_file import EXTENSION, load_study
from tdscore.data.titles import title_of_files
from tdscore.readers.files import open_file
from tdscore.readers.importing import Upload, chosen_sources, read_uploads
from tdscore.readers.pairing import propose_pairs
from tdscore.readers.questions import Question

Ask = Callable[[Question], str]


def read_files(*sources: FileLike, name: str = "", ask: Ask | None = None) -> Study:
    """Return the study that the Data page would make of these files.

    `sources` are paths or binary file objects: data files, and study files to add them to. `name`
    is the study's, by default the first study file's, or else what the files' names share. A doubt
    calls `ask(question)`, which returns one of `question.choices`, the likeliest first. With no
    `ask`, the `Question` is raised.
    """
    require(sources, "Give read_files at least one file.")
    saved = [load_study(source) for source in sources if is_study_file(source)]
    uploads = [Upload(open_file(source)) for source in sources if not is_study_file(source)]
    study = saved[0] if saved else Study(title_of_files([one.file.name for one in uploads]))
    for other in saved[1:]:
        study = _merged(study, other)
    staged = _with_repeats_settled(study, _settled_sources(uploads, study, ask), ask)
    study = editing.add_files(study, staged.sources)
    if uploads and (pairs := propose_pairs(study)):
        named = listing((f"“{old}” as “{new}”" for old, new in pairs.items()), 12)
        text = f"The files seem to name the same products differently. Read {named}?"
        question = Question("pairs", text, ["Accept all", "Keep them apart"])
        if _answer(question, ask) == question.choices[0]:
            study = editing.pair_products(study, pairs)
    return study.changed(name=name)


def is_study_file(source: FileLike) -> bool:
    """Whether a source is a saved study, by its name or, if it has none, its contents."""
    is_path = isinstance(source, str | os.PathLike)
    require(is_path or hasattr(source, "read"), "Give each file as an argument of its own.")
    if name := str(source if is_path else getattr(source, "name", "")):
        return name.lower().endswith(f".{EXTENSION}")
    if isinstance(source, str | os.PathLike) or not source.seekable():
        return False
    try:
        with zipfile.ZipFile(BytesIO(read_bytes(source, MAX_FILE_BYTES))) as archive:
            return "manifest.json" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _answer(question: Question, ask: Ask | None) -> str:
    if ask is None:
        raise question
    answer = ask(question)
    require_choice("The answer", answer, question.choices)
    return answer


def _settled_sources(given: Sequence[Upload], study: Study, ask: Ask | None) -> list[Source]:
    """Ask one question at a time, since an answer can change what else is in doubt."""
    uploads = list(given)
    imports = read_uploads(uploads, study)
    while doubtful := [
        (position, sheet)
        for position, sheets in enumerate(imports)
        for sheet in sheets
        if sheet.open_questions
    ]:
        position, sheet = doubtful[0]
        question = sheet.open_questions[0]
        said = sheet.corrections.with_answer(question.key, _answer(question, ask))
        uploads[position] = uploads[position].corrected(sheet.sheet, said)
        imports = read_uploads(uploads, study)
    for sheet in (sheet for sheets in imports for sheet in sheets):
        if sheet.chosen and sheet.refusal:
            raise sheet.refusal
    return chosen_sources(imports)


def _with_repeats_settled(study: Study, sources: Sequence[Source], ask: Ask | None) -> Staged:
    """Ask of each file that repeats earlier tastings. An answer can change what later ones do."""
    ways: dict[str, OnDuplicate] = {}
    staged = stage(study, sources, {}, ways)
    for source_id in staged.arrivals:
        arrival = staged.arrivals[source_id]
        if arrival.n_repeats:
            ways[source_id] = _way_with_repeats(arrival, ask)
            staged = stage(study, sources, {}, ways)
    return staged


def _way_with_repeats(arrival: Arrival, ask: Ask | None) -> OnDuplicate:
    source, labels = arrival.source, arrival.ways_with_repeats
    ways = {labels[way]: way for way in sorted(labels, key=lambda way: way != source.on_duplicate)}
    repeats = count(arrival.n_repeats, source.data.UNIT)
    text = f"This file repeats {repeats} of earlier files. Which should count?"
    return ways[_answer(Question("duplicates", text, ways, place=source.name), ask)]


def _merged(study: Study, other: Study) -> Study:
    """Join two saved studies. Where their edits disagree, the first one's stand."""
    ours, theirs = study.edits, other.edits
    grown = editing.add_files(study, other.sources)
    edits = replace(
        ours,
        exclusions=(
            *editing.carried_over(study, grown, ours.exclusions),
            *editing.carried_over(other, grown, theirs.exclusions),
        ),
        product_names=theirs.product_names | ours.product_names,
        attribute_names=theirs.attribute_names | ours.attribute_names,
        offered=theirs.offered | ours.offered,
        facts=(*theirs.facts, *ours.facts),
    )
    return grown.changed(edits=edits)
