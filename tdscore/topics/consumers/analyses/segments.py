"""Consumers grouped by what they like, and whether the groups are more than noise would give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from tdscore.data import (
    BORDERLINE,
    Claim,
    IntArray,
    LikingScores,
    Note,
    Outcome,
    Progress,
    Result,
    analysis,
    called,
    codes_of,
    count,
    listing,
    no_progress,
    not_found,
    p_text,
    part_of,
    require,
    require_range,
    tested,
)
from tdscore.stats.comparisons import pair_letters, pair_tests
from tdscore.stats.mixed import MixedFit, fit_mixed
from tdscore.stats.resampling import NoiseTest
from tdscore.topics.consumers.analyses.segment_tests import (
    ALPHA,
    MOST_SEGMENTS,
    TASTES_ALPHA,
    SingleClusterTest,
    single_cluster_test,
    tastes_of,
    tastes_test,
)
from tdscore.topics.consumers.analyses.tree import count_scores, dendrogram, silhouette_of, ward

MAX_CONSUMERS = 6000
_LETTERS_ALPHA = 0.05
_DISTINCT = "segments/distinct"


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

    @property
    def is_distinct(self) -> bool:
        """Whether there are gaps between the segments, and not only a range of tastes."""
        return any(claim.key == _DISTINCT for claim in self.claims)


@analysis
def consumer_segments(
    liking: LikingScores, n_segments: int = 3, *, progress: Progress = no_progress
) -> Segments:
    """Cluster centred liking into `n_segments` by Ward's method. The largest is number 1.

    Clustering always gives groups. They are claimed only if they are more distinct than those of
    one crowd, whether its tastes vary smoothly or at random. The test allows for trying every
    number of segments. Whether tastes differ at all is a claim of its own, from six products up.

    `liking` holds the consumers' scores. `progress` is called with the share done.
    """
    require_range("n_segments", n_segments, 2, MOST_SEGMENTS)
    ratings = _in_order_of_scores(liking.table().T)
    require(len(liking.products) > 1, "Segments need the liking of two or more products.")
    require(
        len(ratings) <= MAX_CONSUMERS,
        f"Segmenting compares all pairs, and is limited to {MAX_CONSUMERS:,} consumers.",
    )
    [overall] = _fits(liking, np.ones(len(ratings), dtype=int))
    usual = pd.Series(overall.means, liking.products)
    deviations = ratings.to_numpy() - usual[ratings.columns].to_numpy()
    tastes = tastes_of(deviations)
    require(
        len(np.unique(tastes.round(9), axis=0)) > n_segments,
        f"Too few consumers differ in liking to form {n_segments} segments.",
    )
    merges = ward(tastes, part_of(progress, 0, 2))
    cluster = pd.Series(hierarchy.fcluster(merges, n_segments, "maxclust"))
    sizes = cluster.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    segment = sizes.index.get_indexer(cluster) + 1
    of_consumer = pd.Series(segment, ratings.index)[liking.people]
    fits = _fits(liking, of_consumer.to_numpy())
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
    silhouette = silhouette_of(tastes, segment - 1)
    progress(0.75)
    test = single_cluster_test(deviations, n_segments)
    separation = _separation(means)
    differ = tastes_test(ratings.to_numpy(), usual[ratings.columns].to_numpy())
    gaps = int(ratings.isna().sum(axis=None))
    filled = Note(f"For clustering, {count(gaps, 'missing score')} took the product's mean.")
    return Segments(
        pd.DataFrame({"consumer": liking.people, "segment": of_consumer.to_numpy()}),
        table,
        silhouette,
        test.explained,
        test.noise,
        separation,
        dendrogram(merges, segment),
        counts,
        suggested,
        outcome=_outcome(means, sizes / len(ratings), test, differ, suggested),
        method=(
            f"Liking was centred per consumer and clustered by Ward's method into {len(sizes)} "
            f"segments (silhouette {silhouette:.2f}). The share of variance between them was "
            "compared with that in normal panels of the same covariance, and in shuffled scores, "
            f"each cut into whichever of 2 to {MOST_SEGMENTS} segments stood out most "
            f"(α = {ALPHA:g}). The suggested number has the highest Calinski–Harabasz index. "
            "Whether tastes differ was tested by forming segments on half the products, and "
            f"measuring them on the other half, against one shared taste (α = {TASTES_ALPHA:g})."
        ),
        notes=(filled,) if gaps else (),
    )


def _in_order_of_scores(ratings: pd.DataFrame) -> pd.DataFrame:
    """Sort consumers and products by their scores alone, since Ward's ties go to the first."""
    scores = ratings.fillna(np.inf).to_numpy()
    own_sorted = np.sort(scores, axis=1)
    _, sort_of_consumer = np.unique(own_sorted, axis=0, return_inverse=True)
    # A product is known by its scores and, where those tie, by the sort of consumer who gave each.
    given = [sorted(zip(column, sort_of_consumer, strict=True)) for column in scores.T]
    products = sorted(range(len(given)), key=given.__getitem__)
    return ratings.iloc[np.lexsort(scores[:, products].T), products]


