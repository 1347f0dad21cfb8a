"""Supervised non-negative factorization of stacked TDS and liking curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from tdscore.data import DataError, FloatArray, require, require_range
from tdscore.topics.prediction.analyses.descent import Thin, descend
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.targets import Curves, score_range, tl_reliability

MAX_SYNERGIES = 10
MAX_ITERATIONS = 3000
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
    targets = np.column_stack([curves @ basis, np.full(len(curves), weight)])
    scores = targets @ np.linalg.pinv(system).T
    for row in np.flatnonzero((scores < 0).any(axis=1)):
        scores[row] = optimize.nnls(system, targets[row])[0]
    return scores / scores.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Stack:
    """Curves laid out for factorizing, a row each: their TDS, then their weighted liking."""

    joint: FloatArray
    thin: Thin
    liking_weight: FloatArray
    published: bool
    reliability: float

    @classmethod
    def of(
        cls,
        tds: FloatArray,
        liking: FloatArray,
        *,
        rated: FloatArray | None = None,
        reliability: float = 1.0,
        published: bool = False,
    ) -> "Stack":
        """Unless `published`, the blocks weigh the same, and liking by the share who `rated`."""
        n_tds, weight = tds[0].size, np.ones(liking.shape[1])
        joint = np.empty((len(tds), n_tds + len(weight)))
        stacked = joint[:, :n_tds]
        for columns, rates in zip(
            np.hsplit(stacked, tds.shape[2]), np.moveaxis(tds, 2, 0), strict=True
        ):
            columns[:] = rates
        if not published:
            if rated is not None:
                weight = np.sqrt(rated.clip(min=_LEAST_SHARE))
            weight *= np.sqrt(np.einsum("ij,ij", stacked, stacked)) / np.linalg.norm(
                weight * liking
            )
        joint[:, n_tds:] = weight * liking
        np.maximum(joint, 0, out=joint)
        return cls(joint, Thin.of(joint), weight, published, reliability)

    @classmethod
    def of_samples(
        cls, samples: Sequence[SampleCurves], curves: Curves, published: bool
    ) -> "Stack":
        """Stack resampled curves of the samples."""
        lowest, highest = score_range(samples)
        require(
            lowest >= 0 < highest,
            "Synergies need a liking scale with no negative scores, such as 1 to 9.",
        )
        return cls.of(
            curves.tds,
            curves.target(published),
            rated=curves.rated.mean(axis=0),
            reliability=tl_reliability(samples),
            published=published,
        )

    def factorized(
        self, n_synergies: int, sparseness: float = 0.0, max_iterations: int = MAX_ITERATIONS
    ) -> Motions:
        require_range("n_synergies", n_synergies, 1, MAX_SYNERGIES)
        require_range("sparseness", sparseness, 0, 1)
        n_rows, n_columns = self.joint.shape
        n_tds, coordinates = n_columns - len(self.liking_weight), self.thin.coordinates
        corners = _extreme_rows(coordinates, n_synergies)
        start = self.joint[corners]
        penalty = sparseness * self.joint[:, :n_tds].mean() / n_synergies / 6 if sparseness else 0
        # Unpenalised scores would grow until the motions' penalty meant nothing.
        penalties = (n_columns * penalty * start.mean() * n_synergies, n_rows * penalty)
        scores, motions, converged = descend(
            self.thin, mixture(coordinates[corners], coordinates), start, penalties, max_iterations
        )
        mass = motions[:, :n_tds].sum(axis=1)
        if not (mass * scores.sum(axis=0) > 1e-9).all():
            require(
                n_synergies > 1, "No component is left with any weight. Ask for less sparseness."
            )
            raise TooManyComponents(
                f"Fewer than {n_synergies} components are left with any weight. Ask for fewer, or "
                "for less sparseness."
            )
        mass = _unit_sizes(scores, mass)
        order = np.argsort(-(scores * mass).sum(axis=0), kind="stable")
        motions = (motions / mass[:, None])[order]
        return Motions(
            motions[:, :n_tds],
            motions[:, n_tds:] / self.liking_weight,
            (scores * mass)[:, order],
            self.liking_weight,
            converged,
            self.published,
            self.reliability,
        )


def _unit_sizes(scores: FloatArray, mass: FloatArray) -> FloatArray:
    """Return the factors that make each curve's scores sum most nearly to 1.

    Equal TDS mass would do if all products were first clicked as early, but otherwise it lifts
    the liking of a late motion. It serves where the curves do not settle the factors.
    """
    equal_mass = mass / (scores @ mass).mean()
    factors = np.linalg.lstsq(scores * equal_mass, np.ones(len(scores)))[0]
    return equal_mass * factors if (factors > 0.5).all() and (factors < 2).all() else equal_mass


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
