"""Who is in each segment, by the consumers' descriptors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, Result, analysis, count, listing, spoken, tested
from tdscore.stats.arrays import long_frame
from tdscore.stats.testing import corrected, correction
from tdscore.topics.consumers.analyses.groups import (
    largest_gap,
    membership_of,
    required_groups,
    share_gaps,
)
from tdscore.topics.consumers.analyses.segments import Segments


@dataclass(frozen=True, eq=False)
class SegmentPeople(Result):
    """`shares`: descriptor, group, segment, n, share (of the segment), share_of_others, se (of
    their gap), p, p_adjusted, differs.
    """

    shares: pd.DataFrame
    n_consumers: int


@analysis
def describe_segments(
    segments: Segments, descriptors: pd.DataFrame, alpha: float = 0.05
) -> SegmentPeople:
    """Test which groups of `descriptors` are over-represented in each of the `segments`.

    Claims are made at the level `alpha`.
    """
    groups = required_groups(descriptors.reindex(segments.consumers["consumer"]))
    segment = segments.consumers["segment"].to_numpy()
    shares = pd.concat(
        [_shares(name, own, segment) for name, own in groups.items()], ignore_index=True
    )
    shares = corrected(shares, alpha)
    effects = [
        Claim(
            f"segment_people/{row.descriptor}/{row.group}/{row.segment}",
            spoken(row.descriptor),
            f"is {row.group} for {row.share:.0%} of segment {row.segment}, against "
            f"{row.share_of_others:.0%} elsewhere",
            "",
            row.p_adjusted,
            row.p,
        )
        for row in shares.sort_values(["p", "share"], ascending=[True, False]).itertuples()
    ]
    return SegmentPeople(
        shares,
        len(segment),
        outcome=tested(
            effects,
            alpha,
            sought="difference in who belongs to each segment",
            test=f"Fisher's exact test by {listing(map(spoken, groups))}, {correction(True)}",
            limit=largest_gap(shares, alpha),
            caution="" if segments.is_distinct else "The segments themselves are not distinct.",
        ),
        method=(
            "Each group's share of each segment was compared with its share of the others by "
            f"Fisher's exact test, over {count(len(groups), 'descriptor')}, with Benjamini and "
            f"Hochberg's correction (α = {alpha:g})."
        ),
    )


def _shares(name: str, groups: pd.Categorical, segment: np.ndarray) -> pd.DataFrame:
    numbers = np.unique(segment)
    counts = membership_of(groups) @ np.equal.outer(segment, numbers)
    others, sizes = counts.sum(axis=1, keepdims=True) - counts, counts.sum(axis=0)
    values = {"n": counts, **share_gaps(counts, sizes, others, sizes.sum() - sizes)}
    return long_frame(values, descriptor=[name], group=list(groups.categories), segment=numbers)
