"""Reversible exclusions, and the one place where they are applied."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

import numpy as np
from natsort import natsorted

from tdscore.data.dataset import KIND_LABELS, Dataset, Kind
from tdscore.data.names import in_order, match_names
from tdscore.data.notes import called, count, listing

Scope = Literal["trial", "panelist", "consumer", "product", "attribute"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
Data = TypeVar("Data", bound=Dataset)


@dataclass(frozen=True)
class Exclusion:
    """Something left out of every analysis, and why.

    `name` is the product, person or attribute. For a trial it is the panelist, and `product`,
    `replicate` and `condition` say which of their trials. `kind` limits it to one kind of data.
    """

    scope: Scope
    name: str
    reason: str = ""
    kind: Kind | None = None
    product: str = ""
    replicate: str = ""
    condition: str = ""

    @property
    def label(self) -> str:
        """Name the excluded thing. Two exclusions of one thing have one label."""
        what = self.name
        if self.scope == "trial":
            condition = f" ({self.condition})" if self.condition else ""
            what = f"{self.name}/{self.replicate} of {called('product', self.product)}{condition}"
        where = f" in {KIND_LABELS[self.kind]}" if self.kind else ""
        return f"{self.scope.capitalize()} {what}{where}"

    def _unit_columns(self, data: Dataset) -> dict[str, str]:
        if self.scope != "trial":
            return {self.scope: self.name} if self.scope in data.KEY else {}
        trial = {
            "product": self.product,
            "panelist": self.name,
            "replicate": self.replicate,
            "condition": self.condition,
        }
        return {column: trial[column] for column in data.KEY} if data.LINK else {}


def apply_exclusions(data: Data, exclusions: Sequence[Exclusion]) -> Data:
    """Return the data without what is excluded."""
    relevant = [exclusion for exclusion in exclusions if exclusion.kind in (None, data.KIND)]
    if not relevant:
        return data
    excluded = np.zeros(len(data), dtype=bool)
    for exclusion in relevant:
        matches = []
        for column, name in exclusion._unit_columns(data).items():
            # The spelling in use changes when the file that gave it is removed.
            spelling = match_names([name], data.units[column].unique())[name]
            matches.append((data.units[column] == spelling).to_numpy())
        if matches:
            excluded |= np.logical_and.reduce(matches)
    names = [exclusion.name for exclusion in relevant if exclusion.scope == "attribute"]
    attributes = set(match_names(names, data.attributes).values())
    return data.take(~excluded).without_attributes(attributes)


def summarise_exclusions(exclusions: Sequence[Exclusion]) -> str:
    """Count exclusions by scope: "2 trials and 1 panelist"."""
    scopes = Counter(exclusion.scope for exclusion in exclusions)
    return listing(count(n, scope) for scope, n in scopes.items())


def possible_exclusions(
    included: Mapping[Kind, Dataset], scope: Scope, kind: Kind | None, product: str = ""
) -> list[Exclusion]:
    """List what can still be excluded, from one kind of data or all. Trials are of `product`."""
    chosen = [data for data in included.values() if kind in (None, data.KIND)]
    if scope == "trial":
        trials = (
            Exclusion(
                scope, row.panelist, "", kind, product, row.replicate, getattr(row, "condition", "")
            )
            for data in chosen
            if data.LINK
            for row in data.units[data.units["product"] == product].itertuples()
        )
        return natsorted(set(trials), key=lambda trial: trial.label)
    names = (
        name
        for data in chosen
        for name in (data.attributes if scope == "attribute" else data.units.get(scope, ()))
    )
    return [Exclusion(scope, name, "", kind) for name in in_order(filter(None, names))]
