"""Quantile regression of each consumer's liking on the sensory map, for QR-PREFMAP.

After “A quantile regression perspective on external preference mapping”. What two quantiles then
say of a consumer is in `tdscore.topics.prefmap.analyses.patterns`.

Product i has liking yᵢ, and uᵢ = (1, uᵢ₁, uᵢ₂) holds its standardised principal components. At the
quantile θ the coefficients are (the paper's equations 6 and 7)

    β(θ) = argmin Σᵢ cᵢ ρ(yᵢ − uᵢᵀβ),    ρ(v) = θ v if v > 0, and else (θ − 1) v

where cᵢ is how often a bootstrap draw holds the product. An optimum with p coefficients passes
through p products. Three exact solvers share the work, and `fit_quantiles` chooses among them:

    enumeration   compares all such planes. It alone finds every tied optimum.
    simplex       steps from plane to plane. It is three times as fast at 25 products.
    a programme   in SciPy's HiGHS settles the ties that are left past 40 products.
"""

from tdscore.methods.quantile_regression.solver import (
    MOST_ENUMERATED,
    QuantileFits,
    check_loss,
    fit_quantiles,
    full_rank_draws,
    spans_plane,
)

__all__ = [
    "MOST_ENUMERATED",
    "QuantileFits",
    "check_loss",
    "fit_quantiles",
    "full_rank_draws",
    "spans_plane",
]
