from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from benchmarks.calibration.truths import Truth
from tdscore import DataError, extract_synergies
from tdscore.data.information import Information, facts_from_table
from tdscore.demo import Design
from tdscore.methods.synergies import LowRankSketch, Motions, Stack, hals, matched_cosines, stack
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.splits import folds, without
from tdscore.topics.prediction.analyses.synergy_models import resampled_stack
from tdscore.topics.synergies.analyses.correlations import (
    correlate_with_numbers,
    correlate_with_qda,
    product_numbers,
)
from tests.making import as_sips

QUICK = {"n_resamples": 20, "n_intervals": 20}


@pytest.mark.parametrize("seed", range(4))
def test_three_known_motions_are_recovered(seed):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, 40)[:, None]
    tds = rng.random((3, 1, 6)) * np.exp(-(((time - rng.random((3, 1, 6))) / 0.2) ** 2))
    tds /= tds.sum(axis=(1, 2), keepdims=True) / 40
    liking = rng.uniform(3, 7, (3, 1)) + rng.uniform(-2, 2, (3, 1)) * time.T
    mixtures = rng.dirichlet(np.ones(3), 300)
    noisy = (np.tensordot(mixtures, tds, 1) + rng.normal(0, 0.01, (300, 40, 6))).clip(0)
    found = Stack.of(noisy, mixtures @ liking).factorized(3)
    known = np.hstack([stack(tds), found.liking_weight * liking])
    assert matched_cosines(known, found.joint(found.liking_weight)).min() > 0.9


@pytest.mark.parametrize("penalty", [0, 0.01])
def test_the_descent_fits_as_well_as_scikit_learn(penalty):
    from sklearn.decomposition import NMF

    rng = np.random.default_rng(0)
    matrix = rng.random((80, 6)) @ rng.random((6, 120)) ** 3 + rng.uniform(0, 0.1, (80, 120))
    scores, motions, penalties = rng.random((80, 3)), matrix[:3], (120 * penalty, 80 * penalty)

    def loss(left, right):
        misfit = np.square(matrix - left @ right).sum() / 2
        return misfit + penalties[0] * left.sum() + penalties[1] * right.sum()

    *ours, converged = hals(LowRankSketch.of(matrix), scores, motions, penalties, 3000)
    model = NMF(3, init="custom", tol=1e-3, max_iter=3000, alpha_W=penalty, l1_ratio=1.0)
    theirs = model.fit_transform(matrix, W=scores.copy(), H=motions.copy()), model.components_
    assert converged and min(map(np.min, ours)) >= 0
    assert loss(*ours) <= 1.005 * loss(*theirs)


def test_scores_correlate_with_the_numbers_among_the_information(tasks):
    synergies = extract_synergies(*tasks, n_stability=0, **QUICK)
    scores = synergies.scores.query("synergy == 1").set_index("product")["score"]
    known = pd.DataFrame(
        {"Price": ["1,5", "2", "4", "3", ""], "Recipe": ["1", "2", "b", "4", "5"]}, scores.index
    )
    numbers = product_numbers(Information.of([facts_from_table("product", known)]))
    found = correlate_with_numbers(synergies, numbers).correlations.iloc[0]
    expected = stats.pearsonr(scores[:4], [1.5, 2, 4, 3])
    assert list(numbers) == ["Price"] and found["n_products"] == 4
    assert (found["r"], found["p"]) == pytest.approx((expected.statistic, expected.pvalue))


def test_the_stack_and_equation_5_worked_by_hand():
    curve = np.array([[[1.0, 3], [2, 4]]])
    assert stack(curve).tolist() == [[1, 2, 3, 4]]
    # The scores are the projections on the two orthogonal motions: 3/2 and 7/2.
    motions = Motions(
        np.array([[1.0, 1, 0, 0], [0, 0, 1, 1]]),
        np.array([[2.0, 0], [1, 2]]),
        np.eye(2),
        np.ones(2),
        True,
        None,
    )
    np.testing.assert_allclose(motions(curve), [[6.5, 7]])


