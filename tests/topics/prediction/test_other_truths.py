"""The liking model where liking has other causes, or an attribute only displaces one."""

import numpy as np
import pytest

import tdscore
from benchmarks.brief import OnlyBitterMatters
from benchmarks.calibration.truths import Truth
from tdscore.demo import Design
from tdscore.methods.random_levels import fading_averages, level_weight
from tdscore.topics.prediction.analyses.gains import Change, rates_of, shifted
from tdscore.topics.prediction.analyses.reservoir import fit_reservoir_with_check

QUICK = {"n_networks": 2, "n_resamples": 20}


def test_a_fading_average_of_a_step_worked_by_hand():
    averages = fading_averages(np.ones((1, 100, 1)))[0]
    np.testing.assert_allclose(averages[[2, 9, 29], [0, 1, 2]], 1 - np.exp(-1))


@pytest.mark.parametrize(("unmeasured", "least", "most"), [(0, 0.3, 1), (1, 0, 0.06)])
def test_levels_count_for_little_once_they_have_another_cause(unmeasured, least, most):
    rng = np.random.default_rng(0)
    rates = rng.random((12, 5, 3)).repeat(10, axis=1)
    liking = fading_averages(rates)[..., 3] + rng.normal(0, 0.05, (12, 50))
    liking += rng.normal(0, unmeasured, (12, 1))
    assert least < level_weight(rates, liking, np.ones(50)) <= most


def test_an_unmeasured_cause_costs_no_accuracy_and_gives_no_advice():
    shares = []
    for seed in range(8):
        study = Truth("unmeasured cause", Design(seed=seed)).study()
        checked = fit_reservoir_with_check(study.tds, study.tl, **QUICK)
        baseline, error = checked.check.summary["rmse"]
        shares.append(error / baseline)
        assert not tdscore.liking_sensitivity(checked.model, checked.outcome).claims
    assert np.mean(shares) <= 1.05


@pytest.fixture(scope="module")
def bitter():
    """Only Bitter matters, and three products have much of it, so that no one carries the effect.

    Returns the truth, its TDS, the model and the bitterest product.
    """
    truth = Truth("fading memory", OnlyBitterMatters(n_products=12, n_replicates=3, seed=3))
    study = truth.study()
    model = tdscore.fit_reservoir(study.tds, study.tl, **QUICK)
    bitterness = model.training.tds[..., model.attributes.index("Bitter")].mean(axis=1)
    return truth, study.tds, model, model.products[bitterness.argmax()]


def test_explain_credits_no_attribute_for_displacing_a_disliked_one(bitter):
    _, tds, model, product = bitter
    result = tdscore.liking_sensitivity(model, tds=tds, product=product)
    idle = result.effects.query("phase == 'whole' and attribute != 'Bitter'")
    assert ((idle["p"] < 0.01) & (idle["effect"] > 0)).any()
    assert [claim.key for claim in result.claims] == [f"sensitivity/{product}/Bitter/falls"]
    assert "only by displacing" in result.notes[-1].text


def test_what_if_says_that_a_gain_may_be_displacement(bitter):
    _, tds, model, product = bitter
    effects = tdscore.liking_sensitivity(model, tds=tds, product=product).effects
    idle = effects.query("phase == 'whole' and effect > 0").nsmallest(1, "p")["attribute"].item()
    more = tdscore.what_if(model, tds, product, idle, 0.1)
    assert more.lower > 0 and not more.claims and "apart from displacing" in more.headline
    assert tdscore.what_if(model, tds, product, "Bitter", -0.1).claims


def test_the_interval_of_a_real_gain_holds_it(bitter):
    truth, tds, model, product = bitter
    result = tdscore.what_if(model, tds, product, "Bitter", -0.1)
    rates = rates_of(model, tds, product)
    changed, _ = shifted(rates, model.attributes, [Change("Bitter", -0.1)], is_tcata=False)
    order = [model.attributes.index(name) for name in truth.design.attributes]
    (gain,) = truth.gains(rates[:, order], changed[:, order][None])
    assert 0 < result.lower < gain < result.upper
