"""Deviations that the trusted reviewers of one batch share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import BoolArray, FloatArray

_ALPHA = 0.01
_FEWEST_DETECTORS = 3
_FAR = 2.5
_TRUSTED = 50


@dataclass(frozen=True)
class BatchVariation:
    """`shift` is the trusted reviewers' mean departure from the product's other batches."""

    batch: str
    attribute: int
    shift: float
    n_reviewers: int
    n_detecting: int
    p: float


def trusted_outside_batch(
    reviews: pd.DataFrame, trust: FloatArray, fallback: BoolArray
) -> BoolArray:
    """Judge each reviewer by their reviews of anything but this batch, which may be at fault."""
    scored = pd.DataFrame({"total": np.nan_to_num(trust), "n": ~np.isnan(trust) * 1})
    everywhere = scored.groupby(reviews["panelist"]).transform("sum")
    here = scored.groupby([reviews[c] for c in ("panelist", "product", "batch")]).transform("sum")
    elsewhere = everywhere - here
    return np.where(elsewhere["n"] > 0, elsewhere["total"] >= _TRUSTED * elsewhere["n"], fallback)


def find_variations(
    values: FloatArray, batch: np.ndarray, reviewer: np.ndarray, step: float, n_products: int
) -> list[BatchVariation]:
    """Test one product's trusted reviews, with Bonferroni's correction over the whole study.

    The clearest batch is set aside before the next is tested, so that a fault in one batch does
    not make the sound ones look off.
    """
    cells = pd.DataFrame(values).groupby([batch, reviewer]).mean()
    batch_of, names = pd.factorize(cells.index.get_level_values(0), sort=True)
    reviewer_of = pd.factorize(cells.index.get_level_values(1))[0]
    if len(names) < 2:
        return []
    spread = (cells - cells.groupby(level=0).transform("median")).abs()
    is_far = spread > np.maximum(_FAR * np.sqrt((spread**2).mean()), step)
    far_share = (is_far.sum(axis=None) / 2 + 1) / (cells.count().sum() + 2)
    n_tests = 2 * n_products * len(names) * values.shape[1]
    found = []
    for attribute, column in enumerate(cells.to_numpy().T):
        in_play = ~np.isnan(column)
        while len(batches := np.unique(batch_of[in_play])) > 1:
            # Of two batches, the one with more reviewers, or else the first, is the standard.
            if len(batches) == 2:
                batches = np.delete(batches, np.bincount(batch_of[in_play])[batches].argmax())
            scores, who = column[in_play], reviewer_of[in_play]
            tests = {
                b: _test(scores, batch_of[in_play] == b, who, step, far_share) for b in batches
            }
            worst = min(tests, key=lambda b: (tests[b][-1], -abs(tests[b][0])))
            shift, n_reviewers, n_detecting, p = tests[worst]
            if p * n_tests > _ALPHA:
                break
            found.append(
                BatchVariation(
                    names[worst], attribute, shift, n_reviewers, n_detecting, p * n_tests
                )
            )
            in_play &= batch_of != worst
    return found


def _test(
    scores: FloatArray, inside: BoolArray, reviewer: np.ndarray, step: float, far_share: float
) -> tuple[float, int, int, float]:
    """Test for a shift that all share, and for a taint that only several can taste."""
    others, n = scores[~inside], int(inside.sum())
    if min(n, len(others)) < _FEWEST_DETECTORS:
        return 0.0, n, 0, 1.0
    n_own = np.bincount(reviewer[~inside], minlength=reviewer.max() + 1)[reviewer[inside]]
    own = np.bincount(reviewer[~inside], others, reviewer.max() + 1)[reviewer[inside]]
    departure = scores[inside] - np.where(n_own > 0, own / n_own.clip(min=1), others.mean())
    shift, sd = float(departure.mean()), max(others.std(ddof=1), step / 4)
    sign = np.sign(shift) or 1

    variance = max(departure.var(ddof=1), step**2 / 12) / n + (n_own == 0).mean() * sd**2 / len(
        others
    )
    p_shift = (
        2 * special.stdtr(n - 1, -abs(shift) / np.sqrt(variance)) if abs(shift) >= sd / 2 else 1.0
    )

    far = max(_FAR * sd, step)
    n_far = int(
        ((sign * (scores[inside] - others.mean()) > far) & (sign * departure > far / 2)).sum()
    )
    usual = max(far_share, float((sign * (others - others.mean()) > far).mean()))
    p_far = 2 * special.bdtrc(n_far - 1, n, usual) if n_far >= _FEWEST_DETECTORS else 1.0
    return shift, n, int((sign * departure > sd).sum()), float(min(p_shift, p_far, 1))
