"""How far products' levels of liking can be trusted to come from their TDS.

Liking has causes that TDS does not measure, such as looks or brand. They shift a product's whole
curve, and with few products a regression credits them to whatever differs in the TDS. So each
product p has a random level bₚ:

    yₚ[t] = β · fₚ[t] + bₚ + eₚ[t],    β ~ N(0, σ² / λ)

f holds three fading averages of each attribute's rate. The curves are cut down to a level and five
slow waves. Each wave errs with variance σ², and the level with σ² / ω, since it has bₚ too. In
least squares, the levels then count ω times as much as the shapes. ω and λ are weighed by their
marginal likelihood, with S the weighted sums of squares and products, n of them from P products:

    log L = −n/2 · log(Syy − Syf (Sff + λI)⁻¹ Sfy) − ½ log |I + Sff / λ| + (P − 1)/2 · log ω
"""

from functools import lru_cache

import numpy as np

from tdscore.data import FloatArray

_MEMORIES = (0.03, 0.1, 0.3)  # As shares of the tasting.
_N_WAVES = 5
_LEVEL_WEIGHTS = np.geomspace(1e-3, 1, 10)
_RIDGES = np.geomspace(1e-3, 1e2, 16)
# In simulated studies the likelihood doubts real levels too much, and those of other causes enough.
_BENEFIT_OF_THE_DOUBT = 3
_TINY = 1e-12


@lru_cache(maxsize=4)
def _fading(n_intervals: int) -> FloatArray:
    """Return each interval's part in each later one's average: (memories, later, earlier)."""
    kept = np.exp(-1 / (n_intervals * np.array(_MEMORIES)))[:, None, None]
    lag = np.subtract.outer(np.arange(n_intervals), np.arange(n_intervals))
    return np.tril((1 - kept) * kept ** np.abs(lag))


def fading_averages(rates: FloatArray) -> FloatArray:
    """Turn (curves, intervals, attributes) into (curves, intervals, 3 × attributes)."""
    fading = _fading(rates.shape[1]).astype(rates.dtype)
    return np.concatenate([memory @ rates for memory in fading], axis=2)


def level_weight(rates: FloatArray, liking: FloatArray, weight: FloatArray) -> float:
    """Return ω: three times its geometric mean under the marginal likelihood, and at most 1.

    `rates` (products, intervals, attributes) and `liking` (products, intervals) are mean curves,
    and `weight` is each interval's.
    """
    share = weight / weight.sum()
    time, root = np.cumsum(share) - share / 2, np.sqrt(share)[:, None]
    waves = root * np.linalg.qr(root * np.cos(np.pi * np.outer(time, range(_N_WAVES + 1))))[0]
    parts = waves.T @ np.dstack([fading_averages(rates.astype(float)), liking])
    parts -= parts.mean(axis=0)
    of_levels, *of_waves = np.einsum("pki,pkj->kij", parts, parts)
    sums = sum(of_waves) + _LEVEL_WEIGHTS[:, None, None] * of_levels
    variances, axes = np.linalg.eigh(sums[:, :-1, :-1])
    with_liking = np.einsum("wij,wi->wj", axes, sums[:, :-1, -1])
    ridges = _RIDGES[:, None] * max(variances[-1].mean(), _TINY)
    shrunk = variances.clip(min=0)[:, None] + ridges
    residual = sums[:, -1:, -1] - (with_liking[:, None] ** 2 / shrunk).sum(axis=2)
    df = len(rates) - 1
    log_likelihood = (
        -df * waves.shape[1] / 2 * np.log(residual.clip(min=_TINY))
        - np.log(shrunk / ridges).sum(axis=2) / 2
        + df / 2 * np.log(_LEVEL_WEIGHTS)[:, None]
    )
    likelihood = np.exp(log_likelihood - log_likelihood.max()).sum(axis=1)
    likeliest = float(np.exp(np.average(np.log(_LEVEL_WEIGHTS), weights=likelihood)))
    return min(_BENEFIT_OF_THE_DOUBT * likeliest, 1.0)
