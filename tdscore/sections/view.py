"""What a section shows: a finding, figures and tables. The pages and the report share it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.charts.theme import heading
from tdscore.data import (
    Claim,
    Note,
    Result,
    Study,
)


@dataclass(frozen=True, eq=False)
class View:
    """`tables` hold the numbers behind the figures. One with a named index shows it.

    `draw` is called only if the figures are wanted, since it can cost more than the analysis.
    """

    finding: str
    claims: tuple[Claim, ...]
    method: str
    notes: tuple[Note, ...]
    draw: Callable[[], Sequence[Figure]]
    tables: dict[str, pd.DataFrame]

    @cached_property
    def figures(self) -> Sequence[Figure]:
        return self.draw()

    @classmethod
    def of(
        cls,
        results: Sequence[Result | None],
        draw: Callable[[], Sequence[Figure]],
        tables: Mapping[str, pd.DataFrame],
        finding: str = "",
        claims: Sequence[Claim] | None = None,
    ) -> "View":
        """Join the words of some results. `finding` and `claims` replace theirs."""
        given = [result for result in results if result is not None]
        if claims is None:
            claims = [claim for result in given for claim in result.claims]
        return cls(
            finding or " ".join(result.finding for result in given),
            tuple(dict.fromkeys(claims)),
            " ".join(dict.fromkeys(result.method for result in given)),
            tuple(dict.fromkeys(note for result in given for note in result.notes)),
            draw,
            {title: with_headings(table) for title, table in tables.items()},
        )


def with_headings(table: pd.DataFrame) -> pd.DataFrame:
    """Put our own column names into words. Those of a cross table are the analyst's."""
    return table if table.index.name else table.rename(columns=heading)


def exclusion_table(study: Study) -> pd.DataFrame:
    rows = [(exclusion.label, exclusion.reason) for exclusion in study.exclusions]
    return pd.DataFrame(rows, columns=["Excluded", "Reason"])
