"""Both model pages, as the analyst sees them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.calibration.tastings import first_click_delay, tastings
from tdscore.data import Study, no_progress
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tests.making import as_sips

QUICK = {"n_networks": 2, "n_resamples": 10, "n_synergies": 2}


def viewer(tds, tl, **choices):
    study = Study("Simulated", tds, tl)
    context = Context(study, partial(Memo(), no_progress))

    def view(key):
        return SECTIONS[key].build(context, **QUICK | choices)

    return view


def rescored(tl, scores):
    return replace(tl, events=tl.events.assign(score=scores))


def test_where_every_rating_is_7_and_only_timing_differs_all_curves_are_7():
    study = first_click_delay(tastings(0, n_products=4, n_panelists=8), 0)
    view = viewer(study.tds, rescored(study.tl, 7.0))
    for key in ("prediction", "validation", "what_if", "synergy_counts", "synergy_prediction"):
        shown = view(key)
        drawn = [f.data["curves"]["liking"] for f in shown.figures if "curves" in f.data]
        assert not shown.claims and "no link" in shown.finding
        np.testing.assert_allclose(drawn[0].dropna(), 7)
    assert view("prediction").tables["Observed curve"]["Liking"].isna().iloc[0]
    assert view("synergies").finding.count("Liking is about average") == 2
    assert not view("sensitivity").claims


@pytest.mark.parametrize("with_sips", ["tds", "tl", "both"])
def test_no_sip_of_the_predicted_product_is_trained_on(tasks, with_sips):
    tds = tasks[0] if with_sips == "tl" else as_sips(tasks[0])
    tl = tasks[1] if with_sips == "tds" else as_sips(tasks[1])
    is_held = tl.trials["product"].to_numpy()[tl.events["trial"]] == "Brew A"
    altered = rescored(tl, tl.events["score"].mask(is_held, 10 - tl.events["score"]))
    sample = "Brew A" if with_sips == "tl" else "Brew A (1)"
    first, second = viewer(tds, tl, product=sample), viewer(tds, altered, product=sample)
    one, other = first("prediction").tables, second("prediction").tables
    assert one["Predicted curve"].equals(other["Predicted curve"])
    assert not one["Observed curve"].equals(other["Observed curve"])
    one, other = (view("synergy_prediction").tables["Predicted curves"] for view in (first, second))
    assert one.drop(columns="Observed").equals(other.drop(columns="Observed"))
