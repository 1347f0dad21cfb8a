"""Similarity between all pairs of a product's trials, and its hierarchical clustering."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    Progress,
    Result,
    analysis,
    called,
    described,
    listing,
    no_progress,
    require,
    require_choice,
    require_range,
)
from tdscore.methods.similarity import Distance, pairwise_distances
from tdscore.stats.grid import trial_states
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.outliers.analyses.outliers import (
    CITATION,
    DISTANCES,
    trial_labels,
    weights_of_states,
)

MAX_TRIALS = 2500


@dataclass(frozen=True, eq=False)
class TrialClusters(Result):
    """`trials`: trial, panelist, replicate, cluster, in the tree's order, as is `similarity`.

    `tree`: left, right, left_height, right_height, height, cluster; a join of two branches per
    row. A join between clusters has cluster 0.
    """

    trials: pd.DataFrame
    similarity: FloatArray
    tree: pd.DataFrame

    def table(self) -> pd.DataFrame:
        labels = self.trials["trial"]
        return pd.DataFrame(self.similarity, labels.rename("Trial"), list(labels), copy=False)


@analysis
def cluster_trials(
    tds: AttributeTrials,
    product: str,
    n_intervals: int = 20,
    distance: Distance = "euclidean",
    *,
    weights: Mapping[str, float] | None = None,
    n_clusters: int = 3,
    remaining: AttributeTrials | None = None,
    progress: Progress = no_progress,
) -> TrialClusters:
    """Cluster by average linkage on 1 − similarity. Time and memory grow with trials squared.

    `remaining` limits the clustering to its trials, as in `screen_outliers`.

    `product` names one product of the trials in `tds`. Time is cut into `n_intervals`. `distance`
    is how two curves are compared. `weights` maps attributes to their weight in the distance. The
    tree is cut into `n_clusters`. `progress` is called with the share done.
    """
    require_choice("distance", distance, DISTANCES)
    require_range("n_clusters", n_clusters, 1, 20)
    own = tds.of_samples([product])
    if remaining is not None:
        own = own.take(tds.shares_key_with(remaining)[tds.sample_labels() == product])
        require(
            len(own),
            f"Every trial of {called('product', product)} is excluded. Undo an exclusion on the "
            "Trials tab, or choose another product.",
        )
    own, notes = usable(own)
    require(len(own) >= 2, "Pairwise similarity needs at least 2 trials of the product.")
    require(
        len(own) <= MAX_TRIALS,
        f"Pairwise similarity is limited to {MAX_TRIALS:,} trials a product.",
    )
    weight, states = weights_of_states(tds, weights), trial_states(own, n_intervals)
    gaps = pairwise_distances(states, distance, weight, progress)
    linkage = hierarchy.linkage(gaps, "average")
    order = hierarchy.leaves_list(linkage)
    cluster = pd.factorize(hierarchy.fcluster(linkage, n_clusters, "maxclust")[order])[0] + 1
    trials = own.trials.iloc[order].reset_index(drop=True)
    trials = trials.assign(trial=trial_labels(trials), cluster=cluster)
    sizes = np.bincount(cluster)[1:]
    panelist = pd.factorize(own.trials["panelist"])[0]
    same = squareform(np.equal.outer(panelist, panelist), checks=False)
    details = []
    if same.any() and not same.all():
        details.append(f"Two of one panelist's have {1 - gaps[same].mean():.2f}.")
    if len(sizes) > 1:
        details.append(
            f"The clusters hold {listing(sizes, 12)} trials, but any panel can be cut like that."
        )
    return TrialClusters(
        trials[["trial", "panelist", "replicate", "cluster"]],
        _in_order(gaps, order),
        _tree(linkage, order, cluster),
        outcome=described(
            f"Two trials of {called('product', product)} have a similarity of "
            f"{1 - gaps.mean():.2f} on average.",
            *details,
            method="Average linkage",
        ),
        method=(
            f"The similarity index of {CITATION} (R = {n_intervals}, {distance} distance) was "
            "computed for all pairs of trials, and 1 − similarity clustered by average linkage. "
            "Clustering always gives groups; it does not test them."
        ),
        notes=tuple(notes),
    )


def _in_order(gaps: FloatArray, order: np.ndarray) -> FloatArray:
    """Return the square of similarities, a row at a time, since it is too large to copy."""
    square = np.empty((len(order), len(order)))
    for row, trial in zip(square, order, strict=True):
        low, high = np.minimum(trial, order), np.maximum(trial, order)
        condensed = len(order) * low - low * (low + 1) // 2 + high - low - 1
        row[:] = np.where(order == trial, 1, 1 - gaps[condensed])
    return square


def _tree(linkage: FloatArray, order: np.ndarray, cluster: np.ndarray) -> pd.DataFrame:
    place = list(np.argsort(order).astype(float))
    within = list(cluster[np.argsort(order)])
    _, _, join_heights, _ = linkage.T
    height = np.concatenate([np.zeros(len(order)), join_heights])
    left, right = linkage[:, :2].astype(int).T
    for a, b in zip(left, right, strict=True):
        place.append((place[a] + place[b]) / 2)
        within.append(within[a] if within[a] == within[b] else 0)
    return pd.DataFrame(
        {
            "left": np.take(place, left),
            "right": np.take(place, right),
            "left_height": height[left],
            "right_height": height[right],
            "height": join_heights,
            "cluster": within[len(order) :],
        }
    )
