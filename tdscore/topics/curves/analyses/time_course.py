"""Each attribute's own effect on liking, once its level and common course over time are out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import AttributeTrials, BoolArray, FloatArray, IntArray, LikingTrials, codes_of
from tdscore.stats.grid import TimeAxis, dominance_sums, event_positions, in_blocks, tl_sums

_DEGREE = 2
_AXIS = TimeAxis("normalized", 25)


def tl_departures(
    tl: LikingTrials, axis: TimeAxis, group: IntArray, n_values: int, *, own_slopes: bool = False
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Yield each group's summed departures from the usual liking, and its trials with a rating.

    Both are (groups, intervals), in the blocks that `in_blocks` cuts for `n_values`. The usual is
    each trial's level plus one shared value for each interval, fitted together by least squares
    over the time that has a rating. Fitted one after the other, a late first rating would pass for
    a low level. With `own_slopes`, each product's own steady rise or fall is taken out too.
    """
    blocks = list(in_blocks(_without_drift(tl, own_slopes), group, n_values))

    def by_trial(part: LikingTrials) -> tuple[FloatArray, FloatArray]:
        return tl_sums(part, axis, np.arange(len(part)))

    course = shared_course(by_trial(part) for _, part, _ in blocks)
    for _, part, own_group in blocks:
        scores, rated = by_trial(part)
        departures = without_level_and_course(scores, rated, course)
        yield (
            pd.DataFrame(departures).groupby(own_group).sum().to_numpy(),
            pd.DataFrame(rated).groupby(own_group).sum().to_numpy(),
        )


def shared_course(blocks: Iterable[tuple[FloatArray, FloatArray]]) -> FloatArray:
    """Fit each interval's shared value, beside each row's level, to blocks of sums and weights.

    A weight is (rows, intervals), and so are the last axes of its weighted sums.
    """
    information, totals = np.zeros(()), np.zeros(())
    for sums, weight in blocks:
        shares = weight / weight.sum(axis=1, keepdims=True)
        information = information + np.diag(weight.sum(axis=0)) - weight.T @ shares
        totals = totals + sums.sum(axis=-2) - sums.sum(axis=-1) @ shares
    return np.linalg.lstsq(information, totals.T, rcond=1e-10)[0].T


def without_level_and_course(
    sums: FloatArray, weight: FloatArray, course: FloatArray
) -> FloatArray:
    """Take each row's level and the `shared_course` out of one block's sums."""
    shares = weight / weight.sum(axis=1, keepdims=True)
    rest = sums - weight * course[..., None, :]
    return rest - shares * rest.sum(axis=-1, keepdims=True)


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


def coarse(sums: FloatArray) -> FloatArray:
    """Pool sums of (rows, intervals) into the few intervals that the regression takes."""
    return sums.reshape(len(sums), _AXIS.n_intervals, -1).sum(axis=2)


def from_the_middle(
    effects: FloatArray, refits: FloatArray, is_cited: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Measure `effects` and their `refits` (refits, attributes) from the middle cited attribute."""
    ranked = np.flatnonzero(is_cited)[np.argsort(effects[is_cited])]
    middle = ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]]
    return effects - effects[middle].mean(), refits - refits[:, middle].mean(axis=1, keepdims=True)


def own_effects(
    data: AttributeTrials,
    pair: IntArray,
    departures: FloatArray,
    rated: FloatArray,
    unit: IntArray,
    df: int,
    is_cited: BoolArray,
) -> pd.DataFrame:
    """Regress liking on all attributes at once. Returns `effect` and `p`, by attribute.

    `pair` is each trial's row of `departures` and `rated`, which are `tl_departures` made `coarse`.
    The error is the jackknife's over each row's `unit`, on `df` degrees of freedom.

    In TDS one attribute's time is another's absence, so an effect is measured from the middle one
    of those that `is_cited` marks. In TCATA it is measured from not being ticked.
    """
    n_attributes = len(data.attributes)
    blocks = list(in_blocks(data, pair, 4 * n_attributes * _AXIS.n_intervals))

    def weighted_shares() -> Iterator[tuple[FloatArray, FloatArray]]:
        for rows, part, own_pair in blocks:
            shares = dominance_sums(part, _AXIS, own_pair) / np.bincount(own_pair)[:, None, None]
            yield shares.transpose(1, 0, 2) * rated[rows], rated[rows]

    course = shared_course(weighted_shares())
    grams = np.zeros((unit.max() + 1, n_attributes, n_attributes))
    moments = np.zeros((len(grams), n_attributes))
    for (rows, _, _), (sums, weight) in zip(blocks, weighted_shares(), strict=True):
        weighted = without_level_and_course(sums, weight, course)
        plain = np.divide(weighted, weight, out=np.zeros_like(weighted), where=weight > 1e-9)
        np.add.at(grams, unit[rows], plain.transpose(1, 0, 2) @ weighted.transpose(1, 2, 0))
        np.add.at(moments, unit[rows], np.einsum("apt,pt->pa", plain, departures[rows]))

    baseline = None if data.ALLOWS_OVERLAP else is_cited
    effects, error = jackknifed(grams, moments, rated.sum(), baseline)
    p = 2 * stats.t.sf(np.abs(effects) / error, df)
    return pd.DataFrame({"effect": effects, "p": p}, data.attributes)


def jackknifed(
    grams: FloatArray, moments: FloatArray, weight: float, may_be_middle: BoolArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """Return a regression's effects, and their errors when each unit is left out in turn.

    `grams` and `moments` are each unit's sums of products, and `weight` is that of all the data.
    With `may_be_middle`, effects are measured from the middle one of the attributes that it marks.
    """

    def solved(gram: FloatArray, moment: FloatArray) -> FloatArray:
        ridge = 1e-9 * weight * np.eye(moments.shape[1])
        return np.linalg.solve(gram + ridge, moment[..., None])[..., 0]

    effects = solved(grams.sum(axis=0), moments.sum(axis=0))
    left_out = solved(grams.sum(axis=0) - grams, moments.sum(axis=0) - moments)
    if may_be_middle is not None and may_be_middle.any():
        effects, left_out = from_the_middle(effects, left_out, may_be_middle)
    return effects, np.sqrt((len(grams) - 1) * left_out.var(axis=0)).clip(min=1e-6)