def test_the_scores_are_predicted_by_a_plain_ridge():
    rng = np.random.default_rng(0)
    tds, new = rng.random((60, 4, 3)), rng.random((5, 4, 3))
    liking = 3 + tds @ [2.0, -1, 0] + rng.normal(0, 0.1, (60, 4))
    motions = Stack.of(tds, liking, reliability=0.8).factorized(3)
    x = stack(tds) - stack(tds).mean(axis=0)
    slopes = np.linalg.solve(
        x.T @ x + 0.015 * np.square(x).sum() * np.eye(12), x.T @ motions.scores
    )
    shift = (stack(new) - stack(tds).mean(axis=0)) @ slopes @ motions.liking
    np.testing.assert_allclose(motions(new), liking.mean(axis=0) + 0.8 * shift)
    np.testing.assert_allclose(motions.scores.sum(axis=1), 1)


def test_the_blocks_have_equal_variance_and_as_published_there_is_no_sketch():
    rng = np.random.default_rng(0)
    tds, liking = rng.random((50, 20, 3)), rng.normal(6, 0.2, (50, 20))
    variances = Stack.of(tds, liking).joint.var(axis=0)
    assert variances[:60].sum() == pytest.approx(variances[60:].sum())
    published = Stack.of(tds, liking, published=True)
    assert published.sketch is None
    np.testing.assert_array_equal(published.joint, np.hstack([stack(tds), liking]))


@pytest.mark.parametrize(
    ("rule", "link", "most"),
    [("fading memory", 3, 0.88), ("fading memory", 0, 1.05), ("unmeasured cause", 3, 1.05)],
)
def test_the_error_on_ten_products_as_a_share_of_the_mean_curves(rule, link, most):
    shares = []
    for seed in range(5):
        study = Truth(rule, Design(n_products=10, link=link, seed=seed)).study()
        counts = tdscore.compare_synergy_counts(study.tds, study.tl, **QUICK)
        shares.append(counts.errors["rmse"][counts.suggested] / counts.errors["rmse"][0])
    assert np.mean(shares) <= most


def test_the_default_number_is_the_suggested_one_everywhere():
    study = Truth("fading memory", Design(seed=3)).study()
    counts = tdscore.compare_synergy_counts(study.tds, study.tl, **QUICK)
    found = extract_synergies(study.tds, study.tl, n_stability=0, **QUICK)
    compared = tdscore.compare_liking_models(study.tds, study.tl, models=["synergies"], **QUICK)
    assert len(found.components) == compared.settings["n_synergies"] == counts.suggested != 3
    reported = counts.errors.iloc[counts.suggested]
    assert compared.summary[["rmse", "p"]].iloc[1].tolist() == reported[["rmse", "p"]].tolist()
    assert "rank-32 sketch" in found.method


def test_as_published_resamples_trials_and_splits_by_panelist(tasks):
    (sample,) = pair_tasks(*tasks, 20, ["Brew A"], with_trials=True).samples
    assert len(sample.trials.panelists) == (tasks[0].trials["product"] == "Brew A").sum()
    np.testing.assert_allclose(sample.trials.tds.mean(axis=0), sample.tds.mean(axis=0), atol=1e-6)
    for fold in folds([sample], "panelists", 2, 0):
        (train,), (test,) = fold.train, fold.test
        assert set(train.trials.panelists) == set(train.panelists)
        assert not set(train.trials.panelists) & set(test.trials.panelists)
    one_person = [data.take(data.trials["panelist"] == "J01") for data in tasks]
    found = extract_synergies(*one_person, 2, products=["Brew A"], published=True, **QUICK)
    assert found.motions.scores.std(axis=0).min() > 0.1 and "sketch" not in found.method


def test_each_example_has_the_curves_that_it_was_predicted_from(tasks):
    counts = tdscore.compare_synergy_counts(*tasks, most=2, **QUICK)
    liking, rates = (
        frame.query("n_synergies == 2 and percentile == 95")
        for frame in (counts.examples, counts.example_rates)
    )
    pairing = pair_tasks(*tasks, 20)
    others = without(pairing.samples, [liking["product"].iloc[0]])
    motions = resampled_stack(others, 20, 0, published=False).factorized(2, max_iterations=15)
    curve = rates["rate"].to_numpy().reshape(1, -1, 20).swapaxes(1, 2)
    np.testing.assert_allclose(motions(curve)[0], liking["predicted"], atol=1e-5)


