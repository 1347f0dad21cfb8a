"""Consumers grouped by what they like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Result,
    called,
    count,
    require,
    require_range,
)

MAX_CONSUMERS = 6000
_WEAK = 0.25


@dataclass(frozen=True, eq=False)
class Segments(Result):
    """`consumers`: consumer, segment. `means`: segment, n_consumers, product, liking."""

    consumers: pd.DataFrame
    means: pd.DataFrame
    silhouette: float


def consumer_segments(liking: LikingScores, n_segments: int = 3) -> Segments:
    """Cluster centred liking by Ward's method. The largest segment is number 1."""
    require_range("n_segments", n_segments, 2, 12)
    ratings = liking.table().T
    require(
        len(ratings) <= MAX_CONSUMERS,
        f"Segmenting compares all pairs, and is limited to {MAX_CONSUMERS:,} consumers.",
    )
    centred = ratings.sub(ratings.mean(axis=1), axis=0)
    centred = centred.fillna(centred.mean()).to_numpy()
    require(
        len(np.unique(centred.round(9), axis=0)) > n_segments,
        f"Too few consumers differ in liking to form {n_segments} segments.",
    )
    cluster = pd.Series(hierarchy.fcluster(hierarchy.ward(centred), n_segments, "maxclust"))
    sizes = cluster.value_counts()
    segment = sizes.index.get_indexer(cluster) + 1
    means = ratings.groupby(segment).mean().rename_axis(index="segment", columns="product")
    favourites = ", ".join(
        f"segment {number} ({size / len(ratings):.0%}) likes {called('product', row.idxmax())} best"
        for (number, row), size in zip(means.iterrows(), sizes, strict=True)
    )
    silhouette, notes = _silhouette(centred, segment - 1), []
    if silhouette < _WEAK:
        notes.append(
            Note(
                f"The segments overlap heavily (silhouette {silhouette:.2f}). Clustering always "
                "gives groups, even where tastes vary smoothly."
            )
        )
    if gaps := int(ratings.isna().sum(axis=None)):
        notes.append(
            Note(f"For clustering, {count(gaps, 'missing score')} took the product's mean.")
        )
    table = means.stack().rename("liking").reset_index()
    table.insert(1, "n_consumers", sizes.to_numpy()[table["segment"] - 1])
    return Segments(
        pd.DataFrame({"consumer": ratings.index, "segment": segment}),
        table,
        silhouette,
        finding=f"{favourites[0].upper()}{favourites[1:]}.",
        method=(
            f"Liking was centred per consumer and clustered by Ward's method into {len(sizes)} "
            f"segments (silhouette {silhouette:.2f})."
        ),
        settings={"n_segments": n_segments},
        notes=tuple(notes),
    )


def _silhouette(points: FloatArray, label: np.ndarray) -> float:
    from sklearn import config_context
    from sklearn.metrics import silhouette_score

    with config_context(working_memory=32):
        return float(silhouette_score(points, label)) if label.max() else 0.0
