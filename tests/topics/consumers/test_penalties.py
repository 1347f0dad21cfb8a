"""JAR shares and penalties."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from tdscore.data import JarAnswers, LikingScores, Study
from tests.making import view_of

RIGHT, TOO_SWEET = [7, 8, 7, 6, 8, 7], [4, 5, 3, 4, 5]
WHO = pd.DataFrame({"product": "A", "consumer": [f"C{n}" for n in range(11)]})
LIKING = LikingScores(WHO.assign(score=RIGHT + TOO_SWEET))
JAR = JarAnswers.from_values(WHO, np.array([[0.0] * 6 + [1, 2, 1, 1, 2]]).T, ["Sweet"])


def test_the_orange_juices_match_r(reference, expected):
    study = tdscore.read_files(reference / "data/field/orange_jar.csv", ask=lambda q: q.choices[0])
    theirs = expected("orange_jar_penalties").query("level != 'not_jar'")
    penalties = tdscore.penalty_analysis(study.jar, study.liking).penalties
    ours = theirs[["product", "attribute", "level"]].merge(penalties, how="left")
    columns = ["n", "share", "drop", "p"]
    np.testing.assert_allclose(ours[columns], theirs[columns], atol=1e-7, rtol=0)
    assert penalties["share"][penalties["differs"]].min() >= 0.2


def test_a_drop_by_hand_beside_an_empty_side():
    result = tdscore.penalty_analysis(JAR, LIKING)
    little, much = result.penalties.to_dict("records")
    test = stats.ttest_ind(RIGHT, TOO_SWEET)
    assert little["share"] == 0 and np.isnan(little["drop"])
    assert (much["share"], much["drop"], much["p"]) == pytest.approx(
        (5 / 11, 43 / 6 - 4.2, test.pvalue)
    )
    assert (much["lower"], much["upper"]) == pytest.approx(test.confidence_interval())
    assert (
        result.claims[0].sentence == "The 45% who find too much Sweet in A like it 3.0 points less."
    )


def test_a_consumer_who_answers_twice_counts_once():
    twice = JAR.followed_by(JAR.with_units(replicate="2"))
    once = tdscore.penalty_analysis(JAR, LIKING).penalties
    pd.testing.assert_frame_equal(tdscore.penalty_analysis(twice, LIKING).penalties, once)


def test_with_nobody_just_right_there_is_no_drop():
    jar = JarAnswers.from_values(WHO, np.ones((11, 1)), ["Sweet"])
    view = view_of(Study("s", liking=LIKING, jar=jar), "jar")
    assert not view.claims and "cannot tell" in view.finding
    assert "too much Sweet in A" in view.notes[0].text
    assert [figure.title for figure in view.figures] == ["JAR answers for A"]


def test_shares_need_no_liking():
    assert "too much Sweet in A (45%)" in view_of(Study("s", jar=JAR), "jar").finding
