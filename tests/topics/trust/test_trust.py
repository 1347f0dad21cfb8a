import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import tdscore
from benchmarks.steadiness import largest_move
from tdscore import DataError, Profiles, score_trust
from tdscore.demo import FAULT, WEAK_REVIEWERS, Design, simulate_reviews
from tdscore.methods.trust import (
    classify,
    distances,
    held_out_distances,
    mean_distances_of_fullest,
    medoid,
)
from tdscore.topics.trust.analyses.experience import tertiles
from tdscore.topics.trust.analyses.reviewers import review_detail
from tdscore.topics.trust.analyses.trends import reviewer_trends
from tests.making import as_wide, file, qda_of

COLUMNS = "Reviewer Product Experience Sweet Sour"


def test_a_case_worked_by_hand():
    scores = [(0, 0), (5, 4), (1, 0), (1, 1), (5, 5), (5, 6), (6, 5)]
    experience = [1, 2, 10, 11, 50, 60, 70]
    rows = [(f"R{n}", "P", e, *s) for n, (e, s) in enumerate(zip(experience, scores, strict=True))]
    result = score_trust(qda_of(rows, COLUMNS), k=1)
    reviews = result.reviews
    assert [name[0] for name in reviews["experience_class"]] == list("LLAAAMM")
    # R4's three nearest are tied at 1, and two of them are most experienced.
    assert [name[0] for name in reviews["knn_class"]] == list("AALAMAA")
    # kNN is no better than chance, so the medoid is the lower of the two so labelled.
    assert reviews["is_medoid"].tolist().index(True) == 5
    distance = np.array([11, 2, 10, 9, 1, 0, 2])
    # Held out, each of the two lies 2 from the other. Two attributes widen the multiple to 2.19.
    h = 2 * stats.gamma.ppf(0.95, 4 / (np.pi - 2)) / stats.gamma.median(4 / (np.pi - 2))
    trust = 100 * 2 ** -((distance / h) ** 4)
    np.testing.assert_allclose(reviews["trust"], trust)
    np.testing.assert_allclose(result.profiles["weighted_mean"], trust @ scores / trust.sum())
    np.testing.assert_allclose(result.profiles["mean"], [23 / 7, 3])
    assert result.products["effective_n"][0] == pytest.approx(trust.sum() ** 2 / (trust**2).sum())


def test_ties_in_experience_are_never_split():
    assert tertiles(np.array([1, 1, 1, 1, 1, 2, 2, 3, 3.0])) == (1, 2)


def test_a_reviewers_own_reviews_do_not_vote_and_ties_go_to_less_experience():
    values, reviewer, label = (
        np.array([[0.0], [0], [1], [-1]]),
        np.array([0, 0, 1, 2]),
        np.array([2, 2, 1, 0]),
    )
    assert classify(values, reviewer, values, reviewer, label, 1)[0] == 0


def test_skipping_attributes_shortens_no_distance():
    assert distances(np.array([[2, np.nan, 2, np.nan]]), np.zeros((1, 4)))[0, 0] == 8
    qda = qda_of(
        [("A", "P", 1, 1, 1), ("B", "P", 2, 1, 1), ("C", "P", 1, None, None)],
        "Judge Product A1 A2 A3",
    )
    assert score_trust(qda).reviews["trust"].isna().tolist() == [False, False, True]


def test_experience_is_counted_from_dates():
    rows = [("A", "P", "2024-03-01", 1), ("A", "Q", "2024-01-01", 2), ("B", "P", "2024-02-01", 3)]
    assert score_trust(qda_of(rows, "Reviewer Product Date Sweet")).reviews[
        "experience"
    ].tolist() == [2, 1, 1]


@pytest.mark.parametrize("options", [{}, {"experience_as_axis": True}, {"learned_metric": True}])
def test_row_order_changes_nothing(options):
    table = as_wide(simulate_reviews(Design(n_products=2)))
    table.loc[::9, "experience"] = np.nan
    shuffled = table.sample(frac=1, random_state=0)
    first, second = (
        score_trust(tdscore.read_qda(file(rows)), **options) for rows in (table, shuffled)
    )
    pd.testing.assert_frame_equal(
        first.reviews, second.reviews.set_axis(shuffled.index).sort_index()
    )
    unlabelled = first.reviews[::9]
    assert unlabelled["trust"].notna().all() and "Unlabelled" not in set(unlabelled["knn_class"])
    assert first.products["accuracy"].isna().all() == ("experience_as_axis" in options)


def test_weak_reviewers_are_found(demo):
    assert set(
        reviewer_trends(score_trust(demo.qda)).reviewers.nsmallest(3, "trust")["panelist"]
    ) == set(WEAK_REVIEWERS)


def test_a_batch_fault_is_named_and_its_detectors_keep_their_trust(demo):
    result = score_trust(demo.qda)
    assert result.batches[["product", "batch", "attribute"]].values.tolist() == [list(FAULT)]
    assert "Batch 3 of Brew B is too high in Sour" in result.finding
    sound = result.reviews.query("product == 'Brew B' and panelist not in @WEAK_REVIEWERS")
    by_batch = sound.groupby("batch")["trust"].mean()
    assert by_batch["Batch 3"] > by_batch.drop("Batch 3").mean() - 3
    assert "Sour is not counted" in review_detail(result, demo.qda, "Brew B", "R01/3").finding


