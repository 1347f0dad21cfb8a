from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from benchmarks.calibration.reviews import Reviews
from tdscore import Profiles, score_trust
from tdscore.topics.profiles.analyses.means import adjusted_means
from tdscore.topics.trust.analyses.experience import experience_axis
from tdscore.topics.trust.analyses.reviewers import flavour_map, review_detail
from tdscore.topics.trust.analyses.trends import reviewer_trends
from tdscore.topics.trust.analyses.trusted_profile import trusted_profile
from tests.making import qda_of

PANEL = Reviews(n_products=6, n_batches=2, n_attributes=10, product_spread=1.5)


@pytest.fixture(scope="module")
def wines(real):
    return tdscore.read_qda(real / "wine_qda.csv", columns={"panelist": "NJ", "replicate": "NR"})


def rescaled(qda, panelist, level, stretch):
    values = qda.values.copy()
    is_theirs = qda.evaluations["panelist"] == panelist
    values[is_theirs] = level + stretch * values[is_theirs]
    return Profiles.from_values(qda.evaluations, values, qda.attributes)


def test_the_coffee_experts_keep_their_trust_and_their_profile(real):
    result = score_trust(tdscore.read_qda(real / "coffee_reviews.csv"))
    experts = result.reviews.query("experience_class == 'Most experienced'")
    assert (experts["trust"] < 50).groupby(experts["product"]).mean().max() <= 0.05
    weighted = result.profiles.set_index(["product", "attribute"])["weighted_mean"]
    assert weighted["Coffee D", "Bitterness"] == pytest.approx(1.99, abs=0.1)


def test_trust_in_the_wine_judges_does_not_follow_their_mean_score(wines):
    reviews = score_trust(wines).reviews.assign(score=wines.values.mean(axis=1))
    judges = reviews.groupby("panelist")[["trust", "score"]].mean()
    # By rank, since one judge scores almost nothing, and would settle a plain correlation alone.
    assert abs(judges["trust"].corr(judges["score"], "spearman")) < 0.4
    assert np.ptp(judges["trust"]) < 15


def test_no_wine_is_called_high_in_what_it_has_little_of(wines):
    trust, means = score_trust(wines), adjusted_means(wines)
    claims = [c for wine in wines.products for c in trusted_profile(trust, wines, wine).claims]
    assert claims
    for claim in claims:
        _, wine, attribute = claim.key.split("/")
        assert (" above " in claim.sentence) == (means[attribute][wine] > means[attribute].mean())


def test_a_high_score_that_every_product_has_sets_none_apart():
    qda = Reviews(lead=-2).profiles(0)
    values = qda.values + np.eye(6)[1] * 20
    qda = Profiles.from_values(qda.evaluations, values, qda.attributes)
    assert "P1 is below average in A2 (" in trusted_profile(score_trust(qda), qda, "P1").finding


def test_a_panelists_level_costs_no_trust():
    qda = PANEL.profiles(0)
    before, after = (score_trust(data) for data in (qda, rescaled(qda, "J01", 4, 1)))
    np.testing.assert_allclose(after.reviews["trust"], before.reviews["trust"], atol=1e-4)
    assert "0 of 144 evaluations" in after.finding and "chance" not in after.finding
    assert "trust" not in reviewer_trends(after).reviewers


def test_an_odd_evaluation_is_explained_at_its_panelists_level():
    qda = rescaled(PANEL.profiles(0), "J01", 4, 1)
    values = qda.values.copy()
    values[0, 2] -= 8
    qda = Profiles.from_values(qda.evaluations, values, qda.attributes)
    table = review_detail(score_trust(qda), qda, "P1", "J01/Lot 1").attributes
    assert table.set_index("attribute")["share_of_distance"].idxmax() == "A3"


@pytest.mark.parametrize("share_tasted", [1, 0.8])
@pytest.mark.parametrize("shifts", [1, 2])
def test_the_dates_of_a_panels_sessions_give_no_experience(share_tasted, shifts):
    qda = replace(PANEL, share_tasted=share_tasted).profiles(0)
    session = qda.evaluations.groupby(["product", "batch"]).ngroup()
    shift = qda.evaluations["panelist"].factorize()[0] % shifts
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * session + shift, unit="D")
    dated = Profiles.from_values(qda.evaluations.assign(date=dates), qda.values, qda.attributes)
    pd.testing.assert_frame_equal(score_trust(dated).reviews, score_trust(qda).reviews)


def test_the_plain_mean_is_the_adjusted_one():
    qda = replace(PANEL, scale_use=True, share_tasted=0.4).profiles(0)
    result = score_trust(qda)
    np.testing.assert_allclose(result.profiles["mean"], adjusted_means(qda).stack())


def test_classes_at_chance_neither_set_the_medoid_nor_praise_newcomers():
    design = Reviews(n_products=1, n_people=90, n_batches=1, has_experience=True)
    for bias, basis in ((0, "labelled"), (3, "classified")):
        qda = replace(design, newcomer_bias=bias).profiles(0)
        trust = score_trust(qda)
        classes = flavour_map(trust, qda, "P1")
        assert trust.products["basis"][0].startswith(basis)
        assert bool(classes.claims) == ("newcomers" in classes.finding) == (bias > 0)


def test_a_slight_link_with_experience_is_worded_as_its_p_says(real):
    qda = tdscore.read_qda(real / "coffee_reviews.csv")
    trust = score_trust(qda)
    for row in trust.products.itertuples():
        assert bool(flavour_map(trust, qda, row.product).claims) == (row.p_adjusted < 0.05)
    assert "only slightly" in flavour_map(trust, qda, "Coffee A").finding


def test_the_experience_axis_spans_the_scores():
    axis = experience_axis(np.arange(6.0), np.array([[0.0, 100]]))
    assert axis.tolist() == [0, 20, 40, 60, 80, 100]


def test_ties_name_nobody_and_nothing():
    rows = [(f"R{n}", product, n, 2, 3) for n in range(12) for product in "PQR"]
    qda = qda_of(rows, "Reviewer Product Experience Sweet Sour")
    trust = score_trust(qda)
    assert reviewer_trends(trust).finding.startswith("Every reviewer's mean trust is 100.")
    finding = trusted_profile(trust, qda, "P").finding
    assert "cannot tell" in finding and "0.00" not in finding


@pytest.mark.parametrize(("level", "stretch"), [(3, 3), (0, 0.2)])
def test_scale_use_changes_no_verdict_on_a_panelist(level, stretch):
    qda = replace(PANEL, n_guessers=2).profiles(0)
    before, after = (
        tdscore.panel_performance(data) for data in (qda, rescaled(qda, "J05", level, stretch))
    )
    assert {claim.key for claim in after.claims} == {"performance/J01", "performance/J02"}
    assert after.panelists.set_index("panelist")["verdict"]["J05"] != "retrain"
    pd.testing.assert_series_equal(
        before.panelists["relative_repeatability"], after.panelists["relative_repeatability"]
    )


def test_a_profile_is_compared_only_with_products_that_tasters_link_to_it():
    qda = Reviews(n_people=24, n_batches=1, two_panels=True).profiles(0)
    trust = score_trust(qda)
    result = trusted_profile(trust, qda, "P1")
    linked = trust.profiles.query("product == 'P2'")["weighted_mean"]
    np.testing.assert_allclose(result.profile["other_products"], linked)
    assert not result.claims and any("P1 and P2; P3 and P4" in n.text for n in result.notes)
    character = tdscore.product_character(qda, "P1").differences.sort_values("attribute")
    np.testing.assert_allclose(result.profile["p_adjusted"], character["p_adjusted"])
