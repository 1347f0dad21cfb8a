"""A whole study from its files, with each doubt put to a function."""

import os
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO

from tdscore.data import (
    Source,
    Study,
    editing,
    listing,
    require,
    require_choice,
)
from tdscore.data.files import MAX_FILE_BYTES, FileLike, read_bytes
from tdscore.data.occasions import title_of_files
from tdscore.data.repeats import NO_OCCASION, WAYS, WHICH_OCCASION
from tdscore.data.staging import ImportChoices, stage
from tdscore.data.study_file import EXTENSION, load_study
from tdscore.readers.files import open_file
from tdscore.readers.importing import Upload, chosen_sources, read_uploads
from tdscore.readers.product_matching import propose_pairs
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
        study = _merged(study, other, ask)
    given = _settled_sources(uploads, study, ask)
    choices = _repeats_settled(study, given, ImportChoices(), ask)
    arriving = [source.id for source in given if not study.has_file(source)]
    study = editing.add_files(study, given, choices)
    if uploads and (pairs := propose_pairs(study)):
        named = listing((f"“{old}” as “{new}”" for old, new in pairs.items()), 12)
        text = f"The files seem to name the same products differently. Read {named}?"
        question = Question("pairs", text, ["Accept all", "Keep them apart"])
        if _answer(question, ask) == question.choices[0]:
            study = editing.pair_products(study, pairs, arriving)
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
        corrections = sheet.corrections.with_answer(question, _answer(question, ask))
        uploads[position] = uploads[position].corrected(sheet.sheet, corrections)
        imports = read_uploads(uploads, study)
    for sheet in (sheet for sheets in imports for sheet in sheets):
        if sheet.chosen and sheet.refusal:
            raise sheet.refusal
    return chosen_sources(imports)


def _repeats_settled(
    study: Study, sources: Sequence[Source], choices: ImportChoices, ask: Ask | None
) -> ImportChoices:
    """Ask of each file that repeats tastings with other scores. An answer can change the next."""
    staged = stage(study, sources, choices)
    for source_id in staged.arrivals:
        source, repeats = staged.arrivals[source_id].source, staged.arrivals[source_id].repeats
        if repeats and repeats.is_in_doubt and source_id not in choices.ways:
            ways = {WAYS[way]: way for way in repeats.ways}
            question = Question("duplicates", repeats.question, ways, place=source.name)
            choices.ways[source_id] = way = ways[_answer(question, ask)]
            if replace(repeats, way=way).has_occasions_to_choose:
                occasions = {name or NO_OCCASION: name for name in repeats.occasions}
                question = Question("occasion", WHICH_OCCASION, occasions, place=source.name)
                choices.occasions[source_id] = occasions[_answer(question, ask)]
            if (way, choices.occasions.get(source_id)) != (repeats.way, None):
                staged = stage(study, sources, choices)
    return choices


def _merged(study: Study, other: Study, ask: Ask | None) -> Study:
    """Join two saved studies. Where their edits disagree, the first one's stand."""
    ours, theirs = study.edits, other.edits
    named = replace(
        ours,
        product_names=theirs.product_names | ours.product_names,
        attribute_names=theirs.attribute_names | ours.attribute_names,
    )
    # The other's names can make its tastings the same as ours, so they come first.
    study = study.changed(edits=named)
    settled = [source for source in other.sources if other.joined.n_repeats.get(source.id)]
    choices = ImportChoices(
        ways={source.id: source.on_duplicate for source in settled},
        occasions={source.id: source.occasion for source in settled},
    )
    choices = _repeats_settled(study, other.sources, choices, ask)
    grown = editing.add_files(study, other.sources, choices)
    edits = replace(
        grown.edits,
        exclusions=(
            *editing.carried_over(study, grown, ours.exclusions),
            *editing.carried_over(other, grown, theirs.exclusions),
        ),
        offered=theirs.offered | ours.offered,
        facts=(*theirs.facts, *ours.facts),
    )
    return grown.changed(edits=edits)
