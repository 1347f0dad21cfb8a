"""One whole reading of a table, with the evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from tdscore.data import BoolArray
from tdscore.readers import roles
from tdscore.readers.inference.profile import Profile
from tdscore.readers.inference.weights import WEIGHTS
from tdscore.readers.plan import USES, Corrections, Plan
from tdscore.readers.questions import Doubts
from tdscore.readers.table import Table

REPEATS = ("replicate", "session", "condition")
KEY = ("panelist", "product", *REPEATS)


@dataclass(eq=False)
class Candidate:
    """`uses` starts with the analyst's. `title` has the names of the sheet and its file.

    `products` are those known from other files. `doubts` are about single columns, and are asked
    if this reading is chosen. `names` has the people, products and attributes, each with where
    they stand. A reading with a `refusal` is of a kind that is not analysed. `stacked` is the
    reading of the table once the `across` parts of its headers are turned into rows.
    """

    profile: Profile
    title: str
    corrections: Corrections
    products: Sequence[str] = ()
    doubts: Doubts = field(default_factory=Doubts)
    kind: str = ""
    layout: str = ""
    uses: dict[str, str] = field(default_factory=dict)
    evidence: dict[str, float] = field(default_factory=dict)
    names: dict[str, tuple[list[str], str]] = field(default_factory=dict)
    identified: frozenset[str] = frozenset()
    skipped: dict[str, tuple[int, ...]] = field(default_factory=dict)
    across: tuple[str, ...] = ()
    blocks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    stacked: "Candidate | None" = None
    sheet_role: str = ""
    refusal: str = ""

    def fork(self, uses: dict[str, str] | None = None, **changes: Any) -> Self:
        """Return a copy that has further `uses`, and goes its own way."""
        own: dict[str, Any] = {n: dict(getattr(self, n)) for n in ("evidence", "names", "skipped")}
        own["doubts"] = Doubts(self.doubts.answers, dict(self.doubts.asked))
        return replace(self, uses=self.uses | (uses or {}), **own | changes)

    def weigh(self, evidence: str, amount: Any = 1.0) -> None:
        self.evidence[evidence] = self.evidence.get(evidence, 0.0) + float(amount)

    def has(self, evidence: str) -> float:
        return self.evidence.get(evidence, 0.0)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * amount for name, amount in self.evidence.items())

    @property
    def table(self) -> Table:
        return self.profile.table

    @property
    def free(self) -> list[str]:
        """The columns that have no use yet."""
        return [column for column in self.table.columns if column not in self.uses]

    @property
    def numeric(self) -> list[str]:
        return [column for column in self.free if self.profile[column].is_numeric]

    def having(self, *uses: str) -> list[str]:
        return [column for column in self.table.columns if self.uses.get(column) in uses]

    def column(self, role: str) -> str | None:
        return next(iter(self.having(role)), None)

    def is_open(self, role: str) -> bool:
        """Whether the role has no column yet, and may have one."""
        return role not in self.corrections.absent and role not in self.uses.values()

    def named(self, role: str) -> list[str]:
        """Return the free, filled columns whose header names a role, the likeliest first."""
        if role in self.corrections.absent:
            return []
        found = roles.columns_for(role, [c for c in self.free if self.table.headers[c] == c])
        filled = [column for column in found if self.profile[column].n_filled]
        # Exports keep constant columns beside the real one.
        return sorted(filled, key=lambda column: self.profile[column].is_constant)

    def take_named(self, *wanted: str) -> None:
        """Give each open role to the column whose header names it best, if there is one."""
        for role in wanted:
            if self.is_open(role) and (found := self.named(role)):
                self.uses[found[0]] = role

    def skip(self, rows: BoolArray, what: str) -> None:
        """Set aside rows that hold no results."""
        if rows.any() and not rows.all():
            self.skipped[what] = (*self.skipped.get(what, ()), *self.table.rows[rows].tolist())
            self.profile = Profile(self.table.where(~rows))

    def ask_use(self, column: str, text: str, uses: Sequence[str]) -> str:
        """Ask what a column is, among some uses with the likeliest first."""
        hint = "Name the roles with columns=, and the columns of results with values=."
        return self.doubts.choose(f"use:{column}", text, {USES[use]: use for use in uses}, hint)

    def plan(self, sheet: str = "") -> Plan:
        return Plan(
            self.kind,
            sheet,
            self.layout,
            {column: self.uses.get(column, "unused") for column in self.table.columns},
            self.corrections.options,
            corrections=self.corrections,
            skipped=self.skipped,
            across=self.across,
            blocks=self.blocks,
            stacked=self.stacked.plan(sheet) if self.stacked else None,
            sheet_role=self.sheet_role,
        )
