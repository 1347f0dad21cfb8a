from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from benchmarks.calibration.reviews import Reviews
from tdscore import DataError, Profiles, Study, panel_performance
from tdscore.topics.profiles.analyses.means import adjusted_means
from tdscore.topics.trust.analyses.assessor_model import assessor_model
from tdscore.topics.trust.analyses.one_attribute import attribute_agreement
from tdscore.topics.trust.analyses.one_panelist import exclusion_effect
from tests.making import view_of

PANEL = Reviews(n_products=8, n_batches=2, n_attributes=10, product_spread=1.5)
SECTIONS = "performance panel_grid assessor_model attribute_agreement feedback exclusion_effect"


@pytest.fixture(scope="module")
def wines(real):
    return tdscore.read_qda(real / "wine_qda.csv", columns={"panelist": "NJ", "replicate": "NR"})


def verdicts(qda, **thresholds):
    return panel_performance(qda, **thresholds).panelists.set_index("panelist")


def with_last(qda, change):
    """Change the scores of J12, a row per product and replicate."""
    values, is_theirs = qda.values.copy(), qda.evaluations["panelist"] == "J12"
    values[is_theirs] = change(values[is_theirs])
    return Profiles.from_values(qda.evaluations, values, qda.attributes)


def test_the_assessor_model_matches_csutils(wines, expected):
    theirs = expected("wine_mam_tests").query("variant == 'plain'")
    ours = panel_performance(wines).mam.set_index(["attribute", "effect"])
    ours = ours.loc[pd.MultiIndex.from_frame(theirs[["attribute", "effect"]])]
    assert len(ours) == 60
    np.testing.assert_allclose(
        ours[["ss", "df1", "df2", "f", "p"]], theirs[["ss", "df_num", "df_den", "F", "p"]], 1e-7
    )
    slopes = expected("wine_mam_slopes").merge(
        assessor_model(wines).slopes, on=["attribute", "panelist"]
    )
    assert len(slopes) == 280
    np.testing.assert_allclose(slopes["slope_x"], slopes["slope_y"], atol=1e-7)


def test_the_wine_judge_who_gives_zeros_is_named_and_the_one_who_scores_wide_is_not(wines):
    judges = verdicts(wines)
    assert judges.query("verdict == 'retrain'").index.tolist() == ["1413"]
    assert judges["reason"]["1413"].startswith("Hardly uses the scale")
    assert judges["verdict"]["1331"] == "good"


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        (lambda own: np.random.default_rng(0).uniform(0, 10, own.shape), "retrain", "at random"),
        (lambda own: 5 + 0 * own, "retrain", "Hardly uses the scale"),
        (lambda own: np.random.default_rng(0).normal(5, 0.2, own.shape), "retrain", "Hardly uses"),
        (lambda own: 10 - own, "retrain", "Crossover"),
        (lambda own: np.roll(own, 4, axis=0), "retrain", "Crossover"),
        (lambda own: own * [-1, *[1] * 9], "watch", "reverse of the panel on A1."),
        (lambda own: 4 + 0.3 * own, "watch", "Compresses the scale"),
        (lambda own: 3 + 2 * own, "good", "In line with the panel"),
    ],
)
def test_each_fault_is_named_for_what_it_is(change, verdict, words):
    table = verdicts(with_last(PANEL.profiles(1), change))
    assert table["verdict"]["J12"] == verdict
    assert words in table["reason"]["J12"]
    assert set(table["verdict"].drop("J12")) == {"good"}


def test_a_sound_panel_gets_few_flags():
    design = replace(PANEL, scale_use=True, whole_numbers=True, product_spread=1)
    words = pd.concat(verdicts(design.profiles(seed))["verdict"] for seed in range(6))
    assert "retrain" not in set(words)
    assert (words == "watch").mean() < 0.1


def test_thresholds_change_the_grid_and_the_verdicts():
    qda = replace(PANEL, last_range=0.7).profiles(0)
    assert verdicts(qda)["verdict"]["J12"] == "good"
    assert verdicts(qda, least_range=0.8)["fault"]["J12"] == "compresses the scale"
    grid = panel_performance(qda, least_agreement=1).grid.query("check == 'agreement'")
    assert grid["is_missed"].all()
    with pytest.raises(DataError, match="least_range"):
        panel_performance(qda, least_range=2)


def test_who_tasted_what_does_not_lower_agreement():
    qda = replace(PANEL, n_batches=1, share_tasted=0.6).profiles(0)
    levels = 20.0 * qda.evaluations["panelist"].factorize()[0][:, None]
    shifted = Profiles.from_values(qda.evaluations, qda.values + levels, qda.attributes)
    np.testing.assert_allclose(verdicts(shifted)["agreement"], verdicts(qda)["agreement"])


def test_a_reverser_lies_opposite_the_others_in_the_tucker_plot():
    qda = replace(PANEL, n_attributes=2, product_spread=4, last_slope=-1).profiles(0)
    points = attribute_agreement(panel_performance(qda), qda, "A1").loadings[["pc1", "pc2"]]
    along_the_rest = points.to_numpy() @ points[:-1].mean().to_numpy()
    assert along_the_rest[-1] < -0.8 and along_the_rest[:-1].min() > 0.8


