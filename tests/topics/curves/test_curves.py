from dataclasses import replace

import numpy as np
import pytest

import tdscore
from tdscore.topics.curves.analyses.curves import significance_limit
from tests.making import file, tds_of

TWO_LENGTHS = "Panelist,Product,Attribute,Start,Stop\nJ,P,A,2,6\nJ,P,B,6,10\nK,P,B,0,20"


def rates(curves, attribute):
    return curves.rates.query("attribute == @attribute")["rate"].tolist()


@pytest.mark.parametrize(
    ("time", "of_a", "of_b"),
    [
        ("normalized", [0.3, 0.1], [0.5, 0.9]),
        ("seconds", [0.2, 0], [0.7, 0.5]),
        ("from_first_click", [0.5, 0], [0.5, 1]),
    ],
)
def test_rates_worked_by_hand(time, of_a, of_b):
    curves = tdscore.dominance_curves(tdscore.read_tds(file(TWO_LENGTHS)), time, 2)
    assert (rates(curves, "A"), rates(curves, "B")) == (pytest.approx(of_a), pytest.approx(of_b))


def test_the_significance_line():
    assert significance_limit(8, 30) == pytest.approx(0.2243175, abs=1e-7)


def test_an_attribute_offered_but_never_clicked_lowers_chance():
    study = tdscore.Study("s", tds_of(J="AB"), edits=tdscore.Edits(offered={"TDS": ("C", "D")}))
    assert tdscore.dominance_curves(study.tds).limits["chance"][0] == 0.25


def test_a_trial_with_no_selection_is_left_out_and_reported():
    curves = tdscore.dominance_curves(tds_of(J="AA", K=".."), n_intervals=1)
    assert rates(curves, "A") == [1]
    assert "1 trial with no response" in str(curves.notes[0])


def test_smoothing_and_bands_leave_the_rates_alone(demo):
    plain, banded = (
        tdscore.dominance_curves(demo.tds),
        tdscore.dominance_curves(demo.tds, smoothing=0.03, n_boot=200),
    )
    assert plain.rates["rate"].equals(banded.rates["rate"])
    assert (
        banded.rates["smoothed"]
        .between(banded.rates["lower"] - 1e-3, banded.rates["upper"] + 1e-3)
        .all()
    )
    assert 0.05 < (banded.rates["upper"] - banded.rates["lower"]).mean() < 0.25


def test_the_time_unit_changes_nothing_in_normalized_time(demo):
    tds = demo.tds
    slower = replace(
        tds, events=tds.events.assign(start=tds.events["start"] * 7, stop=tds.events["stop"] * 7)
    )
    slower = slower.with_units(duration=tds.trials["duration"] * 7)
    np.testing.assert_allclose(
        *(tdscore.dominance_curves(d).rates["rate"] for d in (tds, slower)), atol=1e-9
    )


def test_liking_before_the_first_rating_is_missing_or_zero():
    tl = tdscore.read_tl(file("Panelist,Product,Score,Start,Stop\nJ,P,8,1,3\nK,P,4,2,3"))
    missing, zero = (
        tdscore.liking_curves(tl, n_intervals=3, unrated=u).liking["liking"]
        for u in ("missing", "zero")
    )
    np.testing.assert_allclose(missing, [np.nan, 8, 6])
    np.testing.assert_allclose(zero, [0, 4, 6])


def test_the_snack_bars_match_tempr(real, expected):
    curves = tdscore.dominance_curves(tdscore.read_tds(real / "snackbars_tds.csv"), "seconds", 451)
    wanted = expected("snackbars_rates").astype({"time": float})
    both = wanted.merge(
        curves.rates.round({"time": 6}), on=["product", "attribute", "time"], how="left"
    )
    np.testing.assert_allclose(both["rate_y"], both["rate_x"], atol=1e-9)
    np.testing.assert_allclose(curves.limits["significance"], 0.277539144, atol=1e-9)
