"""The TDS similarity index of Natsume, Okamoto and Nagano (2023)."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from tdscore.data import AttributeTrials, FloatArray, listing, require, require_choice

Distance = Literal["euclidean", "rms", "manhattan"]
DISTANCES: dict[str, str] = {
    "euclidean": "Euclidean (the paper's equation)",
    "rms": "Root mean square (fits the paper's tables)",
    "manhattan": "Manhattan",
}
CITATION = "Natsume, Okamoto and Nagano (Foods 2023, 12, 2025)"


def state_weights(tds: AttributeTrials, weights: Mapping[str, float] | None) -> FloatArray:
    """Return a weight per state, scaled so that the largest possible distance is 1.

    Unlisted attributes weigh 1, and "nothing selected" weighs as the mean attribute does. Two TDS
    trials can differ on two states at once, and two TCATA trials on every attribute.
    """
    given = dict(weights or {})
    unknown = [name for name in given if name not in tds.attributes]
    require(not unknown, f"There is no attribute named {listing(unknown)}.")
    values = np.array([given.get(name, 1.0) for name in tds.attributes], dtype=float)
    is_valid = np.isfinite(values).all() and values.min() >= 0 and values.max() > 0
    require(is_valid, "Weights are 0 or more, and at least one is above 0.")
    if tds.ALLOWS_OVERLAP:
        return np.concatenate([[0.0], 2 * values / values.sum()])
    states = np.concatenate([[values.mean()], values])
    return states / np.sort(states)[-2:].mean()


def distance_parts(a: FloatArray, b: FloatArray, distance: str, weights: FloatArray) -> FloatArray:
    """Split the distance between two trials over intervals and states. The parts sum to it."""
    if distance == "manhattan":
        return np.abs(a - b) * weights / (2 * len(a))
    squares = (a - b) ** 2 * weights / 2
    pooled = squares.sum(axis=1, keepdims=True)
    scale = len(a) * np.sqrt(pooled if distance == "euclidean" else pooled.mean())
    return np.divide(squares, scale, out=np.zeros_like(squares), where=scale > 0)


def similarity(a: FloatArray, b: FloatArray, distance: str, weights: FloatArray) -> FloatArray:
    """Return the similarity index: 1 for identical trials, 0 for disjoint ones.

    `a` and `b` have shape (..., n_intervals, n_states) and hold the share of each interval spent
    in each state, "nothing selected" included. Leading axes broadcast. `euclidean` is the paper's
    equation 4; `rms` takes the root after averaging over intervals.
    """
    require_choice("distance", distance, DISTANCES)
    gap = a - b
    if distance == "manhattan":
        return 1 - np.einsum("...s,s->...", np.abs(gap), weights).mean(axis=-1) / 2
    squares = np.einsum("...s,...s,s->...", gap, gap, weights) / 2
    return 1 - (
        np.sqrt(squares).mean(axis=-1)
        if distance == "euclidean"
        else np.sqrt(squares.mean(axis=-1))
    )
