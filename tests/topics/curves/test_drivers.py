from dataclasses import replace

import numpy as np
import pytest

import tdscore
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.stats.testing import benjamini_hochberg
from tests.making import file

TOGETHER = Design(n_products=4, n_panelists=12, simultaneous=True)


def typed(orders, scores):
    """Each panelist has two attributes of a second each, and a score for each."""
    tasks = []
    for column, values in (("Attribute", orders), ("Score", scores)):
        rows = (f"J{j},P,{a},0,1\nJ{j},P,{b},1,2\n" for j, (a, b) in enumerate(values))
        tasks.append(file(f"Panelist,Product,{column},Start,Stop\n" + "".join(rows)))
    return tdscore.read_tds(tasks[0]), tdscore.read_tl(tasks[1])


def of_fixed_length(data):
    stretch = 30 / data.trials["duration"].to_numpy()[data.events["trial"]]
    events = data.events.assign(
        start=data.events["start"] * stretch, stop=data.events["stop"] * stretch
    )
    return replace(data, events=events).with_units(duration=30.0)


def test_drivers_worked_by_hand():
    # A is worth 4 points more than B, and liking falls by 2 in the second half.
    result = tdscore.liking_drivers(*typed(["AB", "BA"] * 2, [(8, 2), (4, 6)] * 2))
    assert result.drivers["effect"].tolist() == pytest.approx([2, -2])
    assert result.drivers["n_panelists"].tolist() == [4, 4]
    assert [claim.key for claim in result.claims] == ["drivers/A", "drivers/B"]
    assert [(claim.direction, claim.about) for claim in result.claims] == [
        ("rises with", "A"),
        ("falls with", "B"),
    ]


@pytest.mark.parametrize("scores", [(8, 4), (7, 7)])
def test_a_course_that_all_share_has_no_drivers(scores):
    result = tdscore.liking_drivers(*typed(["AB"] * 4, [scores] * 4))
    assert result.drivers["effect"].tolist() == [0, 0]
    assert not result.claims and "0.00" not in result.finding


@pytest.mark.parametrize("simultaneous", [False, True])
def test_liking_that_merely_fades_has_no_drivers(simultaneous):
    n_claiming = 0
    for seed in range(10):
        design = replace(TOGETHER, link=0, simultaneous=simultaneous, seed=seed)
        tl = simulate_tl(design)
        elapsed = tl.events["start"] / tl.trials["duration"].to_numpy()[tl.events["trial"]]
        tl = replace(tl, events=tl.events.assign(score=tl.events["score"] - 3 * elapsed))
        n_claiming += bool(tdscore.liking_drivers(simulate_tds(design), tl).claims)
    assert n_claiming <= 2


@pytest.mark.parametrize("simultaneous", [False, True])
def test_one_product_fading_faster_credits_no_attribute_outright(simultaneous):
    design = Design(n_products=3, n_panelists=100, link=0, simultaneous=simultaneous)
    tl = simulate_tl(design)
    rows = tl.events.join(tl.trials, on="trial")
    fall = (8 * rows["start"] / rows["duration"]).where(rows["product"] == "Brew A", 0)
    tl = replace(tl, events=tl.events.assign(score=tl.events["score"] - fall))
    result = tdscore.liking_drivers(simulate_tds(design), tl)
    assert benjamini_hochberg(result.drivers["p"].to_numpy()).min() < 0.05  # The first test alone.
    assert not result.claims
    assert simultaneous or "cannot tell" in result.finding


def test_simultaneous_tasks_of_fixed_length_are_paired_one_to_one():
    tds, tl = simulate_tds(TOGETHER), simulate_tl(TOGETHER)
    fixed = tdscore.liking_drivers(of_fixed_length(tds), of_fixed_length(tl))
    assert fixed.settings["simultaneous"]
    np.testing.assert_allclose(
        fixed.drivers["effect"], tdscore.liking_drivers(tds, tl).drivers["effect"], atol=1e-6
    )


def test_the_analyst_can_say_whether_the_tasks_were_simultaneous():
    tds, tl = simulate_tds(TOGETHER), simulate_tl(TOGETHER)
    later_stop = tl.with_units(duration=tl.trials["duration"] + 0.5)
    guessed = tdscore.liking_drivers(tds, later_stop)
    told = tdscore.liking_drivers(tds, later_stop, simultaneous=True)
    assert not guessed.settings["simultaneous"]
    assert told.drivers["effect"].max() > 1.5 * guessed.drivers["effect"].max()
    assert not tdscore.liking_drivers(tds, tl, simultaneous=False).settings["simultaneous"]
    renumbered = tl.with_units(replicate="R" + tl.trials["replicate"])
    with pytest.raises(tdscore.DataError, match="separate tastings"):
        tdscore.liking_drivers(tds, renumbered, simultaneous=True)


def test_two_panelists_cannot_tell():
    result = tdscore.liking_drivers(*typed(["AB", "BA"], [(8, 4), (4, 8)]))
    assert not result.claims and "needs 3 panelists" in result.finding


def test_the_planted_signs_are_recovered(shared_tds, shared_tl):
    effect = tdscore.liking_drivers(shared_tds, shared_tl["linked"]).drivers.set_index("attribute")[
        "effect"
    ]
    assert (effect[["Sweet", "Fruity", "Creamy"]] > 0).all()
    assert (effect[["Bitter", "Dry", "Watery"]] < 0).all()


@pytest.mark.parametrize("at_once", [True, False])
def test_unrelated_liking_has_no_drivers(at_once):
    design = Design(link=0, simultaneous=at_once)
    result = tdscore.liking_drivers(simulate_tds(design), simulate_tl(design))
    # Separate tastings shrink any effect, so they put no bound on what was missed.
    assert ("Separate tastings shrink" in result.finding) != at_once
    assert not result.claims and ("could be missed" in result.finding) == at_once


def test_attributes_that_only_mirror_a_driver_are_not_claimed():
    design = replace(TOGETHER, link=0)
    tds, tl = simulate_tds(design), simulate_tl(design)
    score = tl.events["score"] - 3 * (tds.events["attribute"] == "Bitter")
    result = tdscore.liking_drivers(tds, replace(tl, events=tl.events.assign(score=score)))
    assert (result.drivers["p"] < 0.01).sum() > 3
    assert [claim.key for claim in result.claims] == ["drivers/Bitter"]
    assert result.drivers["own_effect"].min() == pytest.approx(-3, abs=0.2)
