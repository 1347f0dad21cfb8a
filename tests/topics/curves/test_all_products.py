"""Every pair at once, the panelists' verdicts, and charts that stay readable."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore.demo import Design, simulate_tds
from tdscore.stats.grid import TimeAxis
from tdscore.stats.testing import holm
from tdscore.topics.curves.analyses.verdict import Permutations, cell_curves
from tdscore.topics.curves.charts.lines import clear_spots, short_names
from tests.making import file, tds_of, view_of


def at_random(tds, seed, rows=True):
    guesses = np.random.default_rng(seed).choice(tds.attributes, len(tds.events))
    attribute = tds.events["attribute"].mask(np.broadcast_to(rows, len(guesses)), guesses)
    return replace(tds, events=tds.events.assign(attribute=attribute))


def test_the_crisps_matrix_agrees_with_the_single_comparisons(real):
    crisps = tdscore.read_tds(real / "crisps_tds.csv")
    pairs = tdscore.compare_all_products(crisps).pairs
    singles = [
        tdscore.compare_products(crisps, a, b) for a, b in pairs[["product", "other"]].values
    ]
    np.testing.assert_allclose(pairs["p"], [single.p for single in singles], atol=0.002)
    np.testing.assert_allclose(pairs["p_adjusted"], holm(pairs["p"].to_numpy()))
    assert list(pairs["verdict"] == "differ") == [bool(single.claims) for single in singles]


def test_a_copy_of_a_product_shares_its_letter():
    tds = simulate_tds(Design(n_products=2, n_panelists=16))
    tds = tds.followed_by(tds.of_samples(["Brew A"]).with_units(product="Copy"))
    result = tdscore.compare_all_products(tds)
    assert list(result.products["letters"]) == ["a", "a", "b"]
    assert result.finding.endswith("Not told apart: Brew A from Copy.")
    against = tdscore.compare_all_products(tds, "Brew A")
    assert against.pairs[["product", "verdict"]].values.tolist() == [
        ["Copy", "not shown"],
        ["Prototype", "differ"],
    ]
    assert not against.differences.query("product == 'Copy'")["difference"].round(9).any()


@pytest.mark.parametrize("spread", [0, 0.4, 3])
def test_p_is_that_of_all_swaps_with_unequal_replicates(spread):
    tds = simulate_tds(Design(n_products=2, n_panelists=9, product_spread=spread))
    tds = tds.take(np.arange(len(tds)) % 7 > 0)
    cells, sums = cell_curves(tds, TimeAxis("normalized", 10))
    n = cells["n_trials"].to_numpy()
    sides = np.array(list(product([True, False], repeat=9)))
    first = np.hstack([sides, ~sides])
    gaps = first @ sums / (first @ n)[:, None] - ~first @ sums / (~first @ n)[:, None]
    distances = np.square(gaps).sum(axis=1)
    exact = (distances >= distances[0] - 1e-12).mean()
    test = Permutations(cells, sums, "Brew A", 0)
    assert test.p >= exact  # Before any draw, this is the bound.
    test.draw(20_000)
    assert test.p == pytest.approx(exact, abs=0.01)


def test_random_clicks_have_no_leader():
    tds = simulate_tds(Design(n_products=4, n_panelists=12, n_attributes=6))
    findings = [tdscore.dominance_curves(at_random(tds, seed)).finding for seed in range(20)]
    assert sum("led by" in finding for finding in findings) <= 2


def test_a_panelist_who_guesses_is_to_be_retrained():
    tds = simulate_tds(Design(n_products=6, n_panelists=12, product_spread=2))
    assert not tdscore.temporal_panel_check(tds).claims
    is_own = (tds.trials["panelist"] == "J03").to_numpy()[tds.events["trial"]]
    result = tdscore.temporal_panel_check(at_random(tds, 0, is_own))
    assert [claim.key for claim in result.claims] == ["temporal_panel/J03"]
    assert result.panelists.loc[0, ["panelist", "verdict"]].tolist() == ["J03", "retrain"]


def test_one_tasting_each_judges_nobody():
    result = tdscore.temporal_panel_check(tds_of(**dict.fromkeys("JKLMNO", "AB")))
    assert set(result.panelists["verdict"]) == {"not judged"} and "cannot judge" in result.finding


@pytest.mark.parametrize(("stop", "span", "is_noted"), [(60, 60, False), (36_000, 20, True)])
def test_one_long_trial_does_not_squeeze_the_curves(stop, span, is_noted):
    rows = "".join(f"J{n},P,A,0,3\nJ{n},P,B,3,{20 if n else stop}\n" for n in range(12))
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
    assert tdscore.dominance_curves(tds, "seconds").axis.span == span
    view = view_of(tdscore.Study("s", tds), "curves", time="seconds")
    assert 19 < view.figures[0].data["rates"]["time"].max() < 21
    assert any("J0/1 of P (36,000 s)" in note.text for note in view.notes) == is_noted


def test_a_label_goes_where_no_other_line_is():
    values = {"Hidden": [0.5, 0.5, 0.2], "Top": [0.52, 0.52, 0.9]}
    curves = pd.DataFrame(values).rename_axis("time").reset_index().melt("time")
    spots = clear_spots(curves, "variable", "value", 1, (300, 200))
    assert spots[["variable", "time"]].values.tolist() == [["Top", 2], ["Hidden", 2]]


def test_long_names_keep_what_differs():
    names = [f"Strawberry yoghurt, {fat} fat, pot" for fat in ("full", "low")]
    assert list(short_names(names).values()) == ["full", "low"]


def test_many_products_keep_their_letters():
    tds = simulate_tds(Design(n_products=18, n_panelists=4, n_attributes=2, n_replicates=1))
    figures = view_of(tdscore.Study("s", tds), "durations").figures
    assert sum(figure.data["cells"]["product"].nunique() for figure in figures) == 18
    assert all(figure.spec()["layer"][-1]["mark"]["type"] == "text" for figure in figures)
