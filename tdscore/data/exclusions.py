"""Reversible exclusions, and the one place where they are applied."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal, TypeVar, get_args

import numpy as np
import pandas as pd
from natsort import natsorted

from tdscore.data.dataset import BoolArray, Dataset
from tdscore.data.kinds import KINDS
from tdscore.data.names import in_order, match_names, name_key
from tdscore.data.notes import called, count, listing, require_choice

Scope = Literal["trial", "panelist", "consumer", "product", "batch", "attribute"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
Data = TypeVar("Data", bound=Dataset)


@dataclass(frozen=True)
class Exclusion:
    """Something left out of every analysis, and why.

    `name` is the product, person, batch or attribute. For a trial it is the person, and `product`,
    `replicate` and `condition` say which of their trials. A batch is that of `product`, or with
    none of every product. `kind` limits it to one kind of data, and `dataset` to one data set. A
    consumer's exclusion covers their intensities too.

    A study pins an exclusion to its target by setting `file` to a source's id. The names are then
    that file's own, and `digest` stands for a trial's contents. `spelling` limits a product's or
    attribute's exclusion to the rows that the files spell so, once it is merged with one in use.
    Exclusions that were made together share a `step`.
    """

    scope: Scope
    name: str
    reason: str = ""
    kind: str | None = None
    product: str = ""
    replicate: str = ""
    condition: str = ""
    dataset: str = ""
    file: str = ""
    digest: str = ""
    spelling: str = ""
    step: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        require_choice("An exclusion's scope", self.scope, SCOPES)
        require_choice("An exclusion's kind", self.kind, [None, *KINDS])

    @property
    def label(self) -> str:
        """Name the excluded thing. Two exclusions of one thing have one label."""
        what = self.name
        if self.scope == "trial":
            condition = f" ({self.condition})" if self.condition else ""
            what = f"{self.name}/{self.replicate} of {called('product', self.product)}{condition}"
        if self.scope == "batch":
            # Batches are often named "Batch 3" already.
            what = re.sub(r"(?i)^batch\b\s*", "", self.name) or self.name
            what += f" of {called('product', self.product)}" if self.product else ""
        if self.spelling:
            what += f" (only the rows named “{self.spelling}”)"
        where = self.dataset or (KINDS[self.kind].label if self.kind else "")
        return f"{self.scope.capitalize()} {what}" + (f" in {where}" if where else "")

    @property
    def trial(self) -> tuple[str, str, str, str]:
        """The key of the excluded trial."""
        return self.product, self.name, self.replicate, self.condition

    def applies_to(self, dataset: str, kind: str) -> bool:
        return self.kind in (None, kind) and self.dataset in ("", dataset)


def excluded_units(
    units: pd.DataFrame, data: Dataset, exclusions: Sequence[Exclusion]
) -> BoolArray:
    """Mark the rows of `units`, which have the data's key, that the exclusions name."""
    targets: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
    for exclusion in exclusions:
        if exclusion.scope == "trial" and data.LINK:
            targets[tuple(data.KEY)].append(exclusion.trial)
        elif exclusion.scope == "batch" and exclusion.product and "batch" in units:
            targets["product", "batch"].append((exclusion.product, exclusion.name))
        elif exclusion.scope in (*data.KEY, "batch") and exclusion.scope in units:
            targets[exclusion.scope,].append((exclusion.name,))
    excluded = np.zeros(len(units), dtype=bool)
    for columns, keys in targets.items():
        in_data = pd.MultiIndex.from_frame(units[list(columns)])
        excluded |= in_data.isin(_in_data_spelling(keys, columns, units))
    return excluded


def _in_data_spelling(
    keys: Sequence[tuple[str, ...]], columns: Sequence[str], units: pd.DataFrame
) -> pd.MultiIndex:
    """Respell keys as the data has them, which changes when a file is removed."""
    named = pd.DataFrame(keys, columns=list(columns))
    for column in columns:
        named[column] = named[column].map(_spellings(named[column], units[column].unique()))
    return pd.MultiIndex.from_frame(named)


