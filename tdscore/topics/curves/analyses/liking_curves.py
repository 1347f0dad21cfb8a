"""Mean liking over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, LikingTrials, Result, analysis, require_choice
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import TimeAxis, TimeMode, answered_only, tl_sums
from tdscore.topics.curves.analyses.smoothing import smooth
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest_and_lowest


@dataclass(frozen=True, eq=False)
class LikingCurves(Result):
    """`liking`: product, time, liking, smoothed, share_rated.

    `sizes`: product, n_trials, mean_liking; the mean is over the time that has a rating.
    """

    liking: pd.DataFrame
    sizes: pd.DataFrame
    axis: TimeAxis


@analysis
def liking_curves(
    tl: LikingTrials,
    time: TimeMode = "normalized",
    n_intervals: int = 100,
    *,
    products: Sequence[str] | None = None,
    unrated: Literal["missing", "zero"] = "missing",
    smoothing: float = 0.0,
) -> LikingCurves:
    """Return mean liking over time, among those who have rated or with the others as 0.

    `tl` holds the temporal liking. `time` is "normalized", "seconds" or "from_first_click". Time is
    cut into `n_intervals`. `products` limits it to those named. `unrated` is "missing" or "zero",
    for the time before a first rating. `smoothing` sets how much the `smoothed` column is smoothed;
    0 is not at all.
    """
    require_choice("unrated", unrated, ("missing", "zero"))
    answered_only(tl)
    axis = TimeAxis.of(tl, time, n_intervals)
    tl, notes = usable(tl.by_sample(), products)
    product = pd.Index(tl.products).get_indexer(tl.trials["product"])
    scores, rated = tl_sums(tl, axis, product)
    n_trials = np.bincount(product)[:, None]
    raters = rated if unrated == "missing" else np.broadcast_to(n_trials, rated.shape)

    def among_raters(total: FloatArray, n: np.ndarray) -> FloatArray:
        means: FloatArray = np.full_like(total, np.nan)
        np.divide(total, n, out=means, where=raters > 0)
        return means

    liking = among_raters(scores, raters)
    smoothed = among_raters(smooth(scores, smoothing), smooth(raters.astype(float), smoothing))
    means = pd.Series(scores.sum(axis=1) / rated.sum(axis=1), tl.products)
    columns = {"liking": liking, "smoothed": smoothed, "share_rated": rated / n_trials}
    who = (
        "the trials that have a rating by then"
        if unrated == "missing"
        else "all trials, with 0 before the first rating"
    )
    return LikingCurves(
        long_frame(columns, product=tl.products, time=axis.starts),
        pd.DataFrame(
            {"product": tl.products, "n_trials": n_trials[:, 0], "mean_liking": means.to_numpy()}
        ),
        axis,
        outcome=highest_and_lowest("Mean liking over the tasting", means, 1),
        method=f"Liking is averaged in {n_intervals} intervals of {axis.label}, over {who}.",
        notes=tuple(notes),
    )