def test_the_preview_is_what_the_exclusion_then_gives():
    qda = replace(PANEL, n_people=5, last_slope=-4).profiles(0)
    preview = exclusion_effect(qda, "J05")
    rest = qda.take((qda.evaluations["panelist"] != "J05").to_numpy())
    after = tdscore.qda_means(rest).anova["p_adjusted"]
    np.testing.assert_allclose(preview.attributes["p_adjusted_without"], after)
    assert preview.attributes["change"].eq("gained").tolist() == (after < 0.05).tolist()
    assert (
        f"{(adjusted_means(rest) - adjusted_means(qda)).abs().max(axis=None):.2f}"
        in preview.finding
    )


def test_a_feedback_card_names_nobody_else():
    card = view_of(replace(PANEL, n_guessers=2).study(0), "feedback", panelist="J02")
    assert card.finding.startswith("The verdict on J02 is: retrain.") and "J01" not in card.finding
    assert set(card.figures[0].data["cells"]["panelist"]) == {"J02"}


def test_two_products_still_show_a_reverser():
    qda = replace(PANEL, n_products=2, product_spread=3, last_slope=-1).profiles(0)
    assert verdicts(qda).query("verdict == 'retrain'").index.tolist() == ["J12"]
    with pytest.raises(DataError, match="three products"):
        assessor_model(qda)


def test_one_product_gives_repeatability_and_no_praise():
    check = panel_performance(replace(PANEL, n_products=1).profiles(0))
    assert check.panelists["repeatability"].mean() == pytest.approx(1, abs=0.15)
    assert "only repeatability" in check.finding and "good" not in set(check.panelists["verdict"])


def test_a_constant_attribute_changes_no_verdict():
    qda = PANEL.profiles(0)
    values = np.column_stack([qda.values, np.full(len(qda), 0.1)])
    padded = Profiles.from_values(qda.evaluations, values, [*qda.attributes, "Smoke"])
    pd.testing.assert_frame_equal(verdicts(padded), verdicts(qda))
    assert "Smoke" in panel_performance(padded).notes[0].text


@pytest.mark.parametrize(
    ("name", "words"),
    [("biscuits_sensory_profile.xlsx", "27 of 32"), ("televisions_qda.txt", "14 of 15")],
)
def test_field_panels_give_every_section(reference, name, words):
    study = tdscore.read_files(reference / "data" / "field" / name, ask=lambda q: q.choices[0])
    views = [view_of(study, key) for key in SECTIONS.split()]
    assert views[0].finding.startswith("The panel is good") and words in views[0].finding
    assert all(view.finding and view.tables for view in views)


def test_anonymous_ratings_get_a_clear_message():
    qda = replace(PANEL, n_people=1).profiles(0)
    anonymous = Profiles.from_values(
        qda.evaluations.assign(panelist=""), qda.values, qda.attributes
    )
    with pytest.raises(DataError, match="product means or anonymous"):
        view_of(Study("Simulated", qda=anonymous), "performance")


def test_one_noisy_panelist_is_no_disagreement():
    design = replace(PANEL, own_view=0, last_slope=0.2, last_range=5, n_attributes=20)
    claims = [claim for seed in range(5) for claim in assessor_model(design.profiles(seed)).claims]
    assert sum(claim.key.startswith("disagreement") for claim in claims) <= 1


def test_the_wine_judge_who_gives_zeros_is_claimed(wines):
    (claim,) = panel_performance(wines).claims
    assert claim.sentence == "Panelist 1413 hardly uses the scale." and claim.p < 0.001


@pytest.mark.parametrize("last_range", [0, 0.05])
def test_a_flat_scorer_is_claimed(last_range):
    check = panel_performance(replace(PANEL, last_slope=0, last_range=last_range).profiles(0))
    assert [claim.sentence for claim in check.claims] == ["J12 hardly uses the scale."]


def test_one_score_on_a_few_ratings_is_only_watched():
    qda = replace(PANEL, n_products=3, n_batches=1, n_attributes=2).profiles(0)
    check = panel_performance(with_last(qda, np.zeros_like), alpha=0.01)
    assert check.panelists["fault"].iloc[-1] == "uses little of the scale"
    assert check.panelists["verdict"].iloc[-1] == "watch" and not check.claims


def test_attributes_that_go_together_are_no_further_evidence_of_flat_scoring():
    qda = with_last(replace(PANEL, n_products=5, n_batches=1).profiles(0), lambda _: np.eye(5, 1))
    copies = Profiles.from_values(qda.evaluations, np.tile(qda.values[:, :1], 10), qda.attributes)
    assert verdicts(copies)["fault"]["J12"] == "uses little of the scale"


def test_a_panel_that_cannot_show_guessing_is_told_what_it_lacks():
    alike = replace(PANEL, product_spread=0, own_view=0)
    few = replace(alike, n_people=4)
    assert panel_performance(few.profiles(1)).finding.endswith("guessers needs 5 panelists.")
    assert "guessers needs more products" in panel_performance(alike.profiles(0)).finding


def test_the_assessor_model_does_not_pass_a_reversed_order_as_scale_use():
    design = replace(PANEL, product_spread=4, n_attributes=3)
    assert "crossover" in assessor_model(replace(design, last_slope=-1).profiles(0)).finding
    assert "reversed order" not in assessor_model(design.profiles(0)).finding
