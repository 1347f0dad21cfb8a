"""Classes by kNN under a metric learned from other reviewers."""

import numpy as np

from tdscore.data import FloatArray, IntArray, Progress, part_of
from tdscore.stats.resampling import stream
from tdscore.topics.trust.analyses.neighbours import UNLABELLED, classify

_N_FOLDS = 4
# Each step of the learning compares all pairs of training reviews.
_MOST_TRAINING_REVIEWS = 1000


def classify_with_learned_metric(
    values: FloatArray, reviewer: IntArray, label: IntArray, k: int, seed: int, progress: Progress
) -> IntArray:
    """Classify each quarter of the reviewers with a metric, and neighbours, from the others."""
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    is_given = ~np.isnan(values)
    means = np.nansum(values, axis=0) / is_given.sum(axis=0).clip(min=1)
    centred = np.where(is_given, values - means, 0)
    centred /= centred.std() or 1
    fold = np.unique(reviewer, return_inverse=True)[1] % _N_FOLDS
    classes = np.full(len(values), UNLABELLED)
    for number in np.unique(fold):
        held, known = fold == number, np.flatnonzero((fold != number) & (label != UNLABELLED))
        if not len(known):
            continue
        space = centred
        sample = stream(seed, "metric", number).permutation(known)[:_MOST_TRAINING_REVIEWS]
        if len(set(label[sample])) > 1:
            learner = NeighborhoodComponentsAnalysis(
                init="identity", max_iter=15, random_state=seed
            )
            space = learner.fit(centred[sample], label[sample]).transform(centred)
        classes[held] = classify(
            space[held],
            reviewer[held],
            space[known],
            reviewer[known],
            label[known],
            min(k, len(known)),
            part_of(progress, number, _N_FOLDS),
        )
    return classes
