"""Files that repeat the tastings of others. No score is set aside unless the analyst says so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tdscore.data.dataset import Dataset
from tdscore.data.joining import followed_by_file, n_repeated
from tdscore.data.names import in_order, unused_name
from tdscore.data.notes import count, listing
from tdscore.data.occasions import named_in, occasion_names
from tdscore.data.sources import OnDuplicate, Source

Way = Literal["occasion"] | OnDuplicate
WAYS: dict[Way, str] = {
    "occasion": "Keep them all, as occasions",
    "add": "Add them as further replicates",
    "replace": "Replace them",
    "skip": "Keep the earlier ones",
}
WHICH_OCCASION, NO_OCCASION = "Which occasion are they of?", "(the files with no occasion)"


@dataclass(frozen=True)
class Repeats:
    """A new file has `n_units` of its data set's tastings, `n_changed` of them with other scores.

    `files` are those that have them too. `ways` lists what can be done, the likeliest first, and
    `way` is the one taken. Any but "occasion" acts on one of `occasions`, the likeliest first.
    """

    unit: str
    n_units: int
    n_changed: int
    files: tuple[str, ...]
    ways: tuple[Way, ...]
    way: Way
    occasions: tuple[str, ...]

    @property
    def looks_like_a_correction(self) -> bool:
        """Another tasting would give mostly other scores."""
        return 0 < self.n_changed < self.n_units / 2

    @property
    def question(self) -> str:
        scores = f"{self.n_changed:,} of them with other scores"
        if self.n_changed in (0, self.n_units):
            scores = "with other scores" if self.n_changed else "with the same scores"
        return (
            f"This file repeats {count(self.n_units, self.unit)} of {listing(self.files, 3)}, "
            f"{scores}. Which should count?"
        )


class Settling:
    """One data set's files, to which new ones are added in turn.

    `named` has each file's data under the study's names, by source id.
    """

    def __init__(self, files: Sequence[Source], named: Mapping[str, Dataset]) -> None:
        self.files, self._named = list(files), named
        self._last_joins: dict[str, tuple[list[Source], Dataset | None]] = {}

    def add(self, source: Source, way: Way | None, occasion: str | None) -> Repeats | None:
        """Add a file in the analyst's `way` and `occasion`, or else the likeliest."""
        counts = {
            name: found
            for name in in_order(file.occasion for file in self.files)
            if (found := self._count(source, name))[0]
        }
        if not counts:
            self.files.append(replace(source, occasion=self._occasion_of_its_own(source)))
            return None
        in_its_name = source.occasion or named_in(source, counts)
        occasions = sorted(counts, key=lambda o: (*_closest_first(*counts[o]), o != in_its_name))
        n_units, n_changed = counts[occasions[0]]
        repeated = [f for f in self.files if f.occasion in counts and self._shares(source, f)]
        ways = _ways(source, repeated, n_changed)
        way = way if way is not None and way in ways else ways[0]
        if way == "occasion":
            self._add_as_an_occasion(source, repeated, taken=list(counts))
        else:
            occasion = occasion if occasion is not None and occasion in counts else occasions[0]
            self.files.append(replace(source, on_duplicate=way, occasion=occasion))
        names = tuple(dict.fromkeys(file.title for file in repeated))
        return Repeats(source.data.UNIT, n_units, n_changed, names, ways, way, tuple(occasions))

    def _joined(self, occasion: str) -> Dataset:
        """Join an occasion's files, going on from the last time if they have only grown."""
        files = [file for file in self.files if file.occasion == occasion]
        done, joined = self._last_joins.get(occasion, ([], None))
        if done != files[: len(done)]:
            done, joined = [], None
        for file in files[len(done) :]:
            joined, _ = followed_by_file(joined, self._named[file.id], file.on_duplicate)
        self._last_joins[occasion] = files, joined
        assert joined is not None
        return joined

    def _count(self, source: Source, occasion: str) -> tuple[int, int]:
        """Count the file's units that an occasion has too, and those that it has otherwise."""
        own, theirs = self._named[source.id], self._joined(occasion)
        n_units = n_repeated(theirs, own)
        return n_units, int(own.lacking_in(theirs, with_blanks=False).sum()) if n_units else 0

    def _shares(self, source: Source, file: Source) -> bool:
        """A file of further replicates has other keys than its own, so it always may."""
        if sum(other.occasion == file.occasion for other in self.files) == 1:
            return True  # The caller has found that its occasion does.
        own, theirs = self._named[source.id], self._named[file.id]
        return file.on_duplicate == "add" or n_repeated(theirs, own) > 0

    def _occasion_of_its_own(self, source: Source) -> str:
        """With none, its tastings would be of one more sample beside the product's occasions."""
        products = set(self._named[source.id].products)
        dated = [
            file
            for file in self.files
            if file.occasion and not products.isdisjoint(self._named[file.id].products)
        ]
        if source.occasion or not dated:
            return source.occasion
        return named_in(source, [f.occasion for f in dated]) or occasion_names([*dated, source])[-1]

    def _add_as_an_occasion(
        self, source: Source, repeated: Sequence[Source], taken: Sequence[str]
    ) -> None:
        *names, own = occasion_names([*repeated, source])
        in_use = {file.occasion for file in self.files}
        given: dict[str, str] = {}
        for file, name in zip(repeated, names, strict=True):
            if not file.occasion:
                is_free = name not in in_use or not self._count(file, name)[0]
                given[file.id] = name if is_free else unused_name(name, in_use)
        fresh = set(given.values()) - in_use
        self.files = [
            file
            if file.occasion or not (name := given.get(file.id) or named_in(file, fresh))
            else replace(file, occasion=name)
            for file in self.files
        ]
        own = source.occasion or own
        if own in (*taken, *given.values()):
            own = unused_name(own, {file.occasion for file in self.files})
        self.files.append(replace(source, on_duplicate="skip", occasion=own))


def _closest_first(n_units: int, n_changed: int) -> tuple[int, bool]:
    return -n_units, n_changed >= n_units / 2


def _ways(source: Source, repeated: Sequence[Source], n_changed: int) -> tuple[Way, ...]:
    """The first sets no score aside, unless the source was made with that wish."""
    ways = [way for way in WAYS if way != "add" or "replicate" in source.data.KEY]
    first: Way = "occasion"
    if source.on_duplicate != "skip":
        first = source.on_duplicate
    elif not n_changed:
        first = "skip"
    elif any(file.on_duplicate == "add" and not file.occasion for file in repeated):
        first = "add"
    return tuple(sorted(ways, key=lambda way: way != first))
