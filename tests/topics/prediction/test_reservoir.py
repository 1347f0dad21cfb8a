from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import tdscore
from tdscore import DataError, fit_reservoir
from tdscore.data import not_found
from tdscore.methods import reservoir
from tdscore.topics.prediction.analyses import training
from tdscore.topics.prediction.analyses.gains import Change, jackknife, shifted
from tests.making import as_clicks, file

QUICK = {"n_networks": 2, "n_resamples": 10, "n_intervals": 20}


@pytest.mark.parametrize("settings", [reservoir.ReservoirSettings(), reservoir.PUBLISHED])
def test_states_and_predictions_match_reservoirpy(settings):
    """States are float32, so they agree to 1e-5, and predictions to 1e-3 on a 1–9 scale."""
    from reservoirpy.nodes import Reservoir, Ridge

    rng = np.random.default_rng(0)
    inputs = rng.dirichlet(np.ones(4), (6, 80))
    targets = 5 + np.cumsum(inputs[..., 0] - 0.25, axis=1)
    weights, leak = reservoir.draw_weights(settings, 4, 0, 0), settings.leak_per_step(80)
    recurrent, entering, bias = np.split(weights.T.astype(float), [128, 132], axis=1)
    theirs = np.stack(
        [
            Reservoir(W=recurrent, Win=entering, bias=bias[:, 0], lr=leak).run(curve)
            for curve in inputs
        ]
    )
    ours = np.concatenate(
        [states.copy() for _, states in reservoir.state_blocks(weights, leak, inputs)]
    )
    np.testing.assert_allclose(ours.transpose(1, 0, 2), theirs, atol=1e-5)

    # Two products of three curves, whose moments are summed, against one fit to all the rows.
    weight = np.linspace(0.1, 1, 80) if settings.deviations else np.ones(80)
    over = 0 if settings.deviations else (0, 1)
    centred, root = theirs - theirs.mean(axis=over), np.sqrt(weight)
    rows = (centred * root[:, None]).reshape(-1, 128)
    ridge = Ridge(settings.ridge * np.mean(rows**2) * len(rows), fit_bias=False).fit(
        rows, ((targets - targets.mean(axis=over)) * root).reshape(-1, 1)
    )
    products = [
        reservoir.moments_of(weights, leak, inputs[part], targets[part], weight)
        for part in (slice(0, 3), slice(3, 6))
    ]
    readout, offset = reservoir.fit_readout(
        products, np.ones(2), settings.ridge, deviations=settings.deviations
    )
    np.testing.assert_allclose(
        reservoir.run_network(weights, leak, readout[None], inputs)[0] + offset,
        ridge.run(centred.reshape(-1, 128)).reshape(6, 80) + targets.mean(axis=over),
        atol=1e-3,
    )


def test_validation_steps_each_product_once_and_predicts_as_a_model_without_it(tasks, monkeypatch):
    stepped = []
    monkeypatch.setattr(
        training, "moments_of", lambda *given: stepped.append(1) or reservoir.moments_of(*given)
    )
    tds, tl = tasks
    held_out = tdscore.compare_liking_models(tds, tl, models=["reservoir"], **QUICK).curves
    assert len(stepped) == len(tl.products) * QUICK["n_networks"]
    alone = fit_reservoir(tds, tl.of_samples(tl.products[1:]), **QUICK).predict(tds)
    np.testing.assert_allclose(
        held_out.query("model == 'reservoir' and product == 'Brew A'")["predicted"],
        alone.query("product == 'Brew A'")["liking"],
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
    assert np.diff([0, *seen]).max() < 0.1 and seen == sorted(seen) and seen[-1] == 1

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
    prediction = tdscore.predict_liking(tds, two, **QUICK)
    assert prediction.products["lower"].isna().all()
    assert prediction.finding.startswith("These data cannot tell how good the prediction is")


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


@pytest.mark.parametrize(
    ("amounts", "is_tcata", "expected"),
    [
        ({"A": 0.1}, False, [0.3, 0.225, 0.075]),
        ({"A": 0.1}, True, [0.3, 0.3, 0.1]),
        ({"A": 0.9, "C": -0.5}, True, [1, 0.3, 0]),
        ({"A": 0.1, "C": 0.1}, False, [0.3, 0.1, 0.2]),
        ({"A": 0.4, "C": 0.2}, False, [0.4, 0, 0.2]),
        ({"A": -0.2, "B": -0.2, "C": 0.2}, False, [0.1, 0.2, 0.3]),
    ],
)
def test_changes_worked_by_hand(amounts, is_tcata, expected):
    rates = np.array([[0.2, 0.3, 0.1]])
    changes = [Change(name, amount) for name, amount in amounts.items()]
    changed, applied = shifted(rates, list("ABC"), changes, is_tcata)
    np.testing.assert_allclose(changed[0], expected, atol=1e-12)
    assert applied[0].amount == pytest.approx(expected[0] - 0.2)


def test_only_the_far_limit_of_an_interval_allows_for_shrinkage():
    refits = np.array([[0.9, -0.9, -0.1], [1, -1, 0], [1.1, -1.1, 0.1]])
    plain, wide = (jackknife(refits[1], refits, share) for share in (1, 0.5))
    assert (wide["lower"] / plain["lower"]).tolist() == [1, 2, 2]
    assert (wide["upper"] / plain["upper"]).tolist() == [2, 1, 2]
    assert wide["p"].equals(plain["p"])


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


def test_the_jackknife_of_a_mean_is_its_t_interval():
    values = np.array([1.0, 2, 4, 7])
    left_out = (values.sum() - values) / 3
    found = jackknife(np.array([3.5]), left_out[:, None]).iloc[0]
    expected = stats.ttest_1samp(values, 0)
    assert found["p"] == pytest.approx(expected.pvalue)
    assert (found["lower"], found["upper"]) == pytest.approx(expected.confidence_interval())


def test_what_if_states_the_change_that_was_applied(tasks):
    tds, _ = tasks
    model = fit_reservoir(*tasks, **QUICK)
    bitter = model.training.tds[0, :, model.attributes.index("Bitter")].mean()
    result = tdscore.what_if(model, tds, "Brew A", "Bitter", -1)
    assert result.applied == pytest.approx(-bitter, abs=1e-3)
    assert f"With {bitter * 100:.0f} percentage points less Bitter" in result.finding
    assert "of the 100 asked for" in result.finding
    assert "asked for" not in tdscore.what_if(model, tds, "Brew A", "Bitter", 0.1).finding


def test_what_if_claims_a_gain_only_beyond_its_error_and_with_a_link(demo):
    model = fit_reservoir(demo.tds, demo.tl, **QUICK)
    sweet, nutty = (
        tdscore.what_if(model, demo.tds, "Prototype", name, 0.1) for name in ("Sweet", "Nutty")
    )
    assert 0 < sweet.lower < sweet.gain < sweet.upper
    assert [claim.key for claim in sweet.claims] == ["what_if/Prototype/Sweet/whole/more/rises"]
    loss = tdscore.what_if(model, demo.tds, "Prototype", "Bitter", 0.1)
    limits = f"(95% interval {loss.lower:+.2f} to {loss.upper:+.2f})"
    assert "falls" in loss.headline and f"{loss.gain:+.2f} points {limits}" in loss.finding
    assert not nutty.claims and "apart from displacing" in nutty.headline
    no_link = not_found("No link was found.", test="")
    assert not tdscore.what_if(model, demo.tds, "Prototype", "Sweet", 0.1, verdict=no_link).claims
    assert not tdscore.liking_sensitivity(model, no_link).claims
