from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import tdscore
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.splits import folds
from tdscore.topics.prediction.analyses.targets import among_raters
from tdscore.topics.prediction.analyses.validation import MODELS, cross_against_intra
from tdscore.topics.prediction.analyses.verdicts import within_product_p
from tests.making import as_sips, file

QUICK = {"n_networks": 2, "n_resamples": 10, "n_intervals": 20, "n_splits": 1}


def ratios(comparison):
    rmse = comparison.summary.set_index("model")["rmse"]
    return rmse / rmse["mean_curve"]


def test_error_and_skill_worked_by_hand():
    rows = [f"J{j},{product},{{}},0,10\n" for product in "ABC" for j in range(2)]
    tds = tdscore.read_tds(
        file("Panelist,Product,Attribute,Start,Stop\n" + "".join(rows).format(*"XXXXXX"))
    )
    tl = tdscore.read_tl(
        file("Panelist,Product,Score,Start,Stop\n" + "".join(rows).format(*"224499"))
    )
    result = tdscore.compare_liking_models(tds, tl, models=["linear"], **QUICK)
    assert result.by_product["rmse"].tolist() == pytest.approx([4.5, 1.5, 6] * 2)
    assert result.summary[["rmse", "skill"]].values.ravel().tolist() == pytest.approx(
        [4, 0, 4, 0], abs=1e-6
    )


def test_no_panelist_is_on_both_sides_of_a_split(tasks):
    splits = list(folds(pair_tasks(*tasks, 10).samples, "panelists", 20, 0))
    assert len(splits) == 40 * len(tasks[1].products)
    for fold in splits:
        assert [sample.product for sample in fold.train] == [fold.test[0].product]
        train, test = (
            {name for sample in side for name in sample.panelists}
            for side in (fold.train, fold.test)
        )
        assert (len(train), len(test), train & test) == (4, 4, set())


def test_all_models_are_compared_both_ways(tasks):
    cross, intra = (
        tdscore.compare_liking_models(*tasks, holdout, half_panels=True, **QUICK)
        for holdout in ("product", "panelists")
    )
    assert list(cross.summary["model"]) == list(intra.summary["model"]) == list(MODELS)
    table = cross_against_intra(cross, intra, "reservoir").set_index("product")
    own = [
        c.resamples.query("model == 'reservoir' and product == 'Brew A'")["rmse"]
        for c in (cross, intra)
    ]
    assert table.loc["Brew A", "u"] == (np.subtract.outer(*map(np.asarray, own)) > 0).sum()


def test_a_scale_with_negative_scores_leaves_out_synergies_alone(tasks):
    tds, tl = tasks
    result = tdscore.compare_liking_models(
        tds, replace(tl, events=tl.events.assign(score=tl.events["score"] - 5)), **QUICK
    )
    assert list(result.summary["model"]) == list(MODELS)[:4]
    assert "negative scores" in str(result.notes[-1])


def test_the_linked_file_is_predicted(shared_tds, shared_tl):
    result = tdscore.compare_liking_models(
        shared_tds, shared_tl["linked"], models=["reservoir", "synergies"]
    )
    assert ratios(result)["reservoir"] <= 0.65
    assert ratios(result)["synergies"] <= 1.0
    assert [claim.sentence for claim in result.claims] == [result.headline]


def test_the_unlinked_file_is_not(shared_tds, shared_tl):
    result = tdscore.compare_liking_models(
        shared_tds, shared_tl["unlinked"], models=["linear", "reservoir", "synergies"]
    )
    assert ratios(result)["reservoir"] <= 1.2
    assert ratios(result)["synergies"] <= 1.1
    assert (
        not any(map(result.is_linked, result.verdicts)) and "not found to predict" in result.finding
    )


# Doubting the products' levels may cost 0.07 where there is a link, and must pay where none is.
@pytest.mark.parametrize(
    ("memory", "link", "most"), [(0.03, 3, 0.75 + 0.07), (0.4, 4, 0.75 + 0.07), (0.15, 0, 1.05)]
)
def test_other_dynamics(memory, link, most):
    design = Design(memory=memory, link=link, seed=11)
    result = tdscore.compare_liking_models(
        simulate_tds(design), simulate_tl(design), models=["reservoir"], n_networks=4
    )
    assert ratios(result)["reservoir"] <= most
    assert link or not result.is_linked("reservoir")


def test_liking_among_those_who_have_rated_worked_by_hand():
    """Of two panelists, one rates 8 in the second interval, and the other 2 in the third."""
    liking = among_raters(np.array([0, 4, 5.0]), np.array([0, 0.5, 1]), 2)
    assert liking == pytest.approx([6, (4 + 6 / 4) / (1 / 2 + 1 / 4), 5])


def test_a_product_is_left_out_with_all_its_sips(tasks):
    tds, tl = tasks
    splits = list(folds(pair_tasks(as_sips(tds), tl, 10).samples, "product", 0, 0))
    assert [fold.name for fold in splits] == tl.products
    for fold in splits:
        assert [sample.product for sample in fold.test] == [f"{fold.name} (1)", f"{fold.name} (2)"]
        assert not any(sample.product.startswith(fold.name) for sample in fold.train)


def test_within_a_product_unrelated_liking_gives_uniform_p():
    designs = [Design(n_products=1, simultaneous=True, link=0, seed=seed) for seed in range(30)]
    samples = [pair_tasks(simulate_tds(d), simulate_tl(d), 10).samples[0] for d in designs]
    assert stats.kstest(list(map(within_product_p, samples)), "uniform").pvalue > 0.05


def test_one_product_can_show_a_link_whatever_the_seed():
    design = Design(n_products=1, simultaneous=True)
    first, second = (
        tdscore.compare_liking_models(
            simulate_tds(design), simulate_tl(design), "panelists", ["reservoir"], seed, **QUICK
        )
        for seed in (0, 1)
    )
    assert [claim.key for claim in first.claims] == ["prediction/within/Brew A"]
    assert first.within.equals(second.within)


def test_recognising_the_product_earns_nothing_within_products():
    design = Design(n_products=4, link=0)
    tds, tl = simulate_tds(design), simulate_tl(design)
    offset = tl.trials["product"].factorize()[0][tl.events["trial"]]
    tl = replace(tl, events=tl.events.assign(score=tl.events["score"] + 2 * offset))
    result = tdscore.compare_liking_models(tds, tl, "panelists", ["reservoir"], **QUICK)
    assert not result.claims
    assert ratios(result)["reservoir"] > 0.9


def test_four_products_are_said_to_be_too_few_to_tell():
    design = Design(n_products=4, link=0)
    result = tdscore.compare_liking_models(
        simulate_tds(design), simulate_tl(design), models=["linear"], **QUICK
    )
    assert "4 products are too few to tell" in result.finding
