"""Each fast form against the method written plainly."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from tdscore.data import no_progress
from tdscore.methods import similarity, synergies, trust


def equation_4(a, b):
    return 1 - sum(np.sqrt(sum((a[k] - b[k]) ** 2)) for k in range(len(a))) / (np.sqrt(2) * len(a))


@pytest.mark.parametrize("distance", ["euclidean", "rms", "manhattan"])
def test_similarity_in_pairs_and_in_parts(distance):
    rng = np.random.default_rng(0)
    trials = rng.dirichlet(np.ones(5), (6, 9))
    if distance == "euclidean":
        index = similarity.similarity(trials[0], trials[1], distance, np.ones(5))
        assert index == pytest.approx(equation_4(trials[0], trials[1]))
    weights = similarity.state_weights(rng.uniform(1, 3, 4), can_overlap=False)
    gaps = 1 - similarity.similarity(trials[:, None], trials, distance, weights)
    pairwise = similarity.pairwise_distances(trials, distance, weights, no_progress)
    np.testing.assert_allclose(squareform(pairwise), gaps, atol=1e-12)
    parts = similarity.distance_parts(trials[0], trials[1], distance, weights)
    assert parts.sum() == pytest.approx(gaps[0, 1])


@pytest.mark.parametrize("skipped", [0, 0.2])
def test_nearest_neighbours(skipped):
    rng, k = np.random.default_rng(1), 5
    values = np.where(rng.random((60, 8)) < skipped, np.nan, rng.integers(0, 6, (60, 8)))
    reviewer, label = rng.integers(12, size=60), rng.integers(3, size=60)
    plain = []
    for review, own in zip(values, reviewer, strict=True):
        gaps = np.nanmean(np.abs(values - review), axis=1)[reviewer != own].round(9)
        votes = Counter(label[reviewer != own][gaps <= np.sort(gaps)[k - 1]])
        plain.append(max(sorted(votes), key=votes.get))
    assert trust.classify(values, reviewer, values, reviewer, label, k).tolist() == plain


def test_the_sketch_is_nearly_the_best_of_its_rank():
    rng = np.random.default_rng(2)
    matrix = rng.random((200, 5)) @ rng.random((5, 300)) + rng.normal(0, 0.05, (200, 300))
    sketch = synergies.LowRankSketch.of(matrix)
    least = np.linalg.norm(np.linalg.svd(matrix, compute_uv=False)[32:])
    assert np.linalg.norm(matrix - sketch.coordinates @ sketch.axes) < 1.05 * least
