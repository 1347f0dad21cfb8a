from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from tdscore.demo import Design, simulate_tds
from tdscore.stats.anova import product_effect
from tdscore.topics.curves.analyses.differences import difference_limit
from tests.making import tds_of

ALIKE = Design(n_products=2, n_panelists=12, product_spread=0)


def test_the_difference_limits():
    assert difference_limit(15, 30, 8, 30) == pytest.approx(0.2460458, abs=1e-7)
    assert difference_limit(15, 30, 8, 30, one_sided=True) == pytest.approx(0.2064882, abs=1e-7)


def test_the_verdict_rejects_a_twentieth_of_null_studies():
    studies = (simulate_tds(replace(ALIKE, seed=seed)) for seed in range(200))
    p = np.array(
        [tdscore.compare_products(tds, *tds.products, n_permutations=199).p for tds in studies]
    )
    assert 0.02 <= (p <= 0.05).mean() <= 0.09


def test_a_planted_difference_is_found_where_it_is():
    tds = simulate_tds(replace(ALIKE, n_panelists=30))
    rows = tds.events.join(tds.trials, on="trial")
    middle = (rows["start"] + rows["stop"]) / 2 / rows["duration"]
    planted = rows["attribute"].mask(
        (rows["product"] == "Prototype") & middle.between(0.6, 0.8), "Nutty"
    )
    result = tdscore.compare_products(
        replace(tds, events=tds.events.assign(attribute=planted)), "Prototype"
    )
    span = result.spans.iloc[0]
    assert (span["attribute"], span["higher_in"]) == ("Nutty", "Prototype")
    assert 0.5 < span["start"] < 0.65 < span["peak_time"] < 0.75 < span["stop"] < 0.9
    assert result.p < 0.01
    assert [claim.key for claim in result.claims] == ["differences/Prototype/the rest"]
    assert "Nutty" not in result.claims[0].sentence


def test_conditions_are_compared_like_products(demo):
    two = demo.tds.take(demo.tds.trials["product"].isin(["Brew A", "Brew B"]))
    sips = two.with_units(condition=two.trials["product"].str[-1], product="Tea")
    assert tdscore.compare_products(sips, "Tea (A)", "Tea (B)").differences.equals(
        tdscore.compare_products(two, "Brew A", "Brew B").differences
    )


def test_one_product_gives_durations_and_no_test():
    tds = tds_of(J="AAB", K="ABB", L="AAA")
    result = tdscore.compare_durations(tds)
    assert result.means["duration"].tolist() == pytest.approx([2, 1])
    assert "needs two products" in result.finding
    with pytest.raises(tdscore.DataError, match="two products"):
        tdscore.compare_products(tds, "P")


def test_thirds_add_up(demo):
    whole, *thirds = (
        tdscore.compare_durations(demo.tds, phase=p).means["duration"]
        for p in ("whole", "early", "middle", "late")
    )
    np.testing.assert_allclose(sum(thirds), whole)


@pytest.mark.parametrize("share_kept", [1, 0.75])
def test_one_replicate_and_an_unbalanced_panel_match_statsmodels(share_kept):
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    tds = simulate_tds(Design(n_products=4, n_panelists=10, n_replicates=1))
    tds = tds.take(np.random.default_rng(0).random(len(tds)) < share_kept)
    sweet = tds.events.query("attribute == 'Sweet'")
    rows = tds.trials.assign(
        y=(sweet["stop"] - sweet["start"]).groupby(sweet["trial"]).sum()
    ).fillna({"y": 0})
    wanted = anova_lm(ols("y ~ panelist + product", rows).fit()).loc["product"]
    result = tdscore.compare_durations(tds)
    found = result.anova.set_index("attribute").loc["Sweet"]
    assert (found["f"], found["p"]) == pytest.approx((wanted["F"], wanted["PR(>F)"]))
    assert any("unbalanced" in note.text for note in result.notes) == (share_kept < 1)


@pytest.mark.parametrize("seed", range(3))
def test_letters_agree_with_tukeys_test(seed):
    groups = np.random.default_rng(seed).normal(np.arange(5)[:, None] * 0.6, 1, (5, 8))
    [letters] = product_effect(groups.reshape(-1, 1), np.repeat(range(5), 8), np.arange(40)).letters
    shared = [[bool(set(a) & set(b)) for b in letters] for a in letters]
    np.testing.assert_array_equal(shared, stats.tukey_hsd(*groups).pvalue > 0.05)


def test_the_snack_bar_durations_match_r(real, expected):
    anova = tdscore.compare_durations(tdscore.read_tds(real / "snackbars_tds.csv")).anova
    both = expected("snackbars_duration_anova").merge(anova, on="attribute", how="left")
    np.testing.assert_allclose(both["f_y"], both["f_x"], rtol=0.01)
    assert both["df2_x"].equals(both["df2_y"])


def test_bands_worked_by_hand():
    bands = tdscore.dominance_bands(
        tdscore.dominance_curves(tds_of(**dict.fromkeys("JKLM", "AABC")), n_intervals=4)
    ).bands
    assert bands[["attribute", "start", "stop"]].values.tolist() == [
        ["A", 0, 0.5],
        ["B", 0.5, 0.75],
        ["C", 0.75, 1],
    ]


def test_transitions_worked_by_hand():
    rows = tdscore.attribute_transitions(tds_of(J="A.AB", K="ABAA"), "P").transitions
    found = {(row.source, row.target): row.probability for row in rows.itertuples()}
    assert found == pytest.approx(
        {
            ("(start)", "A"): 1,
            ("A", "B"): 2 / 3,
            ("A", "(stop)"): 1 / 3,
            ("B", "A"): 0.5,
            ("B", "(stop)"): 0.5,
        }
    )


def test_trajectories_match_scikit_learn(demo):
    from sklearn.decomposition import PCA

    curves = tdscore.dominance_curves(demo.tds, n_intervals=10)
    table = curves.rates.pivot(index=["product", "time"], columns="attribute", values="rate")
    np.testing.assert_allclose(
        tdscore.product_trajectories(curves).paths[["pc1", "pc2"]],
        PCA(2).fit_transform(table),
        atol=1e-9,
    )


def test_behaviour_worked_by_hand():
    tds = tds_of(J=".ABA", K="..AA", L=".ABA").with_units(
        panelist=["J", "K", "J"], replicate=["1", "1", "2"]
    )
    table = tdscore.panelist_behaviour(tds).panelists.set_index("panelist")
    wanted = pd.DataFrame(
        {
            "first_click": [1, 2],
            "clicks": [3, 1],
            "attributes": [2, 1],
            "repeatability": [1, np.nan],
        }
    )
    np.testing.assert_allclose(table[wanted.columns], wanted)
