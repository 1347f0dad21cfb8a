"""Below which similarity a trial is worth a second look."""

from typing import Literal

import numpy as np
from scipy import special

from tdscore.data import FloatArray, require_choice

Rule = Literal["sd_95", "sd_99", "fence", "mcd"]
RULES: dict[str, str] = {
    "sd_95": "mean − 1.64 SD",
    "sd_99": "mean − 2.33 SD",
    "fence": "lower box-plot fence",
    "mcd": "robust mean − 1.64 SD (MCD)",
}
FEWEST_TRIALS = 8
# In SDs below the mean of a normal sample; the fence is at 0.6745 + 1.5 × 1.349.
_DEPTH = {"sd_95": 1.64, "sd_99": 2.33, "fence": 2.698, "mcd": 1.64}


def can_screen(similarities: FloatArray) -> bool:
    return len(similarities) >= FEWEST_TRIALS and bool(np.ptp(similarities) > 1e-9)


def chance_share(rule: str) -> float:
    """Return the share of a flawless, normal panel that the rule marks."""
    return float(special.ndtr(-_DEPTH[rule]))


def cutoff(similarities: FloatArray, rule: str) -> float:
    """Return the rule's cut-off, or NaN where there are too few trials or no spread."""
    require_choice("rule", rule, RULES)
    if not can_screen(similarities):
        return np.nan
    if rule == "fence":
        lower, upper = np.quantile(similarities, [0.25, 0.75])
        return float(lower - 1.5 * (upper - lower))
    if rule == "mcd":
        location, scale = _robust_location_and_scale(similarities)
    else:
        location, scale = similarities.mean(), similarities.std(ddof=1)
    return float(location - _DEPTH[rule] * scale)


def _robust_location_and_scale(values: FloatArray) -> tuple[float, float]:
    from sklearn.covariance import MinCovDet

    spread = values.std()
    ordered, half = np.sort(values) / spread, len(values) // 2
    widths = ordered[half:] - ordered[: len(values) - half]
    if widths.min() < 1e-3:  # Most trials are identical, which the estimator refuses.
        return float(np.median(values)), 1e-3 * spread
    fit = MinCovDet(random_state=0).fit(ordered[:, None])
    return float(fit.location_[0] * spread), float(np.sqrt(fit.covariance_[0, 0]) * spread)


def normality(similarities: FloatArray) -> tuple[float, float]:
    """Return the p-values of the paper's Kolmogorov–Smirnov test and of Lilliefors' test."""
    if not can_screen(similarities):
        return np.nan, np.nan
    from scipy.stats import kstwo
    from statsmodels.stats.diagnostic import lilliefors

    statistic, p = lilliefors(similarities)
    return float(kstwo.sf(statistic, len(similarities))), float(p)
