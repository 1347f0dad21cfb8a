"""Tables whose columns' names hold the products, the people or both.

Those parts of the names are turned into rows, and the result is read as any other table is.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from tdscore.data import require
from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.inference import tastings, time_rows
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.header_parts import (
    Parts,
    n_runs,
    parts_of,
    two_parts,
    with_stragglers,
)
from tdscore.readers.inference.keys import row_label
from tdscore.readers.inference.names import (
    is_question,
    is_sensory,
    known_share,
    share,
    stem_of,
    weigh_column,
    weigh_names,
)
from tdscore.readers.inference.placing import aside_use
from tdscore.readers.inference.profile import Profile
from tdscore.readers.plan import TEMPORAL_KINDS
from tdscore.readers.reshaping import PERSON, part_column, question_of, stacked


def survey(base: Candidate) -> Iterator[Candidate]:
    """Yield readings with a row per person, and a block of columns per product."""
    yield from _two_parts(base.fork(layout="survey"), "panelist", "product")


def people_in_columns(base: Candidate) -> Iterator[Candidate]:
    """Yield readings with a row per product, and a block of columns per person."""
    yield from _two_parts(base.fork(layout="people_in_columns"), "product", "panelist")


def attributes_in_rows(base: Candidate) -> Iterator[Candidate]:
    """Yield readings of a profile on its side, with a column for each product or each person."""
    worded = [c for c in base.free[:4] if share(base.profile[c].filled_words, is_sensory) > 0.5]
    label = next(iter(base.having("attribute") or base.named("attribute") or worded), None)
    label = label or (None if base.named("panelist") or base.named("product") else row_label(base))
    label = label or (base.table.columns[0] if base.corrections.layout else None)
    # Beside a column of products, the columns of scores can only be people.
    role = "panelist" if base.having("product") or base.named("product") else "product"
    is_tall = base.having("score") or base.named("score") or base.named(role)
    if (
        label
        and (base.corrections.layout or not is_tall)
        and base.uses.get(label) in (None, "attribute")
    ):
        reading = base.fork({label: "attribute"}, layout="attributes_in_rows")
        before = base.table.columns[: base.table.columns.index(label)]
        scores = [c for c in reading.numeric if not (c in before and base.profile[c].is_even)]
        columns = base.corrections.values or _results(reading, scores)
        if len(columns) > 1 or base.corrections.layout:
            blocks: Parts = {column: (base.table.headers[column],) for column in columns}
            yield from _stacked(reading, (role,), blocks, tastings.long)


def described(base: Candidate) -> Iterator[Candidate]:
    """Yield readings by what the analyst has said of each part of the columns' names."""
    across = base.corrections.parts
    aside = {c: use for c, use in base.uses.items() if use not in tastings.MEASURES}
    parts = parts_of(replace(base, uses=aside), len(across))
    if base.corrections.values is not None or len(across) == 1:
        wanted = base.corrections.values or _results(base, parts)
        parts = {column: own for column, own in parts.items() if column in wanted}
    require(parts, f"No column of answers has a name of {len(across)} parts. Say fewer or more.")
    reading = base.fork(layout="parts")
    down = next((role for role in ("product", "panelist") if role not in across), None)
    label = row_label(reading.fork(dict.fromkeys(parts, "unused")))
    if down and label in reading.free and reading.is_open(down) and not roles.role_of(label):
        reading.uses[label] = down
    is_timed = "time" in across or base.corrections.kind in TEMPORAL_KINDS
    tall = (
        tastings.wide if "attribute" in across or not reading.having("attribute") else tastings.long
    )
    for own in _stacked(reading, across, parts, time_rows.events if is_timed else tall):
        own.identified |= set(across)
        yield own


def _results(reading: Candidate, columns: Iterable[str]) -> list[str]:
    def is_aside(column: str) -> bool:
        return (
            mentions(column, "summary")
            or mentions(column, "demographic")
            or bool(aside_use(reading, column))
        )

    return [column for column in columns if column.isdecimal() or not is_aside(column)]