def test_a_taint_would_cost_trust_if_batches_were_unknown(demo):
    qda = demo.qda
    is_faulty = (
        (qda.evaluations["product"] == FAULT[0]) & (qda.evaluations["batch"] == FAULT[1])
    ).to_numpy()
    tainted = Profiles.from_values(
        qda.evaluations, np.column_stack([qda.values, 10.0 * is_faulty]), [*qda.attributes, "Taint"]
    )
    known, unknown = (
        score_trust(data).reviews["trust"][is_faulty].median()
        for data in (tainted, tainted.with_units(batch=""))
    )
    untainted = score_trust(qda).reviews["trust"][is_faulty].median()
    assert unknown < 50 < untainted - 10 < known


@pytest.mark.parametrize(
    ("rows", "caveat"),
    [
        ([("A", "P", 1, 2, 3)], "too few"),
        ([("A", "P", n, 2, 3) for n in range(12)], "one person's"),
        ([(f"R{n}", "P", n, 2, 3) for n in range(12)], "says little about experience"),
    ],
)
def test_one_review_one_reviewer_and_identical_reviews(rows, caveat):
    result = score_trust(qda_of(rows, COLUMNS))
    assert set(result.reviews["trust"]) == {100}
    assert result.profiles["weighted_mean"].tolist() == [2, 3]
    assert caveat in " ".join(map(str, result.notes))


def test_product_means_get_a_message():
    with pytest.raises(DataError, match="product means"):
        score_trust(qda_of([("A", 1), ("B", 2)], "Product Sweet"))


def test_panelist_performance_worked_by_hand():
    scores = {"good": [1, 2, 5, 6, 9, 10], "also": [2, 2, 4, 4, 6, 6], "flat": [3, 7, 3, 7, 3, 7]}
    rows = [
        (who, "AABBCC"[n], n % 2, score)
        for who, own in scores.items()
        for n, score in enumerate(own)
    ]
    table = tdscore.panel_performance(qda_of(rows, "Judge Product Rep Sweet")).panelists.set_index(
        "panelist"
    )
    assert table.loc[
        "good", ["discrimination", "repeatability", "agreement"]
    ].tolist() == pytest.approx([1, 0.5**0.5, 1])
    assert table.loc["flat", ["discrimination", "repeatability"]].tolist() == pytest.approx(
        [0, 8**0.5]
    )


def test_trust_follows_the_true_noise(simulated, expected):
    trust = score_trust(tdscore.read_qda(simulated / "reviews.csv")).reviews["trust"]
    assert trust.corr(-expected("reviews_noise")["noise_sd"], "spearman") >= 0.75


def test_shuffled_perfume_reviews_are_found(real):
    qda, areas = tdscore.read_qda(real / "perfume_qda.csv"), []
    for seed in range(10):
        rng, values = np.random.default_rng(seed), qda.values.copy()
        is_shuffled = rng.random(len(qda)) < 0.1
        values[is_shuffled] = rng.permuted(values[is_shuffled], axis=1)
        trust = score_trust(Profiles.from_values(qda.evaluations, values, qda.attributes)).reviews[
            "trust"
        ]
        areas.append(roc_auc_score(is_shuffled, -trust))
    assert np.mean(areas) >= 0.9


@pytest.mark.parametrize("skipped", [0, 0.1, 0.6])
@pytest.mark.parametrize("seed", range(5))
def test_the_medoids_running_sums_equal_the_mean_over_all_pairs(seed, skipped):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((40, 6)) < skipped, np.nan, rng.integers(-2, 6, (40, 6)))
    gaps, answered = distances(values, values), (~np.isnan(values)).sum(axis=1)
    fullest, means = answered == answered.max(), mean_distances_of_fullest(values)
    by_pairs = gaps[fullest].mean(axis=1, where=np.isfinite(gaps[fullest]))
    np.testing.assert_allclose(means[fullest], by_pairs, atol=1e-11)
    assert np.isinf(means[~fullest]).all()


@pytest.mark.parametrize("seed", range(5))
def test_held_out_distances_equal_those_of_leaving_each_review_out(seed):
    values = np.random.default_rng(seed).integers(0, 6, (25, 5)).astype(float)
    others = [np.delete(values, row, axis=0) for row in range(len(values))]
    by_refit = np.abs(values - [rest[medoid(rest)] for rest in others]).sum(axis=1)
    np.testing.assert_allclose(held_out_distances(values, values), by_refit)


@pytest.mark.parametrize("seed", range(5))
def test_whole_numbers_are_classified_as_any_others_are(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(-3, 8, (300, 6)).astype(float)
    reviewer, label = rng.integers(0, 90, 300), rng.integers(0, 3, 300)
    coded, plain = (classify(v, reviewer, v, reviewer, label, 17) for v in (values, values + 0.5))
    assert coded.tolist() == plain.tolist()


def test_no_reviewers_leaving_moves_another_by_much():
    assert largest_move(simulate_reviews(Design(n_reviewers=20, n_batches=2))) <= 15


def test_excluding_the_weak_reviewers_leaves_the_others_their_trust(demo):
    sound = demo.qda.take(~demo.qda.evaluations["panelist"].isin(WEAK_REVIEWERS).to_numpy())
    before, after = (
        score_trust(qda).reviews.groupby("panelist")["trust"].mean() for qda in (demo.qda, sound)
    )
    assert before[list(WEAK_REVIEWERS)].max() < 50 and (after - before).abs().max() <= 15


def test_a_learned_metric_does_not_turn_on_the_reviewers_names():
    qda = simulate_reviews(Design(n_products=2, n_reviewers=20))
    shuffled = np.random.default_rng(0).permutation(qda.people).tolist()
    renamed = qda.relabel("panelist", dict(zip(qda.people, shuffled, strict=True)))
    first, second = (score_trust(own, learned_metric=True).reviews for own in (qda, renamed))
    assert first["knn_class"].equals(second["knn_class"])
    np.testing.assert_allclose(first["trust"], second["trust"])
