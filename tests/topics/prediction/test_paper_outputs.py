"""The coffee paper's Tables 3 and 4, and its Figure 6."""

import numpy as np
import pytest
from scipy import stats

import tdscore
from tdscore import Study
from tdscore.topics.prediction.analyses.holdout import _test_curves
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tests.making import view_of

QUICK = {"n_networks": 3, "n_resamples": 10, "n_intervals": 20}


def test_table_3_and_figure_6_against_the_papers_own_steps(tasks):
    paper = tdscore.compare_liking_models(
        *tasks, models=["reservoir_published"], **QUICK
    ).as_published
    first, *others = pair_tasks(*tasks, 20).samples
    products = [sample.product for sample in others]
    model = tdscore.fit_reservoir(*tasks, published=True, products=products, **QUICK)
    test = _test_curves(first, 0)
    predicted = model.ensemble.each_network(test.tds[1:]).clip(0, model.mean.scale[1])
    mse = np.square(predicted - test.from_zero[1:]).mean(axis=2)
    rmse, r2 = np.sqrt(mse).ravel(), (1 - mse / test.from_zero[1:].var(axis=1)).ravel()
    low, high = np.percentile(rmse, [25, 75])
    kept = (rmse >= low - 1.5 * (high - low)) & (rmse <= high + 1.5 * (high - low))
    margin = stats.t.ppf(0.975, kept.sum() - 1) * stats.sem(rmse[kept])
    row = paper.errors.iloc[0]
    assert (row["product"], row["n_trials"]) == (first.product, kept.sum())
    expected = [rmse[kept].mean(), margin, r2[kept].mean()]
    assert row[["rmse", "rmse_margin", "r2"]].tolist() == pytest.approx(expected, abs=1e-3)

    example, rates = (f[f["product"] == first.product] for f in (paper.liking, paper.rates))
    error = np.sqrt(np.square(example["predicted"] - example["observed"]).mean())
    assert abs(error - np.median(rmse)) <= np.abs(rmse - np.median(rmse)).min() + 1e-3
    curve = np.abs(test.from_zero - example["observed"].to_numpy()).sum(axis=1).argmin()
    np.testing.assert_allclose(rates["rate"], test.tds[curve].T.ravel())


@pytest.mark.parametrize(("holdout", "number"), [("product", 3), ("panelists", 4)])
def test_the_page_shows_them_as_published_and_not_by_default(tasks, holdout, number):
    study, table = Study("Simulated", *tasks), f"RMSE and R² (the paper's Table {number})"
    quick = {"holdout": holdout, "n_networks": 2, "n_resamples": 10, "n_splits": 1}
    view = view_of(study, "prediction_check", preset="published", **quick)
    assert view.tables[table]["Trials"].between(30, 40).all()
    assert view.figures[1].title == "Predictions of median error" and view.figures[1].spec()
    assert table not in view_of(study, "prediction_check", **quick).tables
