"""Correcting several p-values, and grading the evidence."""

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import FloatArray

SIGNIFICANT, ALONE = "significant", "significant alone"


def holm(p: FloatArray) -> FloatArray:
    """Adjust p-values so that the chance of any false alarm stays at the level. NaN stays NaN."""
    # statsmodels has it too, but runs a whole garbage collection at each call.
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def benjamini_hochberg(p: FloatArray) -> FloatArray:
    """Adjust p-values so that the share of false claims stays at the level. NaN stays NaN."""
    adjusted, is_tested = np.full(len(p), np.nan), np.isfinite(p)
    adjusted[is_tested] = stats.false_discovery_control(p[is_tested].clip(0, 1))
    return adjusted


def graded(tests: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Add `differs` and `significance` to a table that has p and p_adjusted.

    A test is "significant" after correction, "significant alone" only before it, or neither.
    """
    differs = tests["p_adjusted"] < alpha
    is_alone = (tests["p"] < alpha) & tests["p_adjusted"].notna()
    grades = np.select([differs, is_alone], [SIGNIFICANT, ALONE], "")
    return tests.assign(differs=differs, significance=grades)


def corrected(tests: pd.DataFrame, alpha: float, correct: bool = True) -> pd.DataFrame:
    """Return the `graded` table of one family of tests, with p_adjusted made from its p."""
    return graded(tests.assign(p_adjusted=adjusted(tests["p"].to_numpy(), correct)), alpha)


def adjusted(p: FloatArray, correct: bool) -> FloatArray:
    return benjamini_hochberg(p) if correct else p


def correction(correct: bool) -> str:
    """Name the correction of `adjusted`, for the evidence."""
    return "Benjamini–Hochberg" if correct else "no correction"


def correction_over(family: str, alpha: float, correct: bool) -> str:
    """Word the correction of `adjusted`, for a method."""
    method = "Benjamini and Hochberg's" if correct else "no"
    return f"with {method} correction over {family} (α = {alpha:g})"
