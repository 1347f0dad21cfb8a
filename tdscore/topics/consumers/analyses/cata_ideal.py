"""How far each product's ticks lie from those of the consumers' Ideal product."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import CataTicks, Claim, DataError, Result, analysis, called, listing, require
from tdscore.stats.frames import long_frame
from tdscore.stats.ratios import ratio
from tdscore.stats.testing import benjamini_hochberg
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
def cata_ideal(cata: CataTicks, alpha: float = 0.05) -> IdealGaps:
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
    gaps["p_adjusted"] = benjamini_hochberg(gaps["p"].to_numpy())
    gaps["differs"] = gaps["p_adjusted"] < alpha
    distance = gaps["gap"].abs().groupby(gaps["product"], sort=False).mean().round(12)
    distance = distance.dropna().sort_values(kind="stable")
    clear = gaps[gaps["differs"]].sort_values("gap", key=abs, ascending=False)
    claims = tuple(
        Claim(
            f"cata_ideal/{row['product']}/{row['attribute']}",
            f"{row['attribute']} is ticked {'more' if row['gap'] > 0 else 'less'} often for "
            f"{called('product', row['product'])} than for the ideal.",
            row["p_adjusted"],
        )
        for row in clear.to_dict("records")
    )
    nearest = (called("product", name) for name in distance.index[distance == distance.min()])
    largest = (gaps["gap"].abs() + special.ndtri(1 - alpha / 2) * gaps["se"].fillna(1)).max()
    finding = (
        f"No product was found to differ from the ideal, though a gap of up to "
        f"{100 * min(largest, 1):.0f} percentage points could be missed."
    )
    if claims:
        finding = (
            f"In these ticks, the nearest to the ideal is {listing(nearest, 3)}, at "
            f"{100 * distance.min():.0f} percentage points an attribute. The widest clear gap: "
            f"{claims[0].sentence}"
        )
    return IdealGaps(
        gaps,
        distance.rename("distance").reset_index(),
        int(np.isfinite(differences).any(axis=(1, 2)).sum()),
        finding=finding,
        method=(
            "Each product's ticks were compared with the same consumers' ideal by exact McNemar "
            f"tests, with Benjamini and Hochberg's correction over them all (α = {alpha:g})."
        ),
        claims=claims,
    )
