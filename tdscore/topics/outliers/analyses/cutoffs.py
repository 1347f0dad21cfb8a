"""Below which similarity a trial is worth a second look."""

from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import stats

from tdscore.data import FloatArray, require_choice
from tdscore.stats.resampling import stream

Rule = Literal["sd_95", "sd_99", "fence", "mcd"]
RULES: dict[str, str] = {
    "sd_95": "mean − 1.64 SD",
    "sd_99": "mean − 2.33 SD",
    "fence": "lower box-plot fence",
    "mcd": "robust mean − 1.64 SD (MCD)",
}
FEWEST_TRIALS = 8
_SDS_BELOW = {"sd_95": 1.64, "sd_99": 2.33, "mcd": 1.64}
_MCD_SHARE_KEPT = 0.975
_SIMULATED_TRIALS = 200_000
# Similarities lean to the low side even in flawless panels, by this much in simulated ones.
_SKEWNESS = -0.3


def can_screen(similarities: FloatArray) -> bool:
    return len(similarities) >= FEWEST_TRIALS and bool(np.ptp(similarities) > 1e-9)


def cutoff(similarities: FloatArray, rule: str) -> float:
    """Return the rule's cut-off, or NaN where there are too few trials or no spread."""
    require_choice("rule", rule, RULES)
    return float(_cutoffs(similarities[None], rule)[0]) if can_screen(similarities) else np.nan


def expected_flags(similarities: FloatArray, rule: str) -> float:
    """Return how many trials the rule marks, on average, in a flawless panel of this size."""
    return _flags_by_chance(len(similarities), rule) if can_screen(similarities) else 0.0


@lru_cache(maxsize=1024)
def _flags_by_chance(n_trials: int, rule: str) -> float:
    """Simulate how many trials a flawless panel has flagged. For few, that is no normal tail."""
    n_panels = 1 + _SIMULATED_TRIALS // n_trials
    panels = -stream(0, "flawless panels").gamma(4 / _SKEWNESS**2, size=(n_panels, n_trials))
    return float((panels < _cutoffs(panels, rule)[:, None]).sum() / n_panels)


def _cutoffs(panels: FloatArray, rule: str) -> FloatArray:
    """Return a cut-off for each row of similarities."""
    if rule == "fence":
        lower, upper = np.quantile(panels, [0.25, 0.75], axis=1)
        return lower - 1.5 * (upper - lower)
    if rule == "mcd":
        location, scale = robust_location_and_scale(panels)
    else:
        location, scale = panels.mean(axis=1), panels.std(axis=1, ddof=1)
    return location - _SDS_BELOW[rule] * scale


def robust_location_and_scale(panels: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Compute scikit-learn's `MinCovDet` in one dimension, for all rows at once."""
    ordered, n_trials = np.sort(panels, axis=1), panels.shape[1]
    n_core = (n_trials + 3) // 2
    lows, highs = ordered[:, :-n_core], ordered[:, n_core:]
    is_shortest = highs - lows == (highs - lows).min(axis=1, keepdims=True)
    gaps = ordered - np.mean((lows + highs) / 2, axis=1, where=is_shortest, keepdims=True)
    # The shortest half's two ends are equally near. The lower is taken, whatever the rounding.
    nearest = np.argsort(np.abs(gaps).round(12), axis=1, kind="stable")
    core = np.take_along_axis(ordered, nearest[:, :n_core], axis=1)
    variance = core.var(axis=1, keepdims=True) * _consistency(n_core / n_trials)
    is_kept = gaps**2 < variance * stats.chi2.isf(1 - _MCD_SHARE_KEPT, 1)
    # Where most trials are identical, the core has no spread and they alone set the cut-off.
    is_kept |= np.abs(gaps) == np.abs(gaps).min(axis=1, keepdims=True)
    scale = np.sqrt(ordered.var(axis=1, where=is_kept) * _consistency(_MCD_SHARE_KEPT))
    return ordered.mean(axis=1, where=is_kept), np.maximum(scale, 1e-3 * ordered.std(axis=1))


def _consistency(share: float) -> float:
    """Return the factor that makes the variance of a normal sample's middle `share` the whole's."""
    return share / stats.chi2.cdf(stats.chi2.isf(1 - share, 1), 3)


def normality(similarities: FloatArray) -> tuple[float, float]:
    """Return the p-values of the paper's Kolmogorov–Smirnov test and of Lilliefors' test."""
    if not can_screen(similarities):
        return np.nan, np.nan
    from statsmodels.stats.diagnostic import lilliefors

    statistic, p = lilliefors(similarities)
    return float(stats.kstwo.sf(statistic, len(similarities))), float(p)
