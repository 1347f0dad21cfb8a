"""How far each product's ticks lie from those of the consumers' Ideal product."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    CataTicks,
    Claim,
    DataError,
    Limit,
    Result,
    analysis,
    called,
    described,
    listing,
    require,
    tested,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.testing import corrected, correction, correction_over
from tdscore.topics.consumers.analyses.cata_counts import compare_ticks, ideal_of, real_ticks
from tdscore.topics.consumers.analyses.tables import by_consumer, mean_of


@dataclass(frozen=True, eq=False)
class IdealGaps(Result):
    """`gaps`: product, attribute, gap (its share of ticks minus the ideal's), se, p, p_adjusted,
    differs. `distances`: product, distance (the mean absolute gap); the nearest first.
    """

    gaps: pd.DataFrame
    distances: pd.DataFrame
    n_consumers: int


@analysis
def cata_ideal(cata: CataTicks, alpha: float = 0.05, *, correct: bool = True) -> IdealGaps:
    """Compare each product of `cata` with the same consumers' Ideal, at the level `alpha`."""
    ideal = ideal_of(cata)
    if ideal is None:
        raise DataError("This needs a product named Ideal. Rename yours on the Data page.")
    products, ticks = real_ticks(cata)
    wished = by_consumer(cata, cata.values)[:, [cata.products.index(ideal)]]
    differences = ticks - wished
    n = np.isfinite(differences).sum(axis=0)
    require(n.any(), "No consumer described both a product and the Ideal. Check their names.")
    gap = mean_of(differences, 0)[0]
    se = np.sqrt(ratio(np.nansum((differences - gap) ** 2, axis=0), n * (n - 1)))
    real = np.arange(len(products))
    p = compare_ticks(np.hstack([ticks, wished]), real, np.full_like(real, len(real)), False)
    values = {"gap": gap, "se": se, "p": np.where(n > 0, p, np.nan)}
    gaps = long_frame(values, product=products, attribute=cata.attributes)
    gaps = corrected(gaps, alpha, correct)
    distance = gaps["gap"].abs().groupby(gaps["product"], sort=False).mean().round(12)
    distance = distance.dropna().sort_values(kind="stable")
    effects = [
        Claim(
            f"cata_ideal/{row.product}/{row.attribute}",
            f"Against the ideal, {called('product', row.product)}",
            f"is ticked {'more' if row.gap > 0 else 'less'} for",
            row.attribute,
            row.p_adjusted,
            row.p,
            row.gap,
            unit="percentage points",
        )
        for row in gaps.sort_values("gap", key=abs, ascending=False).itertuples()
    ]
    nearest = (called("product", name) for name in distance.index[distance == distance.min()])
    largest = (gaps["gap"].abs() + stats.norm.ppf(1 - alpha / 2) * gaps["se"].fillna(1)).max()
    outcome = tested(
        effects,
        alpha,
        sought="difference from the ideal",
        test=f"Exact McNemar tests, {correction(correct)}",
        limit=Limit(largest, 1, "percentage points"),
    )
    if outcome.claims:
        closest = described(f"Nearest to the ideal, as observed, is {listing(nearest, 2)}.")
        outcome = closest.beside(outcome)
    return IdealGaps(
        gaps,
        distance.rename("distance").reset_index(),
        int(np.isfinite(differences).any(axis=(1, 2)).sum()),
        outcome=outcome,
        method=(
            "Each product's ticks were compared with the same consumers' ideal by exact McNemar "
            f"tests, {correction_over('them all', alpha, correct)}."
        ),
    )
