"""When each attribute stands out in a product."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Note,
    Outcome,
    Result,
    analysis,
    called,
    described,
    listing,
    require,
    spoken,
)
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.curves import CitationCurves, RateCurves
from tdscore.topics.curves.analyses.wording import highest


@dataclass(frozen=True, eq=False)
class DominanceBands(Result):
    """`bands`: product, attribute, start, stop, peak_rate, peak_time.

    For TCATA, direction ("higher" or "lower") and peak_gap stand in place of peak_rate.
    `limits` are the curves'. `meaning` says what a band is, after the words "a span".
    """

    bands: pd.DataFrame
    limits: pd.DataFrame
    axis: TimeAxis
    attributes: list[str]
    meaning: str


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
def dominance_bands(curves: RateCurves) -> DominanceBands:
    """Return the spans in which an unsmoothed rate is significant, taken alone.

    With `curves` from `dominance_curves`, that is above the significance line. From
    `citation_curves`, it is higher or lower than the other products' rate.
    """
    attributes, by = list(curves.rates["attribute"].unique()), ["product", "attribute"]
    if isinstance(curves, CitationCurves):
        require(curves.rates["p"].notna().any(), "Bands of TCATA need a second product.")
        marked = curves.rates[curves.rates["significant"]]
        gap = marked["rate"] - marked["rest_rate"]
        marked = marked.assign(direction=np.where(gap > 0, "higher", "lower"), gap=gap.abs())
        bands = spans(marked, [*by, "direction"], "gap", curves.axis)
        bands = bands.rename(columns={"peak": "peak_gap"})
        meaning = "in which the product differs from the others"
        outcome = _against_the_others(bands, curves.axis)
    else:
        rates = curves.rates.merge(curves.limits[["product", "significance"]])
        bands = spans(rates[rates["rate"] > rates["significance"]], by, "rate", curves.axis)
        bands = bands.rename(columns={"peak": "peak_rate"})
        meaning = "above the significance line"
        outcome = _above_the_line(bands, attributes, curves.axis)
    chance = Note("Each moment is tested alone, so short bands also arise by chance.")
    return DominanceBands(
        bands,
        curves.limits,
        curves.axis,
        attributes,
        meaning,
        outcome=outcome,
        method=f"{curves.method} A band is a span {meaning}, before smoothing.",
        notes=(*curves.notes, chance),
    )


def _longest(bands: pd.DataFrame, what: pd.Series, axis: TimeAxis, *details: str) -> Outcome:
    first, *tied = bands.loc[highest(bands["stop"] - bands["start"], 6)].itertuples()
    which = f"{what[first.Index]} in {called('product', first.product)}"
    return described(
        f"{len(tied) + 1:,} bands tie for the longest, such as {which}."
        if tied
        else f"The longest band is {which}.",
        f"It runs {axis.phrase(first.start, first.stop)}.",
        *details,
        method="Each moment is taken alone",
    )


def _above_the_line(bands: pd.DataFrame, attributes: list[str], axis: TimeAxis) -> Outcome:
    if bands.empty:
        return described("No curve rises above the significance line.")
    banded = set(bands["attribute"])
    never = listing(spoken(name) for name in attributes if name not in banded)
    what = bands["attribute"].map(spoken)
    return _longest(bands, what, axis, never and f"Never above the line: {never}.")


def _against_the_others(bands: pd.DataFrame, axis: TimeAxis) -> Outcome:
    if bands.empty:
        return described("At no moment does a product stand out from the others.")
    more = bands["direction"].map({"higher": "more ", "lower": "less "})
    what = more + bands["attribute"].map(spoken)
    return _longest(bands, what, axis, "Bands set a product against the others.")
