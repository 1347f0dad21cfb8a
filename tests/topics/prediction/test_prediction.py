from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import tdscore
from tests.making import file

QUICK = {"n_networks": 2, "n_resamples": 10, "n_intervals": 20}


def test_intervals_and_ranks_worked_by_hand():
    """All taste alike, so each is predicted by the others' mean. E was not rated."""
    scores = {"A": 4, "B": 5, "C": 5, "D": 6}
    described = "".join(f"J{j},{name},Sweet,0,10\n" for name in "ABCDE" for j in range(2))
    rated = "".join(f"J{j},{name},{scores[name]},0,10\n" for name in scores for j in range(2))
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + described))
    tl = tdscore.read_tl(file("Panelist,Product,Score,Start,Stop\n" + rated))
    result = tdscore.predict_liking(tds, tl, 0.5, rivals=["A", "D"], **QUICK)
    table = result.products.set_index("product")
    assert table["liking"].tolist() == pytest.approx([16 / 3, 5, 5, 14 / 3, 5])
    margin = stats.t.ppf(0.75, 3) * np.sqrt(2 * (4 / 3) ** 2 / 4)
    assert table.loc["E", ["lower", "upper"]].tolist() == pytest.approx([5 - margin, 5 + margin])
    assert table.loc["A", "upper"] == pytest.approx(16 / 3 + stats.t.ppf(0.75, 2) * 4 / 3 / 3**0.5)
    np.testing.assert_allclose(result.curves.query("product == 'E'")["upper"], 5 + margin)
    assert table.loc["E", ["rank", "best_rank", "worst_rank", "n_ranked"]].tolist() == [2, 2, 2, 3]
    assert not result.claims


@pytest.mark.parametrize(("n_rated", "tune"), [(2, False), (5, False), (3, True)])
def test_a_products_own_liking_cannot_change_its_prediction(tasks, n_rated, tune):
    tds, tl = tasks[0], tasks[1].of_samples(tasks[1].products[:n_rated])
    is_held = tl.trials["product"].to_numpy()[tl.events["trial"]] == "Brew A"
    scores = tl.events["score"].mask(is_held, 30 - 2 * tl.events["score"])
    small = tdscore.ReservoirSettings(units=32)
    first, second = (
        tdscore.predict_liking(tds, liking, tune=tune, reservoir=small, **QUICK).products
        for liking in (tl, replace(tl, events=tl.events.assign(score=scores)))
    )
    assert first["product"].tolist() == tds.samples
    assert (first["liking"] == second["liking"]).tolist() == (first["product"] == "Brew A").tolist()


@pytest.mark.parametrize("analysis", ["predict_liking", "compare_liking_models"])
def test_progress_moves_throughout(tasks, analysis):
    seen = []
    getattr(tdscore, analysis)(*tasks, progress=seen.append, **QUICK)
    steps = np.diff([0, *seen, 1])
    assert steps.min() > -1e-9 and steps.max() < 0.1


def test_a_level_or_rival_that_cannot_be_is_refused(tasks):
    with pytest.raises(tdscore.DataError, match="between 0 and 1"):
        tdscore.predict_liking(*tasks, level=80)
    with pytest.raises(tdscore.DataError, match="no product named Cola"):
        tdscore.predict_liking(*tasks, rivals=["Cola"], **QUICK)
