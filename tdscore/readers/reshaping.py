"""Surveys and rows of single scores, as tables with a row per tasting and a column per question."""

from collections.abc import Mapping, Sequence

import numpy as np

from tdscore.data import IntArray
from tdscore.readers.table import Table

PERSON, PRODUCT, SCORE = "(person)", "(product)", "(score)"


def row_names(table: Table) -> list[str]:
    """Name anonymous people by their source rows."""
    return [f"Row {row}" for row in table.rows]


def stacked(table: Table, blocks: Mapping[str, tuple[str, str]], person: str | None) -> Table:
    """Put a survey's blocks below each other. `blocks` maps columns to product and question."""
    products = list(dict.fromkeys(product for product, _ in blocks.values()))
    columns = [PERSON, PRODUCT, *dict.fromkeys(question for _, question in blocks.values())]
    added = [*products, *([] if person else row_names(table))]
    n_words = len(table.words)
    codes = np.zeros((len(table), len(products), len(columns)), dtype=np.int32)
    by_row = n_words + len(products) + np.arange(len(table))[:, None]
    codes[:, :, 0] = table.block([person]) if person else by_row
    codes[:, :, 1] = n_words + np.arange(len(products))
    at_product = [products.index(product) for product, _ in blocks.values()]
    at_column = [columns.index(question) for _, question in blocks.values()]
    codes[:, at_product, at_column] = table.block(list(blocks))
    words = np.concatenate([table.words, np.array(added, dtype=object)])
    headers = dict(zip(columns, columns, strict=True))
    rows = np.repeat(table.rows, len(products))
    return Table(headers, codes.reshape(-1, len(columns)), words, rows, labels=table.labels)


def melted(table: Table, kept: Sequence[str], products: Sequence[str]) -> Table:
    """Return a row per score, from a table with a column of scores per product."""
    columns = [*kept, PRODUCT, SCORE]
    product = np.tile(len(table.words) + np.arange(len(products)), len(table))
    others = table.block(kept).repeat(len(products), axis=0)
    return Table(
        dict(zip(columns, columns, strict=True)),
        np.column_stack([others, product, table.block(products).ravel()]),
        np.concatenate([table.words, np.array(products, dtype=object)]),
        table.rows.repeat(len(products)),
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
