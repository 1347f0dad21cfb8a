"""The mixed model behind every product mean."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from tdscore.data import Profiles
from tdscore.stats.anova import product_effect
from tdscore.stats.mixed import fit_mixed
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import adjusted_means, attribute_fits
from tests.making import file


def wines(real, variant):
    name = "wine_qda.csv" if variant == "wine" else "wine_qda_with_blanks.csv"
    table = pd.read_csv(real / name).replace("I__MERLOT", "I_MERLOT")
    if variant == "wine_holes":
        judge, product = (pd.factorize(table[c], sort=True)[0] for c in ("NJ", "ProductName"))
        table = table[judge % 8 != product]
    roles = {"panelist": "NJ", "replicate": "NR"}
    return tdscore.read_qda(file(table.to_csv(index=False)), columns=roles)


@pytest.mark.parametrize("variant", ["wine", "wine_blanks", "wine_holes"])
def test_wines_match_lmertest(real, expected, variant):
    """anova(lmer(y ~ product + (1 | judge) + (1 | product:judge))), and emmeans."""
    qda = wines(real, variant)
    tests = pd.DataFrame([fit.product_test() for fit in attribute_fits(qda)])
    wanted = expected(f"{variant}_mixed_tests")
    assert tests["f"].to_numpy() == pytest.approx(wanted["F"], abs=1e-3)
    assert tests["df2"].to_numpy() == pytest.approx(wanted["df_den"], abs=0.05)
    assert tests["p"].to_numpy() == pytest.approx(wanted["p"], abs=1e-4)
    means = adjusted_means(qda).T.to_numpy().ravel()
    assert means == pytest.approx(expected(f"{variant}_mixed_means")["mean"], abs=1e-3)


def panel(n_products=4, n_people=9, n_replicates=2, seed=0):
    rng = np.random.default_rng(seed)
    product, person, _ = np.indices((n_products, n_people, n_replicates)).reshape(3, -1)
    cell = rng.normal(0, 1, (n_products, n_people)) + rng.normal(0, 2, n_people)
    values = 0.5 * product + cell[product, person] + rng.normal(0, 0.5, len(product))
    return values[:, None], product, person


@pytest.mark.parametrize("n_replicates", [1, 3])
def test_a_balanced_panel_is_tested_against_the_interaction(n_replicates):
    values, product, person = panel(n_replicates=n_replicates)
    [fit] = fit_mixed(values, product, person)
    cells = values.reshape(-1, n_replicates).mean(axis=1, keepdims=True)
    classic = product_effect(cells, product[::n_replicates], person[::n_replicates])
    test = fit.product_test()
    assert (test.f, test.df1, test.df2) == pytest.approx((classic.f[0], 3, 24), rel=1e-4)
    assert fit.means == pytest.approx(values.reshape(4, -1).mean(axis=1))


def test_two_products_give_the_paired_t_test():
    values, product, person = panel(n_products=2, n_replicates=1)
    [fit] = fit_mixed(values, product, person)
    paired, difference = stats.ttest_rel(*values.reshape(2, -1)), fit.differences()
    assert fit.product_test().p == pytest.approx(paired.pvalue, rel=1e-4)
    assert difference.estimate[0, 1] / difference.se[0, 1] == pytest.approx(paired.statistic, 1e-4)
    assert difference.df[0, 1] == pytest.approx(8, abs=1e-3)


@pytest.mark.parametrize("person", [np.zeros(36, int), np.arange(36)], ids=["nobody", "all new"])
def test_unlinked_ratings_get_a_one_way_test(person):
    values, product, _ = panel(n_replicates=1)
    [fit] = fit_mixed(values, product, person)
    assert fit.product_test().p == pytest.approx(stats.f_oneway(*values.reshape(4, -1)).pvalue)
    assert not fit.within_people


def test_copied_replicates_count_once():
    values, product, person = panel(n_replicates=1)
    [once] = fit_mixed(values, product, person)
    [twice] = fit_mixed(np.tile(values, (2, 1)), np.tile(product, 2), np.tile(person, 2))
    assert twice.product_test().p == pytest.approx(once.product_test().p)


def test_constant_blank_and_errorless_attributes_leave_the_others_alone():
    values, product, person = panel()
    without_first = np.where(product == 0, np.nan, values[:, 0])
    columns = [values[:, 0], np.full(72, 0.1), np.full(72, np.nan), without_first, product, person]
    usual, constant, blank, partial, exact, levels = fit_mixed(
        np.column_stack(columns), product, person
    )
    assert usual.means == pytest.approx(fit_mixed(values, product, person)[0].means)
    assert constant.means == pytest.approx(0.1)
    assert np.isnan([constant.product_test().p, blank.product_test().p, *blank.means]).all()
    assert np.isnan(partial.means[0])
    assert (partial.product_test().df1, partial.product_test().df2) == pytest.approx((2, 16), 1e-3)
    assert exact.product_test().p < 1e-9
    assert levels.product_test().p > 0.99


def test_weights_are_relative_and_zero_leaves_an_evaluation_out():
    values, product, person = panel()
    reviews = pd.DataFrame(
        {"product": product, "panelist": person, "replicate": np.arange(72) % 2}
    ).astype(str)
    qda, kept = Profiles.from_values(reviews, values, ["Sweet"]), np.arange(72) % 5 > 0
    fewer = Profiles.from_values(reviews[kept].reset_index(drop=True), values[kept], ["Sweet"])
    weighted = adjusted_means(qda, np.where(kept, 100.0, 0.0))
    pd.testing.assert_frame_equal(weighted, adjusted_means(fewer))
    assert not np.allclose(weighted, adjusted_means(qda))


def test_three_equal_differences_are_tested_against_the_rounding():
    """Each difference has a variance of 2/12, so t = 1 / sqrt(2/12/3), on 2 df."""
    scores = np.array([[2.0], [3], [3], [4], [4], [5]])
    [fit] = fit_mixed(scores, np.tile([0, 1], 3), np.repeat([0, 1, 2], 2))
    test = fit.product_test()
    assert (test.f, test.df2) == pytest.approx((18, 2), rel=1e-4)
    assert test.p == pytest.approx(2 * stats.t.sf(np.sqrt(18), 2), rel=1e-4)


@pytest.mark.parametrize("n_panelists", [2, 3, 4])
def test_tiny_panels_of_whole_scores_seldom_find_a_difference_in_noise(n_panelists):
    rng, n_studies, n_attributes = np.random.default_rng(n_panelists), 200, 8
    product, person = np.tile([0, 1], n_panelists), np.repeat(np.arange(n_panelists), 2)
    levels = rng.normal(5, 1, (n_panelists, n_studies * n_attributes))
    scores = np.rint(levels[person] + rng.normal(0, 1, (len(person), levels.shape[1])))
    p = np.array([fit.product_test().p for fit in fit_mixed(scores, product, person)])
    has_a_claim = [(benjamini_hochberg(own) < 0.05).any() for own in p.reshape(n_studies, -1)]
    assert np.mean(has_a_claim) <= 0.07
