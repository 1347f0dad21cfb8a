"""One attribute's curves, across products."""

from dataclasses import dataclass

import pandas as pd

from tdscore.data import Result, analysis, require, spoken
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.curves import RateCurves
from tdscore.topics.curves.analyses.wording import highest_and_lowest


@dataclass(frozen=True, eq=False)
class AttributeCurves(Result):
    """`rates`: product, time, rate, smoothed. `peaks`: product, n_trials, peak_rate, peak_time."""

    attribute: str
    rates: pd.DataFrame
    peaks: pd.DataFrame
    axis: TimeAxis
    measure: str


@analysis
def attribute_curves(curves: RateCurves, attribute: str) -> AttributeCurves:
    """Describe one `attribute` in every product of `curves`. Peaks are of the smoothed curves."""
    rates = curves.rates[curves.rates["attribute"] == attribute]
    require(len(rates), f"There is no attribute named {attribute}.")
    tops = rates.loc[rates.groupby("product", sort=False)["smoothed"].idxmax()]
    peaks = curves.limits[["product", "n_trials"]].assign(
        peak_rate=tops["smoothed"].to_numpy(),
        peak_time=tops["time"].where(tops["smoothed"] > 0).to_numpy(),
    )
    heights = 100 * peaks.set_index("product")["peak_rate"]
    return AttributeCurves(
        attribute,
        rates[["product", "time", "rate", "smoothed"]].reset_index(drop=True),
        peaks,
        curves.axis,
        curves.MEASURE,
        outcome=highest_and_lowest(f"The peak of {spoken(attribute)}", heights, 0, "%"),
        method=curves.method,
        notes=curves.trial_notes,
    )
