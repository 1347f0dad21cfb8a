"""Consumers put in groups by their descriptors, and shares compared between groups."""

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import FloatArray, IntArray, Limit, require
from tdscore.data.names import in_order
from tdscore.stats.arrays import ratio
from tdscore.stats.factors import as_factor
from tdscore.stats.fisher import doubled_tail_p
from tdscore.topics.consumers.analyses.tables import FEWEST_CONSUMERS

_MOST_GROUPS = 12


def as_groups(descriptors: pd.DataFrame) -> dict[str, pd.Categorical]:
    """Cut quantities into thirds, drop small groups, and keep the descriptors with several left."""
    grouped = {}
    for name, text in descriptors.items():
        values = as_factor(text)
        if pd.api.types.is_float_dtype(values):
            values = _thirds(values)
        sizes = values.value_counts()
        kept = in_order(sizes.index[sizes >= FEWEST_CONSUMERS])
        if 1 < len(kept) <= _MOST_GROUPS:
            grouped[str(name)] = pd.Categorical(values.where(values.isin(kept)), kept)
    return grouped


def _thirds(values: pd.Series) -> pd.Series:
    """Label values by thirds. Equal ones stay together, in the third of their middle rank."""
    third = np.ceil(3 * values.rank(pct=True))
    labels = {
        number: "–".join(f"{end:g}" for end in sorted({own.min(), own.max()}))
        for number, own in values.groupby(third)
    }
    return third.map(labels)


def required_groups(descriptors: pd.DataFrame) -> dict[str, pd.Categorical]:
    """Return `as_groups`, and refuse if there are none."""
    groups = as_groups(descriptors)
    require(
        groups,
        f"This needs a consumer descriptor with two groups of {FEWEST_CONSUMERS} consumers or "
        "more. Add one on the Data page.",
    )
    return groups


def membership_of(groups: pd.Categorical) -> IntArray:
    """Return (groups, consumers), with 1 for a member."""
    return np.equal.outer(np.arange(len(groups.categories)), groups.codes).astype(int)


def share_gaps(
    counts: np.ndarray, sizes: np.ndarray, others: np.ndarray, n_others: np.ndarray
) -> dict[str, FloatArray]:
    """Return the columns share, share_of_others, se (of their gap) and p (Fisher's)."""
    pooled = ratio(counts + others, sizes + n_others)
    return {
        "share": ratio(counts, sizes),
        "share_of_others": ratio(others, n_others),
        "se": np.sqrt(pooled * (1 - pooled) * ratio(sizes + n_others, sizes * n_others)),
        "p": doubled_tail_p(counts, sizes, others, n_others),
    }


def largest_gap(shares: pd.DataFrame, alpha: float) -> Limit:
    """Return the largest confidence limit in a table of `share_gaps`."""
    gaps = (shares["share"] - shares["share_of_others"]).abs()
    return Limit(
        (gaps + stats.norm.ppf(1 - alpha / 2) * shares["se"]).max(), 1, "percentage points"
    )
