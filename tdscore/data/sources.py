"""Imported files, and how the files of one study are put together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count as count_from
from typing import Any, Literal

import pandas as pd

from tdscore.data.dataset import Dataset, Kind
from tdscore.data.names import match_names
from tdscore.data.notes import Note, listing
from tdscore.data.scores import LikingScores, Profiles
from tdscore.data.trials import LikingTrials, TdsTrials

AnyData = TdsTrials | LikingTrials | Profiles | LikingScores
OnDuplicate = Literal["skip", "replace", "add"]
DATA_TYPES: dict[Kind, type[AnyData]] = {
    "tds": TdsTrials,
    "tl": LikingTrials,
    "qda": Profiles,
    "liking": LikingScores,
}


@dataclass(frozen=True, eq=False)
class Source:
    """One imported file, as it was read.

    `on_duplicate` settles trials that an earlier file has too: `skip` keeps the earlier ones,
    `replace` keeps these, and `add` counts these as further replicates. Both files keep all their
    rows, so removing one restores the other.
    """

    name: str
    data: AnyData
    sha256: str = ""
    mapping: dict[str, Any] = field(default_factory=dict)
    on_duplicate: OnDuplicate = "skip"

    @property
    def identity(self) -> tuple[str, str, str]:
        """What makes two imports the same file. One workbook can give several sources."""
        return self.sha256 or self.name, self.data.KIND, self.mapping.get("sheet") or ""


def combine(
    sources: Sequence[Source], product_names: Mapping[str, str], attribute_names: Mapping[str, str]
) -> tuple[dict[Kind, Any], tuple[Note, ...]]:
    """Join the files kind by kind, under the analyst's names and one spelling of each."""
    combined: dict[Kind, Any] = {}
    known: dict[str, set[str]] = {}
    respelled: dict[str, str] = {}
    for source in sources:
        data = source.data.relabel("product", product_names).relabel("attribute", attribute_names)
        names = {"attribute": list(data.attributes)} | {
            column: list(data.units[column].unique()) for column in data.KEY
        }
        for column, spellings in names.items():
            matched = match_names(spellings, known.setdefault(column, set()))
            known[column].update(matched.values())
            respelled |= {old: new for old, new in matched.items() if old != new}
            data = data.relabel(column, matched)
        earlier = combined.get(data.KIND)
        combined[data.KIND] = data if earlier is None else _join(earlier, data, source.on_duplicate)
    if not respelled:
        return combined, ()
    pairs = listing((f"“{old}” as “{new}”" for old, new in sorted(respelled.items())), 12)
    return combined, (Note(f"Names that differ only in spelling between files are one: {pairs}."),)


def _join(earlier: Dataset, later: Dataset, on_duplicate: OnDuplicate) -> Dataset:
    if on_duplicate == "replace":
        return earlier.take(~earlier.shares_key_with(later)).followed_by(later)
    if on_duplicate == "add" and "replicate" in later.KEY:
        return earlier.followed_by(_as_further_replicates(earlier, later))
    return earlier.followed_by(later.take(~later.shares_key_with(earlier)))


def _as_further_replicates(earlier: Dataset, later: Dataset) -> Dataset:
    """Give each repeated unit the lowest replicate number that neither file uses."""
    columns = [*(column for column in later.KEY if column != "replicate"), "replicate"]
    both = pd.concat([earlier.units[columns], later.units[columns]])
    taken = set(both.itertuples(index=False, name=None))
    replicates = later.units["replicate"].copy()
    for position, *who, _ in later.units.loc[later.shares_key_with(earlier), columns].itertuples():
        free = next(key for n in count_from(1) if (key := (*who, str(n))) not in taken)
        taken.add(free)
        replicates[position] = free[-1]
    return later.with_units(replicate=replicates)
