from dataclasses import replace

import numpy as np
import pytest

import tdscore
from tdscore import DataError, fit_reservoir
from tdscore.liking import network
from tdscore.liking.prediction import predict_product
from tdscore.liking.sensitivity import shift_attribute
from tests.making import as_clicks, file

QUICK = {"n_networks": 2, "n_resamples": 10, "n_intervals": 20}


@pytest.mark.parametrize("settings", [network.ReservoirSettings(), network.PUBLISHED])
def test_states_and_predictions_match_reservoirpy(settings):
    """States are float32, so they agree to 1e-5, and predictions to 1e-3 on a 1–9 scale."""
    from reservoirpy.nodes import Reservoir, Ridge

    rng = np.random.default_rng(0)
    inputs = rng.dirichlet(np.ones(4), (6, 80))
    targets = 5 + np.cumsum(inputs[..., 0] - 0.25, axis=1)
    weights, leak = network.draw_weights(settings, 4, 0, 0), settings.leak_per_step(80)
    recurrent, entering, bias = np.split(weights.T.astype(float), [128, 132], axis=1)
    theirs = np.stack(
        [
            Reservoir(W=recurrent, Win=entering, bias=bias[:, 0], lr=leak).run(curve)
            for curve in inputs
        ]
    )
    ours = np.concatenate(
        [states.copy() for _, _, states in network.state_blocks(weights, leak, inputs)]
    )
    np.testing.assert_allclose(ours.transpose(1, 0, 2), theirs, atol=1e-5)

    rows, has_intercept = theirs.reshape(-1, 128), not settings.deviations
    power = np.mean(np.square(rows - has_intercept * rows.mean(axis=0)))
    ridge = Ridge(settings.ridge * power * len(rows), fit_bias=has_intercept).fit(
        rows, targets.reshape(-1, 1)
    )
    readout = network.fit_readout(
        weights, leak, inputs, targets, settings.ridge, intercept=has_intercept
    )
    np.testing.assert_allclose(
        network.run_network(weights, leak, readout, inputs).ravel(),
        ridge.run(rows)[:, 0],
        atol=1e-3,
    )


def test_the_order_of_products_changes_nothing(tasks):
    tds, tl = tasks
    backwards = (
        tdscore.read_tds(file(as_clicks(tds)[::-1])),
        tdscore.read_tl(file(as_clicks(tl)[::-1])),
    )
    model = fit_reservoir(tds, tl, **QUICK)
    together = model.predict(tds)
    assert together.equals(
        fit_reservoir(*backwards, products=tl.products[::-1], **QUICK).predict(backwards[0])
    )
    alone = model.predict(tds.of_samples(["Prototype"]))
    assert alone["liking"].tolist() == together.query("product == 'Prototype'")["liking"].tolist()
    assert not together.equals(fit_reservoir(tds, tl, seed=1, **QUICK).predict(tds))


def test_a_held_out_products_liking_cannot_change_its_prediction_even_when_tuning(tasks):
    tds, tl = tasks
    is_held = tl.trials["product"].to_numpy()[tl.events["trial"]] == "Brew A"
    altered = replace(
        tl,
        events=tl.events.assign(
            score=tl.events["score"].mask(is_held, 30 - 2 * tl.events["score"])
        ),
    )
    first, second = (
        tdscore.compare_liking_models(
            tds, liking, products=tl.products[:4], tune=True, n_synergies=2, **QUICK
        ).curves
        for liking in (tl, altered)
    )
    held = first["product"] == "Brew A"
    assert first["predicted"][held].equals(second["predicted"][held])
    assert not np.allclose(first["observed"][held], second["observed"][held])
    assert not np.allclose(first["predicted"][~held], second["predicted"][~held])


def test_tuning_leaves_bad_settings(tasks):
    poor = tdscore.ReservoirSettings(leak=0.001, units=32)
    assert fit_reservoir(*tasks, reservoir=poor, tune=True, **QUICK).settings["leak"] > poor.leak


