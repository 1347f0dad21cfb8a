"""Who tasted what: identifier columns as clean text, and rows grouped into trials."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tdscore.data import TRIAL_KEY, IntArray, Note, codes_of, in_order, listing, name_key
from tdscore.data.dataset import check_limits
from tdscore.readers.hints import mentions, series_shape
from tdscore.readers.numbers import is_missing
from tdscore.readers.plan import TEMPORAL_KINDS, Plan
from tdscore.readers.questions import Doubts
from tdscore.readers.roles import role_of
from tdscore.readers.table import Table

_DEFAULTS = {"product": "Product", "panelist": "", "replicate": "1", "condition": ""}
_ERROR_CELL = re.compile(r"#[^\W\d][\w/¡¿]*[!?]|#N/[ADV]")
_NO_NAME = re.compile(r"(?i:n/a|n\.a\.?|<na>)|NaN|nan|NULL|\\N|\?")


@dataclass(frozen=True, eq=False)
class Reading:
    """One pass over a table, and the repairs that it has made so far."""

    table: Table
    plan: Plan
    notes: list[Note]
    doubts: Doubts = field(default_factory=Doubts)
    """A reader that is unsure calls `doubts.ask`, and goes on with the answer."""

    def repair(self, text: str, positions: ArrayLike) -> None:
        self.notes.extend(self.table.note(text, positions))

    def names(self, role: str, tidy: Callable[[str], str] = str) -> pd.Series:
        """Return an identifier column as written, or as the workbook's code list labels it."""
        column = self.plan.column(role)
        labels = {} if role == "panelist" else self.table.labels.get(role, {})
        if len(set(labels.values())) < len(labels):
            labels = {code: f"{label} ({code})" for code, label in labels.items()}
        return pd.Series(self.table.text(column, lambda w: labels.get(w) or tidy(w)), dtype="str")

    def required_names(self, role: str, tidy: Callable[[str], str] = str) -> pd.Series:
        names = self.names(role, tidy)
        problem = f"should name the {role}. Fill it in on every row."
        self.table.refuse(
            names.isin(_no_names(names.value_counts(), role)), [self.plan.column(role)], problem
        )
        return names

    def one_spelling(
        self, names: pd.Series, tastings: pd.DataFrame | None = None, share: ArrayLike = 1.0
    ) -> pd.Series:
        """Give names that differ in case, accents or spacing their commonest spelling.

        Codes such as tFl and TFl stay apart where most `tastings` (a panelist's replicate, say)
        have a whole tasting of each. `share` is the part of a tasting that each row stands for.
        """
        merged: dict[str, str] = {}
        for commonest, *others in rival_spellings(names.value_counts()):
            if tastings is not None:
                rows = tastings.assign(name=names, share=share)[names.isin([commonest, *others])]
                each = rows.groupby(list(tastings)).agg(n=("name", "nunique"), s=("share", "sum"))
                if ((each["n"] > 1) & (each["s"] > 1.5)).mean() > 0.5:
                    kept = listing(f"“{name}”" for name in (commonest, *others))
                    self.notes.append(Note(f"{kept} were tasted separately, so they stay apart."))
                    continue
            merged |= dict.fromkeys(others, commonest)
        if not merged:
            return names
        pairs = listing(f"“{old}” as “{new}”" for old, new in merged.items())
        self.repair(f"Rows in another spelling ({pairs})", names.isin(list(merged)))
        return names.map(merged).fillna(names)

    def identities(self, share: ArrayLike = 1.0) -> pd.DataFrame:
        """Return each row's product, panelist, replicate and condition."""
        who = pd.DataFrame(_DEFAULTS, index=range(len(self.table)), dtype="str")
        for role in ("panelist", "product"):
            if role in self.plan.columns:
                who[role] = self.required_names(role)
        sheet, role = self.table.name_in_series, self.plan.sheet_role
        is_timed = self.plan.kind in TEMPORAL_KINDS and not mentions(sheet, "replicate")
        if sheet and is_timed and "product" not in self.plan.columns:
            role = "product"
        if role:
            who[role] = sheet
            self.notes.append(Note(f"The sheet's name, “{sheet}”, is read as the {role}."))
        if self._is_filled("replicate"):
            who["replicate"] = self._replicates()
        who["condition"] = self._conditions()
        check_limits(products=list(set(map(name_key, who["product"].unique()))))
        if self._is_filled("session"):
            who["replicate"] = self._with_session(who)
        who["panelist"] = self.one_spelling(who["panelist"], who.drop(columns="panelist"), share)
        who["product"] = self.one_spelling(who["product"], who.drop(columns="product"), share)
        return who

    def _replicates(self) -> pd.Series:
        """Return each row's replicate.

        Some files mark only the repeats, so a blank is the first.
        """
        names = self.names("replicate", _whole_number)
        self.repair("Rows with no replicate, read as the first", names == "")
        return self.one_spelling(names.mask(names == "", "1"))

    def _conditions(self) -> pd.Series:
        """Return the conditions, from several columns ("Warm, Sip 2") or a period ("Week 4")."""
        columns = [
            c for c in self.plan.having("condition") if not self.table.text(c, is_missing).all()
        ]
        joined = pd.Series("", range(len(self.table)), dtype="str")
        for column in columns:
            own = replace(self, plan=replace(self.plan, uses={column: "condition"}))
            names = self.one_spelling(own.required_names("condition", _whole_number))
            if len(columns) > 1 or mentions(column, "calendar") or role_of(column) == "time":
                names = names.mask(names.str.fullmatch(r"-?[\d.,]+"), f"{column} " + names)
            names = names.str.removesuffix(" 00:00:00")
            joined = names if column == columns[0] else joined + ", " + names
        return joined

    def _is_filled(self, role: str) -> bool:
        column = self.plan.columns.get(role)
        return column is not None and not self.table.text(column, is_missing).all()

    def _with_session(self, who: pd.DataFrame) -> pd.Series:
        """Use the session only where it tells trials apart."""
        session = self.names("session")
        if session.groupby([who[column] for column in TRIAL_KEY]).nunique().max() == 1:
            return who["replicate"]
        session = self.one_spelling(self.required_names("session", _whole_number))
        return session if who["replicate"].nunique() == 1 else session + "-" + who["replicate"]


