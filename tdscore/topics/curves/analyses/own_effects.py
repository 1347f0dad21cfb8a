"""Each attribute's effect on liking with the others held fixed, so that none mirrors another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import AttributeTrials, BoolArray, FloatArray, IntArray
from tdscore.stats.grid import TimeAxis, dominance_sums, in_blocks
from tdscore.topics.curves.analyses.time_course import shared_course, without_level_and_course

_AXIS = TimeAxis("normalized", 25)


def coarse(sums: FloatArray) -> FloatArray:
    """Pool sums of (rows, intervals) into the few intervals that the regression takes."""
    return sums.reshape(len(sums), _AXIS.n_intervals, -1).sum(axis=2)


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

    def solved(gram: FloatArray, moment: FloatArray) -> FloatArray:
        ridge = 1e-9 * rated.sum() * np.eye(n_attributes)
        return np.linalg.solve(gram + ridge, moment[..., None])[..., 0]

    effects = solved(grams.sum(axis=0), moments.sum(axis=0))
    left_out = solved(grams.sum(axis=0) - grams, moments.sum(axis=0) - moments)
    if not data.ALLOWS_OVERLAP and is_cited.any():
        ranked = np.flatnonzero(is_cited)[np.argsort(effects[is_cited])]
        middle = ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]]
        effects = effects - effects[middle].mean()
        left_out = left_out - left_out[:, middle].mean(axis=1, keepdims=True)
    error = np.sqrt((len(grams) - 1) * left_out.var(axis=0)).clip(min=1e-6)
    p = 2 * stats.t.sf(np.abs(effects) / error, df)
    return pd.DataFrame({"effect": effects, "p": p}, data.attributes)
