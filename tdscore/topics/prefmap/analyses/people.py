"""Whether the quantile patterns go with what is known of the consumers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, Result, analysis, listing, spoken, tested
from tdscore.stats.arrays import long_frame
from tdscore.stats.testing import corrected, correction
from tdscore.topics.consumers.analyses.groups import (
    largest_gap,
    membership_of,
    required_groups,
    share_gaps,
)
from tdscore.topics.prefmap.analyses.quantile_map import PreferenceMap
from tdscore.topics.prefmap.analyses.shares import TESTED, membership


@dataclass(frozen=True, eq=False)
class PatternPeople(Result):
    """`shares`: descriptor, group, pattern, n_consumers (in the group), share (of the group),
    share_of_others, se (of their gap), p, p_adjusted, differs.
    """

    shares: pd.DataFrame
    n_consumers: int


@analysis
def patterns_by_descriptor(
    result: PreferenceMap, descriptors: pd.DataFrame, alpha: float = 0.05
) -> PatternPeople:
    """Test, at `alpha`, which groups are more often discordant, diverging or converging.

    `result` is that of `preference_map`. `descriptors` has a row per consumer, as
    `study.information.table("consumer")` has.
    """
    groups = required_groups(descriptors.reindex(result.consumers["consumer"]))
    has_pattern = membership(result.consumers)
    shares = pd.concat(
        [_shares(name, own, has_pattern) for name, own in groups.items()], ignore_index=True
    )
    shares = corrected(shares, alpha)
    gaps = shares["share"] - shares["share_of_others"]
    # Of two groups, one being higher and the other lower is one finding.
    is_mirror = (shares.groupby("descriptor")["group"].transform("nunique") == 2) & (gaps < 0)
    effects = [
        Claim(
            f"pattern_people/{row.descriptor}/{row.group}/{row.pattern}",
            f"Where {spoken(row.descriptor)} is {row.group}, {row.share:.0%}",
            f"are {row.pattern}, against {row.share_of_others:.0%} elsewhere",
            "",
            row.p_adjusted,
            row.p,
        )
        for row in shares[~is_mirror].sort_values("p").itertuples()
    ]
    return PatternPeople(
        shares,
        len(has_pattern),
        outcome=tested(
            effects,
            alpha,
            sought="difference in quantile patterns between groups of people",
            test=f"Fisher's exact test by {listing(map(spoken, groups))}, {correction(True)}",
            limit=largest_gap(shares, alpha),
        ),
        method=(
            f"Each group's shares of {listing(TESTED)} consumers were compared with those of the "
            "other groups by Fisher's exact test, with Benjamini and Hochberg's correction "
            f"(α = {alpha:g}). Quantities were cut into thirds."
        ),
        notes=result.space.notes,
    )


def _shares(name: str, groups: pd.Categorical, has_pattern: np.ndarray) -> pd.DataFrame:
    member = membership_of(groups)
    counts, sizes = member @ has_pattern, member @ np.ones(has_pattern.shape, dtype=int)
    others, n_others = counts.sum(axis=0) - counts, sizes.sum(axis=0) - sizes
    values = {"n_consumers": sizes, **share_gaps(counts, sizes, others, n_others)}
    return long_frame(values, descriptor=[name], group=list(groups.categories), pattern=TESTED)
