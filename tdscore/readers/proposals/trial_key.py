"""Who tasted what, in a table that has several rows for each trial."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdscore.data import BoolArray
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.key import find_key

IDENTITIES = ("panelist", "product", "replicate", "session", "condition")


def named_identities(draft: Draft) -> list[str]:
    """Return the columns that the analyst or a header gives to a part of the trial's key."""
    return draft.having(*IDENTITIES) + [c for role in IDENTITIES for c in draft.named(role)]


def find_trial_key(draft: Draft, of_trials: Sequence[str], rows: BoolArray | None = None) -> None:
    """Find the key among the columns that describe whole trials, on one row for each trial.

    `rows`, if given, has one row of each trial. The other free columns are left unused.
    """
    kept = {*of_trials, *named_identities(draft)}
    draft.uses |= {column: "unused" for column in draft.free if column not in kept}
    group = draft.profile.groups([*draft.free, *draft.having(*IDENTITIES)])
    candidates = np.arange(len(group)) if rows is None else np.flatnonzero(rows)
    keep = np.zeros(len(group), dtype=bool)
    keep[candidates[np.unique(group[candidates], return_index=True)[1]]] = True
    find_key(replace(draft, table=draft.table.where(keep)))
    draft.take_named("panelist")  # It may be blank on just those rows, and is then refused.
