"""Scores on their scale: codes for "missing", and scales that run backwards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, require
from tdscore.readers.identities import Reading

_MISSING_CODES = (-9999, -999, -99, 99, 999, 9999)


def read_scores(reading: Reading, columns: Sequence[str]) -> FloatArray:
    """Return scores, without codes such as -99 that lie far off the scale of the others."""
    scores = reading.table.numbers(columns)
    is_code = np.isin(scores, _MISSING_CODES)
    others = scores[~is_code & ~np.isnan(scores)]
    if len(others) and is_code.any():
        off_scale = (np.abs(scores) > 5 * np.abs(others).max()) | (scores < 0) & (others.min() >= 0)
        is_code &= off_scale
        reading.repair("Codes such as -99 or 999, read as missing", np.nonzero(is_code)[0])
        scores[is_code] = np.nan
    return scores


def reversed_if_asked(reading: Reading, scores: pd.Series) -> pd.Series:
    if not (ends := reading.plan.options.reverse):
        return scores
    lowest, highest = sorted(ends)
    require(
        scores.between(lowest, highest).all(),
        f"The scale is said to run from {lowest:g} to {highest:g}, but the scores run from "
        f"{scores.min():g} to {scores.max():g}.",
    )
    return lowest + highest - scores
