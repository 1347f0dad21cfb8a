import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore import DataError, Profiles, preference_map
from tdscore.demo import Design, simulate_reviews
from tdscore.topics.prefmap.analyses.space import preference_space
from tdscore.topics.prefmap.analyses.surfaces import available_models
from tests.making import file


def read_pair(real, qda_name, liking_name):
    qda = tdscore.read_qda(
        real / qda_name, columns={"panelist": "NJ"} if "wine" in qda_name else None
    )
    return qda, tdscore.read_liking(real / liking_name, qda.products)


def consumers_who(liking_of, n_products=20, n_consumers=150):
    """Return QDA, and liking made from the products' two scores by `liking_of(x, y, noise)`."""
    qda = simulate_reviews(Design(n_products=n_products, n_reviewers=2, n_batches=1))
    noise = np.random.default_rng(0).normal(size=(n_products, n_consumers))

    def as_liking(scores):
        return tdscore.read_liking(
            file(pd.DataFrame(scores, qda.products).add_prefix("C").rename_axis("Product").to_csv())
        )

    x, y = preference_space(qda, as_liking(noise)).design[:, 1:].T[..., None]
    return qda, as_liking(liking_of(x, y, noise))


@pytest.mark.parametrize("name", ["wine", "cocktail"])
def test_scores_and_coefficients_match_r(real, expected, name):
    wanted = expected(f"{name}_coefficients")
    result = preference_map(
        *read_pair(real, f"{name}_qda.csv", f"{name}_liking.csv"),
        wanted["quantile"].dropna().unique(),
        0,
    )
    for ours, theirs, key in (
        (result.products, expected(f"{name}_scores"), ["product"]),
        (result.coefficients, wanted, ["consumer", "quantile"]),
    ):
        both = theirs.merge(ours, on=key, how="outer", suffixes=("_r", ""))
        for column in theirs.columns.intersection(["intercept", "pc1", "pc2"]):
            np.testing.assert_allclose(
                both[column], both[f"{column}_r"], atol=1e-7, equal_nan=False
            )


def test_the_apples_have_a_constant_rater_and_few_products(real):
    result = preference_map(*read_pair(real, "apple_qda.xlsx", "apple_liking.xlsx"))
    notes = " ".join(map(str, result.notes))
    assert "only 5 products" in notes and "one score: 1 consumer" in notes
    assert np.isfinite(result.coefficients[["pc1", "pc2", "pc1_se", "pc2_se"]]).all(axis=None)
    assert available_models(result.space) == ["vector"]


def test_the_wine_panel_with_blanks_and_a_misspelled_wine(real, expected):
    qda, liking = read_pair(real, "wine_qda_with_blanks.csv", "wine_liking.csv")
    assert "QDA but no liking: I__MERLOT" in str(preference_space(qda, liking).notes[0])
    paired = preference_space(qda.relabel("product", {"I__MERLOT": "I_MERLOT"}), liking).products
    assert (paired[["pc1", "pc2"]].corrwith(expected("wine_scores")[["pc1", "pc2"]]) > 0.97).all()


def test_a_missing_score_changes_that_consumer_alone(demo):
    whole = preference_map(demo.qda, demo.liking, n_boot=0).coefficients
    gapped = preference_map(demo.qda, demo.liking.take(demo.liking.scores.index != 0), n_boot=0)
    is_other = whole["consumer"] != "C01"
    pd.testing.assert_frame_equal(whole[is_other], gapped.coefficients[is_other])
    rated = demo.liking.table()["C01"][1:]
    np.testing.assert_allclose(
        gapped.coefficients.loc[0, ["intercept", "pc1", "pc2"]].astype(float),
        np.linalg.lstsq(gapped.space.design[1:], rated - rated.mean())[0],
    )