def test_progress_is_reported_and_can_cancel(tasks):
    seen = []
    fit_reservoir(*tasks, progress=seen.append, **QUICK)
    assert seen == [0.5, 1]

    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_reservoir(*tasks, progress=cancel, **QUICK)


def test_missing_liking_and_too_few_products_get_a_message(tasks):
    tds, tl = tasks
    with pytest.raises(DataError, match="needs temporal liking"):
        fit_reservoir(tds, None)
    with pytest.raises(DataError, match="No product has both"):
        fit_reservoir(tds.of_samples(["Prototype"]), tl)
    two = tl.of_samples(tl.products[:2])
    with pytest.raises(DataError, match="needs 3 products"):
        tdscore.compare_liking_models(tds, two)
    prediction = predict_product(
        fit_reservoir(tds, two, **QUICK), tds, "Prototype", None, "reservoir"
    )
    assert prediction.finding.startswith("This prediction cannot be checked")


def test_attributes_are_matched_by_name(tasks):
    tds, tl = tasks
    model = fit_reservoir(tds, tl, **QUICK)
    shouted = tds.relabel("attribute", {name: name.upper() for name in tds.attributes})
    assert model.predict(replace(shouted, attributes=shouted.attributes[::-1])).equals(
        model.predict(tds)
    )
    with pytest.raises(DataError, match="trained without Smoky"):
        model.predict(tds.relabel("attribute", {"Sweet": "Smoky"}))


def test_longer_liking_trials_give_the_same_prediction_and_a_note(tasks):
    tds, tl = tasks
    longer = replace(
        tl, events=tl.events.assign(start=tl.events["start"] * 2, stop=tl.events["stop"] * 2)
    )
    model = fit_reservoir(tds, longer.with_units(duration=tl.trials["duration"] * 2), **QUICK)
    assert model.predict(tds).equals(fit_reservoir(tds, tl, **QUICK).predict(tds))
    assert "stretched" in str(model.notes[0])


def test_a_panelist_who_did_one_task_is_named(tasks):
    tds, tl = tasks
    model = fit_reservoir(tds, tl.take(tl.trials["panelist"] != "J03"), **QUICK)
    assert "J03" in str(model.notes[0])
    assert model.predict(tds)["liking"].between(0, 9).all()


def test_a_few_trials_of_the_prototype_can_join(tasks):
    tds, tl = tasks
    few = tl.take((tl.trials["product"] != "Brew A") | tl.trials["panelist"].isin(["J01", "J02"]))
    model = fit_reservoir(tds, few, **QUICK)
    assert "Brew A" in model.products
    assert any("Weighted down" in note.text and "Brew A" in note.text for note in model.notes)


def test_raising_an_attribute_keeps_the_sum():
    np.testing.assert_allclose(
        shift_attribute(np.array([[0.2, 0.3, 0.1]]), 0, 0.1, "whole"), [[0.3, 0.225, 0.075]]
    )


def test_sensitivity_and_what_if_find_the_planted_drivers(demo):
    model = fit_reservoir(demo.tds, demo.tl, 4)
    effects = (
        tdscore.liking_sensitivity(model)
        .effects.query("phase == 'whole'")
        .set_index("attribute")["effect"]
    )
    assert (effects.idxmax(), effects.idxmin()) == ("Sweet", "Bitter")
    curve = tdscore.what_if(model, demo.tds, "Prototype", "Sweet", 0.2, "late").curve
    gain = curve["changed"] - curve["as_tasted"]
    assert gain[:66].abs().max() < 1e-4 < 0.1 < gain[80:].min()


def test_sensitivity_on_the_shared_simulation(shared_tds, shared_tl):
    effects = tdscore.liking_sensitivity(fit_reservoir(shared_tds, shared_tl["linked"])).effects
    effects = effects.query("phase == 'whole'").set_index("attribute")["effect"]
    assert effects.idxmin() == "Bitter"
    assert (effects[["Sweet", "Fruity", "Creamy"]] > 0).all()
