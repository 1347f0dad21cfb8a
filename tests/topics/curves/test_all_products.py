"""Every pair at once, the panelists' verdicts, and charts that stay readable."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore.charts.labels import half_size
from tdscore.demo import Design, simulate_tds
from tdscore.stats.grid import TimeAxis
from tdscore.stats.testing import holm
from tdscore.topics.curves.analyses.permutation_test import Permutations, cell_curves
from tdscore.topics.curves.charts.lines import line_labels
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
    assert result.finding.endswith("No difference was found for Brew A against Copy.")
    against = tdscore.compare_all_products(tds, "Brew A")
    assert against.pairs[["product", "verdict"]].values.tolist() == [
        ["Copy", "not shown"],
        ["Prototype", "differ"],
    ]
    assert not against.differences.query("product == 'Copy'")["difference"].round(9).any()


@pytest.mark.parametrize("is_exact", [False, True])
@pytest.mark.parametrize("spread", [0, 0.4, 3])
def test_p_is_that_of_all_swaps_with_unequal_replicates(spread, is_exact, monkeypatch):
    if not is_exact:
        monkeypatch.setattr("tdscore.topics.curves.analyses.permutation_test._MOST_COUNTED", 0)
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
    assert test.p == pytest.approx(exact, abs=0 if is_exact else 0.01)


def disjoint(tasted):
    """Each product has an attribute of its own. `tasted` holds each panelist's products."""
    rows = "".join(f"J{j},P{p},A{p},0,9\n" for j, own in enumerate(tasted) for p in own)
    return tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))


@pytest.mark.parametrize(("n_products", "n_panelists"), [(2, 6), (4, 8), (12, 12)])
def test_the_stated_least_panel_is_enough(n_products, n_panelists):
    pairs = tdscore.compare_all_products(disjoint([range(n_products)] * n_panelists)).pairs
    assert set(pairs["verdict"]) == {"differ"} and set(pairs["p"]) == {2 / 2**n_panelists}
    fewer = tdscore.compare_all_products(disjoint([range(n_products)] * (n_panelists - 1)))
    assert f"needs {n_panelists} panelists" in fewer.finding


@pytest.mark.parametrize(
    ("tasted", "n_ways", "n_as_large"),
    [("1 1 1 1 2 2 2 2", 70, 2), ("12 12 1 2 2", 12, 1), ("123 123 123", 27, 3)],
)
def test_lone_tasters_and_pooled_products_are_counted_too(tasted, n_ways, n_as_large):
    result = tdscore.compare_products(disjoint(tasted.split()), "P1")
    assert result.p == n_as_large / n_ways and f"all {n_ways}, so p is exact" in result.method


def test_random_clicks_have_no_leader():
    tds = simulate_tds(Design(n_products=4, n_panelists=12, n_attributes=6))
    findings = [tdscore.dominance_curves(at_random(tds, seed)).finding for seed in range(20)]
    assert sum(not finding.startswith("No attribute") for finding in findings) <= 2


def test_a_panelist_who_guesses_is_to_be_retrained():
    tds = simulate_tds(Design(n_products=6, n_panelists=12, product_spread=2))
    assert not tdscore.temporal_panel_check(tds).claims
    is_own = (tds.trials["panelist"] == "J03").to_numpy()[tds.events["trial"]]
    result = tdscore.temporal_panel_check(at_random(tds, 0, is_own))
    assert [claim.key for claim in result.claims] == ["temporal_panel/J03"]
    assert result.panelists.loc[0, ["panelist", "verdict"]].tolist() == ["J03", "retrain"]


def test_one_tasting_each_judges_nobody():
    result = tdscore.temporal_panel_check(tds_of(**dict.fromkeys("JKLMNO", "AB")))
    assert set(result.panelists["verdict"]) == {"not judged"} and "cannot tell" in result.finding


@pytest.mark.parametrize(("stop", "span", "is_noted"), [(60, 60, False), (36_000, 20, True)])
def test_one_long_trial_does_not_squeeze_the_curves(stop, span, is_noted):
    rows = "".join(f"J{n},P,A,0,3\nJ{n},P,B,3,{20 if n else stop}\n" for n in range(12))
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
    assert tdscore.dominance_curves(tds, "seconds").axis.span == span
    view = view_of(tdscore.Study("s", tds), "curves", time="seconds")
    assert 19 < view.figures[0].data["rates"]["time"].max() < 21
    assert any("J0/1 of P (36,000 s)" in note.text for note in view.notes) == is_noted


