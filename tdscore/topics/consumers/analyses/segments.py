"""Consumers grouped by what they like, and whether the groups are more than noise would give."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from tdscore.data import (
    Claim,
    FloatArray,
    IntArray,
    LikingScores,
    Note,
    Result,
    analysis,
    called,
    codes_of,
    count,
    listing,
    require,
    require_range,
)
from tdscore.stats.comparisons import tukey_letters, tukey_pairs
from tdscore.stats.mixed import MixedFit, fit_mixed
from tdscore.stats.noise import NoiseTest, against_noise
from tdscore.stats.resampling import stream
from tdscore.topics.consumers.analyses.tree import count_scores, dendrogram

MAX_CONSUMERS = 6000
# The ends of a scale make smooth tastes cluster a little, which doubles the false alarms.
_ALPHA = 0.02
_LETTERS_ALPHA = 0.05
_MOST_TESTED = 300
_MOST_DRAWS = 400


@dataclass(frozen=True, eq=False)
class Segments(Result):
    """`consumers`: consumer, segment. `means`: segment, n_consumers, product, liking (adjusted),
    letters. The letters describe, since the same scores formed the segments.

    `separation`: product, gap (between its highest and lowest segment), highest, lowest.
    `tree`: link, step, x, height, segment (0 above the cut); the top of the dendrogram.
    `counts`: n_segments, explained, calinski_harabasz. `suggested` has the highest of those.

    `explained` is the share of the differences between consumers that lies between segments, and
    `noise` is that of segments cut from one crowd.
    """

    consumers: pd.DataFrame
    means: pd.DataFrame
    silhouette: float
    explained: float
    noise: float
    separation: pd.DataFrame
    tree: pd.DataFrame
    counts: pd.DataFrame
    suggested: int


@analysis
def consumer_segments(liking: LikingScores, n_segments: int = 3) -> Segments:
    """Cluster centred liking into `n_segments` by Ward's method. The largest is number 1.

    Clustering always gives groups. They are claimed only if they are more distinct than those of
    one crowd, whether its tastes vary smoothly or at random.

    `liking` holds the consumers' scores.
    """
    require_range("n_segments", n_segments, 2, 12)
    ratings = liking.table().T
    require(len(liking.products) > 1, "Segments need the liking of two or more products.")
    require(
        len(ratings) <= MAX_CONSUMERS,
        f"Segmenting compares all pairs, and is limited to {MAX_CONSUMERS:,} consumers.",
    )
    [overall] = _fits(liking, np.ones(len(ratings), dtype=int))
    deviations = ratings.to_numpy() - overall.means.round(10)
    tastes = _tastes(deviations)
    require(
        len(np.unique(tastes.round(9), axis=0)) > n_segments,
        f"Too few consumers differ in liking to form {n_segments} segments.",
    )
    merges = hierarchy.ward(tastes)
    cluster = pd.Series(hierarchy.fcluster(merges, n_segments, "maxclust"))
    sizes = cluster.value_counts()
    segment = sizes.index.get_indexer(cluster) + 1
    fits = _fits(liking, segment)
    means = pd.DataFrame(
        np.round([fit.means for fit in fits], 10),
        pd.RangeIndex(1, len(sizes) + 1, name="segment"),
        pd.Index(liking.products, name="product"),
    )
    table = means.stack().rename("liking").reset_index()
    table.insert(1, "n_consumers", sizes.to_numpy()[table["segment"] - 1])
    table["letters"] = np.concatenate([_letters(fit) for fit in fits])
    counts = count_scores(merges)
    suggested = int(counts.set_index("n_segments")["calinski_harabasz"].idxmax())
    silhouette = _silhouette(tastes, segment - 1)
    explained, test = _against_one_crowd(deviations, n_segments)
    finding, claims = _verdict(means, sizes / len(ratings), explained, test)
    gaps = int(ratings.isna().sum(axis=None))
    filled = Note(f"For clustering, {count(gaps, 'missing score')} took the product's mean.")
    return Segments(
        pd.DataFrame({"consumer": ratings.index, "segment": segment}),
        table,
        silhouette,
        explained,
        float(test.noise[0]),
        _separation(means),
        dendrogram(merges, segment),
        counts,
        suggested,
        finding=finding,
        method=(
            f"Liking was centred per consumer and clustered by Ward's method into {len(sizes)} "
            f"segments (silhouette {silhouette:.2f}). The share of variance between them was "
            "compared with that in normal panels of the same covariance, and in shuffled scores "
            f"(α = {_ALPHA:g}). The suggested number has the highest Calinski–Harabasz index."
        ),
        notes=(filled,) if gaps else (),
        claims=claims,
    )


def _fits(liking: LikingScores, segment: IntArray) -> list[MixedFit]:
    """Fit each segment's means. `segment` numbers each consumer's from 1."""
    scores = liking.scores
    product = codes_of(scores["product"], liking.products)
    consumer = codes_of(scores["consumer"], liking.people)
    is_member = segment[consumer, None] == np.arange(1, segment.max() + 1)
    return fit_mixed(np.where(is_member, scores[["score"]], np.nan), product, consumer)


def _letters(fit: MixedFit) -> np.ndarray:
    return tukey_letters(fit, tukey_pairs(fit), _LETTERS_ALPHA)


def _separation(means: pd.DataFrame) -> pd.DataFrame:
    """Measure from each segment's own average, since the clusters ignore generosity."""
    tastes = means.sub(means.mean(axis=1), axis=0)
    gaps = {
        "gap": tastes.max() - tastes.min(),
        "highest": tastes.idxmax(),
        "lowest": tastes.idxmin(),
    }
    return pd.DataFrame(gaps).sort_values("gap", ascending=False, kind="stable").reset_index()


