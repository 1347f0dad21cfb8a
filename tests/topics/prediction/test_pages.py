"""Both model pages, as the analyst sees them."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.tastings import first_click_delay, tastings
from tdscore.data import Study, TcataTrials, no_progress
from tdscore.data.information import facts_from_table
from tdscore.methods import reservoir
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.prediction.analyses import training
from tdscore.topics.prediction.settings import PredictionSettings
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
    for key in (
        "prediction",
        "prediction_check",
        "what_if",
        "synergy_counts",
        "synergy_prediction",
    ):
        shown = view(key)
        table = "liking" if key == "synergy_counts" else "curves"
        drawn = [f.data[table]["liking"] for f in shown.figures if table in f.data]
        assert not shown.claims and "nothing to predict" in shown.finding
        np.testing.assert_allclose(drawn[0].dropna(), 7)
    assert view("prediction").tables["Observed curve"]["Liking"].isna().iloc[0]
    assert "The 2 synergies have about the same liking." in view("synergies").finding
    assert not view("sensitivity").claims and not view("validation").claims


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


def test_all_tabs_share_one_pass_of_each_curve_through_each_network(tasks, monkeypatch):
    stepped = []
    monkeypatch.setattr(
        training, "moments_of", lambda *given: stepped.append(1) or reservoir.moments_of(*given)
    )
    view = viewer(*tasks, models=["linear"], product="Brew B")
    for key in ("prediction", "prediction_check", "validation", "sensitivity", "what_if"):
        assert view(key).figures
    assert len(stepped) == len(tasks[1].products) * QUICK["n_networks"]
    assert view("sensitivity").figures[0].title.endswith("Brew B")


def test_the_analysts_order_and_number_of_synergies_are_followed(tasks):
    order = tasks[1].products[::-1]
    facts = facts_from_table("product", pd.DataFrame({"@position": range(len(order))}, order))
    study = Study("Simulated", replace(tasks[0], facts=facts), tasks[1])
    study = study.changed(settings={"synergies": {"n_synergies": 2}})
    context = Context(study, partial(Memo(), no_progress))
    validation = SECTIONS["validation"].build(context, **QUICK, models=["synergies"])
    assert validation.method.endswith("Synergies: 2.")
    assert list(validation.tables["By product"]["Product"].unique()) == order
    scores = SECTIONS["synergy_scores"].build(context, **QUICK).tables["Scores"]
    assert list(scores["Product"].unique()) == order


def test_a_group_is_predicted_from_its_own_liking(tasks):
    tds, tl = tasks
    ages = pd.DataFrame({"Age": ["Young"] * 4 + ["Old"] * 4}, tl.people)
    is_young = tl.trials["panelist"].isin(tl.people[:4]).to_numpy()[tl.events["trial"]]
    tl = replace(rescored(tl, np.where(is_young, 8, 3)), facts=facts_from_table("panelist", ages))
    finding = viewer(tds, tl, group="Age: Young")("prediction").finding
    assert finding.endswith("This is of the 4 panelists with Age: Young.")
    assert "Prototype is 8.00" in finding


def test_changes_add_up_and_scenarios_are_kept(tasks):
    context = Context(Study("Simulated", *tasks), partial(Memo(), no_progress))
    section, chosen = SECTIONS["what_if"], {**QUICK, "attribute": "Sweet"}
    add, keep, _ = section.actions
    chosen |= add(*section.prepared(context, **chosen)).values
    chosen |= {"attribute": "Bitter", "change": -5, "phase": "late"}
    chosen |= keep(*section.prepared(context, **chosen)).values
    table = section.build(context, **chosen | {"change": 10}).tables["Scenarios"]
    assert table["Scenario"].tolist() == ["Being tried", "Scenario 1"]
    assert re.search("more Sweet throughout.* and .*less Bitter at the end", table["Changes"][1])
    renamed = PredictionSettings.renamed(chosen, lambda _, name: name.upper())
    assert renamed["scenarios"] == [{"SWEET": {"whole": 10}, "BITTER": {"late": -5}}]


def test_tcata_serves_both_pages(tasks):
    tds, tl = tasks
    tcata = TcataTrials(tds.trials, tds.events, attributes=tds.attributes)
    context = Context(Study("Simulated", tl=tl, tcata=tcata), partial(Memo(), no_progress))
    views = [SECTIONS[key].build(context, **QUICK) for key in ("what_if", "synergies")]
    assert "the others stay as they are" in views[0].method
    words = views[1].finding + views[1].figures[0].caption
    assert "TCATA" in words and "TDS" not in words


def test_the_synergies_prediction_and_its_error_are_of_one_model(tasks):
    settings = {"synergies": {"n_resamples": 10, "n_synergies": 2, "published": True}}
    context = Context(Study("Simulated", *tasks, settings=settings), partial(Memo(), no_progress))
    published, usual = (
        SECTIONS["synergy_prediction"].build(context, published=p) for p in (True, False)
    )
    figures = [
        re.search(r"Predicted liking of \w+ is ([\d.]+)", v.finding)[1] for v in (published, usual)
    ]
    assert figures[0] != figures[1] and "equation 5" in published.method
