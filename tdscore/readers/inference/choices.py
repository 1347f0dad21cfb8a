"""The question "What does this file hold?", with the best few readings as its choices."""

from collections.abc import Iterator, Sequence

import pandas as pd

from tdscore.data import KINDS, count, listing
from tdscore.readers.inference.candidate import KEY, Candidate
from tdscore.readers.inference.other_kinds import OTHER_KINDS
from tdscore.readers.inference.placing import unexplained
from tdscore.readers.plan import MATRICES, MEASURES, USES
from tdscore.readers.questions import READING, SOMETHING_ELSE, Question
from tdscore.readers.reshaping import stacked

MOST_CHOICES, _PREVIEW_ROWS, _PREVIEW_MEASURES = 4, 4, 4
_VALUES = ("attribute", "time", "start", "stop", "score")
_PLACED = (*KEY, *_VALUES)
_COUNTED = {use: KINDS[kind].counted for use, kind in MEASURES.items() if KINDS[kind].counted}


def identity(reading: Candidate) -> str:
    """Return what stays the same of a reading in the next file with these headers."""
    if reading.refusal:
        return reading.kind
    placed = reading.having("panelist", "product", *_VALUES)
    beside_means = [] if "panelist" in reading.names else reading.having("factor")
    parts = [reading.layout, *reading.across, reading.sheet_role, "tl" * (reading.kind == "tl")]
    return "|".join([*parts, *(f"{c}={reading.uses[c]}" for c in [*placed, *beside_means])])


def question_on(ranked: Sequence[Candidate]) -> Question:
    readings: dict[str, Candidate] = {}
    for reading in ranked:
        if len(readings) < MOST_CHOICES:
            readings.setdefault(_label(reading), reading)
    question = Question(
        READING, "What does this file hold?", [*readings, SOMETHING_ELSE], _hint(ranked[0])
    )
    question.ids = {label: identity(reading) for label, reading in readings.items()}
    question.previews = {label: _preview(one) for label, one in readings.items() if not one.refusal}
    return question


def _label(reading: Candidate) -> str:
    if reading.refusal:
        return f"{OTHER_KINDS[reading.kind][0]}, which tdscore does not analyse"
    person = "consumer" if reading.kind == "liking" else "panelist"
    sizes = []
    for role, noun in (("product", "product"), ("panelist", person), ("attribute", "attribute")):
        names, place = reading.names.get(role, ([], ""))
        sizes += [f"{count(len(names), noun)} ({place})"] if place else []
    if reading.kind == "information":
        return f"Information on {sizes[0]}, with no tasting"
    tall = reading.stacked or reading
    for column in tall.having("condition"):
        sizes.append(f"{count(tall.profile[column].n_levels, 'condition')} (“{column}”)")
    kinds = [kind for use, kind in MEASURES.items() if tall.having(use)]
    title = listing(
        KINDS[kind].label for kind in (kinds if reading.kind in kinds else [reading.kind])
    )
    if "panelist" not in reading.names:
        is_means = reading.has("scores suit the kind") or reading.layout == "attributes_in_rows"
        title += ", as means" if is_means else ", with nobody named"
    return f"{title}: {'; '.join(filter(None, [' × '.join(sizes), *_details(reading, tall)]))}"


def _details(reading: Candidate, tall: Candidate) -> Iterator[str]:
    yield from (
        count(len(tall.having(use)), noun) for use, noun in _COUNTED.items() if tall.having(use)
    )
    if "time" in reading.names:
        yield f"time {reading.names['time'][1]}"
    yield from (f"scores in “{column}”" for column in reading.having("score"))
    numeric = [column for column in tall.having("factor") if tall.profile[column].is_numeric]
    if numeric and "panelist" not in reading.names:
        yield f"{listing(numeric, 3)} as information"
    if unused := unexplained(tall):
        yield f"{listing(unused, 3)} not used"


def _preview(reading: Candidate) -> pd.DataFrame:
    """Return the first rows, under what each column is taken to be."""
    tall = reading.stacked or reading
    table, uses = tall.table, tall.uses
    measures = tall.having(*MEASURES, "moment") or tall.having("factor", "descriptor")
    if tall.layout in MATRICES:
        role = "product" if tall.layout == "consumers_in_rows" else "panelist"
        blocks = {column: (column,) for column in tall.having("liking")[:_PREVIEW_ROWS]}
        table = stacked(table.head(1), (role,), blocks, tall.having(*KEY))
        uses, measures = uses | dict(zip(table.columns[-2:], (role, "liking"), strict=True)), []
    shown = [c for c in table.columns if uses.get(c) in (*_PLACED, "liking") and c not in measures]
    columns = {USES[uses[c]]: c for c in shown} | {c: c for c in measures[:_PREVIEW_MEASURES]}
    first = table.head(_PREVIEW_ROWS)
    return pd.DataFrame({name: first.text(column) for name, column in columns.items()}, dtype="str")


def _hint(reading: Candidate) -> str:
    """Say how Python settles the likeliest reading."""
    if reading.refusal or not reading.corrections.kind:
        return ""
    if reading.layout not in ("wide", "long") and "time" not in reading.names:
        return f'Are the products in rows or in columns? Say so with layout="{reading.layout}".'
    unnamed = [c for c in reading.having(*_PLACED) if reading.uses[c] not in reading.identified]
    roles = ", ".join(f'"{reading.uses[column]}": "{column}"' for column in unnamed)
    return f"Name the columns, as with columns={{{roles or '…'}}}."