def _between_segments(tastes: FloatArray, n_segments: int) -> float:
    """Each of Ward's merges adds half its squared height to the sum of squares within groups."""
    _, _, heights, _ = hierarchy.ward(tastes).T
    added = heights**2
    return float(added[1 - n_segments :].sum() / max(added.sum(), 1e-18))


def _tastes(deviations: FloatArray) -> FloatArray:
    """Take out each consumer's level. A product that they did not rate is then average to them."""
    n_rated = np.isfinite(deviations).sum(axis=-1, keepdims=True).clip(min=1)
    return np.nan_to_num(deviations - np.nansum(deviations, axis=-1, keepdims=True) / n_rated)


def _against_one_crowd(deviations: FloatArray, n_segments: int) -> tuple[float, NoiseTest]:
    """Return the share between segments, and its test against the harder of two crowds.

    One is normal, with the same covariance: its tastes vary smoothly. The other has each product's
    scores shuffled, since scores that pile up at the scale's ends cluster without any taste.
    """
    tested = np.sort(stream(0, "segments").permutation(len(deviations))[:_MOST_TESTED])
    deviations = deviations[tested]
    tastes = _tastes(deviations)
    spreads = np.linalg.svd(tastes - tastes.mean(axis=0), compute_uv=False)[: len(tastes) - 1]

    def smooth(rng: np.random.Generator) -> FloatArray:
        normal = rng.normal(size=(len(tastes), len(spreads)))
        return np.linalg.qr(normal - normal.mean(axis=0)).Q * spreads

    def shuffled(rng: np.random.Generator) -> FloatArray:
        return _tastes(rng.permuted(deviations, axis=0))

    explained = _between_segments(tastes, n_segments)

    def against(crowd: Callable[[np.random.Generator], FloatArray]) -> NoiseTest:
        def simulate(rng: np.random.Generator, n_crowds: int) -> FloatArray:
            return np.array([[_between_segments(crowd(rng), n_segments)] for _ in range(n_crowds)])

        return against_noise(np.array([explained]), simulate, _ALPHA, _MOST_DRAWS)

    return explained, max(against(smooth), against(shuffled), key=lambda test: test.p[0])


def _verdict(
    means: pd.DataFrame, shares: pd.Series, explained: float, test: NoiseTest
) -> tuple[str, tuple[Claim, ...]]:
    figures = (
        f"they hold {explained:.0%} of the differences between consumers, and segments cut from "
        f"one crowd hold {test.noise[0]:.0%}"
    )
    if test.is_borderline[0]:
        return f"These segments are borderline: {figures}. Do not act on them.", ()
    if test.p[0] >= _ALPHA:
        return (
            f"These segments are no more than noise would give: {figures}. Real ones that hold "
            f"up to {min(test.limit[0], 1):.0%} could be missed, and tastes may still vary "
            "smoothly."
        ), ()
    sentence = f"The segments are more distinct than noise would give: {figures}."
    favourites = "; ".join(
        f"{_highest(row)} in segment {number} ({share:.0%})"
        for (number, row), share in zip(means.iterrows(), shares, strict=True)
    )
    claim = Claim("segments/distinct", "Consumers fall into distinct segments.", float(test.p[0]))
    return f"{sentence} Mean liking is highest for {favourites}.", (claim,)


def _highest(means: pd.Series) -> str:
    leaders = means.index[means == means.max()]
    if len(leaders) == means.count() > 1:
        return "no one product"
    return listing((called("product", name) for name in leaders), 3)


def _silhouette(points: FloatArray, label: np.ndarray) -> float:
    from sklearn import config_context
    from sklearn.metrics import silhouette_score

    with config_context(working_memory=32):
        return float(silhouette_score(points, label)) if label.max() else 0.0
