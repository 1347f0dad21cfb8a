"""Liking: means, boxes, control, factors, descriptors, serving order and the internal map."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from benchmarks.calibration.questionnaires import Questionnaire
from db import Store
from tdscore.data import DataError, LikingScores, Source, Study
from tdscore.topics.catalogue import TOPICS
from tdscore.topics.consumers.analyses.boxes import known_scale
from tests.making import file, view_of
from tests.pages.driving import Dashboard

A, B = [7, 8, 6, 9, 7, 8], [5, 7, 5, 6, 6, 5]


def liking_of(**products):
    scores = pd.DataFrame(products).rename_axis(index="consumer", columns="product")
    return LikingScores(scores.stack().rename("score").reset_index())


def test_tied_leaders_share_the_highest_mean():
    result = tdscore.liking_means(
        liking_of(A=[7, 8, 6, 7, 7], B=[8, 7, 7, 6, 7], C=[2, 3, 2, 1, 3])
    )
    assert result.headline == "A and B share the top group in liking."
    keys = [claim.key.removeprefix("liking_means/") for claim in result.claims]
    assert keys == ["top group", "products", "A/C", "B/C"]


@pytest.mark.parametrize(
    ("other", "words"), [([7, 7, 7, 7], "Every score is 7"), ([6, 8, 8, 7], "could be missed")]
)
def test_products_that_are_liked_alike_have_no_winner(other, words):
    result = tdscore.liking_means(liking_of(A=[7, 7, 7, 7], B=other))
    assert not result.claims and words in result.finding and "highest" not in result.finding


def test_a_product_is_liked_most_only_against_its_runner_up():
    poor = [2, 3, 1, 3, 2, 2]
    result = tdscore.liking_means(liking_of(A=A, B=B, C=poor))
    most, overall, against_b, against_c = result.claims
    gap = np.mean(A) - np.mean(B)
    assert most.sentence == f"A is liked most ({np.mean(A):.1f}), {gap:.1f} points ahead of B."
    assert most.p == against_b.p > max(against_c.p, overall.p)
    assert overall.p == result.anova["p"][0]

    close = tdscore.liking_means(liking_of(A=A, B=[8, 7, 7, 8, 7, 7], C=poor))
    assert close.headline == "A and B share the top group in liking."
    assert not any("most" in claim.sentence for claim in close.claims)


def test_two_products_are_a_paired_t_test():
    liking, test = liking_of(A=A, B=B), stats.ttest_rel(B, A)
    [row] = tdscore.liking_against_control(liking, "A", margin=3).differences.to_dict("records")
    assert row["p"] == pytest.approx(test.pvalue, abs=1e-3) and row["matches"]
    assert (row["lower"], row["upper"]) == pytest.approx(test.confidence_interval(), abs=1e-3)
    means = tdscore.liking_means(liking).means
    width = (row["upper"] - row["lower"]) / np.sqrt(2)
    assert (means["upper"] - means["lower"]).tolist() == pytest.approx([width, width])


def test_boxes_follow_the_scale():
    liking = liking_of(A=[9, 8, 7.5, 2], B=[1, 2.5, 5, 5])
    boxes = tdscore.liking_boxes(liking).boxes
    assert boxes[["top_two", "bottom_two"]].to_numpy().tolist() == [[0.5, 0.25], [0, 0.25]]
    assert tdscore.liking_boxes(liking, 0, 10).boxes["top_two"].tolist() == [0.25, 0]
    assert tdscore.liking_boxes(liking_of(A=[100, 80, 77, 0])).boxes["top_two"][0] == 0.5
    with pytest.raises(DataError, match="from 1 to 9"):
        tdscore.liking_boxes(liking, highest=7)


def test_the_californian_wines_are_liked_more(real):
    liking = tdscore.read_liking(real / "wine_liking.csv")
    origin = pd.DataFrame({"Origin": [name[0] for name in liking.products]}, liking.products)
    [claim] = tdscore.liking_by_factor(liking, origin).claims
    assert claim.sentence.endswith("points higher where Origin is C than I.")
    means = liking.table().mean(axis=1)
    assert claim.p == pytest.approx(stats.ttest_ind(means[:4], means[4:]).pvalue)


def test_a_descriptor_is_tested_as_scipy_does():
    study = Questionnaire(gender=2).study(0)
    people = study.information.table("consumer")
    result = tdscore.liking_by_descriptor(study.liking, people)
    level = study.liking.table().mean()
    wanted = stats.kruskal(*(own for _, own in level.groupby(people["Gender"]))).pvalue
    assert result.tests.set_index(["descriptor", "product"])["p"]["Gender", ""] == pytest.approx(
        wanted
    )
    sentence = "P1 does 1.9 points better where Gender is F than M."
    assert sentence in [claim.sentence for claim in result.claims]


def test_a_first_position_effect_is_found_in_a_file():
    ratings = Questionnaire(first=1, n_consumers=150).study(0).liking.ratings
    table = ratings[["consumer", "product", "position", "score"]].astype({"position": int})
    liking = tdscore.read_liking(
        file(table.set_axis(["Consumer", "Product", "Order", "Liking"], axis=1))
    )
    assert liking.ratings["position"].tolist() == ratings["position"].tolist()
    result = tdscore.first_position_effect(liking)
    assert result.test["lower"][0] < 1 < result.test["upper"][0]
    assert "points higher when it is served first" in result.claims[0].sentence


def test_a_fixed_order_cannot_show_a_first_position_effect():
    result = tdscore.first_position_effect(liking_of(A=A, B=B).with_units(position=[1, 2] * 6))
    assert not result.claims and "cannot tell" in result.finding


@pytest.mark.parametrize("name", ["wine", "cocktail"])
def test_the_internal_map_matches_factominer(real, expected, name):
    study = tdscore.read_files(
        real / f"{name}_qda.csv", real / f"{name}_liking.csv", ask=lambda q: q.choices[0]
    )
    result = tdscore.internal_map(study.liking)
    variance = expected(f"{name}_internal_variance")
    np.testing.assert_allclose(result.variance[: len(variance)], variance, atol=1e-7, rtol=0)
    theirs = expected(f"{name}_internal_scores").set_index("product")
    ours = result.products.set_index("product").loc[theirs.index, theirs.columns]
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum()), theirs, atol=1e-7, rtol=0)


def test_consumers_point_towards_what_they_like():
    result = tdscore.internal_map(liking_of(A=[9, 3, 5], B=[5, 5, 5], C=[1, 7, 5]))
    assert result.products["axis1"].tolist() == pytest.approx([20**0.5, 0, -(20**0.5)])
    assert result.consumers["axis1"].tolist() == pytest.approx([1, -1, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("design", "refused"),
    [
        (Questionnaire(n_products=10, n_tasted=4, n_consumers=40), {"internal_map"}),
        (Questionnaire(n_products=2, n_consumers=30), {"internal_map", "cata_map"}),
        (
            Questionnaire(n_products=3, n_tasted=1, n_consumers=30),
            {"internal_map", "first_position", "segments", "segment_people"},
        ),
    ],
)
def test_awkward_designs_give_a_result_or_a_message(design, refused):
    study = design.study(0)
    for key in TOPICS["consumers"].sections:
        if key in refused:
            with pytest.raises(DataError):
                view_of(study, key)
        else:
            view = view_of(study, key)
            assert "nan" not in view.finding and view.figures[0].caption.startswith("n = ")


def test_no_box_share_is_given_on_a_guessed_scale():
    liking = liking_of(A=[3, 6, 7, 7], B=[4, 5, 5, 6])
    unknown = tdscore.liking_boxes(liking)
    assert unknown.outcome.kind == "cannot tell" and unknown.boxes["top_two"].isna().all()
    assert unknown.distribution.groupby("product")["share"].sum().tolist() == [1, 1]
    assert tdscore.liking_boxes(liking, 1, 7).boxes["top_two"].tolist() == [0.75, 0.25]
    assert tdscore.liking_boxes(liking, 1, 9).boxes["top_two"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("header", "cells", "scale"),
    [
        ("Liking (1-7)", ["3", "6", "7"], (1, 7)),
        ("Liking 9pt", ["3", "6", "7"], (1, 9)),
        ("Liking", ["Dislike moderately", "Like slightly", "Like moderately"], (1, 9)),
        ("Liking", ["3 - Dislike slightly", "6 - Like moderately", "7 - Like very much"], None),
        ("Liking (1-5)", ["3", "6", "7"], None),
    ],
)
def test_a_scale_that_the_file_states_is_kept_with_its_data_set(header, cells, scale):
    rows = [f"C{n},{p},{cells[(n + ord(p)) % 3]}" for n in range(9) for p in "AB"]
    study = tdscore.read_files(file("\n".join([f"Consumer,Product,{header}", *rows])))
    store = Store()
    for own in (study, store.load(store.create(study))[1]):
        assert known_scale(own.liking) == scale


def test_one_questions_scale_is_not_anothers():
    short, long = liking_of(A=[3, 6, 7, 7]), liking_of(A=[3, 6, 7, 8])
    sources = [Source(name, data, dataset=name) for name, data in (("s", short), ("l", long))]
    dashboard = Dashboard(Study("s", sources=sources))
    dashboard.go("consumers")
    assert "Enter the two ends of the scale" in dashboard.words
    dashboard.set("Scale from", "1")
    dashboard.set("Scale to", "7")
    assert "largest for A (75%)" in dashboard.words
    dashboard.set("Consumer liking data", "l")
    assert "Enter the two ends of the scale" in dashboard.words
    dashboard.set("Consumer liking data", "s")
    assert "largest for A (75%)" in dashboard.words