def _no_names(n_rows: pd.Series, role: str) -> list[str]:
    """Return the blanks, error cells and marks for "missing". NA may be somebody's initials."""
    words = list(n_rows.index)
    found = [word for word in words if not word or _ERROR_CELL.fullmatch(word)]
    if role != "condition":
        found += [word for word in words if _NO_NAME.fullmatch(word)]
    if (
        role == "panelist"
        and "NA" in words
        and series_shape(words)
        and not (1 < n_rows["NA"] == n_rows.median())
    ):
        found.append("NA")
    return found


def rival_spellings(uses: pd.Series) -> list[list[str]]:
    """Group the names, which index `uses`, that spell one thing. The commonest comes first."""
    groups: dict[str, list[str]] = {}
    for name in uses.sort_index().sort_values(ascending=False, kind="stable").index:
        groups.setdefault(name_key(name), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def _whole_number(word: str) -> str:
    """Replicate 1 is written 1.0 by software that has seen a blank in the column."""
    whole, mark, zeros = word.replace(",", ".").partition(".")
    return whole if mark and whole.isdecimal() and not zeros.strip("0") else word


def group_trials(who: pd.DataFrame) -> tuple[pd.DataFrame, IntArray]:
    """Return the distinct trials in a fixed order, whatever the file's, and each row's trial."""
    ranks = pd.DataFrame({c: codes_of(who[c], in_order(who[c].unique())) for c in TRIAL_KEY})
    trial = ranks.groupby(TRIAL_KEY).ngroup().to_numpy()
    first_rows = np.unique(trial, return_index=True)[1]
    return who.iloc[first_rows].reset_index(drop=True), trial


def trial_name(trials: pd.DataFrame, trial: int) -> str:
    row = trials.iloc[trial]
    return f"{row['panelist']}/{row['replicate']} of {row['product']}"
