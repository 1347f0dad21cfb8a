"""What all kinds of data share: fixed frames, samples, selection, renaming and joining."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tdscore.data.information import FACT_COLUMNS, fact_frame, with_names
from tdscore.data.names import arranged, in_order
from tdscore.data.notes import Note, called, count, listing, require, spoken

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

MAX_ATTRIBUTES = 200
MAX_PRODUCTS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Frames with fixed columns. The first has a row per *unit*: a trial, evaluation or rating.

    Where `LINK` is set, that column of the second frame holds each row's unit, by position.
    `BLANKS` fill the unit frame's columns that are not given. `DERIVED` columns come from an
    exclusion, never from a file, and are kept where present.

    `facts` are what the file says of its products, attributes and people. A study gathers them in
    its `information`, and sets the last three fields: the products that come `first`, in that
    order, those that are `split` into a sample for each condition, and the `condition_noun`.
    """

    kind: ClassVar[str]
    FRAMES: ClassVar[dict[str, dict[str, str]]]
    KEY: ClassVar[list[str]]
    UNIT: ClassVar[str]
    PERSON: ClassVar[str] = "panelist"
    LINK: ClassVar[str] = ""
    BLANKS: ClassVar[dict[str, Any]] = {"condition": ""}
    DERIVED: ClassVar[dict[str, str]] = {}

    attributes: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    facts: pd.DataFrame = field(default_factory=fact_frame)
    first: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    condition_noun: str = "condition"

    def __post_init__(self) -> None:
        for name, columns in self.FRAMES.items():
            given = getattr(self, name)
            if absent := [c for c in self.BLANKS if c in columns and c not in given]:
                given = given.assign(**{column: self.BLANKS[column] for column in absent})
            kept = columns | {c: dtype for c, dtype in self.DERIVED.items() if c in given}
            object.__setattr__(self, name, _conformed(given, kept))

    def __len__(self) -> int:
        return len(self.units)

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in self.FRAMES}

    @property
    def units(self) -> pd.DataFrame:
        return getattr(self, next(iter(self.FRAMES)))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that an analysis can see, under which its results are cached."""
        presented = self.kind, self.attributes, self.first, self.split, self.condition_noun
        digest = hashlib.sha256(repr(presented).encode())
        for frame in self.frames.values():
            digest.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def products(self) -> list[str]:
        return arranged(in_order(self.units["product"].unique()), self.first)

    @cached_property
    def people(self) -> list[str]:
        """The panelists or consumers."""
        return in_order(self.units[self.PERSON].unique())

    @cached_property
    def has_conditions(self) -> bool:
        return bool((self.units["condition"] != "").any())

    @cached_property
    def multi_condition_products(self) -> set[str]:
        """The products that were tasted in several conditions, here or elsewhere in the study."""
        if not self.has_conditions:
            return set(self.split)
        conditions = self.units.groupby("product")["condition"].nunique()
        return {*conditions.index[conditions > 1], *self.split}

    def sample_labels(self, also_split: Collection[str] = ()) -> pd.Series:
        """Name each unit's sample: the product, with its condition where it has several."""
        if not self.has_conditions:
            return self.units["product"]
        return sample_labels(self.units, self.multi_condition_products.union(also_split))

    @cached_property
    def samples(self) -> list[str]:
        labels = self.sample_labels()
        return arranged(in_order(labels.unique()), self._first_samples(labels))

    @cached_property
    def titles(self) -> dict[str, str]:
        """How some names read in a sentence: "Crackly Hard", or "Yogurt (Sip 2)" for a bare 2."""
        titles = {name: spoken(name) for name in self.attributes if "_" in name}
        if self.has_conditions:
            served = self.units[["product", "condition"]].drop_duplicates()
            titles |= {
                f"{product} ({condition})": f"{product} ({called(self.condition_noun, condition)})"
                for product, condition in served.to_numpy()
                if condition.isdecimal()
            }
        return titles

    def _first_samples(self, labels: pd.Series) -> tuple[str, ...]:
        own = (labels[self.units["product"] == product].unique() for product in self.first)
        return tuple(label for samples in own for label in in_order(samples))

    def by_sample(self, also_split: Collection[str] = ()) -> Self:
        """Return the data with each sample as a product of its own."""
        if not self.has_conditions:
            return self
        labels = self.sample_labels(also_split)
        relabelled = self.with_units(product=labels, condition="")
        return replace(relabelled, first=self._first_samples(labels), split=())

    def over_conditions(self) -> Self:
        """Return the data with each product's conditions as its replicates."""
        replicate = self.units["replicate"] + "/" + self.units["condition"]
        return replace(self.with_units(replicate=replicate, condition=""), split=())

    def of_samples(self, samples: Iterable[str]) -> Self:
        """Return the units of some samples, each as a product of its own."""
        wanted = list(samples)
        unknown = [name for name in wanted if name not in self.samples]
        require(not unknown, f"There is no product named {listing(unknown)}.")
        return self.by_sample().take(self.sample_labels().isin(wanted))

    @property
    def unit_noun(self) -> str:
        return self.UNIT

    def describe(self) -> str:
        """Count what the data holds: "51 trials, 1 product, 17 panelists, 8 attributes"."""
        sizes = {
            self.unit_noun: len(self),
            "product": len(self.products),
            "sample": len(self.samples) if len(self.samples) > len(self.products) else 0,
            self.PERSON: len(set(self.people) - {""}),
            "attribute": len(self.attributes),
        }
        return ", ".join(count(n, noun) for noun, n in sizes.items() if n)

    def take(self, keep: ArrayLike) -> Self:
        """Keep the units where the mask is true."""
        return self.at(np.flatnonzero(np.asarray(keep, dtype=bool)))

    def at(self, positions: IntArray) -> Self:
        """Keep the units at these distinct positions, in that order."""
        unit_frame, *detail_frames = self.FRAMES
        changes: dict[str, Any] = {unit_frame: self.units.iloc[positions]}
        moved = np.full(len(self), -1)
        moved[positions] = np.arange(len(positions))
        for name in detail_frames:
            details = getattr(self, name)
            link = moved[details[self.LINK].to_numpy()]
            rows = np.flatnonzero(link >= 0)
            rows = rows[np.argsort(link[rows], kind="stable")]
            changes[name] = details.iloc[rows].assign(**{self.LINK: link[rows]})
        return replace(self, **changes)

    def with_units(self, **columns: Any) -> Self:
        """Replace columns of the unit frame."""
        changes: dict[str, Any] = {next(iter(self.FRAMES)): self.units.assign(**columns)}
        return replace(self, **changes)

    def names(self, column: str) -> list[str]:
        """Return the distinct names in a column of the key, or the attributes."""
        if column == "attribute":
            return list(self.attributes)
        return list(self.units[column].unique()) if column in self.KEY else []

    def relabel(self, column: str, names: Mapping[str, str]) -> Self:
        """Rename the values of a column, in every frame that has it and in the facts."""
        if all(old == new for old, new in names.items()):
            return self
        changes: dict[str, Any] = {
            name: frame.assign(**{column: frame[column].map(names).fillna(frame[column])})
            for name, frame in self.frames.items()
            if column in frame and len(frame)
        }
        if column == "attribute":
            changes["attributes"] = tuple(dict.fromkeys(names.get(a, a) for a in self.attributes))
        if column == "product":
            changes["first"] = tuple(names.get(name, name) for name in self.first)
            changes["split"] = tuple(names.get(name, name) for name in self.split)
        return replace(self, facts=with_names(self.facts, column, names), **changes)

    def without_attributes(self, dropped: set[str]) -> Self:
        """Drop attributes, with their events or ratings."""
        if dropped.isdisjoint(self.attributes):
            return self
        changes: dict[str, Any] = {
            name: frame[~frame["attribute"].isin(dropped)]
            for name, frame in self.frames.items()
            if "attribute" in frame
        }
        kept = tuple(name for name in self.attributes if name not in dropped)
        return replace(self, attributes=kept, **changes)

    @cached_property
    def keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.units[self.KEY])

    def shares_key_with(self, other: "Dataset") -> BoolArray:
        """Mark the units that the other data set has too."""
        return self.keys.isin(other.keys)

    def lacking_in(self, other: Self) -> BoolArray:
        """Mark the units with a score or a click that the other data set lacks for them."""
        is_shared, ours, theirs = self._beside(other)
        is_lacking = ~is_shared
        is_lacking[is_shared] = ((ours != theirs) & ~pd.isna(ours)).any(axis=1)
        return is_lacking

    def differing_from(self, other: Self) -> BoolArray:
        """Mark the units that the other has too, with another score or with one that is gone here.

        Two files that fill each other's blanks do not differ.
        """
        is_shared, ours, theirs = self._beside(other)
        is_ours, is_theirs = ~pd.isna(ours), ~pd.isna(theirs)
        is_changed = ((ours != theirs) & is_ours & is_theirs).any(axis=1)
        is_emptied = (is_theirs & ~is_ours).any(axis=1) & ~(is_ours & ~is_theirs).any(axis=1)
        differs = np.zeros(len(self), dtype=bool)
        differs[is_shared] = is_changed | is_emptied
        return differs

    def _beside(self, other: Self) -> tuple[BoolArray, NDArray[Any], NDArray[Any]]:
        """Mark the units that both have, and return their contents here and there."""
        positions = other.keys.get_indexer(self.keys)
        is_shared = positions >= 0
        theirs = other._contents(self.attributes)[positions[is_shared]]
        return is_shared, self._contents(self.attributes)[is_shared], theirs

    def _contents(self, attributes: Sequence[str]) -> NDArray[Any]:
        """Return a row of numbers for each unit, which say what was measured. NaN is nothing."""
        raise NotImplementedError

    def followed_by(self, other: Self) -> Self:
        """Join two data sets whose units differ."""
        changes: dict[str, Any] = {}
        for name, frame in other.frames.items():
            if self.LINK in frame:
                frame = frame.assign(**{self.LINK: frame[self.LINK] + len(self)})
            changes[name] = pd.concat([getattr(self, name), frame])
        attributes = tuple(dict.fromkeys(self.attributes + other.attributes))
        return replace(self, attributes=attributes, notes=self.notes + other.notes, **changes)

    def repeatable_by(self, later: Self) -> Self:
        """Return the units that a later file would repeat if it had their keys."""
        return self

    def completed_by(self, later: Self) -> Self:
        """Add what a later file has and this lacks."""
        return self.followed_by(later.take(~later.shares_key_with(self)))

    def giving_way_to(self, later: Self) -> Self:
        """Drop what a later file has too."""
        return self.take(~self.shares_key_with(later))

    def check_distinct(self) -> None:
        require(self.keys.is_unique, f"The same {self.UNIT} appears twice.")

    def check(self) -> None:
        """Refuse data past the limits, or whose frames contradict each other."""
        check_limits(self.attributes, self.products)
        require(self.units[self.KEY].notna().all(axis=None), f"One {self.UNIT} has no name.")
        self.check_distinct()
        for frame in self.frames.values():
            if self.LINK in frame:
                linked = frame[self.LINK].between(0, len(self) - 1).all()
                require(linked, f"Some rows belong to no {self.UNIT}.")
            if "attribute" in frame:
                require(frame["attribute"].isin(self.attributes).all(), "An attribute is unlisted.")
            measured = frame.filter(["duration", "start", "stop", "score"]).to_numpy(float)
            require(np.isfinite(measured).all(), "A time or score is not a number.")
        check_facts(self.facts)


