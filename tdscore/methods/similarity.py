"""The TDS similarity index of Natsume, Okamoto and Nagano (Foods 2023, 12, 2025).

A trial is cut into R intervals. Xᵢ[k] is the share of interval k spent in state i, where state 0
is "nothing selected" (their equation 3). The similarity of two trials a and b is (equation 4)

    S = 1 − 1 / (√2 R) · Σₖ √( Σᵢ wᵢ (Xᵢᵃ[k] − Xᵢᵇ[k])² )

The paper has all weights w at 1. Outliers are screened by each trial's S to the mean of all trials
(equation 5). Trials are arrays of (..., intervals, states), which `trial_states` in
`tdscore.stats.grid` makes. The cut-offs are in `tdscore.topics.outliers.analyses.cutoffs`.
"""

from typing import Literal, get_args

import numpy as np
from scipy.spatial.distance import pdist

from tdscore.data import FloatArray, Progress, require_choice

Distance = Literal["euclidean", "rms", "manhattan"]


def state_weights(weights: FloatArray, *, can_overlap: bool) -> FloatArray:
    """Return w from the attributes' weights, scaled so that the largest possible distance is 1.

    "Nothing selected" weighs as the mean attribute does. Two TDS trials can differ on two states
    at once, and two TCATA trials, whose attributes `can_overlap`, on every attribute.
    """
    if can_overlap:
        return np.concatenate([[0.0], 2 * weights / weights.sum()])
    states = np.concatenate([[weights.mean()], weights])
    return states / np.sort(states)[-2:].mean()


def similarity(a: FloatArray, b: FloatArray, distance: str, weights: FloatArray) -> FloatArray:
    """Return S: 1 for identical trials, and never below 0. Leading axes broadcast.

    `euclidean` is equation 4. `rms` takes the root after averaging over intervals, and `manhattan`
    sums absolute differences.
    """
    require_choice("distance", distance, get_args(Distance))
    gap = a - b
    if distance == "manhattan":
        return 1 - np.einsum("...s,s->...", np.abs(gap), weights).mean(axis=-1) / 2
    squares = np.einsum("...s,...s,s->...", gap, gap, weights) / 2  # The √2, under the root.
    return 1 - (
        np.sqrt(squares).mean(axis=-1)
        if distance == "euclidean"
        else np.sqrt(squares.mean(axis=-1))
    )


def distance_parts(a: FloatArray, b: FloatArray, distance: str, weights: FloatArray) -> FloatArray:
    """Split the distance between two trials over intervals and states. The parts sum to it."""
    if distance == "manhattan":
        return np.abs(a - b) * weights / (2 * len(a))
    squares = (a - b) ** 2 * weights / 2
    pooled = squares.sum(axis=1, keepdims=True)
    scale = len(a) * np.sqrt(pooled if distance == "euclidean" else pooled.mean())
    return np.divide(squares, scale, out=np.zeros_like(squares), where=scale > 0)


def pairwise_distances(
    trials: FloatArray, distance: str, weights: FloatArray, progress: Progress
) -> FloatArray:
    """Return 1 − S of every two trials, in the order of SciPy's `pdist`."""
    metric = {"euclidean": "euclidean", "rms": "sqeuclidean", "manhattan": "cityblock"}[distance]
    scaled = trials * (weights / 2 if distance == "manhattan" else np.sqrt(weights / 2))
    n_trials, n_intervals, _ = trials.shape
    gaps = np.zeros(n_trials * (n_trials - 1) // 2)
    for interval in range(n_intervals):
        progress(interval / n_intervals)
        gaps += pdist(np.ascontiguousarray(scaled[:, interval]), metric) / n_intervals
    return np.sqrt(gaps) if distance == "rms" else gaps
