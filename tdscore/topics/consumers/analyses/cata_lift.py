"""Lift: how much more a product is liked by those who tick an attribute."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    CataTicks,
    Claim,
    FloatArray,
    LikingScores,
    Limit,
    Outcome,
    Result,
    analysis,
    tested,
)
from tdscore.stats.testing import corrected, correction, correction_over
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
def cata_lift(
    cata: CataTicks, liking: LikingScores, alpha: float = 0.05, *, correct: bool = True
) -> CataLift:
    """Give each attribute of `cata` the mean `liking` where it is ticked, minus where it is not.

    Generous people who tick a lot give any attribute a lift, and so does a well-liked product that
    happens to have it. So a claim, at the level `alpha`, needs the lift to hold without both.
    """
    products, ticks = real_ticks(cata)
    scores = liking_beside(cata, liking, products)
    rows = pd.DataFrame([_row(own, scores, alpha) for own in ticks.transpose(2, 0, 1)])
    rows.insert(0, "attribute", cata.attributes)
    rows = corrected(rows, alpha, correct)
    return CataLift(
        rows,
        int(np.isfinite(scores).any(axis=1).sum()),
        outcome=_outcome(rows, alpha, correct, liking.ratings["score"]),
        method=(
            "Lift is mean liking where an attribute was ticked minus where not, with standard "
            "errors clustered by consumer. A claim needed it to hold within consumers and products "
            f"too, {correction_over('the attributes', alpha, correct)}."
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


def _outcome(rows: pd.DataFrame, alpha: float, correct: bool, scores: pd.Series) -> Outcome:
    rows = rows.dropna(subset="p").sort_values("lift", key=abs, ascending=False)
    effects = [
        Claim(
            f"cata_lift/{row.attribute}",
            "Liking",
            f"is {'higher' if row.lift > 0 else 'lower'} with a tick for",
            row.attribute,
            row.p_adjusted,
            row.p,
            row.lift,
            row.lower,
            row.upper,
        )
        for row in rows.itertuples()
    ]
    return tested(
        effects,
        alpha,
        sought="link between a CATA term and liking",
        test=f"Penalty-lift analysis, also within products and consumers, {correction(correct)}",
        needs=f"over {FEWEST_CONSUMERS} consumers who tick a term where others do not",
        limit=Limit.of_scores(rows[["lower", "upper"]].abs().max().max(), scores, "lift"),
    )
