"""When each attribute is significantly dominant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Result, called, listing
from tdscore.temporal.curves import DominanceCurves
from tdscore.temporal.grid import TimeAxis


@dataclass(frozen=True, eq=False)
class DominanceBands(Result):
    """`bands`: product, attribute, start, stop, peak_rate, peak_time."""

    bands: pd.DataFrame
    limits: pd.DataFrame
    axis: TimeAxis


def spans(marked: pd.DataFrame, by: list[str], size: str, axis: TimeAxis) -> pd.DataFrame:
    """Join the neighbouring intervals of each line into spans, with the peak of column `size`."""
    step = marked.groupby(by, sort=False)["time"].diff()
    runs = marked.groupby((~(step < 1.5 * axis.width)).cumsum())
    peaks = marked.loc[runs[size].idxmax()]
    return (
        peaks[by]
        .reset_index(drop=True)
        .assign(
            start=runs["time"].min().to_numpy(),
            stop=runs["time"].max().to_numpy() + axis.width,
            peak=peaks[size].to_numpy(),
            peak_time=peaks["time"].to_numpy(),
        )
    )


def dominance_bands(curves: DominanceCurves) -> DominanceBands:
    """Return the spans in which an unsmoothed rate exceeds its significance line."""
    rates = curves.rates.merge(curves.limits[["product", "significance"]])
    above = rates[rates["rate"] > rates["significance"]]
    bands = spans(above, ["product", "attribute"], "rate", curves.axis)
    bands = bands.rename(columns={"peak": "peak_rate"})
    finding = "No attribute is significantly dominant at any time."
    if len(bands):
        longest = bands.iloc[int(np.argmax(bands["stop"] - bands["start"]))]
        finding = (
            f"The longest dominance is {longest['attribute']} in "
            f"{called('product', longest['product'])}, "
            f"{curves.axis.phrase(longest['start'], longest['stop'])}."
        )
        if never := sorted(set(rates["attribute"]) - set(bands["attribute"])):
            finding += f" Never significant: {listing(never)}."
    return DominanceBands(
        bands,
        curves.limits,
        curves.axis,
        finding=finding,
        method=f"{curves.method} A band is a span in which the unsmoothed rate is over that line.",
        settings=curves.settings,
        notes=curves.notes,
    )