def _spellings(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Match names one by one, since two exclusions may spell one name in two ways."""
    alike: dict[str, list[str]] = defaultdict(list)
    if not (exact := set(known)).issuperset(names):
        for name in exact:
            alike[name_key(name)].append(name)
    return {name: match_names([name], alike[name_key(name)])[name] for name in set(names)}


def apply_exclusions(
    data: Data, dataset: str, exclusions: Sequence[Exclusion], consumers: Collection[str] = ()
) -> Data:
    """Return a data set without what is excluded. The exclusions are in the study's names.

    `consumers` are those of its people who are consumers, though it keeps them as panelists.
    """
    relevant = [exclusion for exclusion in exclusions if exclusion.applies_to(dataset, data.kind)]
    if consumers:
        named = [exclusion for exclusion in relevant if exclusion.scope == "consumer"]
        spelt = _spellings([exclusion.name for exclusion in named], data.people)
        relevant += [replace(e, scope="panelist") for e in named if spelt[e.name] in consumers]
    if (excluded := excluded_units(data.units, data, relevant)).any():
        data = data.take(~excluded)
    names = [exclusion.name for exclusion in relevant if exclusion.scope == "attribute"]
    return data.without_attributes(set(_spellings(names, data.attributes).values()))


def reaching(
    data: Dataset,
    dataset: str,
    exclusions: Sequence[Exclusion],
    named: Mapping[str, Collection[str]],
) -> list[Exclusion]:
    """Return a data set's exclusions that name something in it, or of their scope in `named`."""
    by_scope = defaultdict(list)
    for exclusion in exclusions:
        if exclusion.applies_to(dataset, data.kind):
            by_scope[exclusion.scope].append(exclusion)
    found: list[Exclusion] = []
    if (trials := by_scope.pop("trial", [])) and data.LINK:
        is_found = _in_data_spelling([e.trial for e in trials], data.KEY, data.units).isin(
            data.keys
        )
        found += compress(trials, is_found)
    found += [e for e in by_scope.pop("batch", []) if excluded_units(data.units, data, [e]).any()]
    for scope, own in by_scope.items():
        known = set(named.get(scope) or data.names(scope))
        spelt = _spellings([exclusion.name for exclusion in own], list(known))
        found += [exclusion for exclusion in own if spelt[exclusion.name] in known]
    return found


def names_of(data: Dataset, about: str, consumers: Collection[str]) -> list[str]:
    """Return the names of one sort in a data set, where some panelists are really `consumers`."""
    if consumers and about in ("panelist", "consumer"):
        return [
            name for name in data.people if name and (name in consumers) == (about == "consumer")
        ]
    return [name for name in data.names(about) if name]


def summarise_exclusions(exclusions: Sequence[Exclusion]) -> str:
    """Count exclusions by scope: "2 trials and 1 panelist"."""
    scopes = Counter(exclusion.scope for exclusion in exclusions)
    return listing(count(n, scope) for scope, n in scopes.items())


def possible_exclusions(
    datasets: Mapping[str, Dataset],
    scope: Scope,
    dataset: str = "",
    product: str = "",
    consumers: Mapping[str, Collection[str]] | None = None,
) -> list[Exclusion]:
    """List what can still be excluded, from one data set or from all.

    Trials and batches are those of `product`. `consumers` is the study's `scoring_consumers`.
    """
    chosen = {name: data for name, data in datasets.items() if dataset in ("", name)}
    if scope == "trial":
        keys = {
            key for data in chosen.values() if data.LINK for key in data.keys if key[0] == product
        }
        trials = (
            Exclusion(scope, person, "", None, product, replicate, condition, dataset)
            for _, person, replicate, condition in keys
        )
        return natsorted(trials, key=lambda trial: trial.label)
    if scope == "batch":
        tables = (data.units for data in chosen.values() if "batch" in data.units)
        used = {name for units in tables for name in units["batch"][units["product"] == product]}
        return [
            Exclusion(scope, n, product=product, dataset=dataset) for n in in_order(used - {""})
        ]
    names = (
        name
        for place, data in chosen.items()
        for name in names_of(data, scope, (consumers or {}).get(place, ()))
    )
    return [Exclusion(scope, name, dataset=dataset) for name in in_order(names)]