def test_every_run_gives_the_same_components(tasks):
    first, second = (extract_synergies(*tasks, **QUICK) for _ in range(2))
    assert first.tds.equals(second.tds) and first.liking.equals(second.liking)
    assert (first.tds["weight"] >= 0).all()
    assert first.components["vaf"].sum() == pytest.approx(first.fit["value"][0])
    assert first.scores.groupby("product")["score"].sum().tolist() == pytest.approx([1] * 5)
    assert first.components["stability"].between(-1, 1).all()


def test_sparseness_empties_weights(tasks):
    def share_empty(sparseness, seed):
        found = extract_synergies(*tasks, 2, seed, sparseness=sparseness, n_stability=0, **QUICK)
        return (found.tds["weight"] == 0).mean()

    assert all(share_empty(0.75, seed) > share_empty(0, seed) for seed in range(8))


def test_the_default_number_is_one_that_the_sparseness_leaves(tasks):
    found = extract_synergies(*tasks, seed=1, sparseness=0.75, n_stability=0, **QUICK)
    with pytest.raises(DataError, match="Fewer than 4"):
        extract_synergies(*tasks, 4, 1, sparseness=0.75, n_stability=0, **QUICK)
    assert len(found.components) == 3


def test_a_single_product_as_in_the_paper(tasks):
    result = extract_synergies(*tasks, products=["Brew A"], **QUICK)
    assert "differences between panelists" in str(result.notes[0])
    counts = tdscore.compare_synergy_counts(
        *tasks, "panelists", products=["Brew A"], n_splits=3, **QUICK
    )
    assert counts.errors["n_synergies"].tolist() == list(range(11))
    assert set(counts.examples["percentile"]) == {50, 75, 95}


def test_more_components_than_the_data_can_carry(tasks):
    tds, tl = (data.take(data.trials["panelist"] == "J01") for data in tasks)
    with pytest.raises(DataError, match=r"vary too little to carry 4 components.+Ask for 2"):
        extract_synergies(tds, tl, 4, products=["Brew A", "Brew B"], **QUICK)


def test_a_fold_that_cannot_carry_so_many_synergies_uses_fewer(tasks):
    tds, tl = (data.take(data.trials["panelist"] == "J01") for data in tasks)
    counts = tdscore.compare_synergy_counts(tds, tl, **QUICK)
    assert any("used fewer" in note.text for note in counts.notes)
    assert counts.errors["rmse"].notna().all()


def test_an_attribute_never_chosen_and_non_convergence_are_reported(tasks):
    tds, tl = tasks
    result = extract_synergies(
        replace(tds, attributes=(*tds.attributes, "Smoky")), tl, max_iterations=2, **QUICK
    )
    assert not result.tds.query("attribute == 'Smoky'")["weight"].any()
    notes = " ".join(map(str, result.notes))
    assert "did not converge" in notes and "0 in every synergy: Smoky" in notes


def test_scores_correlate_with_qda(demo):
    synergies = extract_synergies(demo.tds, demo.tl, n_stability=0, **QUICK)
    scores = synergies.scores.query("synergy == 1").set_index("product")["score"]
    sweet = demo.qda.scores.query("attribute == 'Sweet'").groupby("product")["score"].mean()
    found = correlate_with_qda(synergies, demo.qda).correlations.set_index(["synergy", "attribute"])
    assert found.loc[(1, "Sweet"), "r"] == pytest.approx(scores.corr(sweet))


def test_a_products_sips_count_once_in_the_correlations(demo):
    synergies = extract_synergies(as_sips(demo.tds), as_sips(demo.tl), n_stability=0, **QUICK)
    assert correlate_with_qda(synergies, demo.qda).n_products == len(demo.tl.products)


def test_a_late_first_click_does_not_lift_a_motions_liking():
    early = np.tile([1.0, 0], (10, 1))
    late = np.vstack([np.zeros((4, 2)), np.tile([0, 1.0], (6, 1))])
    share = np.linspace(0, 1, 20)[:, None, None]
    motions = Stack.of(share * early + (1 - share) * late, np.full((20, 10), 7.0)).factorized(2)
    np.testing.assert_allclose(motions.liking, 7, atol=0.01)


def test_no_number_of_synergies_claims_a_link_in_the_unlinked_file(shared_tds, shared_tl):
    counts = tdscore.compare_synergy_counts(shared_tds, shared_tl["unlinked"])
    assert not any(counts.is_linked(n) for n in range(1, 11))
    assert "synergy model was not found to predict" in counts.finding
    assert counts.errors["p"].isna().tolist() == [True] * 2 + [False] * 9
