"""Products compared on a mixed model's means: pairs, letters, and what could be missed."""

import numpy as np
from scipy import special

from tdscore.data import (
    FloatArray,
    Note,
)
from tdscore.stats.mixed import MixedFit
from tdscore.stats.tukey import letters, tukey_p

ADJUSTED = Note("Means are adjusted for who rated what, so they differ from plain averages.")


ONE_PRODUCT = "There is one product, so nothing to compare it with."


def tukey_pairs(fit: MixedFit) -> FloatArray:
    """Return Tukey's p for every two products, and NaN where there is no test."""
    pairs = fit.differences()
    n_scored = max(2, int(np.isfinite(fit.means).sum()))
    return tukey_p(pairs.estimate / pairs.se, n_scored, pairs.df)


def tukey_letters(fit: MixedFit, pair_p: FloatArray, alpha: float) -> np.ndarray:
    tested = np.isfinite(pair_p).sum(axis=0) > 0
    lettered = np.array([""] * len(tested), dtype=object)
    lettered[tested] = letters(fit.means[tested], pair_p[np.ix_(tested, tested)] < alpha)
    return lettered


def could_be_missed(fits: list[MixedFit], alpha: float) -> str:
    """Word the largest confidence limit of a difference, as the end of a sentence."""
    limits = [
        np.abs(pairs.estimate) + special.stdtrit(pairs.df, 1 - alpha / 2) * pairs.se
        for pairs in (fit.differences() for fit in fits)
    ]
    largest = np.nanmax(limits)
    return f", though one of up to {largest:.2f} points could be missed" if largest > 0.005 else ""
