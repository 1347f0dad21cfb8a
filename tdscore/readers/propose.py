"""Propose a plan for a table, around whatever the analyst has already settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tdscore.data import KINDS, listing, match_names, require, require_choice
from tdscore.readers import roles
from tdscore.readers.files import DataFile, naming_file
from tdscore.readers.inference import across, choices, matrices, tastings, time_columns, time_rows
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.header_parts import parts_of
from tdscore.readers.inference.other_kinds import other_kinds
from tdscore.readers.inference.profile import Profile
from tdscore.readers.inference.proofs import is_proved
from tdscore.readers.inference.summaries import skip_other_rows
from tdscore.readers.inference.trials import tds_or_tcata
from tdscore.readers.inference.weights import MARGIN
from tdscore.readers.plan import (
    LAYOUT_LABELS,
    MEASURES,
    PARTS,
    STATIC_LAYOUTS,
    TEMPORAL_KINDS,
    TEMPORAL_LAYOUTS,
    USES,
    Corrections,
    Plan,
    how_to_name,
)
from tdscore.readers.questions import READING, SOMETHING_ELSE, Doubts
from tdscore.readers.table import Table

Proposer = Callable[[Candidate], Iterable[Candidate]]
_MANY_ROWS = 1000
_SCORES = tuple(MEASURES.values())
# What proposes readings, the layouts that it gives, and the kinds that they can hold.
_PROPOSERS: list[tuple[Proposer, Sequence[str], Sequence[str]]] = [
    (tastings.wide, ["wide"], _SCORES),
    (tastings.long, ["long"], _SCORES),
    (matrices.consumers_in_rows, ["consumers_in_rows"], ["liking"]),
    (matrices.products_in_rows, ["products_in_rows"], ["liking"]),
    (across.survey, ["survey"], _SCORES),
    (across.people_in_columns, ["people_in_columns"], _SCORES),
    (across.attributes_in_rows, ["attributes_in_rows"], ["qda"]),
    (tastings.information, ["information"], ["information"]),
    (time_columns.moments_in_columns, ["matrix", "slices"], TEMPORAL_KINDS),
    (time_rows.events, ["clicks", "intervals", "moments"], TEMPORAL_KINDS),
]
_DESCRIBE = (
    "Say what the table is: its kind, the parts of its columns' names and what each column holds "
    "(in Python, with read_qda or its like, and columns=, values= or parts=)."
)


def propose(
    file: DataFile,
    sheet: str | None = None,
    corrections: Corrections | None = None,
    products: Sequence[str] = (),
    doubts: Doubts | None = None,
) -> Plan:
    """Say how one sheet, by default the first, is best read. Call again after each correction.

    `products` are those known from other files. Each doubt is in the plan's `questions`, and the
    plan follows its answer in `corrections`, or else its likeliest choice. Each is also added to
    `doubts`, which keeps them if the choice leads to a refusal.
    """
    sheet = next(iter(file.tables)) if sheet is None else sheet
    corrections, table = corrections or Corrections(), file.tables[sheet]
    doubts = doubts or Doubts(corrections.answers)
    with naming_file(file.name):
        ranked = _readings(
            _start(table, f"{table.title} {sheet} {file.name}", corrections, products)
        )
        chosen = ranked[0]
        if not is_proved(ranked):
            question = doubts.asked[READING] = choices.question_on(ranked)
            wanted = question.id_of(doubts.taken(question))
            require(wanted != SOMETHING_ELSE or corrections.is_told or corrections.uses, _DESCRIBE)
            analysed = next((reading for reading in ranked if not reading.refusal), chosen)
            chosen = next((one for one in ranked if choices.identity(one) == wanted), analysed)
        require(not chosen.refusal, chosen.refusal)
    doubts.asked |= chosen.doubts.asked
    return replace(chosen.plan(sheet), questions=tuple(doubts.asked.values()))


def example_of_parts(table: Table, corrections: Corrections) -> tuple[str, ...]:
    """Return one column's name in as many parts as are given, or nothing if none has them."""
    aside = {column: use for column, use in corrections.uses.items() if use not in MEASURES}
    parts = list(
        parts_of(
            Candidate(Profile(table), "", corrections, uses=aside), len(corrections.parts)
        ).values()
    )
    return parts[len(parts) // 2] if parts else ()


def find_column(table: Table, name: str) -> str:
    """Return the column that the analyst means, however they spelled it."""
    column = match_names([name], table.columns)[name]
    require(
        column in table.headers,
        f"There is no column “{name}”. The columns are {listing(table.columns, 20)}.",
    )
    return column


def _start(
    table: Table, title: str, corrections: Corrections, products: Sequence[str]
) -> Candidate:
    layouts = LAYOUT_LABELS
    if corrections.kind:
        require_choice("kind", corrections.kind, KINDS)
        layouts = TEMPORAL_LAYOUTS if corrections.kind in TEMPORAL_KINDS else STATIC_LAYOUTS
    if corrections.layout:
        require_choice("layout", corrections.layout, layouts)
    for use in corrections.uses.values():
        require_choice("A column's use", use, USES)
    for part in corrections.parts:
        require_choice("A part of a column's name", part, PARTS)
    named = [part for part in corrections.parts if part != "unused"]
    require(len(set(named)) == len(named), "Two parts of a column's name are given one meaning.")
    uses = {c: "unused" for c in table.columns if roles.role_of(c) in corrections.absent}
    uses |= {find_column(table, column): use for column, use in corrections.uses.items()}
    base = Candidate(
        Profile(table), title, corrections, products, Doubts(corrections.answers), uses=uses
    )
    skip_other_rows(base)
    return base


def _readings(base: Candidate) -> list[Candidate]:
    """Return the distinct readings that fit what the analyst has said, from the best down."""
    corrections = base.corrections
    proposers = [
        propose
        for propose, layouts, kinds in _PROPOSERS
        if (
            corrections.layout in layouts
            if corrections.layout
            else corrections.kind in (None, *kinds)
        )
    ]
    proposers = [across.described] if corrections.parts else proposers
    ranked = _ranked(base, _contenders(base, proposers)) if len(base.table) > _MANY_ROWS else []
    if not (ranked and is_proved(ranked)):
        ranked = _ranked(base, proposers)
    missing = "time" if corrections.kind in TEMPORAL_KINDS else "score"
    require(ranked, f"No column is recognised as the {missing}. {how_to_name(missing)}")
    for reading in ranked[: 1 if is_proved(ranked) else choices.MOST_CHOICES]:
        if reading.kind == "tds" and not corrections.kind:
            tall = reading.stacked or reading
            reading.kind = tall.kind = tds_or_tcata(tall)
    return ranked


def _contenders(base: Candidate, proposers: list[Proposer]) -> list[Proposer]:
    """Return the layouts that are not far behind on the first rows, and so are worth trying."""
    sample = base.fork(profile=Profile(base.table.head(_MANY_ROWS // 4)))
    best = [max((one.score for one in propose(sample)), default=0) for propose in proposers]
    return [
        own for own, score in zip(proposers, best, strict=True) if score > max(best) - 2 * MARGIN
    ]


def _ranked(base: Candidate, proposers: list[Proposer]) -> list[Candidate]:
    found = sorted((one for propose in proposers for one in propose(base)), key=_behind)
    if not base.corrections.is_told:
        found = sorted([*found, *other_kinds(base, found)], key=_behind)
    distinct: dict[str, Candidate] = {}
    for reading in found:
        distinct.setdefault(choices.identity(reading), reading)
    return list(distinct.values())


def _behind(reading: Candidate) -> float:
    return -reading.score
