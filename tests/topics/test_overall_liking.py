"""TDS, TCATA and CATA in a study whose only liking is one score a product."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tdscore
from benchmarks.calibration.overall_liking import with_overall_liking
from benchmarks.overall_drivers import trial
from tdscore import DataError, Study
from tdscore.demo import Design, simulate_tds
from tdscore.overview import summarise
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.prefmap.analyses.stand_ins import as_profile
from tests.making import context_of, file, view_of

WORTH = {"Sweet": 6, "Bitter": -6}
DESIGN = Design(n_products=13, n_panelists=40, product_spread=1.5)


@pytest.fixture(scope="module")
def tds():
    return simulate_tds(DESIGN)


@pytest.fixture(scope="module")
def liking(tds):
    return with_overall_liking(tds, WORTH, 0, product_spread=0.1)


@pytest.fixture(scope="module")
def study(tds, liking):
    """Nobody rated the last product."""
    return Study(
        "Simulated", tds, liking=liking.take(liking.ratings["product"] != tds.products[-1])
    )


def test_an_effect_is_that_of_least_squares_with_person_and_product(tds, liking):
    gappy = liking.take(np.random.default_rng(0).random(len(liking)) < 0.7)
    own = tds.events[tds.events["attribute"] == "Sweet"]
    seconds = (own["stop"] - own["start"]).groupby(own["trial"]).sum()
    trials = tds.trials.assign(share=seconds / tds.trials["duration"]).fillna({"share": 0})
    cells = trials.groupby(["product", "panelist"], as_index=False)["share"].mean()
    cells = cells.merge(gappy.scores.rename(columns={"consumer": "panelist"}))
    fit = smf.ols("score ~ share + C(product) + C(panelist)", cells).fit()
    drivers = tdscore.liking_drivers(tds, gappy).drivers.set_index("attribute")
    assert drivers.loc["Sweet", "effect"] == pytest.approx(fit.params["share"] / 10, abs=1e-5)


def test_the_planted_drivers_are_named_and_no_other(study):
    view = view_of(study, "drivers")
    assert {claim.key for claim in view.claims} == {"drivers/Sweet", "drivers/Bitter"}
    assert view.headline.startswith("Overall liking") and "a tenth more" in view.finding
    assert view.figures[0].title == "Drivers of overall liking"


def test_on_the_real_crisps_drivers_are_found_and_idle_attributes_are_not(real):
    crisps = tdscore.read_tds(real / "crisps_tds.csv")
    planted = pd.DataFrame(trial(crisps, seed) for seed in range(30)).mean()
    assert planted["both found"] >= 0.9 and planted["an idle one named"] <= 0.07
    assert sum(trial(crisps, seed, 0)["an idle one named"] for seed in range(30)) <= 2


def test_codes_and_row_order_change_nothing(tds, liking):
    respelt = liking.relabel("consumer", {name: name.lower() for name in liking.people})
    respelt = respelt.at(np.random.default_rng(0).permutation(len(liking)))
    first, second = (tdscore.liking_drivers(tds, own).drivers for own in (liking, respelt))
    pd.testing.assert_frame_equal(first, second)


def test_other_people_are_sent_to_the_preference_map(tds, liking):
    strangers = liking.relabel("consumer", {name: f"C-{name}x" for name in liking.people})
    with pytest.raises(DataError, match="With different people, QR-PREFMAP"):
        tdscore.liking_drivers(tds, strangers)
    assert tdscore.sensory_drivers(tds, strangers).can_predict


def test_a_profile_of_durations_worked_by_hand():
    rows = "Panelist,Product,Attribute,Start,Stop\nJ,A,Sweet,0,15\nJ,A,Sour,15,30\n"
    profile = as_profile(tdscore.read_tds(file(rows)))
    shares = dict(zip(profile.attributes, profile.values[0], strict=True))
    assert [shares[f"Sweet ({third})"] for third in ("early", "middle", "late")] == [100, 50, 0]
    assert shares["Sour (late)"] == 100


def test_a_prototypes_liking_is_predicted_from_its_tds_alone(study, liking):
    (row,) = tdscore.sensory_drivers(study.tds, study.liking).untasted.itertuples()
    assert row.lower < liking.table().loc[row.product].mean() < row.upper
    view = view_of(study, "sensory_drivers")
    assert f"It puts {row.product} at {row.liking:.1f} (80% interval" in view.finding
    assert "TDS durations" in view.method and "QDA" not in view.method


@pytest.mark.parametrize("key", ["preference_overview", "prefmap", "attribute_drivers", "contour"])
def test_every_map_takes_durations(study, key):
    view = view_of(study, key)
    assert all(figure.spec() for figure in view.figures) and view.figures
    assert "QDA" not in " ".join([view.finding, view.method, *map(str, view.notes)])


def test_the_brief_advises_a_time_from_durations(study):
    worst = study.liking.table().mean(axis=1).idxmin()
    brief = tdscore.reformulation_brief(study, worst)
    best = brief.changes.iloc[0]
    assert (best["source"], best["phase"] != "whole") == ("Durations", True)
    assert WORTH[best["attribute"]] * {"more": 1, "less": -1}[best["direction"]] > 0
    assert brief.changes["attribute"].is_unique
    assert all(figure.spec() for figure in view_of(study, "brief", product=worst).figures)


def test_the_overview_links_the_two(study):
    assert {"drivers", "sensory_drivers"} <= {a.section.key for a in summarise(study).headlines}


def test_ticks_stand_in_as_shares_without_the_ideal():
    rows = "Consumer,Product,Sweet,Sour\nC1,A,1,0\nC2,A,0,0\nC1,Ideal,1,1\nC2,Ideal,1,1\n"
    profile = as_profile(tdscore.read_cata(file(rows)))
    assert profile.products == ["A"] and sorted(profile.values.mean(axis=0)) == [0, 50]


def test_qda_comes_before_any_stand_in(demo):
    assert "QDA means" in view_of(demo, "sensory_drivers").method
    assert "Durations" not in set(view_of(demo, "brief").tables["Sources"]["Source"])


def in_two_sips(data):
    """Repeat every tasting as a second sip, which tells nothing new."""
    return data.with_units(condition="Sip 1").followed_by(data.with_units(condition="Sip 2"))


@pytest.mark.parametrize("is_rated_by_sip", [True, False])
def test_a_second_sip_is_no_further_product(study, is_rated_by_sip):
    sips = in_two_sips(study.tds)
    liking = in_two_sips(study.liking) if is_rated_by_sip else study.liking
    once, twice = (
        tdscore.sensory_drivers(study.tds, study.liking),
        tdscore.sensory_drivers(sips, liking),
    )
    pd.testing.assert_frame_equal(twice.predictions, once.predictions, atol=1e-4)
    assert "were averaged" in twice.notes[0].text
    keys = {claim.key for claim in tdscore.liking_drivers(sips, liking).claims}
    assert keys == {"drivers/Sweet", "drivers/Bitter"}
    sipped = Study("Simulated", sips, liking=liking)
    assert SECTIONS["brief"].prepared(context_of(sipped))[1].product == study.tds.products[-1]
    for key in ("brief", "prefmap", "segment_drivers", "contour", "preference_overview"):
        assert all(figure.spec() for figure in view_of(sipped, key).figures)


def test_the_conditions_of_qda_count_once_too(demo):
    qda, liking = in_two_sips(demo.qda), in_two_sips(demo.liking)
    once, twice = (
        tdscore.attribute_drivers(demo.qda, demo.liking),
        tdscore.attribute_drivers(qda, liking),
    )
    np.testing.assert_allclose(twice.drivers["p"], once.drivers["p"], rtol=1e-3)
    assert tdscore.sensory_drivers(qda, liking, trust_weighted=tdscore.score_trust(qda)).q2 < 1
    few = tdscore.attribute_drivers(qda, liking.take(liking.ratings["product"] < "Brew E"))
    assert "count as separate products" in few.notes[0].text


def test_four_products_in_two_sips_are_too_few(study):
    liking = study.liking.take(study.liking.ratings["product"].isin(study.tds.products[:4]))
    with pytest.raises(DataError, match="there are 4"):
        tdscore.sensory_drivers(in_two_sips(study.tds), in_two_sips(liking))
