"""Liking without its level in each tasting, or the course over time that all tastings share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, LikingTrials, codes_of
from tdscore.stats.grid import TimeAxis, event_positions, tl_sums

_DEGREE = 2


def tl_departures(
    tl: LikingTrials, axis: TimeAxis, group: IntArray, *, own_slopes: bool = False
) -> tuple[FloatArray, FloatArray]:
    """Return each group's summed departures from the usual liking, and its trials with a rating.

    Both are (groups, intervals). The usual is each trial's level plus one shared value for each
    interval, fitted together by least squares over the time that has a rating. Fitted one after
    the other, a late first rating would pass for a low level. With `own_slopes`, each product's
    own steady rise or fall is taken out too.
    """
    scores, rated = tl_sums(_without_drift(tl, own_slopes), axis, np.arange(len(tl)))
    departures = without_level_and_course(scores, rated)
    return (
        pd.DataFrame(departures).groupby(group).sum().to_numpy(),
        pd.DataFrame(rated).groupby(group).sum().to_numpy(),
    )


def without_level_and_course(sums: FloatArray, weight: FloatArray) -> FloatArray:
    """Take each row's level and each interval's shared value out of weighted sums.

    `weight` is (rows, intervals), and so are the last axes of `sums`.
    """
    shares = weight / weight.sum(axis=1, keepdims=True)
    centred = sums - shares * sums.sum(axis=-1, keepdims=True)
    information = np.diag(weight.sum(axis=0)) - weight.T @ shares
    course = np.linalg.lstsq(information, centred.sum(axis=-2).T, rcond=1e-10)[0].T
    return centred - weight * (course[..., None, :] - (course @ shares.T)[..., None])


def _without_drift(tl: LikingTrials, own_slopes: bool) -> LikingTrials:
    """Take out the trend in when each rating was given, from the start and from the first rating.

    A rating stands until the next, and liking may fade from a first click that differs by
    product. A course by interval follows neither, and would leave early attributes a bonus.
    """
    start, stop = event_positions(tl, TimeAxis("normalized", 1))
    since_first, _ = event_positions(tl, TimeAxis("from_first_click", 1))
    trends = [clock**power for clock in (start, since_first) for power in range(1, _DEGREE + 1)]
    columns, weight = np.column_stack([tl.events["score"], *trends]), (stop - start)[:, None]
    trial = tl.events["trial"].to_numpy()
    totals = pd.DataFrame(np.hstack([weight, weight * columns])).groupby(trial).transform("sum")
    trial_weight, trial_sums = np.hsplit(totals.to_numpy(), [1])
    within = columns - trial_sums / trial_weight
    if own_slopes:
        elapsed, product = within[:, [1]], codes_of(tl.trials["product"], tl.products)[trial]
        moments = pd.DataFrame(weight * elapsed * within).groupby(product).sum().to_numpy()
        within = within - elapsed * (moments / moments[:, [1]].clip(min=1e-12))[product]
    scores, trends_within = np.hsplit(within, [1])
    root = np.sqrt(weight)
    slopes = np.linalg.lstsq(root * trends_within.round(12), root * scores, rcond=1e-8)[0]
    return replace(tl, events=tl.events.assign(score=(scores - trends_within @ slopes).ravel()))
