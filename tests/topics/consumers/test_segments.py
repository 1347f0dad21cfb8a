"""Consumer segments, and who is in them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import silhouette_score

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.questionnaires import Questionnaire
from tdscore.demo import Design, simulate_consumers
from tdscore.topics.consumers.analyses.segment_tests import ALPHA, single_cluster_test
from tdscore.topics.consumers.analyses.tree import silhouette_of, ward


def test_planted_segments_are_found():
    study = tdscore.Study("Simulated", liking=simulate_consumers(Design()))
    result = tdscore.consumer_segments(study.liking)
    planted = result.consumers["consumer"].map(
        study.information.values("consumer", "Planted segment")
    )
    assert pd.crosstab(result.consumers["segment"], planted).max(axis=1).sum() > 0.9 * len(planted)
    assert result.suggested == 3
    assert result.tree["link"][result.tree["segment"] == 0].nunique() == 2


def test_random_liking_has_no_segments():
    result = tdscore.consumer_segments(ConsumerTest(error="uniform").study(0).liking)
    assert not result.claims and "No distinct segments" in result.finding


def test_segments_do_not_follow_who_tasted_what():
    result = tdscore.consumer_segments(ConsumerTest(off_map=2, n_tasted=4).study(0).liking)
    assert not result.claims
    by_segment = result.means.pivot(index="product", columns="segment", values="liking")
    assert by_segment.corr().min(axis=None) > 0.5


def test_segments_are_told_apart_by_their_products_and_their_people():
    study = Questionnaire(gender=5).study(0)
    segments = tdscore.consumer_segments(study.liking, 2)
    assert segments.suggested == 2 and set(segments.separation["product"][:2]) == {"P1", "P2"}
    assert "a" in segments.means["letters"][segments.means["liking"].idxmax()]
    people = tdscore.describe_segments(segments, study.information.table("consumer"))
    assert {claim.key.split("/")[1] for claim in people.claims} == {"Gender"}


def test_a_large_panel_gets_scipys_tree_without_its_table_of_pairs():
    points = np.random.default_rng(0).normal(size=(1600, 4))
    tracemalloc.start()
    merges = ward(points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(merges, hierarchy.ward(points))
    assert peak < 8 * len(points) ** 2 / 10


def test_a_large_panel_of_tied_scores_gets_a_whole_tree():
    points = np.random.default_rng(0).integers(1, 4, (1600, 3)).astype(float)
    merges = ward(points)
    assert hierarchy.is_valid_linkage(merges) and hierarchy.is_monotonic(merges)
    assert (merges[:, 2] ** 2).sum() / 2 == pytest.approx(len(points) * points.var(axis=0).sum())


def test_the_silhouette_is_scikit_learns():
    points = np.random.default_rng(0).normal(size=(900, 3))
    label = np.append(2, (points[1:, 0] > 0).astype(int))
    assert silhouette_of(points, label) == pytest.approx(silhouette_score(points, label))


def test_trying_every_count_finds_no_segments_in_one_crowd():
    """These tastes vary smoothly, and a test of one count alone passes at some."""
    scores = ConsumerTest(slope=1).study(22).liking.table().T.to_numpy()
    tests = [single_cluster_test(scores - scores.mean(axis=0), n) for n in (2, 3, 4, 5, 6, 9)]
    assert all(test.p >= ALPHA or test.is_borderline for test in tests)


@pytest.mark.parametrize("path", ["cases/segments_with_ties.csv", "real/perfume_liking.csv"])
def test_segments_are_the_same_whatever_anything_is_called(reference, path):
    liking, rng = tdscore.read_liking(reference / "data" / path), np.random.default_rng(0)
    first = tdscore.consumer_segments(liking)
    for _ in range(3):
        people, products = (
            dict(zip(names, map("N{}".format, rng.permutation(len(names))), strict=True))
            for names in (liking.people, liking.products)
        )
        renamed = liking.at(rng.permutation(len(liking))).relabel("consumer", people)
        again = tdscore.consumer_segments(renamed.relabel("product", products))
        segment_of = again.consumers.set_index("consumer")["segment"]
        assert segment_of[first.consumers["consumer"].map(people)].tolist() == list(
            first.consumers["segment"]
        )
        assert (again.explained, again.noise) == pytest.approx((first.explained, first.noise))
        assert [claim.p for claim in again.claims] == pytest.approx([c.p for c in first.claims])