def _two_parts(base: Candidate, down: str, role: str) -> Iterator[Candidate]:
    label = base.column(down) or next(iter(base.named(down)), None) or row_label(base)
    aside = {c: use for c, use in base.uses.items() if use not in (*tastings.MEASURES, role)}
    unplaced = replace(base, uses=aside | ({label: down} if label else {}))
    if not (parts := two_parts(unplaced)) or known_share(base, list(parts)) > 0.5:
        return
    is_tall = any(column not in parts for column in base.named(role))
    is_tall |= any(roles.role_of(str(label)) == other for other in (role, "attribute"))
    if (is_tall and not base.corrections.layout) or (down == "product" and not label):
        return
    asked = [share(list({pair[side] for pair in parts.values()}), is_question) for side in (0, 1)]
    for side in (side for side in (0, 1) if asked[side] < asked[1 - side] + 0.4):
        blocks = with_stragglers(unplaced, parts, side)
        if base.corrections.values is not None:
            blocks = {
                column: pair for column, pair in blocks.items() if column in base.corrections.values
            }
        reading = base.fork({label: down} if label else {})
        # The block's name changes more slowly from column to column than the question does.
        is_outer = n_runs(parts, side) <= n_runs(parts, 1 - side)
        n_answers = sum(base.profile[c].holds_answers for c in _results(base, unplaced.free))
        reading.weigh(
            "headers form a grid",
            min(3 * len(blocks) / max(n_answers, 1), 1) * (0.8 + 0.2 * is_outer),
        )
        across = (role, "attribute") if side == 0 else ("attribute", role)
        yield from _stacked(reading, across, blocks, tastings.wide) if blocks else ()


def _stacked(
    base: Candidate,
    across: tuple[str, ...],
    blocks: Parts,
    tall: Callable[[Candidate], Iterable[Candidate]],
) -> Iterator[Candidate]:
    kept = [column for column in base.table.columns if column not in blocks]
    is_anonymous = not (
        "panelist" in across or base.having("panelist", "attribute") or base.named("panelist")
    )
    table = stacked(base.table, across, blocks, kept, name_rows=is_anonymous)
    questions = {column: question_of(across, parts) for column, parts in blocks.items()}
    corrected = {
        questions.get(c, c): use
        for c, use in base.corrections.uses.items()
        if use != "unused" or c in kept
    }
    uses = {column: use for column, use in base.uses.items() if column in kept} | corrected
    idle = (c for c in kept if base.profile[c].is_constant and not roles.role_of(c))
    uses = dict.fromkeys(idle, "unused") | uses
    if is_anonymous or any(base.profile[c].is_unique for c in base.having("panelist", "product")):
        describing = "factor" if base.having("product") else "descriptor"
        uses = {column: aside_use(base, column) or describing for column in kept} | uses
    uses |= {part_column(role): role for role in across if role not in ("attribute", "unused")}
    uses |= {PERSON: "panelist"} if is_anonymous else {}
    inner = base.fork(
        profile=Profile(table), corrections=replace(base.corrections, uses=corrected, values=None)
    )
    inner.uses, inner.skipped = uses, {}
    for question in dict.fromkeys(questions.values()):
        # A form may ask for the product's name or code at the top of each block.
        is_code = inner.profile[question].is_three_digit and not is_question(question)
        if "product" in across and (roles.role_of(question) == "product" or is_code):
            inner.uses |= {part_column("product"): "unused", question: "product"}
            break
    for role in ("product", "panelist"):
        if role in across:
            names = inner.profile[inner.having(role)[0]].filled_words
            weigh_names(inner, role, names, stem_of(names), "in columns")
        elif is_anonymous and role == "panelist":
            weigh_names(inner, role, inner.profile[PERSON].filled_words, "", "in rows")
        elif column := inner.column(role):
            weigh_column(inner, role, column)
    for own in tall(inner):
        own.evidence.pop("people cross products", None)  # Any such table is crossed.
        if not own.has("sensory words are attributes"):
            own.weigh("headers form a grid", -own.has("headers form a grid") / 2)
        elif own.kind == "liking":
            own.weigh(
                "title names the kind", roles.is_hedonic(base.title) or bool(base.corrections.kind)
            )
        outer = {c: own.uses.get(questions.get(c, c), "unused") for c in base.table.columns}
        outer |= {c: "intensity" for c in blocks if outer[c] == "score"} | base.corrections.uses
        yield replace(
            own,
            profile=base.profile,
            corrections=base.corrections,
            layout=base.layout,
            uses=outer,
            skipped=base.skipped,
            across=across,
            blocks=blocks,
            stacked=own,
        )
