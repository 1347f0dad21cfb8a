"""The demo shows each method finding what was planted."""

import pytest

import tdscore
from tdscore.demo import FAULT, ODD_TRIALS, WEAK_REVIEWERS
from tdscore.topics.catalogue import SECTIONS
from tests.making import context_of


@pytest.fixture(scope="module")
def context():
    return context_of(tdscore.demo_study())


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("drivers", "falls with Bitter (by 1.3 points), and rises with Sweet"),
        ("prediction_check", "predicts a new product's liking"),
        ("synergy_counts", "predicts a new product's liking"),
        ("synergy_qda", "goes with higher"),
        ("classes", "show the reviewer's experience"),
        ("trust", "{1} of {0} is too high in {2}".format(*FAULT)),
        ("prefmap", "More consumers than noise gives are diverging"),
        ("pattern_people", "Where Use is Occasional"),
        ("contour", "The best point"),
        ("attribute_drivers", "rises with Sweet"),
        ("segments", "distinct segments"),
        ("segment_people", "Coffee habit"),
        ("brief", "more Sweet"),
    ],
)
def test_a_method_finds_its_planted_answer(context, section, words):
    view = SECTIONS[section].build(context)
    assert view.claims and words in view.finding


def test_the_odd_trials_and_the_weak_reviewers_stand_out(context):
    trials = tdscore.screen_outliers(context.tds).trials.sort_values("similarity")
    oddest = trials.drop_duplicates("product").query("flagged")
    assert {*map(tuple, oddest[["product", "panelist", "replicate"]].to_numpy())} >= {*ODD_TRIALS}
    trust = tdscore.score_trust(context.qda).reviews.groupby("panelist")["trust"].mean()
    # Its newcomers taste unlike the experienced by design, so some of them are under 50 too.
    assert set(trust.nsmallest(3).index) == set(WEAK_REVIEWERS) and trust.nsmallest(3).max() < 10