@dataclass(frozen=True, eq=False)
class InformationSheet(Dataset):
    """A file that has facts, and no tastings."""

    kind: ClassVar = "information"
    FRAMES: ClassVar = {}
    KEY: ClassVar = []
    UNIT: ClassVar = "fact"

    @property
    def units(self) -> pd.DataFrame:
        return self.facts

    def describe(self) -> str:
        return "; ".join(
            f"{listing(own['field'].unique())} of {count(own['name'].nunique(), str(about))}"
            for about, own in self.facts.groupby("about")
        )

    def check(self) -> None:
        check_facts(self.facts)


def sample_labels(units: pd.DataFrame, split: Collection[str]) -> pd.Series:
    """Name each unit by its product and, if that is among those `split`, its condition."""
    product, condition = units["product"], units["condition"]
    return product.mask(product.isin(split) & (condition != ""), product + " (" + condition + ")")


def _conformed(frame: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """Give a frame these columns and types. It runs often, so only what differs is converted."""
    if list(frame.columns) != list(columns):
        frame = frame[list(columns)]
    wrong = {
        name: columns[name] for name, dtype in frame.dtypes.items() if str(dtype) != columns[name]
    }
    if wrong:
        frame = frame.assign(**{name: frame[name].astype(dtype) for name, dtype in wrong.items()})
    return frame.reset_index(drop=True)


def check_facts(facts: pd.DataFrame) -> None:
    is_text = list(facts.columns) == FACT_COLUMNS and all(dtype == "str" for dtype in facts.dtypes)
    require(is_text and facts.notna().all(axis=None), "Some information is not text.")


def check_limits(attributes: Sequence[str] = (), products: Sequence[str] = ()) -> None:
    """Refuse more attributes or products than a study can hold."""
    for names, limit, noun in (
        (attributes, MAX_ATTRIBUTES, "attributes"),
        (products, MAX_PRODUCTS, "products"),
    ):
        require(
            len(names) <= limit,
            f"There are {len(names):,} {noun}, and the limit is {limit}. "
            "Check the column roles, or split the study.",
        )


def codes_of(values: pd.Series, names: Sequence[str]) -> IntArray:
    """Return each value's position among the names, or -1."""
    codes, distinct = pd.factorize(values)
    return pd.Index(names, dtype="str").get_indexer(distinct)[codes]
