"""Tukey's comparisons of all pairs, their letters, and Dunnett's against a control."""

import string
from functools import lru_cache

import numpy as np
from scipy import special, stats

from tdscore.data import BoolArray, FloatArray, require_choice

POST_HOC = {"tukey": "Tukey HSD", "lsd": "Fisher's LSD"}
_PAIRS_AT_ONCE = 1000
_RANGES = np.linspace(0, 16, 1601)
_NORMAL_SCORES = np.linspace(-8, 8, 161)
_NORMAL_WEIGHTS = special.softmax(-(_NORMAL_SCORES**2) / 2)


def tukey_p(t: FloatArray, n_groups: int, df: FloatArray | float) -> FloatArray:
    """Return the p of each pair's t, corrected over all pairs of `n_groups`. NaN stays NaN.

    SciPy integrates the studentized range value by value, which is too slow where every pair has
    its own `df`. This sums over a grid of the error's SD, and agrees with it to 1e-4.
    """
    return _studentized(np.sqrt(2) * t, df, _RANGES, _range_exceeds(n_groups))


def post_hoc_p(t: FloatArray, n_groups: int, df: FloatArray | float, post_hoc: str) -> FloatArray:
    """Return each pair's p by one of `POST_HOC`. Fisher's LSD has no correction."""
    require_choice("post_hoc", post_hoc, POST_HOC)
    return tukey_p(t, n_groups, df) if post_hoc == "tukey" else 2 * stats.t.sf(np.abs(t), df)


def dunnett_p(t: FloatArray, shared: FloatArray, df: FloatArray) -> FloatArray:
    """Return the two-sided p of each t against one control, corrected over them all.

    `shared` is the share of each difference's variance that comes from the control's mean.
    SciPy's test takes only independent groups, and its p turns on a seed.
    """
    limits, control = _RANGES[:800:4], _NORMAL_SCORES[::2, None]
    shares, n_alike = np.unique(shared.clip(0, 0.98).round(2), return_counts=True)
    within = np.ones((len(control), len(limits)))
    for share, n in zip(shares, n_alike, strict=True):
        shift, own = np.sqrt(share) * control, np.sqrt(1 - share)
        within *= (special.ndtr((shift + limits) / own) - special.ndtr((shift - limits) / own)) ** n
    exceeds = 1 - np.average(within, axis=0, weights=_NORMAL_WEIGHTS[::2])
    return _studentized(t, df, limits, exceeds.clip(0, 1))


def _studentized(
    t: FloatArray, df: FloatArray | float, limits: FloatArray, exceeds: FloatArray
) -> FloatArray:
    """Turn the chance of exceeding each limit under a known SD into that under an estimated one."""
    t, df = np.broadcast_arrays(t, df)
    distinct_df, which = np.unique(df.round(2), return_inverse=True)
    variance = special.chdtri(distinct_df[:, None], special.ndtr(_NORMAL_SCORES))
    error_sd = np.sqrt(variance / distinct_df[:, None])
    sizes, which, p = np.abs(t).ravel(), which.ravel(), np.empty(t.size)
    for start in range(0, t.size, _PAIRS_AT_ONCE):
        own = slice(start, start + _PAIRS_AT_ONCE)
        spread = sizes[own, None] * error_sd[which[own]]
        p[own] = np.interp(spread, limits, exceeds) @ _NORMAL_WEIGHTS
    return p.reshape(t.shape)


@lru_cache(maxsize=64)
def _range_exceeds(n_groups: int) -> FloatArray:
    """Return the chance that the range of that many standard normals exceeds each of `_RANGES`."""
    within = special.ndtr(_NORMAL_SCORES) - special.ndtr(_NORMAL_SCORES - _RANGES[:, None])
    return (1 - n_groups * within ** (n_groups - 1) @ _NORMAL_WEIGHTS).clip(0, 1)


def letters(means: FloatArray, differs: BoolArray) -> list[str]:
    """Letter the products: two share a letter exactly when they do not differ. "a" is highest."""
    order = np.argsort(-means, kind="stable")
    alike = ~differs[np.ix_(order, order)]
    uncovered, groups = alike.copy(), []
    while uncovered.any():
        members = np.zeros(len(order), dtype=bool)
        pair = np.argwhere(uncovered)[0]
        members[pair] = True
        fits = alike[pair].all(axis=0)
        while (fits & ~members).any():
            joining = (fits & ~members).argmax()
            members[joining] = True
            fits &= alike[joining]
        uncovered[np.ix_(members, members)] = False
        groups.append(members)
    names = [string.ascii_lowercase[i % 26] + str(i // 26 or "") for i in range(len(groups))]
    by_rank = [
        "".join(name for name, members in zip(names, groups, strict=True) if members[rank])
        for rank in range(len(order))
    ]
    return [by_rank[rank] for rank in np.argsort(order)]
