"""Surveys and rows of single scores, as tables with a row per tasting and a column per question."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tdscore.data import IntArray, listing, require
from tdscore.readers.headers import unique_labels
from tdscore.readers.table import Table

PERSON, SCORE = "(person)", "Score"


def row_names(table: Table) -> list[str]:
    """Name anonymous people by their source rows."""
    return [f"Row {row}" for row in table.rows]


def part_column(role: str) -> str:
    """Return the header that a part of the columns' names has once it is `stacked`."""
    return f"({role})"


def question_of(across: Sequence[str], parts: Sequence[str]) -> str:
    """Return the header that a column's answers have once they are `stacked`."""
    return parts[across.index("attribute")] if "attribute" in across else SCORE


def stacked(
    table: Table,
    across: Sequence[str],
    blocks: Mapping[str, Sequence[str]],
    kept: Sequence[str],
    *,
    name_rows: bool = False,
) -> Table:
    """Put blocks of columns below each other, beside the `kept` columns.

    `blocks` maps columns to the parts of their names, and `across` says what each part is. The
    attribute stays a column, and the other parts become rows. Blocks with no answer are left out.
    With `name_rows`, each source row is a person.
    """
    keyed = [n for n, role in enumerate(across) if role not in ("attribute", "unused")]
    block, names = pd.factorize(pd.Series([tuple(p[n] for n in keyed) for p in blocks.values()]))
    asked, questions = pd.factorize(pd.Series([question_of(across, p) for p in blocks.values()]))
    clash = pd.Series(list(blocks))[pd.DataFrame({"block": block, "asked": asked}).duplicated()]
    require(clash.empty, f"Nothing tells {listing(clash)} from an earlier column. Rename one.")
    answers = np.zeros((len(table), len(names), len(questions)), dtype=np.int32)
    answers[:, block, asked] = table.block(list(blocks))
    row, own = np.nonzero(answers.any(axis=2))
    require(len(row), "The file holds no scores.")
    added = [*(part for name in names for part in name), *(row_names(table) if name_rows else ())]
    is_new = np.arange(len(added), dtype=np.int32) + len(table.words)
    first_equal = is_new[np.unique(codes := pd.factorize(pd.Series(added))[0], True)[1]][codes]
    parts, people = np.split(first_equal, [len(names) * len(keyed)])
    columns = [table.block(kept)[row], parts.reshape(len(names), len(keyed))[own]]
    labels = [*kept, *(part_column(across[n]) for n in keyed)]
    if name_rows:
        columns.append(people[row, None])
        labels.append(PERSON)
    every = unique_labels([*questions, *labels])
    headers = dict(
        zip(every[len(questions) :], (table.headers.get(c, c) for c in labels), strict=True)
    )
    return Table(
        headers | dict(zip(questions, questions, strict=True)),
        np.asfortranarray(np.hstack([*columns, answers[row, own]])),
        np.concatenate([table.words, np.array(added, dtype=object)]),
        table.rows[row],
        labels=table.labels,
    )


def spread(
    table: Table, score: str, tasting: IntArray, attribute: IntArray, names: Sequence[str]
) -> tuple[Table, IntArray]:
    """Return a column per attribute, and each cell's source row. Rows are numbered tastings."""
    shape = (int(tasting.max()) + 1, len(names))
    first_rows = table.rows[np.unique(tasting, return_index=True)[1]]
    codes, rows = (
        np.zeros(shape, dtype=np.int32),
        np.repeat(first_rows[:, None], len(names), axis=1),
    )
    codes[tasting, attribute] = table.block([score])[:, 0]
    rows[tasting, attribute] = table.rows
    return Table(dict(zip(names, names, strict=True)), codes, table.words, first_rows), rows