def _fits(liking: LikingScores, segment: IntArray) -> list[MixedFit]:
    """Fit each segment's means. `segment` numbers each consumer's from 1."""
    scores = liking.scores
    product = codes_of(scores["product"], liking.products)
    consumer = codes_of(scores["consumer"], liking.people)
    is_member = segment[consumer, None] == np.arange(1, segment.max() + 1)
    return fit_mixed(np.where(is_member, scores[["score"]], np.nan), product, consumer)


def _letters(fit: MixedFit) -> np.ndarray:
    return pair_letters(fit, pair_tests(fit), _LETTERS_ALPHA)


def _separation(means: pd.DataFrame) -> pd.DataFrame:
    """Measure from each segment's own average, since the clusters ignore generosity."""
    tastes = means.sub(means.mean(axis=1), axis=0)
    gaps = {
        "gap": tastes.max() - tastes.min(),
        "highest": tastes.idxmax(),
        "lowest": tastes.idxmin(),
    }
    return pd.DataFrame(gaps).sort_values("gap", ascending=False, kind="stable").reset_index()


def _outcome(
    means: pd.DataFrame,
    shares: pd.Series,
    gaps: SingleClusterTest,
    tastes: NoiseTest | None,
    suggested: int,
) -> Outcome:
    test = (
        f"Ward clustering, {gaps.explained:.0%} of the variance between segments against "
        f"{gaps.noise:.0%} in one crowd"
    )
    effects, is_distinct = [], gaps.p < ALPHA and not gaps.is_borderline
    if is_distinct:
        effects.append(Claim(_DISTINCT, "Consumers", "fall into distinct segments", "", gaps.p))
    else:
        test += f", {p_text(gaps.p)}" + ("; split-half test of tastes" if tastes else "")
    if tastes and tastes.p[0] < TASTES_ALPHA and not tastes.is_borderline[0]:
        direction = "differ" if is_distinct else "differ, but without sharp segments"
        effects.append(Claim("segments/tastes", "Tastes", direction, "", tastes.p[0]))
    if effects:
        favourites = (
            f"{_highest(row)} in segment {number} ({share:.0%} of consumers)"
            for (number, row), share in zip(means.iterrows(), shares, strict=True)
        )
        widest = listing(called("product", name) for name in _separation(means)["product"][:2])
        details = [
            f"The segments disagree most about {widest}.",
            f"Mean liking is highest for {listing(favourites, 4)}.",
        ]
        if len(tops := {_highest(row) for _, row in means.iterrows()}) == 1:
            details[1] = f"Mean liking is highest for {tops.pop()} in every segment."
        caution = ""
        if is_distinct and suggested != len(means):
            caution = f"The data suggest {suggested} segments, and {len(means)} are shown."
            details.reverse()
        return tested(effects, 0.05, sought="segments", test=test, details=details, caution=caution)
    is_close = gaps.is_borderline or bool(tastes and tastes.is_borderline[0])
    return not_found(
        "No distinct segments were found.",
        "Clustering would cut groups like these from random scores too.",
        "Tastes may still vary smoothly.",
        test=f"{test}, {p_text(tastes.p[0])}" if tastes else test,
        caution=BORDERLINE if is_close else "",
    )


def _highest(means: pd.Series) -> str:
    leaders = means.index[means == means.max()]
    if len(leaders) == means.count() > 1:
        return "no one product"
    return listing((called("product", name) for name in leaders), 3)
