"""What is known about products, attributes and people, beside their scores."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from functools import cached_property

import pandas as pd

from tdscore.data.names import in_order

FACT_COLUMNS = ["about", "name", "field", "value"]
MODALITY = "Modality"
# The @ keeps these apart from a file's own headings: a wine has a colour too.
CONTROL, COLOUR, POSITION = "@control", "@colour", "@position"
_NO_FACTS = pd.DataFrame(columns=FACT_COLUMNS, dtype="str")


@dataclass(frozen=True)
class Fact:
    """One thing known of a product, attribute, panelist or consumer, which is what `about` says.

    An empty `value` takes back what a file said.
    """

    about: str
    name: str
    field: str
    value: str


def fact_frame(facts: Iterable[Fact] = ()) -> pd.DataFrame:
    rows = list(map(astuple, facts))
    return pd.DataFrame(rows, columns=FACT_COLUMNS, dtype="str") if rows else _NO_FACTS.copy()


def facts_from_table(about: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return the filled cells of a table that has a row per name and a column per field."""
    cells = table.rename_axis(index="name", columns="field").stack().dropna().astype("str")
    filled = cells[cells != ""].rename("value").reset_index()
    return filled.assign(about=about)[FACT_COLUMNS].astype("str")


def with_names(facts: pd.DataFrame, about: str, names: Mapping[str, str]) -> pd.DataFrame:
    """Rename the things of one sort that the facts are about."""
    is_renamed = (facts["about"] == about) & facts["name"].isin(names)
    if not is_renamed.any():
        return facts
    return facts.assign(name=facts["name"].mask(is_renamed, facts["name"].map(names)))


@dataclass(frozen=True, eq=False)
class Information:
    """A study's facts, one for each name and field, under the study's names."""

    facts: pd.DataFrame

    @classmethod
    def of(cls, frames: Iterable[pd.DataFrame]) -> "Information":
        """Join frames of facts. Where two disagree, the later one stands."""
        every = pd.concat([fact_frame(), *frames], ignore_index=True)
        latest = every.drop_duplicates(["about", "name", "field"], keep="last")
        return cls(latest[latest["value"] != ""])

    def fields(self, about: str) -> list[str]:
        """Return the products' factors, or people's descriptors, in the order first met."""
        fields = self.facts.loc[self.facts["about"] == about, "field"].unique()
        return [field for field in fields if field not in (CONTROL, COLOUR, POSITION)]

    def values(self, about: str, field: str) -> pd.Series:
        """Return one field's text by name, for the names that have it."""
        rows = self.facts[(self.facts["about"] == about) & (self.facts["field"] == field)]
        return rows.set_index("name")["value"].rename(field)

    def table(self, about: str) -> pd.DataFrame:
        """Return a row per name and a column per field, with NaN where nothing is known."""
        rows = self.facts[self.facts["about"] == about]
        wide = rows.pivot(index="name", columns="field", values="value")
        return wide.reindex(index=in_order(wide.index), columns=self.fields(about))

    @property
    def control(self) -> str | None:
        return next(iter(self.values("product", CONTROL).index), None)

    def colours(self, about: str) -> dict[str, str]:
        return self.values(about, COLOUR).to_dict()

    def order(self, about: str) -> list[str]:
        """Return the names that were given a position, from first to last."""
        return self._orders.get(about, [])

    @cached_property
    def _orders(self) -> dict[str, list[str]]:
        placed = self.facts[self.facts["field"] == POSITION]
        if placed.empty:
            return {}
        positions = pd.to_numeric(placed["value"], errors="coerce").dropna()
        in_turn = placed.loc[positions.sort_values(kind="stable").index]
        return {about: list(names) for about, names in in_turn.groupby("about")["name"]}
