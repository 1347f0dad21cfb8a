"""A study: its files, the analyst's edits, and the data that analyses see."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tdscore.data.dataset import KIND_LABELS, Kind, check_limits
from tdscore.data.exclusions import Exclusion, apply_exclusions
from tdscore.data.names import in_order, match_names
from tdscore.data.notes import Note, require
from tdscore.data.scores import LikingScores, Profiles
from tdscore.data.sources import Source, combine
from tdscore.data.trials import LikingTrials, TdsTrials


@dataclass(frozen=True)
class Edits:
    """The analyst's changes. The files stay as they were read, so each change can be undone.

    The two name maps go from a file's spelling to the study's. `offered` lists TDS attributes
    that were on the screen but never clicked.
    """

    exclusions: tuple[Exclusion, ...] = ()
    product_names: dict[str, str] = field(default_factory=dict)
    attribute_names: dict[str, str] = field(default_factory=dict)
    offered: tuple[str, ...] = ()

    def excluding(self, *added: Exclusion) -> "Edits":
        by_label = {exclusion.label: exclusion for exclusion in (*self.exclusions, *added)}
        return replace(self, exclusions=tuple(by_label.values()))

    def restoring(self, restored: Exclusion) -> "Edits":
        kept = (exclusion for exclusion in self.exclusions if exclusion.label != restored.label)
        return replace(self, exclusions=tuple(kept))


class Study:
    """Data of up to four kinds, analysed together.

    `tds`, `tl`, `qda` and `liking` are what analyses should see: all files of that kind, without
    what is excluded, or None. `settings` holds each page's last choices, seeds included.
    """

    def __init__(
        self,
        name: str,
        tds: TdsTrials | None = None,
        tl: LikingTrials | None = None,
        qda: Profiles | None = None,
        liking: LikingScores | None = None,
        *,
        sources: Iterable[Source] = (),
        edits: Edits | None = None,
        settings: Mapping[str, dict[str, Any]] | None = None,
    ) -> None:
        given = {"tds": tds, "tl": tl, "qda": qda, "liking": liking}
        direct = []
        for kind, data in given.items():
            if data is not None:
                require(getattr(data, "KIND", "") == kind, f"{kind}= takes read_{kind}'s result.")
                direct.append(Source(KIND_LABELS[data.KIND], data))
        self.name = name
        self.sources = (*sources, *direct)
        self.edits = edits or Edits()
        self.settings = dict(settings or {})

    def changed(
        self,
        *,
        name: str | None = None,
        sources: Iterable[Source] | None = None,
        edits: Edits | None = None,
        settings: Mapping[str, dict[str, Any]] | None = None,
    ) -> "Study":
        """Return a copy with another name, or other files, edits or settings."""
        return Study(
            name or self.name,
            sources=self.sources if sources is None else sources,
            edits=edits or self.edits,
            settings=self.settings if settings is None else settings,
        )

    def presented(self, name: str, settings: Mapping[str, Mapping[str, Any]]) -> "Study":
        """Return the study under another name and settings, with the very same data objects."""
        twin = copy(self)
        vars(twin).update(included=self.included, tds_as_screened=self.tds_as_screened)
        twin.name = name
        twin.settings = {page: dict(choices) for page, choices in settings.items()}
        return twin

    @cached_property
    def _combined(self) -> tuple[dict[Kind, Any], tuple[Note, ...]]:
        data, notes = combine(self.sources, self.edits.product_names, self.edits.attribute_names)
        if tds := data.get("tds"):
            offered = match_names(self.edits.offered, tds.attributes).values()
            data["tds"] = replace(tds, attributes=tuple(in_order([*tds.attributes, *offered])))
        return {kind: data[kind] for kind in KIND_LABELS if kind in data}, notes

    @property
    def imported(self) -> dict[Kind, Any]:
        """The data of each kind before exclusions."""
        return self._combined[0]

    @property
    def notes(self) -> tuple[Note, ...]:
        return self._combined[1]

    @cached_property
    def included(self) -> dict[Kind, Any]:
        """The data of each kind after exclusions. A kind with nothing left is absent."""
        return {
            kind: kept
            for kind, data in self.imported.items()
            if len(kept := apply_exclusions(data, self.edits.exclusions))
            and (kept.attributes or not data.attributes)
        }

    @property
    def tds(self) -> TdsTrials | None:
        return self.included.get("tds")

    @property
    def tl(self) -> LikingTrials | None:
        return self.included.get("tl")

    @property
    def qda(self) -> Profiles | None:
        return self.included.get("qda")

    @property
    def liking(self) -> LikingScores | None:
        return self.included.get("liking")

    @cached_property
    def tds_as_screened(self) -> TdsTrials | None:
        """The TDS data with single excluded trials put back, as outlier screening first saw it."""
        others = tuple(e for e in self.edits.exclusions if e.scope != "trial")
        if self.tds is None or others == self.edits.exclusions:
            return self.tds
        return apply_exclusions(self.imported["tds"], others)

    @property
    def products(self) -> list[str]:
        """Every product, excluded or not."""
        return in_order(name for data in self.imported.values() for name in data.products)

    @property
    def attributes(self) -> list[str]:
        """Every attribute, excluded or not; those of TDS first."""
        return list(dict.fromkeys(a for data in self.imported.values() for a in data.attributes))

    def check(self) -> None:
        """Refuse a study past the limits, or one in which a renaming joins distinct things."""
        check_limits(products=self.products)
        for data in self.imported.values():
            data.check()

    def has_file(self, source: Source) -> bool:
        return any(source.identity == known.identity for known in self.sources)

    def repeats(self, source: Source) -> int:
        """Count the units of a new file that the study already has."""
        kind = source.data.KIND
        if kind not in self.imported:
            return 0
        after = self.changed(sources=[*self.sources, replace(source, on_duplicate="skip")])
        return len(self.imported[kind]) + len(source.data) - len(after.imported[kind])

    def names_in_files(self, column: str) -> dict[str, str]:
        """Map each spelling of a product or attribute in the files to its name in the study."""
        is_product = column == "product"
        renamed = self.edits.product_names if is_product else self.edits.attribute_names
        in_study = self.products if is_product else self.attributes
        names: dict[str, str] = {}
        for source in self.sources:
            spellings = source.data.products if is_product else source.data.attributes
            wanted = {spelling: renamed.get(spelling, spelling) for spelling in spellings}
            matched = match_names(wanted.values(), in_study)
            names |= {spelling: matched[name] for spelling, name in wanted.items()}
        return names

    def renaming(self, column: str, names: Mapping[str, str]) -> Edits:
        """Return edits that give the files' spellings new names. Exclusions follow them."""
        require(all(name.strip() for name in names.values()), "A name cannot be empty.")
        before = self.names_in_files(column)
        wanted = before | {spelling: name.strip() for spelling, name in names.items()}
        renamed = {spelling: name for spelling, name in wanted.items() if spelling != name}
        if column == "product":
            edits = replace(self.edits, product_names=renamed)
        else:
            edits = replace(self.edits, attribute_names=renamed)
        after = self.changed(edits=edits)
        for kind, data in after.imported.items():
            scored_twice = kind == "qda" and data.ratings.duplicated(["review", "attribute"]).any()
            require(
                len(data) >= len(self.imported[kind])
                and not (scored_twice or data.units.duplicated(data.KEY).any()),
                f"That would join two {column}s that the same people rated separately. "
                "Give them different names, or exclude one.",
            )
        moves = [(before[spelling], new) for spelling, new in after.names_in_files(column).items()]
        followed = (
            moved
            for exclusion in self.edits.exclusions
            for moved in _follow(exclusion, column, moves)
        )
        return replace(edits, exclusions=()).excluding(*followed)


def _follow(exclusion: Exclusion, column: str, moves: Sequence[tuple[str, str]]) -> list[Exclusion]:
    """Restate an exclusion under the new name, or names, of what it excludes."""
    if exclusion.scope == column:
        moved = [replace(exclusion, name=new) for old, new in moves if old == exclusion.name]
    elif exclusion.scope == "trial" and column == "product":
        moved = [replace(exclusion, product=new) for old, new in moves if old == exclusion.product]
    else:
        moved = []
    return moved or [exclusion]
