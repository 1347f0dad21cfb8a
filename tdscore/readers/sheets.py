"""One sheet proposed and read, and which of a workbook's sheets to import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tdscore.data import KINDS, DataError, Dataset, LikingScores, Source, count, listing, name_key
from tdscore.readers.files import DataFile
from tdscore.readers.hints import mentions
from tdscore.readers.plan import Corrections, Plan
from tdscore.readers.propose import propose
from tdscore.readers.questions import Doubts, Question
from tdscore.readers.reading import read_plan

_IMPORT, _LEAVE = "Import it", "Leave it out"


@dataclass(frozen=True, eq=False)
class SheetImport:
    """What one sheet gives under the `corrections`, which include any remembered answers.

    `questions` has every doubt, answered or not, and `answers` the choice taken for each key.
    With a `refusal` there are no `sources`, and there may be no `plan`. Only a `chosen` sheet is
    imported; one that is not may still ask whether it should be.
    """

    file: DataFile
    sheet: str
    corrections: Corrections
    plan: Plan | None = None
    sources: tuple[Source, ...] = ()
    questions: tuple[Question, ...] = ()
    refusal: DataError | None = None
    chosen: bool = True

    @property
    def design(self) -> str:
        """Such as "8 products × 106 consumers: liking (1–9) and 6 JAR questions"."""
        return design_of(self.sources)

    @property
    def answers(self) -> dict[str, str]:
        return {question.key: self._doubts.taken(question) for question in self.questions}

    @property
    def open_questions(self) -> tuple[Question, ...]:
        """The questions that the analyst has not answered."""
        return self._doubts.open

    @property
    def _doubts(self) -> Doubts:
        return Doubts(self.corrections.answers, {q.key: q for q in self.questions})


def read_sheet(
    file: DataFile, sheet: str, corrections: Corrections, products: Sequence[str] = ()
) -> SheetImport:
    """Propose and read one sheet, taking the likeliest choice for each open question."""
    plan, refusal, sources = None, None, []
    doubts = Doubts(corrections.answers)
    try:
        plan = propose(file, sheet, corrections, products, doubts)
        sources = read_plan(file, plan, doubts)
    except DataError as error:
        refusal = error
    place = f"{file.name}, sheet “{sheet}”" if len(file.tables) > 1 else file.name
    questions = tuple(question.about(place) for question in doubts.asked.values())
    return SheetImport(file, sheet, corrections, plan, tuple(sources), questions, refusal)


def choose_sheets(sheets: Sequence[SheetImport], wanted: Sequence[str] | None) -> list[SheetImport]:
    """Choose the main sheet and the information on it, and ask about other sheets of results."""
    if wanted is not None:
        return [one if one.sheet in wanted else _left_out(one) for one in sheets]
    main = max(sheets, key=fitness)
    return [one if one is main else _beside(main, one) for one in sheets]


def fitness(sheet: SheetImport) -> tuple[bool, bool, bool, int]:
    """Rank sheets: results by named people first, then those of a sure kind, then by size."""
    plan = sheet.plan
    if plan is None or plan.kind == "information":
        return False, False, False, len(sheet.sources)
    by_people = (
        "panelist" in plan.columns or plan.layout == "products_in_rows" or bool(plan.stacked)
    )
    is_sure = any(source.data.kind != "qda" for source in sheet.sources)
    n_cells = len(sheet.file.tables[sheet.sheet]) * max(len(plan.values), 1)
    return by_people and bool(plan.values or sheet.sources), bool(sheet.sources), is_sure, n_cells


def _left_out(sheet: SheetImport) -> SheetImport:
    return replace(sheet, chosen=False, questions=())


def _beside(main: SheetImport, other: SheetImport) -> SheetImport:
    if other.plan and main.plan and other.plan.sheet_role and _headers(main) == _headers(other):
        return other  # Each is one product's or one panelist's, so none repeats another.
    if not other.sources and not _holds_numbers(other):
        return _left_out(other)
    if other.sources and other.sources[0].data.kind == "information":
        named = set(map(name_key, other.sources[0].data.facts["name"]))
        return _left_out(other) if named.isdisjoint(_names(main)) else other
    is_replicate = _headers(main) == _headers(other) and mentions(other.sheet, "replicate")
    if is_replicate:
        other = replace(other, sources=tuple(map(_as_further_replicates, other.sources)))
    question = Question(
        "sheet",
        f"The sheet “{other.sheet}” may hold results too"
        + (f" ({other.design})." if other.sources and not other.open_questions else ".")
        + f" Import it beside “{main.sheet}”?",
        (_IMPORT, _LEAVE) if is_replicate or _adds_to(main, other) else (_LEAVE, _IMPORT),
        "Choose one sheet with sheet=, or answer with read_files(ask=…).",
        main.file.name,
    )
    if Doubts(other.corrections.answers).taken(question) == _IMPORT:
        return replace(other, questions=(question, *other.questions))
    return replace(other, chosen=False, questions=(question,))


def _holds_numbers(sheet: SheetImport) -> bool:
    table = sheet.file.tables[sheet.sheet]
    return len(table) > 2 and sum(table.numeric_share(c) > 0.5 for c in table.columns[:50]) > 1


def _as_further_replicates(source: Source) -> Source:
    return replace(source, on_duplicate="add") if "replicate" in source.data.KEY else source


def _headers(sheet: SheetImport) -> set[str]:
    return set(map(name_key, sheet.file.tables[sheet.sheet].columns))


def _names(sheet: SheetImport) -> set[str]:
    data = [source.data for source in sheet.sources if source.data.kind != "information"]
    return {name_key(n) for one in data for n in (*one.products, *one.attributes, *one.people)}


def _adds_to(main: SheetImport, other: SheetImport) -> bool:
    """Whether a sheet has further tastings, attributes or kinds, and is no copy or side note."""
    if not other.sources or not main.sources or main.sources[0].data.kind == "information":
        return False
    theirs = other.sources[0].data
    if mentions(other.sheet, "summary"):
        return False
    for ours in (source.data for source in main.sources if source.data.kind == theirs.kind):
        is_repeat = theirs.shares_key_with(ours).mean() > 0.5
        if not ours.attributes or not set(ours.attributes).isdisjoint(theirs.attributes):
            is_a_copy = is_repeat and theirs.differing_from(ours).mean() <= 0.5
            return not is_a_copy and _headers(main) == _headers(other)
        return bool(is_repeat) and len(main.sources) == 1
    if other.open_questions:
        return False
    same_products = not set(theirs.products).isdisjoint(main.sources[0].data.products)
    return same_products and (theirs.kind != "qda" or len(theirs.attributes) > 2)


def design_of(sources: Sequence[Source]) -> str:
    """Return "8 products × 106 consumers: liking (1–9) and 6 JAR questions" for one table."""
    tastings = [source for source in sources if source.data.kind != "information"]
    if not tastings:
        return "; ".join(source.data.describe() for source in sources)
    main = max((source.data for source in tastings), key=len)
    consumers = any(source.data.PERSON == "consumer" for source in tastings)
    sizes = [count(len(main.products), "product")]
    if n_people := len(set(main.people) - {""}):
        n_conditions = main.units["condition"].nunique()
        sizes += [count(n_conditions, "condition")] if n_conditions > 1 else []
        sizes.append(count(n_people, "consumer" if consumers else "panelist"))
        n_replicates = _n_replicates(main)
        sizes += [count(n_replicates, "replicate")] if n_replicates > 1 else []
    elif len(main) > len(main.samples):
        sizes[0] += f", {count(len(main), 'anonymous rating')}"
    return f"{' × '.join(sizes)}: {listing(map(_measure, tastings))}"


def _n_replicates(data: Dataset) -> int:
    return int(data.units.groupby([data.PERSON, "product", "condition"]).size().mode().max())


def _measure(source: Source) -> str:
    data = source.data
    if isinstance(data, LikingScores):
        scores = data.ratings["score"]
        return f"{source.dataset or 'liking'} ({scores.min():.3g}–{scores.max():.3g})"
    if noun := KINDS[data.kind].counted:
        return count(len(data.attributes), noun)
    if not data.attributes:
        return KINDS[data.kind].label.lower()
    return f"{KINDS[data.kind].label} of {count(len(data.attributes), 'attribute')}"
