"""Is the sample that is served first scored differently?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    SIZE,
    Claim,
    LikingScores,
    Limit,
    Outcome,
    Result,
    analysis,
    require,
    tested,
)
from tdscore.topics.consumers.analyses.tables import Estimate, adjusted_slope, residuals


@dataclass(frozen=True, eq=False)
class FirstPosition(Result):
    """`test`: effect (first minus later), se, lower, upper, p.

    `positions`: position, n, difference (from what product and consumer would give), se.
    """

    test: pd.DataFrame
    positions: pd.DataFrame
    n_consumers: int


def has_positions(liking: LikingScores) -> bool:
    return liking.ratings["position"].nunique() > 1


@analysis
def first_position_effect(liking: LikingScores, alpha: float = 0.05) -> FirstPosition:
    """Test first against later scores of `liking`, within products and consumers, at `alpha`."""
    require(
        has_positions(liking),
        "This needs each score's place in the serving order. Import the file with that column "
        "marked as the serving order. Scores that are averaged over replicates have none.",
    )
    known = liking.ratings.dropna(subset="position")
    wide = known.pivot(index="consumer", columns="product", values=["score", "position"])
    scores, position = wide["score"].to_numpy(), wide["position"].to_numpy()
    effect = adjusted_slope(np.where(position == known["position"].min(), 1.0, 0.0), scores)
    left = pd.Series(residuals(scores).ravel()).groupby(position.ravel())
    positions = left.agg(n="count", difference="mean", se="sem").rename_axis("position")
    lower, upper = effect.limits(alpha)
    test = {"effect": effect.value, "se": effect.se, "lower": lower, "upper": upper, "p": effect.p}
    return FirstPosition(
        pd.DataFrame([test]),
        positions.reset_index(),
        len(wide),
        outcome=_outcome(effect, alpha, liking.ratings["score"]),
        method=(
            "Liking was regressed on being served first, allowing for product and consumer, with "
            f"standard errors clustered by consumer (α = {alpha:g})."
        ),
    )


def _outcome(effect: Estimate, alpha: float, scores: pd.Series) -> Outcome:
    direction = f"scores {SIZE} {'higher' if effect.value > 0 else 'lower'} when it is served first"
    limits = effect.limits(alpha)
    claim = Claim(
        "first_position/first", "A sample", direction, "", effect.p, effect.p, effect.value, *limits
    )
    fairness = "The product means are fair only if each came first about equally often."
    return tested(
        [claim],
        alpha,
        sought="effect of being served first",
        test="Regression within products and consumers",
        needs="an order that varies between consumers",
        limit=Limit.of_scores(np.abs(limits).max(), scores),
        caution=fairness if effect.p < alpha else "",
    )
