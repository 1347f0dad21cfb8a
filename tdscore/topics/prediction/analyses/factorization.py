"""Supervised non-negative factorization of stacked TDS and liking curves."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from tdscore.data import DataError, FloatArray, require, require_range
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.targets import Curves, score_range, tl_reliability

MAX_SYNERGIES = 10
MAX_ITERATIONS = 3000
_TOLERANCE = 1e-3
_LEAST_SHARE = 0.05
_SUM_TO_ONE_WEIGHT = 1e3


class TooManyComponents(DataError):
    """Fewer components would work. It is never raised for one."""


@dataclass(frozen=True, eq=False)
class Motions:
    """Principal motions, a row each: `tds` is stacked, and `liking` is its curve.

    They are scaled so that a curve's scores sum to about 1, and so read as rates and liking scores.
    `scores` has a row per training curve. The largest total score comes first. `liking_weight` is
    each moment's weight in the stack.
    """

    tds: FloatArray
    liking: FloatArray
    scores: FloatArray
    liking_weight: FloatArray
    converged: bool
    published: bool
    reliability: float

    def scores_of(self, tds: FloatArray) -> FloatArray:
        """Score curves from their TDS alone. `NMF.transform` would need their liking too."""
        stacked = stack(tds)
        return stacked @ np.linalg.pinv(self.tds) if self.published else mixture(self.tds, stacked)

    def joint(self, liking_weight: FloatArray) -> FloatArray:
        """Return the motions as rows of the stack."""
        return np.hstack([self.tds, liking_weight * self.liking])

    def joint_scores(self, tds: FloatArray, liking: FloatArray) -> FloatArray:
        """Return the mixture of motions that best rebuilds both blocks of each curve."""
        stacked = np.hstack([stack(tds), self.liking_weight * liking])
        return mixture(self.joint(self.liking_weight), stacked)

    def __call__(self, tds: FloatArray) -> FloatArray:
        """Predict liking: equation 5 of the paper if `published`, else a mixture of the motions."""
        scores = self.scores_of(tds)
        if not self.published:
            # Where products differ in liking by little more than noise, so do the motions.
            usual = self.scores.mean(axis=0)
            scores = self.reliability * scores + (1 - self.reliability) * usual
        return scores @ self.liking


def stack(tds: FloatArray) -> FloatArray:
    """Lay (curves, intervals, attributes) out attribute by attribute: the paper's equation 8."""
    return tds.transpose(0, 2, 1).reshape(len(tds), -1).astype(float)


def mixture(motions: FloatArray, curves: FloatArray) -> FloatArray:
    """Return the non-negative scores, summing to 1, that best rebuild each curve."""
    basis, triangle = np.linalg.qr(motions.T)
    weight = _SUM_TO_ONE_WEIGHT * np.abs(triangle).max()
    system = np.vstack([triangle, np.full(len(motions), weight)])
    scores = np.array([optimize.nnls(system, np.append(c, weight))[0] for c in curves @ basis])
    return scores / scores.sum(axis=1, keepdims=True)


