"""Whether the quantile patterns go with what is known of the consumers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, Result, analysis, listing, require
from tdscore.stats.fisher import doubled_tail_p
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.consumers.analyses.descriptors import as_groups
from tdscore.topics.consumers.analyses.tables import FEWEST_CONSUMERS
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
    groups = as_groups(descriptors.reindex(result.consumers["consumer"]))
    require(
        groups,
        f"This needs a descriptor with two groups of {FEWEST_CONSUMERS} mapped consumers or more. "
        "Add one on the Data page.",
    )
    has_pattern = membership(result.consumers)
    shares = pd.concat(
        [_shares(name, own, has_pattern) for name, own in groups.items()], ignore_index=True
    )
    shares["p_adjusted"] = benjamini_hochberg(shares["p"].to_numpy())
    shares["differs"] = shares["p_adjusted"] < alpha
    gaps = shares["share"] - shares["share_of_others"]
    # Of two groups, one being higher and the other lower is one finding.
    is_mirror = (shares.groupby("descriptor")["group"].transform("nunique") == 2) & (gaps < 0)
    claims = tuple(
        Claim(
            f"pattern_people/{row.descriptor}/{row.group}/{row.pattern}",
            f"Where {row.descriptor} is {row.group}, {row.share:.0%} of consumers are "
            f"{row.pattern}, against {row.share_of_others:.0%} of the others.",
            row.p_adjusted,
        )
        for row in shares[shares["differs"] & ~is_mirror].sort_values("p").itertuples()
    )
    largest = (gaps.abs() + special.ndtri(1 - alpha / 2) * shares["se"]).clip(upper=1).max()
    nothing = (
        f"The groups by {listing(groups, 3)} were not found to differ in how many are discordant, "
        "diverging or converging, though a gap of up to "
        f"{100 * largest:.0f} percentage points could be missed."
    )
    return PatternPeople(
        shares,
        len(has_pattern),
        finding=" ".join(claim.sentence for claim in claims[:2]) or nothing,
        method=(
            f"Each group's shares of {listing(TESTED)} consumers were compared with those of the "
            "other groups by Fisher's exact test, with Benjamini and Hochberg's correction "
            f"(α = {alpha:g}). Quantities were cut into thirds."
        ),
        notes=result.space.notes,
        claims=claims,
    )


def _shares(name: str, groups: pd.Categorical, has_pattern: np.ndarray) -> pd.DataFrame:
    member = np.equal.outer(np.arange(len(groups.categories)), groups.codes).astype(int)
    counts, sizes = member @ has_pattern, member @ np.ones(has_pattern.shape, dtype=int)
    others, n_others = counts.sum(axis=0) - counts, sizes.sum(axis=0) - sizes
    pooled = counts.sum(axis=0) / sizes.sum(axis=0)
    values = {
        "n_consumers": sizes,
        "share": counts / sizes,
        "share_of_others": others / n_others,
        "se": np.sqrt(pooled * (1 - pooled) * (1 / sizes + 1 / n_others)),
        "p": doubled_tail_p(counts, sizes, others, n_others),
    }
    return long_frame(values, descriptor=[name], group=list(groups.categories), pattern=TESTED)
