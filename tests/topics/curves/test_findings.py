"""What the Curves and Outliers pages say: no claim from noise, and nothing left out silently."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from db import Store
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.topics.curves.analyses.wording import product_range
from tests.making import file, tds_of, view_of

ALIKE = Design(n_products=2, n_panelists=12, product_spread=0)


def without(tds, attribute):
    edits = tdscore.Edits((tdscore.Exclusion("attribute", attribute),))
    return tdscore.Study("s", tds, edits=edits)


def two_products(first, second, n_panelists):
    """Every panelist gives the same two trials."""
    people = [f"J{n}" for n in range(n_panelists)]
    other = tds_of(**dict.fromkeys(people, second)).with_units(product="Q")
    return tds_of(**dict.fromkeys(people, first)).followed_by(other)


def test_durations_claim_only_what_survives_correction():
    result = tdscore.compare_durations(simulate_tds(ALIKE))
    np.testing.assert_allclose(
        result.anova["p_adjusted"], stats.false_discovery_control(result.anova["p"])
    )
    results = [tdscore.compare_durations(simulate_tds(replace(ALIKE, seed=s))) for s in range(30)]
    assert sum((r.anova["p"] < 0.05).any() for r in results) > 5
    assert sum(bool(r.claims) for r in results) <= 3
    assert all("could be missed" in r.finding for r in results if not r.claims)


def test_a_later_first_click_is_named_as_a_cause_of_shorter_durations():
    tds = two_products("AABB", "..AB", 6)
    result = tdscore.compare_durations(tds)
    assert {claim.key for claim in result.claims} == {"durations/A", "durations/B"}
    assert "from 0.0 s for P to 2.0 s for Q" in result.notes[-1].text
    assert not tdscore.compare_durations(tds, "from_first_click").claims


def test_an_exact_p_is_never_borderline():
    tds = two_products("AABB", "BBAA", 6)
    assert tdscore.compare_products(tds, "P", "Q", alpha=0.0313).claims[0].p == 2 / 64
    unclaimed = tdscore.compare_products(tds, "P", "Q", alpha=0.0312)
    assert not unclaimed.claims and "borderline" not in unclaimed.finding


def test_the_verdict_near_the_level_does_not_turn_on_the_seed(monkeypatch):
    monkeypatch.setattr("tdscore.topics.curves.analyses.permutation_test._MOST_COUNTED", 0)
    # Six panelists who all agree give an exact p of 2/64 = 0.03125.
    tds = two_products("AABB", "BBAA", 6)
    for seed in range(5):
        claimed, unclaimed, level = (
            tdscore.compare_products(tds, "P", "Q", alpha=alpha, seed=seed)
            for alpha in (0.036, 0.027, 0.0313)
        )
        assert claimed.claims and not unclaimed.claims
        assert not level.claims and "borderline" in level.finding


def test_five_panelists_cannot_tell_two_products_apart():
    result = tdscore.compare_products(two_products("AABB", "BBAA", 5), "P", "Q")
    assert not result.claims and "cannot tell" in result.finding


def test_one_long_trial_does_not_hide_the_opening_attribute():
    trials = [(f"J{n}", 20) for n in range(12)] + [("Slow", 200)]
    rows = "".join(f"{name},P,Crisp,0,3\n{name},P,Salty,3,{stop}\n" for name, stop in trials)
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
    assert tdscore.dominance_curves(tds, "seconds").finding == "P starts Crisp and ends Salty."


def test_the_crisps_open_with_their_texture_in_seconds(real):
    curves = tdscore.dominance_curves(tdscore.read_tds(real / "crisps_tds.csv"), "seconds")
    assert curves.headline.startswith("C1 and C3 start Crackly Hard and end")
    openers = curves.leaders["led_by"].str.split("[, ]").str[0].tolist()
    assert openers == ["Crackly_Hard", "Crispy", "Crackly_Hard", "Crispy"]


def test_curves_say_which_products_they_leave_out():
    design = Design(n_products=26, n_panelists=3, n_replicates=1, n_attributes=3)
    study = tdscore.Study("s", simulate_tds(design), simulate_tl(design))
    curves = view_of(study, "curves")
    assert curves.finding.startswith("No attribute clearly leads")
    assert (len(curves.tables["Leaders"]), len(curves.tables["Mean liking"])) == (24, 26)
    assert [figure.data["rates"]["product"].nunique() for figure in curves.figures] == [12, 12]
    for view in (curves, view_of(study, "trajectories")):
        assert "of 24 of the 26 products, without Brew Y and Prototype" in view.finding


def test_a_product_with_liking_and_no_tds_can_be_the_least_liked():
    tl = tdscore.read_tl(file("Panelist,Product,Score,Start,Stop\nJ,P,7,0,2\nJ,Q,2,0,2"))
    view = view_of(tdscore.Study("s", tds_of(J="AB"), tl), "curves")
    assert "highest for P (7.0)" in view.finding
    assert [set(figure.data["liking"]["product"]) for figure in view.figures] == [{"P"}, {"Q"}]


@pytest.mark.parametrize(("condition", "rated"), [("2", "Brew A (2)"), ("", "Brew A")])
def test_liking_shows_when_only_the_tds_has_two_sips(condition, rated):
    design = Design(n_products=1, n_panelists=4)
    tds, tl = simulate_tds(design), simulate_tl(design)
    sips = tds.with_units(condition=tds.trials["replicate"], replicate="1")
    study = tdscore.Study("s", sips, tl.with_units(condition=condition))
    assert set(view_of(study, "curves").figures[-1].data["liking"]["product"]) == {rated}
    assert view_of(study, "drivers").tables["Drivers"]["Effect"].notna().any()


def test_excluding_an_attribute_keeps_first_clicks_and_answered_trials():
    tds = tds_of(J=".XAA", K="..XX", L="AABB", M="....")
    kept = without(tds, "X").tds
    assert kept.answered.tolist() == [True, True, True, False]
    panelists = tdscore.panelist_behaviour(kept).panelists
    assert panelists[["first_click", "clicks"]].values.tolist() == [[1, 1], [2, 0], [0, 2]]
    for time in ("normalized", "seconds", "from_first_click"):
        before, after = (tdscore.dominance_curves(data, time).rates for data in (tds, kept))
        np.testing.assert_allclose(after["rate"], before.query("attribute != 'X'")["rate"])
    starts = tdscore.attribute_transitions(kept, "P").transitions.query("source == '(start)'")
    assert dict(starts[["target", "count"]].values) == {"A": 2, "(stop)": 1}
    assert "first click came at 2.0 s" in tdscore.explain_trial(kept, "P", "K/1").finding
    store = Store()
    assert list(store.load(store.create(tdscore.Study("s", kept)))[1].tds.trials) == list(
        tds.trials
    )
    np.testing.assert_array_equal(
        kept.relabel("product", {"P": "Q"}).first_clicks, tds.first_clicks
    )


def test_pairwise_stays_on_the_chosen_product():
    tds = two_products("AABB", "BBAA", 3)
    excluded = [tdscore.Exclusion("trial", name, "", "tds", "Q", "1") for name in tds.people]
    study = tdscore.Study("s", tds, settings={"outliers": {"product": "Q"}})
    fewer = view_of(study.changed(edits=tdscore.Edits(tuple(excluded[:1]))), "pairwise")
    assert "trials of Q" in fewer.finding and len(fewer.tables["Clusters"]) == 2
    with pytest.raises(tdscore.DataError, match="Every trial of Q is excluded"):
        view_of(study.changed(edits=tdscore.Edits(tuple(excluded))), "pairwise")


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        ([7.0, 7.04, 6.96], "is 7.0 for A, B and C"),
        ([7.0, 7.04, 5.0], "runs from 5.0 for C to 7.0 for A and B"),
    ],
)
def test_values_that_read_the_same_are_a_tie(values, wanted):
    assert product_range(pd.Series(values, list("ABC")), 1) == wanted


def test_identical_trials_have_no_winner():
    study = tdscore.Study("s", two_products("AABB", "AABB", 8))
    assert "paths coincide" in view_of(study, "trajectories").finding
    assert "4 bands tie" in view_of(study, "bands").finding
    assert "longest" not in view_of(study, "behaviour").finding
    assert "0.0" not in view_of(study, "durations").finding
    opening = tdscore.attribute_transitions(tds_of(J="AB", K="BA"), "P").finding
    assert "opens with A and B, and closes with A and B. That is in 50%" in opening


def test_a_likely_leader_is_named_beside_a_clear_one_and_never_alone():
    def curves(openings):
        middles = ["Creamy"] * 6 + ["Sour", "Salty", "Dry", "Fat"]
        rows = "".join(
            f"J{n},P,{first},0,10\nJ{n},P,{middle},10,20\n"
            for n, (first, middle) in enumerate(zip(openings, middles, strict=True))
        )
        tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
        return tdscore.dominance_curves(tds)

    clear = curves(["Sweet"] * 10)
    assert clear.finding == "Sweet leads in P."
    assert clear.leaders["led_by"].tolist() == ["Sweet (significant alone: Creamy)"]
    unled = curves(["Sweet", "Dry", "Fat", "Sour", "Salty"] * 2)
    assert unled.headline == "No attribute clearly leads in P."


def test_a_product_does_not_start_with_its_leader_if_another_passes_the_line_before():
    openings = ["Bitter"] * 6 + ["Sour", "Salty", "Dry", "Fat"]
    rows = "".join(
        f"J{n},P,{first},0,10\nJ{n},P,Fruity,10,20\nJ{n},P,Watery,20,30\n"
        for n, first in enumerate(openings)
    )
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows))
    assert (
        tdscore.dominance_curves(tds, alpha=0.01).headline == "Fruity leads in P, and later Watery."
    )
