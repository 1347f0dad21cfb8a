"""Drivers, predictions, the opening map and the best point, on known answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from tdscore.data import DataError, LikingScores, Profiles, Study
from tdscore.topics.prefmap.analyses.overview import preference_overview
from tdscore.topics.prefmap.analyses.space import markers_of, preference_space
from tests.making import qda_of, view_of
from tests.topics.prefmap.test_maps import read_pair


def profiles_of(**attributes):
    """Return QDA whose products P0, P1, … have exactly these means."""
    values = np.column_stack(list(attributes.values())).astype(float)
    rows = {"product": [f"P{n}" for n in range(len(values))], "panelist": "J", "replicate": "1"}
    return Profiles.from_values(pd.DataFrame(rows), values, list(attributes))


def liking_of(means, n_consumers=40, noise=0.3):
    scores = np.random.default_rng(0).normal(means, noise, (n_consumers, np.shape(means)[-1]))
    consumer, product = np.indices(scores.shape).reshape(2, -1)
    rows = {
        "product": [f"P{n}" for n in product],
        "consumer": [f"C{n}" for n in consumer],
        "score": scores.ravel(),
    }
    return LikingScores(pd.DataFrame(rows))


@pytest.mark.parametrize(("name", "can_predict"), [("wine", False), ("cocktail", True)])
def test_pls_matches_r_and_says_whether_it_predicts(real, expected, name, can_predict):
    pair = read_pair(real, f"{name}_qda.csv", f"{name}_liking.csv")
    fits = expected(f"{name}_pls_fit").set_index("components")
    for n_components, wanted in expected(f"{name}_pls_coefficients").groupby("components"):
        result = tdscore.sensory_drivers(*pair, int(n_components))
        ours = result.coefficients.set_index("attribute").loc[wanted["attribute"]]
        columns = ["coefficient", "vip"]
        np.testing.assert_allclose(ours[columns], wanted[columns], atol=1e-7, rtol=0)
        figures = fits.loc[n_components, ["r2", "q2", "rmsep_loo"]].tolist()
        assert [result.r2, result.q2, result.rmsep] == pytest.approx(figures, abs=1e-7)
    usual = tdscore.sensory_drivers(*pair)
    assert usual.can_predict == can_predict
    assert ("profile predicts" if can_predict else "not found to predict") in usual.finding


def test_refits_and_held_out_predictions_are_scikit_learns():
    x = np.random.default_rng(1).normal(5, 1, (9, 4))
    qda = profiles_of(**dict(zip("abcd", x.T, strict=True)))
    result = tdscore.sensory_drivers(qda, liking_of(x[:, 0], noise=2))
    observed = result.predictions["observed"]
    peer = PLSRegression(2).fit(x[1:], observed[1:])
    refit = result.refits[result.refits["left_out"] == "P0"]["coefficient"]
    assert refit.tolist() == pytest.approx(peer.coef_[0] * x.std(axis=0, ddof=1))
    assert result.predictions["liking"][0] == pytest.approx(peer.predict(x[:1])[0])


def test_an_untasted_twin_lands_on_its_product_and_moves_nothing():
    x = np.random.default_rng(2).normal(5, 1, (8, 3))
    liking = liking_of(x[:, 0])
    without, twinned = (
        profiles_of(**dict(zip("abc", rows.T, strict=True))) for rows in (x, x[[*range(8), 3]])
    )
    space = preference_space(twinned, liking)
    pd.testing.assert_frame_equal(space.products, preference_space(without, liking).products)
    assert space.projected.iloc[0, 1:].tolist() == pytest.approx(
        space.products.iloc[3, 1:].tolist()
    )
    [twin] = tdscore.sensory_drivers(twinned, liking).untasted.itertuples()
    assert twin.product == "P8" and twin.lower < x[3, 0] < twin.upper


def test_the_biscuits_prototype_is_on_the_map_with_a_prediction(real):
    files = sorted((real.parent / "field").glob("biscuits_*.xlsx"), reverse=True)
    study = tdscore.read_files(*files, ask=lambda question: question.choices[0])
    view = view_of(study, "preference_overview")
    [row] = view.tables["Not tasted"].itertuples()
    assert row.Product == "POpt" and row.Lower < row.Liking < row.Upper
    assert f"POpt ≈ {row.Liking:.1f}" in set(view.figures[0].data["labels"]["label"])


def test_a_peak_is_told_from_a_rise_and_from_levelling_off():
    sweet = np.linspace(1, 9, 12)
    qda = profiles_of(Sweet=sweet, Other=np.tile([1, 2], 6))

    def sweetness(means):
        result = tdscore.attribute_drivers(qda, liking_of(means))
        return result.finding, result.drivers.set_index("attribute").loc["Sweet"]

    finding, peaked = sweetness(8 - 0.2 * (sweet - 6) ** 2)
    assert finding == "Liking peaks where Sweet is about 6.0."
    finding, falling = sweetness(9 - 0.5 * sweet)
    assert finding == "Liking falls with Sweet (r = -1.00)."
    assert (peaked["optimum"], falling["slope"]) == pytest.approx((6, -0.5), abs=0.05)
    assert sweetness(8 - 0.05 * (sweet - 9) ** 2)[1]["shape"] == "rises"


def test_opposite_segments_have_drivers_that_the_mean_hides():
    sweet = np.linspace(2, 8, 8)
    qda = profiles_of(Sweet=sweet, Other=[1, 2, 2, 1, 1, 2, 2, 1])
    liking = liking_of(np.repeat([sweet, 10 - sweet], 20, axis=0))
    assert not tdscore.attribute_drivers(qda, liking).claims
    by_segment = tdscore.attribute_drivers(qda, liking, tdscore.consumer_segments(liking, 2))
    assert sorted(claim.key.split("/", 2)[2] for claim in by_segment.claims) == [
        "Sweet/falls",
        "Sweet/rises",
    ]


def test_the_opening_sentence_names_the_planted_direction():
    sweet = np.linspace(2, 8, 8)
    qda = profiles_of(Sweet=sweet, Sour=10 - sweet, Other=[1, 2, 2, 1, 1, 2, 2, 1])
    result = preference_overview(preference_space(qda, liking_of(sweet)))
    assert result.finding == (
        "Liking rises towards more Sweet, and less Sour. 100% of consumers lean that way, and P7 "
        "lies furthest along it."
    )


def test_on_a_plateau_the_best_point_is_where_liking_is_highest():
    level = np.array([0, 2, 2, 0, 1, 1.3])
    qda = profiles_of(A=level, B=level, C=[0, 1, 0, 1, 0, 1])
    study = Study("Plateau", qda=qda, liking=liking_of(4 + 1.3 * level))
    view = view_of(study, "contour")
    assert "100%" in view.finding
    assert "near P1" in view.finding or "near P2" in view.finding


def test_the_wines_highest_point_is_no_better_than_a_real_wine(real):
    space = preference_space(*read_pair(real, "wine_qda.csv", "wine_liking.csv"))
    result = tdscore.preference_surfaces(space)
    assert "near C_ZINFANDEL, which 70% of consumers" in result.finding
    assert result.products["share"].max() <= result.best_share


def test_four_of_ten_gives_drivers_and_says_why_there_is_no_map():
    study = ConsumerTest(n_products=10, n_consumers=150, slope=1, n_tastes=1, n_tasted=4).study(0)
    liking = study.liking
    assert view_of(study, "sensory_drivers").claims
    with pytest.raises(DataError, match="Drivers and Prediction"):
        view_of(study, "preference_overview")
    two = replace(liking, ratings=liking.ratings[liking.ratings["product"].isin(["P1", "P2"])])
    with pytest.raises(DataError, match="needs 5 products"):
        tdscore.sensory_drivers(study.qda, two)


def test_a_descriptor_that_marks_a_pattern_is_found():
    study = ConsumerTest(slope=1).study(0)
    result = tdscore.preference_map(study.qda, study.liking, n_boot=0)
    pattern = result.consumers.set_index("consumer")["pattern"]
    town = pattern.eq("diverging").map({True: "Leeds", False: "York"}).to_frame("Town")
    found = tdscore.patterns_by_descriptor(result, town)
    assert found.claims[0].sentence == (
        "Where Town is Leeds, 100% are diverging, against 0% elsewhere."
    )


def test_a_prediction_from_four_products_is_refused_without_speaking_of_a_map():
    qda = profiles_of(Sweet=[1, 2, 3, 4], Sour=[2, 1, 4, 3])
    with pytest.raises(DataError, match=r"^Relating liking to the profile needs 5 products"):
        tdscore.sensory_drivers(qda, liking_of([4, 5, 6, 7]))


def test_captions_explain_the_colours_the_quadrants_and_the_ring():
    sweet = np.arange(1, 9)
    qda = profiles_of(Sweet=sweet, Sour=[2, 1, 4, 3, 3, 4, 1, 2], Dry=[5, 4, 5, 3, 4, 2, 3, 1])
    study = Study("s", qda=qda, liking=liking_of(sweet))
    captions = {
        figure.title: figure.caption
        for key in ("sensory_drivers", "sensory_map")
        for figure in view_of(study, key).figures
    }
    assert "green attribute goes with higher liking" in captions["Weight of each attribute"]
    assert "Q1 to Q4 run anticlockwise" in captions["Least-squares consumer map"]
    assert "The ring marks the chosen consumer" in captions["Least-squares consumer map"]


def test_a_prototype_far_from_the_tasted_products_gets_a_wider_interval():
    x = np.random.default_rng(2).normal(5, 1, (8, 3))
    centre, five_sd_out = x.mean(axis=0), x.mean(axis=0) + 5 * x.std(axis=0, ddof=1) * [1, -1, 1]
    qda = profiles_of(**dict(zip("abc", np.vstack([x, centre, five_sd_out]).T, strict=True)))
    liking = liking_of(np.full(8, 5), noise=3)
    result = tdscore.sensory_drivers(qda, liking)
    near, far = result.untasted["upper"] - result.untasted["lower"]
    assert near == pytest.approx(2 * 1.3968 * result.rmsep, rel=1e-4)  # t(8) at 90%
    assert far == pytest.approx(near * np.sqrt((2 + 5**2) / 3))


@pytest.mark.parametrize(
    ("sour", "peaks"), [([3, 3.1, 3.2, 6, 6.1, 6.2], False), ([2, 3, 4, 5, 6, 7], True)]
)
def test_a_peak_needs_a_product_between_the_ends(sour, peaks):
    rng, products = np.random.default_rng(0), list("ABCDEF")
    rows = [
        (p, f"J{j}", s + j / 10, n + j % 2)
        for n, (p, s) in enumerate(zip(products, sour, strict=True))
        for j in range(8)
    ]
    scores = [
        (p, f"C{c}", level + rng.normal(0, 0.2))
        for p, level in zip(products, [4, 5.3, 6.1, 6.1, 5.3, 4], strict=True)
        for c in range(60)
    ]
    liking = tdscore.LikingScores(pd.DataFrame(scores, columns=["product", "consumer", "score"]))
    drivers = tdscore.attribute_drivers(qda_of(rows, "product panelist Sour Sweet"), liking).drivers
    assert (drivers.set_index("attribute").loc["Sour", "shape"] == "peaks") == peaks


def test_the_direction_of_liking_names_no_attribute_that_is_noise():
    rng, products = np.random.default_rng(1), list("ABCDEFG")
    rows = [
        (
            p,
            f"J{j}",
            *(rng.normal([n, 7 - n, n % 2, n / 20 + (-1) ** (j + n)], 0.3)),
        )
        for n, p in enumerate(products)
        for j in range(8)
    ]
    qda = qda_of(rows, "product panelist Sweet Bitter Sour Nutty")
    scores = [(p, f"C{c}", 2 + n + rng.normal()) for n, p in enumerate(products) for c in range(40)]
    liking = tdscore.LikingScores(pd.DataFrame(scores, columns=["product", "consumer", "score"]))
    space = preference_space(qda, liking)
    assert "Nutty" in markers_of(space.loadings, preference_overview(space).rise)["more"]
    assert (
        preference_overview(space).headline == "Liking rises towards more Sweet, and less Bitter."
    )
