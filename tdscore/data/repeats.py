"""Files that repeat the tastings of others. No score is set aside unless the analyst says so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tdscore.data.dataset import Dataset
from tdscore.data.joining import followed_by_file, n_repeated, on_occasion
from tdscore.data.names import unused_name
from tdscore.data.notes import count, listing
from tdscore.data.occasions import in_the_series, named_in, occasion_names
from tdscore.data.sources import OnDuplicate, Source

Way = Literal["occasion", "supersede"] | OnDuplicate
WAYS: dict[Way, str] = {
    "occasion": "Keep them all, as occasions",
    "add": "Add them as further replicates",
    "replace": "Replace them",
    "skip": "Keep the earlier ones",
    "supersede": "Replace the whole earlier file",
}
WHICH_OCCASION, NO_OCCASION = "Which occasion are they of?", "(the files with no occasion)"


@dataclass(frozen=True)
class Repeats:
    """A new file has `n_units` of the tastings in `files`, `n_changed` of them with other scores.

    If it is mostly a copy of one stored file, it lacks `n_dropped` of that file's. `ways` lists
    what can be done, the likeliest first, and `way` is the one taken. To add, replace or skip acts
    on one of `occasions`, the likeliest first.
    """

    unit: str
    n_units: int
    n_changed: int
    n_dropped: int
    files: tuple[str, ...]
    ways: tuple[Way, ...]
    way: Way
    occasions: tuple[str, ...]

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.n_changed or self.n_dropped)

    @property
    def looks_like_a_correction(self) -> bool:
        return self.is_in_doubt and _are_mostly_the_same(self.n_units, self.n_changed)

    @property
    def has_occasions_to_choose(self) -> bool:
        return self.way not in ("occasion", "supersede") and len(self.occasions) > 1

    @property
    def question(self) -> str:
        scores = f"{self.n_changed:,} of them with other scores"
        if self.n_changed in (0, self.n_units):
            scores = "with other scores" if self.n_changed else "with the same scores"
        dropped = f" It lacks {self.n_dropped:,} more of that file's." if self.n_dropped else ""
        return (
            f"This file repeats {count(self.n_units, self.unit)} of {listing(self.files, 3)}, "
            f"{scores}.{dropped} Which should count?"
        )


class Settling:
    """One data set's files, to which new ones are added in turn.

    `named` has each file's data under the study's names, by source id.
    """

    def __init__(self, stored: Sequence[Source], named: Mapping[str, Dataset]) -> None:
        self.files, self._named = list(stored), named
        self._stored = {file.id for file in stored}
        self._last_join: tuple[list[Source], Dataset | None] = [], None

    def add(self, source: Source, way: Way | None, occasion: str | None) -> Repeats | None:
        """Add a file in the analyst's `way` and `occasion`, or else the likeliest."""
        self._date_the_parts_of(source)
        every = dict.fromkeys(["", *(file.occasion for file in self.files)])
        counts = {name: found for name in every if (found := self._count(source, name))[0]}
        if not counts or (source.occasion and source.occasion not in counts):
            self.files.append(replace(source, occasion=self._occasion_of_its_own(source)))
            return None
        in_its_name = source.occasion or named_in(source, self.files)
        occasions = sorted(
            counts,
            key=lambda o: (-counts[o][0], not _are_mostly_the_same(*counts[o]), o != in_its_name),
        )
        n_units, n_changed = counts[occasions[0]]
        repeated = [file for file in self.files if self._shares(source, file, counts)]
        closest, n_dropped = repeated, 0
        if _are_mostly_the_same(n_units, n_changed):
            closest = [file for file in repeated if self._shares(source, file, occasions[:1])]
            n_dropped = self._n_dropped(source, closest, n_units)
        ways = _ways(source, repeated, n_changed, n_dropped)
        way = way if way is not None and way in ways else ways[0]
        if way == "occasion":
            self._add_as_an_occasion(source, repeated)
        elif way == "supersede":
            self.files.remove(closest[0])
            self.files.append(replace(source, on_duplicate="skip", occasion=occasions[0]))
        else:
            occasion = occasion if occasion is not None and occasion in counts else occasions[0]
            self.files.append(replace(source, on_duplicate=way, occasion=occasion))
        names = tuple(dict.fromkeys(file.title for file in closest))
        sizes = n_units, n_changed, n_dropped
        return Repeats(source.data.UNIT, *sizes, names, ways, way, tuple(occasions))

    def _joined(self) -> Dataset | None:
        """Join the files, going on from the last time if they have only grown."""
        done, joined = self._last_join
        if done != self.files[: len(done)]:
            done, joined = [], None
        for file in self.files[len(done) :]:
            data = on_occasion(self._named[file.id], file.occasion)
            joined, _ = followed_by_file(joined, data, file.on_duplicate)
        self._last_join = list(self.files), joined
        return joined

    def _count(self, source: Source, occasion: str) -> tuple[int, int]:
        """Count the units that a file would repeat on an occasion, and those that it changes."""
        own, theirs = on_occasion(self._named[source.id], occasion), self._joined()
        if theirs is None or not (n_units := n_repeated(theirs, own)):
            return 0, 0
        return n_units, int(own.differing_from(theirs).sum())

    def _shares(self, source: Source, file: Source, occasions: Collection[str]) -> bool:
        """Whether a new file, on one of these occasions, repeats an earlier one."""
        own, theirs = self._named[source.id], self._named[file.id]
        if file.occasion in occasions:  # Further replicates have other keys than their file's.
            return file.on_duplicate == "add" or n_repeated(theirs, own) > 0
        return "" in occasions and n_repeated(on_occasion(theirs, file.occasion), own) > 0

    def _n_dropped(self, source: Source, closest: Sequence[Source], n_units: int) -> int:
        if len(closest) != 1 or closest[0].id not in self._stored:
            return 0
        own, theirs = self._named[source.id], self._named[closest[0].id]
        n_dropped = int((~theirs.shares_key_with(own)).sum())
        return n_dropped if n_dropped < n_units else 0

    def _date_the_parts_of(self, source: Source) -> None:
        """Give an earlier file the occasion under which this source repeats it.

        An export of January has no condition, and the next has those very scores as January.
        """
        own = self._named[source.id]
        conditions = own.units["condition"].unique() if own.has_conditions else ()
        for position, file in enumerate(self.files):
            theirs = self._named[file.id]
            for name in () if file.occasion or theirs.has_conditions else conditions:
                dated = on_occasion(theirs, name)
                n_units = n_repeated(own, dated)
                n_changed = int(dated.differing_from(own).sum())
                if _are_mostly_the_same(n_units, n_changed) and not self._count(file, name)[0]:
                    self.files[position] = replace(file, occasion=name)
                    break

    def _occasion_of_its_own(self, source: Source) -> str:
        """Return the occasion of a source whose products have occasions in other files.

        With none, its tastings would be of one more sample beside the product's occasions.
        """
        own = self._named[source.id]
        dated = [
            file
            for file in self.files
            if file.occasion and not set(own.products).isdisjoint(self._named[file.id].products)
        ]
        names_them_itself = own.units["condition"].isin([file.occasion for file in dated]).any()
        if source.occasion or not dated or names_them_itself:
            return source.occasion
        return named_in(source, dated) or occasion_names([*dated, source])[-1]

    def _add_as_an_occasion(self, source: Source, repeated: Sequence[Source]) -> None:
        """Add a file on an occasion of its own, and give the earlier ones theirs."""
        groups = self._undated_groups()
        # One file of each group names it: the first that the new one repeats.
        naming = [next((file for file in group if file in repeated), None) for group in groups]
        series = [*(file for file in repeated if file.occasion), *filter(None, naming), source]
        names = dict(zip(series, occasion_names(series), strict=True))
        dated = [
            self._date(group, names[file])
            for group, file in zip(groups, naming, strict=True)
            if file
        ]
        for group, file in zip(groups, naming, strict=True) if dated else ():
            if not file and (name := named_in(group[0], dated) or in_the_series(group[0], series)):
                self._date(group, name)
        occasion = self._free([source], source.occasion or names[source])
        self.files.append(replace(source, on_duplicate="skip", occasion=occasion))

    def _undated_groups(self) -> list[list[Source]]:
        """Group files with tastings in common: one's halves, corrections or further replicates."""
        groups: list[list[Source]] = []
        for file in (file for file in self.files if not file.occasion):
            own = self._named[file.id]
            linked = [
                group
                for group in groups
                if any(own.shares_key_with(self._named[other.id]).any() for other in group)
            ]
            groups = [group for group in groups if group not in linked]
            groups.append([*(other for group in linked for other in group), file])
        return groups

    def _date(self, group: Sequence[Source], wanted: str) -> Source:
        """Give the files one occasion, and return the first as it is then."""
        position, occasion = self.files.index(group[0]), self._free(group, wanted)
        self.files = [replace(f, occasion=occasion) if f in group else f for f in self.files]
        return self.files[position]

    def _free(self, group: Sequence[Source], wanted: str) -> str:
        """Return the wanted occasion, with a number if the files would repeat tastings on it."""
        taken: set[str] = set()
        while any(self._count(file, unused_name(wanted, taken))[0] for file in group):
            taken.add(unused_name(wanted, taken))
        return unused_name(wanted, taken)


def _are_mostly_the_same(n_units: int, n_changed: int) -> bool:
    """Return whether most scores are unchanged, as those of another tasting would not be."""
    return n_changed < n_units / 2


def _ways(
    source: Source, repeated: Sequence[Source], n_changed: int, n_dropped: int
) -> tuple[Way, ...]:
    """Return the ways to settle a repeat. The first sets no score aside, unless that was asked."""
    is_possible = {"add": "replicate" in source.data.KEY, "supersede": n_dropped > 0}
    first: Way = "occasion"
    if source.on_duplicate != "skip":
        first = source.on_duplicate
    elif not n_changed:
        first = "skip"
    elif any(file.on_duplicate == "add" and not file.occasion for file in repeated):
        first = "add"
    ways = (way for way in WAYS if is_possible.get(way, True))
    return tuple(sorted(ways, key=lambda way: way != first))