@pytest.mark.parametrize("sign", [1, -1])
def test_labels_touch_no_line_where_curves_bunch(sign):
    names, time = ["Orange flavour", "Sweet", "Astringent", "Dry"], np.arange(300.0)
    n_labels = 0
    for seed in range(8):
        steps = np.random.default_rng(seed).normal(0, 1.5, (300, 4))
        wide = pd.DataFrame(sign * (80 + steps.cumsum(axis=0)), pd.Index(time, name="time"), names)
        curves = wide.reset_index().melt("time", var_name="attribute")
        labels = line_labels(curves, "value", curves, ((0, 300), (-200, 200)), (300, 400))
        n_labels += len(labels)
        for label in labels.itertuples():
            width, height = half_size(label.label)
            gaps = (wide[np.abs(time - label.label_x) <= width] - label.label_y).abs().min()
            assert gaps.min() > height and gaps[label.attribute] < height + 12
    assert n_labels >= 16


def test_long_names_keep_what_differs():
    tds = simulate_tds(Design(n_products=4, n_panelists=4, n_replicates=1))
    ends = [f"{fat} fat, recipe {recipe}" for fat in ("full", "low") for recipe in "AB"]
    names = {old: f"Strawberry yoghurt, {end}" for old, end in zip(tds.products, ends, strict=True)}
    study = tdscore.Study("s", tds.with_units(product=tds.trials["product"].map(names)))
    drawn = view_of(study, "attribute_curves").figures[0].data["rates"]["name"]
    assert list(drawn.unique()) == [f"…{end}" for end in ends]


@pytest.mark.parametrize("key", ["curves", "bands", "control_curves"])
def test_a_sip_is_titled_by_its_column(key):
    rows = "".join(
        f"J{j},Yogurt,{sip},Sweet,0,5\nJ{j},Yogurt,{sip},Sour,5,9\n" for j in "123" for sip in "12"
    )
    study = tdscore.read_files(
        file("Panelist,Product,Sip,Attribute,Start,Stop\n" + rows),
        ask=lambda question: question.choices[0],
    )
    assert "Yogurt (Sip 2) · " in str(view_of(study, key).figures[0].spec())


def test_a_missable_gap_is_never_longer_than_the_tasting():
    rows = "J,A,Sweet,0,9\nJ,B,Sour,0,9\nK,A,Sour,0,9\nK,B,Sweet,0,9"
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
    assert tdscore.compare_durations(tds).finding.endswith("to rule out even a large difference.")


def test_many_products_keep_their_letters():
    tds = simulate_tds(Design(n_products=18, n_panelists=4, n_attributes=2, n_replicates=1))
    figures = view_of(tdscore.Study("s", tds), "durations").figures
    assert sum(figure.data["cells"]["product"].nunique() for figure in figures) == 18
    assert all(figure.spec()["layer"][-1]["mark"]["type"] == "text" for figure in figures)


def test_each_sip_is_compared_with_the_same_sip_of_the_control():
    def sip(name, number, clicks):
        trials = tds_of(**{f"J{n}": clicks for n in range(12)})
        return trials.with_units(product=name, condition=number)

    tds = sip("Ours", "1", "AAAB").followed_by(sip("Ours", "2", "BBBA"))
    for name, second in (("Same", "BBBA"), ("Other", "AAAB")):
        tds = tds.followed_by(sip(name, "1", "AAAB")).followed_by(sip(name, "2", second))
    for control in ("Ours", "Ours (1)"):
        result = tdscore.compare_all_products(tds, control)
        assert len(result.pairs) == 4
        assert [claim.key for claim in result.claims] == ["differences/Other (2)/Ours (2)"]
    alone = tdscore.compare_all_products(tds.take(tds.trials["product"] == "Ours"), "Ours (1)")
    assert alone.pairs[["product", "other"]].to_numpy().tolist() == [["Ours (2)", "Ours (1)"]]


def test_pairs_at_the_floor_of_the_test_are_not_called_alike():
    design = tdscore.demo.Design(n_products=21, n_panelists=15, product_spread=3)
    result = tdscore.compare_all_products(tdscore.demo.simulate_tds(design))
    assert result.outcome.kind == "cannot tell" and "fewer than 210 pairs" in result.finding
