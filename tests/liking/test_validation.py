from dataclasses import replace

import numpy as np
import pytest

import tdscore
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.liking.panels import pair_tasks
from tdscore.liking.splits import folds
from tdscore.liking.validation import MODELS, cross_against_intra
from tests.making import file

QUICK = {"n_networks": 2, "n_resamples": 10, "n_intervals": 20, "n_splits": 2}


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
    splits = list(folds(pair_tasks(*tasks, 10).panels, "panelists", 20, 0))
    assert len(splits) == 40
    for fold in splits:
        train, test = (
            {name for panel in side for name in panel.panelists} for side in (fold.train, fold.test)
        )
        assert (len(train), len(test), train & test) == (4, 4, set())


def test_all_models_are_compared_both_ways(tasks):
    cross, intra = (
        tdscore.compare_liking_models(*tasks, holdout, **QUICK)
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
    assert "beats the mean curve" in result.finding


def test_the_unlinked_file_is_not(shared_tds, shared_tl):
    result = tdscore.compare_liking_models(
        shared_tds, shared_tl["unlinked"], models=["reservoir", "synergies"]
    )
    assert ratios(result)["reservoir"] <= 1.2
    assert ratios(result)["synergies"] <= 1.1
    assert "does not beat the mean curve" in result.finding


@pytest.mark.parametrize(
    ("memory", "link", "most"), [(0.03, 3, 0.75), (0.4, 4, 0.75), (0.15, 0, 1.2)]
)
def test_other_dynamics(memory, link, most):
    design = Design(memory=memory, link=link, seed=11)
    result = tdscore.compare_liking_models(
        simulate_tds(design), simulate_tl(design), models=["reservoir"], n_networks=4
    )
    assert ratios(result)["reservoir"] <= most
    assert link or not result.is_linked("reservoir")