def test_an_all_zero_attribute_is_dropped_with_a_note(demo):
    qda = demo.qda
    padded = Profiles.from_values(
        qda.evaluations,
        np.column_stack([qda.values, np.zeros(len(qda))]),
        [*qda.attributes, "Smoky"],
    )
    with_zero, plain = (preference_space(data, demo.liking) for data in (padded, qda))
    pd.testing.assert_frame_equal(with_zero.products, plain.products)
    assert any("Smoky" in str(note) for note in with_zero.notes)


def test_a_quantile_of_zero_and_three_products_get_a_message(demo):
    with pytest.raises(DataError, match="strictly between 0 and 1"):
        preference_map(demo.qda, demo.liking, (0, 0.5))
    with pytest.raises(
        DataError, match="needs 5 products with both QDA and liking, and there are 3"
    ):
        preference_map(demo.qda.take(demo.qda.evaluations["product"] < "Brew D"), demo.liking)


@pytest.mark.parametrize(("sign", "beyond"), [(1, ["diverging"]), (-1, ["converging"]), (0, [])])
def test_planted_directions_are_beyond_noise_and_null_data_is_not(sign, beyond):
    result = preference_map(
        *consumers_who(lambda x, _, noise: 2 * x + noise * np.exp(0.6 * sign * x)), n_boot=0
    )
    assert result.shares.query("beyond_noise and group != 'discordant'")["group"].tolist() == beyond
    assert result.headline.startswith("No quantile pattern") == (not result.claims) == (not beyond)


def test_bootstrap_errors_are_seeded_and_of_the_right_size():
    data = consumers_who(lambda x, _, noise: x + noise, n_consumers=40)
    first, again, other = (
        preference_map(*data, seed=seed).coefficients.query("quantile == 0.5") for seed in (0, 0, 1)
    )
    assert first.equals(again) and not first.equals(other)
    assert 0.7 < first["pc1_se"].mean() / first["pc1"].std() < 1.7


def test_a_planted_ideal_point_is_found():
    space = preference_space(
        *consumers_who(lambda x, y, noise: -((x - 0.5) ** 2) - (y + 0.3) ** 2 + 0.2 * noise)
    )
    result = tdscore.preference_surfaces(space)
    assert (result.consumers["point"] == "ideal").all()
    assert result.consumers["model"].mode()[0] == "circular"
    assert result.consumers[["point_pc1", "point_pc2"]].median().tolist() == pytest.approx(
        [0.5, -0.3], abs=0.05
    )
    assert result.best == pytest.approx((0.5, -0.3), abs=0.3)


def test_means_and_trust_weighting(demo):
    means = tdscore.liking_means(demo.liking).means.set_index("product")
    np.testing.assert_allclose(
        means["liking"].sort_index(), demo.liking.scores.groupby("product")["score"].mean()
    )
    assert means["letters"].iloc[0] == "a" != means["letters"].iloc[-1]
    plain, weighted = (
        preference_space(demo.qda, demo.liking, trust_weighted=w).loadings["mean"]
        for w in (False, True)
    )
    np.testing.assert_allclose(
        weighted,
        tdscore.score_trust(demo.qda)
        .profiles.query("product != 'Prototype'")
        .groupby("attribute", sort=False)["weighted_mean"]
        .mean(),
    )
    assert not np.allclose(plain, weighted)


def test_a_consumers_detail_agrees_with_the_map(demo):
    result = preference_map(demo.qda, demo.liking, n_boot=0)
    planes = tdscore.consumer_detail(result, "C07").planes.set_index("fit")
    own = result.coefficients.query("consumer == 'C07'")[["intercept", "pc1", "pc2"]]
    np.testing.assert_allclose(
        planes.loc[["Least squares", "Quantile 0.25", "Median", "Quantile 0.75"]], own, atol=1e-12
    )


def test_qda_means_of_one_product_say_why_there_is_no_test(demo):
    one = demo.qda.take(demo.qda.evaluations["product"] == "Brew A")
    assert "one product" in tdscore.qda_means(one).finding
