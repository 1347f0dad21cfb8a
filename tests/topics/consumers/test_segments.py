"""Consumer segments, and who is in them."""

import pandas as pd

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.calibration.questionnaires import Questionnaire


def test_planted_segments_are_found(demo):
    result = tdscore.consumer_segments(demo.liking)
    planted = result.consumers["consumer"].map(
        demo.information.values("consumer", "Planted segment")
    )
    assert pd.crosstab(result.consumers["segment"], planted).max(axis=1).sum() > 0.9 * len(planted)
    assert result.suggested == 3
    assert result.tree["link"][result.tree["segment"] == 0].nunique() == 2


def test_random_liking_has_no_segments():
    result = tdscore.consumer_segments(ConsumerTest(error="uniform").study(0).liking)
    assert not result.claims and "no more than noise would give" in result.finding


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
