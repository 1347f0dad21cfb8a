"""What the four kinds of data share: fixed frames, selection, renaming and joining."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tdscore.data.names import in_order
from tdscore.data.notes import Note, count, require

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Kind = Literal["tds", "tl", "qda", "liking"]

KIND_LABELS: dict[Kind, str] = {
    "tds": "TDS",
    "tl": "Temporal liking",
    "qda": "QDA or reviews",
    "liking": "Consumer liking",
}
MAX_ATTRIBUTES = 200
MAX_PRODUCTS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Frames with fixed columns. The first has a row per *unit*: a trial, review or rating.

    Where `LINK` is set, that column of the second frame holds each row's unit, by position.
    `DERIVED` columns come from an exclusion, never from a file, and are kept where present.
    """

    KIND: ClassVar[Kind]
    FRAMES: ClassVar[dict[str, dict[str, str]]]
    KEY: ClassVar[list[str]]
    UNIT: ClassVar[str]
    PERSON: ClassVar[str] = "panelist"
    LINK: ClassVar[str] = ""
    DERIVED: ClassVar[dict[str, str]] = {}

    attributes: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        for name, columns in self.FRAMES.items():
            given = getattr(self, name)
            kept = columns | {c: dtype for c, dtype in self.DERIVED.items() if c in given}
            frame = given[list(kept)].astype(kept).reset_index(drop=True)
            object.__setattr__(self, name, frame)

    def __len__(self) -> int:
        return len(self.units)

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        """The frames as they are stored, without the `DERIVED` columns."""
        return {name: getattr(self, name)[list(columns)] for name, columns in self.FRAMES.items()}

    @property
    def units(self) -> pd.DataFrame:
        return getattr(self, next(iter(self.FRAMES)))

    @cached_property
    def products(self) -> list[str]:
        return in_order(self.units["product"].unique())

    @cached_property
    def people(self) -> list[str]:
        """The panelists or consumers."""
        return in_order(self.units[self.PERSON].unique())

    def describe(self) -> str:
        """Count what the data holds: "51 trials, 1 product, 17 panelists, 8 attributes"."""
        sizes = {
            self.UNIT: len(self),
            "product": len(self.products),
            self.PERSON: len(set(self.people) - {""}),
            "attribute": len(self.attributes),
        }
        return ", ".join(count(n, noun) for noun, n in sizes.items() if n)

    def take(self, keep: ArrayLike) -> Self:
        """Keep the units where the mask is true."""
        mask = np.asarray(keep, dtype=bool)
        unit_frame, detail_frame = self.FRAMES
        changes: dict[str, Any] = {unit_frame: self.units[mask]}
        if self.LINK:
            details = getattr(self, detail_frame)
            details = details[mask[details[self.LINK].to_numpy()]]
            position = np.cumsum(mask) - 1
            changes[detail_frame] = details.assign(**{self.LINK: position[details[self.LINK]]})
        return replace(self, **changes)

    def with_units(self, **columns: Any) -> Self:
        """Replace columns of the unit frame."""
        changes: dict[str, Any] = {next(iter(self.FRAMES)): self.units.assign(**columns)}
        return replace(self, **changes)

    def relabel(self, column: str, names: Mapping[str, str]) -> Self:
        """Rename the values of a column, in every frame that has it."""
        if all(old == new for old, new in names.items()):
            return self
        changes: dict[str, Any] = {
            name: frame.assign(**{column: frame[column].map(names).fillna(frame[column])})
            for name in self.FRAMES
            if column in (frame := getattr(self, name)) and len(frame)
        }
        if column == "attribute":
            changes["attributes"] = tuple(dict.fromkeys(names.get(a, a) for a in self.attributes))
        return replace(self, **changes)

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

    def shares_key_with(self, other: Self) -> BoolArray:
        """Mark the units that the other data set has too."""
        keys = pd.MultiIndex.from_frame(self.units[self.KEY])
        return keys.isin(pd.MultiIndex.from_frame(other.units[self.KEY]))

    def followed_by(self, other: Self) -> Self:
        """Join two data sets whose units differ."""
        changes: dict[str, Any] = {}
        for name in self.FRAMES:
            frame = getattr(other, name)
            if self.LINK in frame:
                frame = frame.assign(**{self.LINK: frame[self.LINK] + len(self)})
            changes[name] = pd.concat([getattr(self, name), frame])
        attributes = tuple(dict.fromkeys(self.attributes + other.attributes))
        return replace(self, attributes=attributes, notes=self.notes + other.notes, **changes)

    def check(self) -> None:
        """Refuse data past the limits, or whose frames contradict each other."""
        check_limits(self.attributes, self.products)
        keys = self.units[self.KEY]
        require(keys.notna().all(axis=None), f"A {self.UNIT} has no name.")
        require(not keys.duplicated().any(), f"The same {self.UNIT} appears twice.")
        for frame in self.frames.values():
            if self.LINK in frame:
                linked = frame[self.LINK].between(0, len(self) - 1).all()
                require(linked, f"Some rows belong to no {self.UNIT}.")
            if "attribute" in frame:
                require(frame["attribute"].isin(self.attributes).all(), "An attribute is unlisted.")
            measured = frame.filter(["duration", "start", "stop", "score"]).to_numpy(float)
            require(np.isfinite(measured).all(), "A time or score is not a number.")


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
