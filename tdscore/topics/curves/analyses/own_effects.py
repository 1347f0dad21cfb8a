"""Each attribute's effect on liking with the others held fixed, so that none mirrors another."""

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import AttributeTrials, BoolArray, FloatArray, IntArray
from tdscore.stats.grid import TimeAxis, dominance_sums
from tdscore.topics.curves.analyses.time_course import without_level_and_course

_AXIS = TimeAxis("normalized", 25)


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

    `pair` is each trial's row of `departures` and `rated`, which are from `tl_departures`. The
    error is the jackknife's over each row's `unit`, on `df` degrees of freedom.

    In TDS one attribute's time is another's absence, so an effect is measured from the middle one
    of those that `is_cited` marks. In TCATA it is measured from not being ticked.
    """
    liking, weight = (
        fine.reshape(len(fine), _AXIS.n_intervals, -1).sum(axis=2) for fine in (departures, rated)
    )
    shares = dominance_sums(data, _AXIS, pair) / np.bincount(pair)[:, None, None]
    weighted = without_level_and_course(shares.transpose(1, 0, 2) * weight, weight)
    plain = np.divide(weighted, weight, out=np.zeros_like(weighted), where=weight > 1e-9)
    n_attributes = len(data.attributes)
    grams = np.zeros((unit.max() + 1, n_attributes, n_attributes))
    moments = np.zeros((len(grams), n_attributes))
    np.add.at(grams, unit, plain.transpose(1, 0, 2) @ weighted.transpose(1, 2, 0))
    np.add.at(moments, unit, np.einsum("apt,pt->pa", plain, liking))

    def solved(gram: FloatArray, moment: FloatArray) -> FloatArray:
        ridge = 1e-9 * weight.sum() * np.eye(n_attributes)
        return np.linalg.solve(gram + ridge, moment[..., None])[..., 0]

    effects = solved(grams.sum(axis=0), moments.sum(axis=0))
    left_out = solved(grams.sum(axis=0) - grams, moments.sum(axis=0) - moments)
    if not data.ALLOWS_OVERLAP and is_cited.any():
        ranked = np.flatnonzero(is_cited)[np.argsort(effects[is_cited])]
        middle = ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]]
        effects = effects - effects[middle].mean()
        left_out = left_out - left_out[:, middle].mean(axis=1, keepdims=True)
    error = np.sqrt((len(grams) - 1) * left_out.var(axis=0)).clip(min=1e-6)
    p = 2 * special.stdtr(df, -np.abs(effects) / error)
    return pd.DataFrame({"effect": effects, "p": p}, data.attributes)
