"""Lift: how much more a product is liked by those who tick an attribute."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import CataTicks, Claim, FloatArray, LikingScores, Result, analysis, listing
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.consumers.analyses.cata_counts import real_ticks
from tdscore.topics.consumers.analyses.tables import (
    FEWEST_CONSUMERS,
    Estimate,
    adjusted_slope,
    liking_beside,
)


@dataclass(frozen=True, eq=False)
class CataLift(Result):
    """`lift`: attribute, n_ticked, lift, se, lower, upper, adjusted_lift, adjusted_se, p,
    p_adjusted, differs.

    The adjusted lift is within consumers and products. `p` is the larger of the two lifts'.
    """

    lift: pd.DataFrame
    n_consumers: int


@analysis
def cata_lift(cata: CataTicks, liking: LikingScores, alpha: float = 0.05) -> CataLift:
    """Give each attribute of `cata` the mean `liking` where it is ticked, minus where it is not.

    Generous people who tick a lot give any attribute a lift, and so does a well-liked product that
    happens to have it. So a claim, at the level `alpha`, needs the lift to hold without both.
    """
    products, ticks = real_ticks(cata)
    scores = liking_beside(cata, liking, products)
    rows = pd.DataFrame([_row(own, scores, alpha) for own in ticks.transpose(2, 0, 1)])
    rows.insert(0, "attribute", cata.attributes)
    rows["p_adjusted"] = benjamini_hochberg(rows["p"].to_numpy())
    rows["differs"] = rows["p_adjusted"] < alpha
    clear = rows[rows["differs"]].sort_values("lift", key=abs, ascending=False)
    return CataLift(
        rows,
        int(np.isfinite(scores).any(axis=1).sum()),
        finding=_finding(rows, clear),
        method=(
            "Lift is mean liking where an attribute was ticked minus where not, with standard "
            "errors clustered by consumer. A claim needed it to hold within consumers and products "
            f"too, with Benjamini and Hochberg's correction over the attributes (α = {alpha:g})."
        ),
        claims=tuple(
            Claim(
                f"cata_lift/{row['attribute']}",
                f"Liking is {abs(row['lift']):.1f} points "
                f"{'higher' if row['lift'] > 0 else 'lower'} where {row['attribute']} is ticked.",
                row["p_adjusted"],
            )
            for row in clear.to_dict("records")
        ),
    )


def _row(ticks: FloatArray, scores: FloatArray, alpha: float) -> dict[str, float]:
    both = np.isfinite(ticks) & np.isfinite(scores)
    ticked, unticked = np.where(both, ticks, 0), np.where(both, 1 - ticks, 0)
    lift = _plain_lift(ticked, unticked, np.nan_to_num(scores))
    adjusted = adjusted_slope(ticks, scores)
    lower, upper = lift.limits(alpha)
    return {
        "n_ticked": ticked.sum(),
        "lift": lift.value,
        "se": lift.se,
        "lower": lower,
        "upper": upper,
        "adjusted_lift": adjusted.value,
        "adjusted_se": adjusted.se,
        "p": np.max([lift.p, adjusted.p, 1 if lift.value * adjusted.value < 0 else 0]),
    }


def _plain_lift(ticked: FloatArray, unticked: FloatArray, scores: FloatArray) -> Estimate:
    if not ticked.any() or not unticked.any():
        return Estimate()
    ticked, unticked = ticked / ticked.sum(), unticked / unticked.sum()
    with_tick, without = (ticked * scores).sum(), (unticked * scores).sum()
    errors = (ticked * (scores - with_tick) - unticked * (scores - without)).sum(axis=1)
    weights = (ticked**2 + unticked**2).sum(axis=1)
    return Estimate.across_consumers(float(with_tick - without), errors, weights)


def _finding(rows: pd.DataFrame, clear: pd.DataFrame) -> str:
    tested = rows.dropna(subset="p")
    if tested.empty:
        return (
            f"This design cannot tell which ticks go with liking. That needs over "
            f"{FEWEST_CONSUMERS} consumers who tick an attribute where others do not."
        )
    if clear.empty:
        largest = tested[["lower", "upper"]].abs().max(axis=None)
        return (
            "No attribute was found to go with liking, allowing for product and consumer, though a "
            f"lift of up to {largest:.2f} points could be missed."
        )
    named = clear["attribute"] + clear["lift"].map(" ({:+.1f})".format)
    sides = {"higher": named[clear["lift"] > 0], "lower": named[clear["lift"] < 0]}
    return " ".join(
        f"Liking is {side} where consumers tick {listing(names, 3)}."
        for side, names in sides.items()
        if len(names)
    )
