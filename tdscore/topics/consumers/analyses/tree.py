"""Ward's tree of consumers: its drawing, and where it is best cut."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from tdscore.data import FloatArray, IntArray

_MOST_SUGGESTED = 6
_MOST_LEAVES = 40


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
