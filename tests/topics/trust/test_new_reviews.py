import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.reviews import Reviews
from benchmarks.steadiness import share_low
from tdscore import DataError, Profiles, Study, read_qda, score_new_reviews, score_trust
from tests.making import view_of
from tests.topics.tabs import sections_on


def dated(has_experience):
    """Lot 1 is of January, and so on. Lot 2 repeats Lot 1, and Lot 3 is far off."""
    design = Reviews(n_products=2, n_people=30, has_experience=has_experience, scale_use=True)
    qda = design.profiles(0)
    batch, values = qda.evaluations["batch"], qda.values.copy()
    values[batch == "Lot 2"] = values[batch == "Lot 1"]
    values[batch == "Lot 3"] += 15
    dates = pd.to_datetime("2026-0" + batch.str[-1] + "-15 10:00")
    return Profiles.from_values(qda.evaluations.assign(date=dates), values, qda.attributes)


@pytest.mark.parametrize("has_experience", [True, False])
def test_later_reviews_are_scored_by_the_reference_and_move_nothing(has_experience):
    qda = dated(has_experience)
    batch = qda.evaluations["batch"].to_numpy()
    trust = score_new_reviews(qda, until="2026-01-15").reviews["trust"].to_numpy()
    alone = score_trust(qda.take(batch == "Lot 1")).reviews["trust"]
    np.testing.assert_array_equal(trust[batch == "Lot 1"], alone)
    if has_experience:
        np.testing.assert_allclose(trust[batch == "Lot 2"], alone, atol=1e-5)
    # A panelist's usual distance is measured anew, for evaluations that did not set their level.
    assert trust[batch == "Lot 2"].mean() >= alone.mean() - 1e-5
    assert trust[batch == "Lot 3"].max() < 50
    earlier = score_new_reviews(qda.take(batch != "Lot 3"), batch="Lot 1").reviews["trust"]
    np.testing.assert_array_equal(trust[batch != "Lot 3"], earlier)


@pytest.mark.parametrize("lot", ["Lot 1", "Lot 2", "Lot 3"])
def test_identical_lots_seldom_score_low(real, lot):
    assert share_low(read_qda(real.parent / "cases" / "identical_lots.csv"), lot) <= 0.1


@pytest.mark.parametrize("has_experience", [True, False])
def test_sound_new_reviews_seldom_score_low_and_shuffled_ones_do(has_experience):
    design = Reviews(n_people=20, n_attributes=10, product_spread=4, has_experience=has_experience)
    assert np.mean([share_low(design.profiles(seed), "Lot 1") for seed in range(5)]) <= 0.1
    qda = design.profiles(0)
    values, is_new = qda.values.copy(), (qda.evaluations["batch"] != "Lot 1").to_numpy()
    values[is_new] = np.random.default_rng(0).permuted(values[is_new], axis=1)
    assert share_low(Profiles.from_values(qda.evaluations, values, qda.attributes), "Lot 1") > 0.5


def test_a_product_that_the_reference_lacks_has_no_score():
    qda = dated(True)
    qda = qda.take(~qda.evaluations.eval("product == 'P2' and batch == 'Lot 1'").to_numpy())
    result = score_new_reviews(qda, batch="Lot 1")
    assert result.reviews["trust"].isna().tolist() == result.reviews["product"].eq("P2").tolist()
    assert "P2" in result.notes[-1].text


def test_the_page_offers_periods():
    view = view_of(Study("Simulated", qda=dated(True)), "new_reviews", standard="2026-02-15")
    assert view.headline.startswith("60 of 60 other reviews") and "up to 2026-02-15" in view.finding


@pytest.mark.parametrize("given", [{}, {"until": "March"}, {"until": "2020-01-01"}, {"batch": "X"}])
def test_a_reference_that_does_not_exist_is_refused(given):
    with pytest.raises(DataError):
        score_new_reviews(dated(True), **given)


@pytest.mark.parametrize(("n_people", "is_offered"), [(9, False), (10, True)])
def test_the_tab_shows_only_if_a_batch_can_be_the_reference(n_people, is_offered):
    study = Study("Simulated", qda=Reviews(n_products=2, n_people=n_people).profiles(0))
    assert ("new_reviews" in sections_on(study, "trust")) == is_offered


def test_progress_only_rises_and_is_reported_within_a_product():
    done = []
    score_trust(
        Reviews(n_products=1, n_people=300, has_experience=True).profiles(0), progress=done.append
    )
    assert done == sorted(done) and 0 < done[1] < 0.5 and done[-1] <= 1


@pytest.mark.parametrize(
    ("name", "written"), [("Batch 1", "Batch 1"), ("Lot 1", "Lot 1"), ("7", "batch 7")]
)
def test_a_batch_is_called_a_batch_once(name, written):
    qda = dated(True).relabel("batch", {"Lot 1": name})
    assert f"The standard is {written}," in score_new_reviews(qda, batch=name).finding
