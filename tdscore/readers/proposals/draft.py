"""A plan in the making."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tdscore.data import BoolArray
from tdscore.readers import roles
from tdscore.readers.plan import USES, Corrections, Options
from tdscore.readers.proposals.profile import Profile
from tdscore.readers.questions import Doubts
from tdscore.readers.table import Table


@dataclass(eq=False)
class Draft:
    """Each step of a proposal places some columns in `uses`, which starts with the analyst's.

    `kind` and `layout` are "" until settled. `title` is the sheet's and the file's name, and
    `products` are those known from other files. A step that is unsure calls `doubts.ask`.
    """

    table: Table
    title: str
    said: Corrections
    products: Sequence[str]
    kind: str
    layout: str
    uses: dict[str, str]
    options: Options
    doubts: Doubts
    blocks: dict[str, tuple[str, str]] = field(default_factory=dict)
    skipped: dict[str, tuple[int, ...]] = field(default_factory=dict)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.table)

    @property
    def free(self) -> list[str]:
        """The columns that have no use yet."""
        return [column for column in self.table.columns if column not in self.uses]

    def skip(self, rows: BoolArray, what: str) -> None:
        """Set aside rows that hold no results."""
        if rows.any() and not rows.all():
            self.skipped[what] = (*self.skipped.get(what, ()), *self.table.rows[rows].tolist())
            self.table = self.table.where(~rows)
            self.__dict__.pop("profile", None)

    def ask_use(self, column: str, text: str, uses: Sequence[str]) -> str:
        """Ask what a column is, among some uses with the likeliest first."""
        hint = "Name the roles with columns=, and the columns of results with values=."
        return self.doubts.choose(f"use:{column}", text, {USES[use]: use for use in uses}, hint)

    def having(self, *uses: str) -> list[str]:
        return [column for column in self.table.columns if self.uses.get(column) in uses]

    def column(self, role: str) -> str | None:
        return next(iter(self.having(role)), None)

    def is_open(self, role: str) -> bool:
        """Whether the role has no column yet, and may have one."""
        return role not in self.said.absent and role not in self.uses.values()

    def named(self, role: str) -> list[str]:
        """Return the free, filled columns whose header names a role, the likeliest first."""
        if role in self.said.absent:
            return []
        found = roles.columns_for(role, [c for c in self.free if self.table.headers[c] == c])
        filled = [column for column in found if self.profile[column].n_filled]
        # Exports keep constant columns beside the real one.
        return sorted(filled, key=lambda column: self.profile[column].n_levels == 1)

    def take_named(self, *wanted: str) -> None:
        """Give each open role to the column whose header names it best, if there is one."""
        for role in wanted:
            if self.is_open(role) and (found := self.named(role)):
                self.uses[found[0]] = role
