"""Ward's tree of consumers: its growing and drawing, and where it is best cut."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from tdscore.data import FloatArray, IntArray, Progress, no_progress

_MOST_SUGGESTED = 6
_MOST_LEAVES = 40
# SciPy holds every pair's distance twice, which is 17 MB for so many consumers.
_MOST_PAIRED = 1500
_DISTANCES_AT_ONCE = 500_000
_MERGES_A_REPORT = 200


def ward(points: FloatArray, progress: Progress = no_progress) -> FloatArray:
    """Return Ward's merges in SciPy's format, in memory that grows only as the points do."""
    if len(points) <= _MOST_PAIRED:
        return hierarchy.ward(points)
    return _numbered(_chained_merges(points, progress))


def _chained_merges(points: FloatArray, progress: Progress) -> list[tuple[float, int, int]]:
    """Follow nearest neighbours until two clusters are each other's, and merge those.

    A merge is its height and the clusters' slots. The merged one takes the first's slot.
    """
    centres, sizes = points.copy(), np.ones(len(points))
    is_gone = np.zeros(len(points), dtype=bool)
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    while len(merges) < len(points) - 1:
        chain = chain or [int(is_gone.argmin())]
        tip = chain[-1]
        costs = cdist(centres[[tip]], centres, "sqeuclidean")[0]
        costs *= sizes * sizes[tip] / (sizes + sizes[tip])
        costs[is_gone] = costs[tip] = np.inf
        # A tie goes to the way back, or the chain could run in a circle.
        if len(chain) == 1 or costs.min() < costs[chain[-2]] * (1 - 1e-12):
            chain.append(int(costs.argmin()))
            continue
        pair = [chain.pop(), chain.pop()]
        _, other = pair
        merges.append((float(np.sqrt(2 * costs[other])), tip, other))
        centres[tip] = sizes[pair] @ centres[pair] / sizes[pair].sum()
        sizes[tip], is_gone[other] = sizes[pair].sum(), True
        if len(merges) % _MERGES_A_REPORT == 0:
            progress(len(merges) / len(points))
    return merges


def _numbered(merges: list[tuple[float, int, int]]) -> FloatArray:
    """Sort merges by height, and number each new cluster after the points."""
    n_points = len(merges) + 1
    clusters = hierarchy.DisjointSet(range(n_points))
    number = list(range(n_points))
    rows: list[tuple[float, ...]] = []
    for height, first, second in sorted(merges):
        joined = sorted((number[clusters[first]], number[clusters[second]]))
        clusters.merge(first, second)
        number[clusters[first]] = n_points + len(rows)
        rows.append((*joined, height, clusters.subset_size(first)))
    return np.array(rows)


def silhouette_of(points: FloatArray, label: IntArray) -> float:
    """Return the mean silhouette as scikit-learn does, whose import would take far more memory."""
    if not label.max():
        return 0.0
    is_member = label[:, None] == np.arange(label.max() + 1)
    sizes = is_member.sum(axis=0)
    blocks = np.array_split(points, 1 + len(points) ** 2 // _DISTANCES_AT_ONCE)
    totals = np.vstack([cdist(block, points) @ is_member for block in blocks])
    within = totals[is_member] / (sizes[label] - 1).clip(min=1)
    nearest = np.where(is_member, np.inf, totals / sizes).min(axis=1)
    widths = (nearest - within) / np.maximum(nearest, within).clip(min=1e-18)
    return float(np.where(sizes[label] > 1, widths, 0).mean())


def count_scores(merges: FloatArray) -> pd.DataFrame:
    """Return n_segments, explained and calinski_harabasz for each count that could be suggested."""
    _, _, heights, _ = merges.T
    n_consumers = len(merges) + 1
    counts = np.arange(2, min(_MOST_SUGGESTED, n_consumers - 1) + 1)
    explained = np.cumsum(heights[::-1] ** 2)[counts - 2] / (heights**2).sum()
    index = explained / (counts - 1) * (n_consumers - counts) / (1 - explained).clip(min=1e-12)
    return pd.DataFrame({"n_segments": counts, "explained": explained, "calinski_harabasz": index})


def dendrogram(merges: FloatArray, segment: IntArray) -> pd.DataFrame:
    """Return the four corners of each of the last links, with its segment, or 0 if it joins two."""
    of_node = segment.tolist()
    for left, right in merges[:, :2].astype(int):
        of_node.append(of_node[left] if of_node[left] == of_node[right] else 0)
    drawn = hierarchy.dendrogram(
        merges, _MOST_LEAVES, "lastp", no_plot=True, link_color_func=lambda node: str(of_node[node])
    )
    link, step = np.indices(np.shape(drawn["icoord"])).reshape(2, -1)
    return pd.DataFrame(
        {
            "link": link,
            "step": step,
            "x": np.ravel(drawn["icoord"]),
            "height": np.ravel(drawn["dcoord"]),
            "segment": np.array(drawn["color_list"], dtype=int)[link],
        }
    )