def factorize(
    tds: FloatArray,
    liking: FloatArray,
    n_synergies: int,
    *,
    rated: FloatArray | None = None,
    reliability: float = 1.0,
    published: bool = False,
    sparseness: float = 0.0,
    max_iterations: int = MAX_ITERATIONS,
) -> Motions:
    """Factorize the stack.

    Unless `published`, its two blocks weigh the same, and each moment of liking is weighted by
    the share who have `rated`.
    """
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    require_range("n_synergies", n_synergies, 1, MAX_SYNERGIES)
    require_range("sparseness", sparseness, 0, 1)
    stacked, weight = stack(tds), np.ones(liking.shape[1])
    if not published:
        if rated is not None:
            weight = np.sqrt(rated.clip(min=_LEAST_SHARE))
        weight *= np.linalg.norm(stacked) / np.linalg.norm(weight * liking)
    joint = np.hstack([stacked, weight * liking.clip(min=0)]).clip(min=0)
    start = joint[_extreme_rows(joint, n_synergies)]
    penalty = sparseness * stacked.mean() / n_synergies / 6
    model = NMF(
        n_synergies,
        init="custom",
        tol=_TOLERANCE,
        max_iter=max_iterations,
        alpha_H=penalty,
        # Unpenalised scores would grow until the motions' penalty meant nothing.
        alpha_W=penalty * start.mean() * n_synergies,
        l1_ratio=1.0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores = model.fit_transform(joint, W=mixture(start, joint), H=start)
    mass = model.components_[:, : stacked.shape[1]].sum(axis=1)
    if not (mass * scores.sum(axis=0) > 1e-9).all():
        require(n_synergies > 1, "No component is left with any weight. Ask for less sparseness.")
        raise TooManyComponents(
            f"Fewer than {n_synergies} components are left with any weight. Ask for fewer, or for "
            "less sparseness."
        )
    mass = _unit_sizes(scores, mass)
    order = np.argsort(-(scores * mass).sum(axis=0), kind="stable")
    motions = (model.components_ / mass[:, None])[order]
    return Motions(
        motions[:, : stacked.shape[1]],
        motions[:, stacked.shape[1] :] / weight,
        (scores * mass)[:, order],
        weight,
        bool(model.n_iter_ < max_iterations),
        published,
        reliability,
    )


def _unit_sizes(scores: FloatArray, mass: FloatArray) -> FloatArray:
    """Return the factors that make each curve's scores sum most nearly to 1.

    Equal TDS mass would do if all products were first clicked as early, but otherwise it lifts
    the liking of a late motion. It serves where the curves do not settle the factors.
    """
    equal_mass = mass / (scores @ mass).mean()
    factors = np.linalg.lstsq(scores * equal_mass, np.ones(len(scores)))[0]
    return equal_mass * factors if (factors > 0.5).all() and (factors < 2).all() else equal_mass


def factorize_samples(
    samples: Sequence[SampleCurves],
    curves: Curves,
    n_synergies: int,
    *,
    published: bool,
    sparseness: float,
    max_iterations: int = MAX_ITERATIONS,
) -> Motions:
    """Factorize resampled curves of the samples."""
    lowest, highest = score_range(samples)
    require(
        lowest >= 0 < highest,
        "Synergies need a liking scale with no negative scores, such as 1 to 9.",
    )
    return factorize(
        curves.tds,
        curves.target(published),
        n_synergies,
        rated=curves.rated.mean(axis=0),
        reliability=tl_reliability(samples),
        published=published,
        sparseness=sparseness,
        max_iterations=max_iterations,
    )


def _extreme_rows(joint: FloatArray, n_rows: int) -> list[int]:
    """Pick curves that span the others, by successive projection.

    A factorization is not unique: any wider cone fits as well. Starting from the data's own
    corners gives the narrow one, whose motions look like products, and the same one at every run.
    """
    residual = joint - joint.mean(axis=0)
    chosen: list[int] = []
    for _ in range(n_rows):
        lengths = np.einsum("ij,ij->i", residual, residual)
        if chosen and lengths.max() <= 1e-10 * np.square(joint[0]).sum():
            raise TooManyComponents(
                f"The curves vary too little to carry {n_rows} components. Ask for {len(chosen)}."
            )
        chosen.append(int(lengths.argmax()))
        corner = residual[chosen[-1]].copy()
        residual -= (
            corner if len(chosen) == 1 else np.outer(residual @ corner / lengths.max(), corner)
        )
    return chosen


def matched_cosines(first: FloatArray, second: FloatArray) -> FloatArray:
    """Pair two sets of motions, and return each of the first's cosine with its partner.

    Each set's mean is removed first, since raw non-negative curves all look alike.
    """
    a = first - first.mean(axis=0)
    b = second - second.mean(axis=0)
    cosines = a @ b.T / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))
    return cosines[optimize.linear_sum_assignment(cosines, maximize=True)]
