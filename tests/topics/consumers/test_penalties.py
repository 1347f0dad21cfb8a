"""JAR shares and penalties."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from tdscore.data import JarAnswers, LikingScores, Study
from tests.making import view_of
from tests.topics.tabs import tabs_of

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
    assert result.claims[0].sentence == "45% find too much Sweet in A, and like it 3.0 points less."


def test_a_consumer_who_answers_twice_counts_once():
    twice = JAR.followed_by(JAR.with_units(replicate="2"))
    once = tdscore.penalty_analysis(JAR, LIKING).penalties
    pd.testing.assert_frame_equal(tdscore.penalty_analysis(twice, LIKING).penalties, once)


def test_with_nobody_just_right_there_is_no_drop():
    jar = JarAnswers.from_values(WHO, np.ones((11, 1)), ["Sweet"])
    view = view_of(Study("s", liking=LIKING, jar=jar), "jar")
    assert view.finding == (
        "In A, consumers find too much Sweet (100%). "
        "Too few find Sweet just right to measure its penalty."
    )
    assert "too much Sweet in A" in view.notes[0].text
    assert [figure.title for figure in view.figures] == ["JAR answers for A"]


def generous_raters(seed, penalty=0.0):
    """Simulate 120 people on 4 products. Those who rate high say just right more often."""
    rng = np.random.default_rng(seed)
    level = rng.normal(size=(120, 1))
    is_off = rng.logistic(size=(120, 4)) > 1.2 * level
    scores = 5.5 + 1.2 * level + rng.normal(size=(120, 4))
    scores[:, 0] -= penalty * is_off[:, 0]
    people = [f"C{n}" for n in range(120)]
    who = pd.DataFrame({"consumer": np.repeat(people, 4), "product": list("ABCD") * 120})
    jar = JarAnswers.from_values(who, is_off.reshape(-1, 1).astype(float), ["Sweet"])
    return jar, LikingScores(who.assign(score=scores.ravel().round().clip(1, 9)))


def penalty_keys(result):
    return [claim.key for claim in result.claims if claim.key.startswith("penalties/")]


def test_a_complaint_is_claimed_by_the_sign_test():
    who = pd.DataFrame({"product": "A", "consumer": [f"C{n}" for n in range(40)]})
    answers = np.column_stack(
        [np.repeat([1, 0, -1], n) for n in ([20, 15, 5], [16, 10, 14], [7, 33, 0])]
    )
    result = tdscore.jar_shares(
        JarAnswers.from_values(who, answers * 1.0, ["Sweet", "Split", "Rare"])
    )
    [claim] = result.claims
    assert (claim.key, claim.size) == ("jar/A/Sweet/too_much", 0.5)
    assert claim.p_alone == pytest.approx(stats.binomtest(20, 25).pvalue)


def test_generous_raters_make_no_penalty():
    results = [tdscore.penalty_analysis(*generous_raters(seed)) for seed in range(10)]
    assert all(result.penalties["p"].min() < 0.01 for result in results)
    unclaimed = [result for result in results if not penalty_keys(result)]
    assert len(unclaimed) >= 9 and "may just score everything lower" in unclaimed[0].finding


def test_a_real_penalty_shows_through_generosity_and_is_told_from_its_weighted_form():
    jar, liking = generous_raters(0, penalty=1.5)
    view = view_of(Study("s", liking=liking, jar=jar), "penalties")
    assert penalty_keys(view) == ["penalties/A/Sweet/too_much"]
    [row] = tdscore.penalty_analysis(jar, liking).penalties.query("differs").to_dict("records")
    assert f"too much Sweet in A, and like it {row['drop']:.1f} points less" in view.finding
    weighted = f"a drop of {row['drop']:.1f} ≈ {row['weighted_drop']:.2f}"
    assert any(weighted in figure.caption for figure in view.figures)


def test_one_product_a_consumer_cannot_allow_for_generosity():
    [note] = tdscore.penalty_analysis(JAR, LIKING).notes
    assert "generous raters" in note.text


def test_shares_need_no_liking():
    assert "45% find too much Sweet in A" in view_of(Study("s", jar=JAR), "jar").finding


def test_a_study_of_liking_alone_has_no_jar_or_cata_tab():
    assert tabs_of(Study("s", liking=LIKING), "consumers") == ["Liking"]


@pytest.mark.parametrize(
    ("column", "word"),
    [
        *((name, "Sweet") for name in ("Sweet JAR", "Sweet_jar", "Sweet (JAR)", "JAR: Sweet")),
        *((name, name) for name in ("Glass jar", "Jarring", "JAR")),
    ],
)
def test_a_sentence_leaves_out_the_tag_of_a_jar_column(column, word):
    jar = JarAnswers.from_values(WHO, JAR.values, [column])
    result = tdscore.penalty_analysis(jar, LIKING)
    assert f"too much {word} in A" in result.finding
    assert set(result.penalties["attribute"]) == {column}


def test_a_study_without_liking_shows_no_tab_of_liking():
    assert tabs_of(Study("s", jar=JAR), "consumers") == ["JAR and penalties"]
