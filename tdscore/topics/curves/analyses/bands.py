"""When each attribute is above the significance line."""

from dataclasses import dataclass

import pandas as pd

from tdscore.data import Note, Result, analysis, called, in_order, listing
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.curves import DominanceCurves
from tdscore.topics.curves.analyses.wording import highest


@dataclass(frozen=True, eq=False)
class DominanceBands(Result):
    """`bands`: product, attribute, start, stop, peak_rate, peak_time.

    `limits`: product, n_trials, n_panelists, chance, significance.
    """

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


@analysis
def dominance_bands(curves: DominanceCurves) -> DominanceBands:
    """Return the spans in which an unsmoothed rate exceeds its significance line.

    `curves` is from `dominance_curves`.
    """
    rates = curves.rates.merge(curves.limits[["product", "significance"]])
    above = rates[rates["rate"] > rates["significance"]]
    bands = spans(above, ["product", "attribute"], "rate", curves.axis)
    bands = bands.rename(columns={"peak": "peak_rate"})
    chance = Note(
        "The line holds for one attribute at one moment, so short bands also arise by chance. "
        "Bands describe each product; Differences and Durations test whether products differ."
    )
    return DominanceBands(
        bands,
        curves.limits,
        curves.axis,
        finding=_finding(bands, in_order(rates["attribute"].unique()), curves.axis),
        method=f"{curves.method} A band is a span in which the unsmoothed rate is over that line.",
        notes=(*curves.notes, chance),
    )


def _finding(bands: pd.DataFrame, attributes: list[str], axis: TimeAxis) -> str:
    if bands.empty:
        return "No curve rises above the significance line."
    longest = [
        f"{band.attribute} in {called('product', band.product)}, "
        f"{axis.phrase(band.start, band.stop)}"
        for band in bands.loc[highest(bands["stop"] - bands["start"], 6)].itertuples()
    ]
    finding = f"The longest band is {longest[0]}."
    if len(longest) > 1:
        finding = f"{len(longest):,} bands tie for the longest. One is {longest[0]}."
    banded = set(bands["attribute"])
    if never := [name for name in attributes if name not in banded]:
        finding += f" Never above the line: {listing(never)}."
    return finding
