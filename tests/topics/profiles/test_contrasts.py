"""Tests on a fitted model: against a control, of a product factor, and across unlinked sets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tdscore.stats.anova import product_effect
from tdscore.stats.comparisons import against_control, pair_tests, unlinked_notes
from tdscore.stats.factors import as_factor, factor_test
from tdscore.stats.mixed import fit_mixed


def fit_of(table):
    """`table` is (people, products), with NaN for what was not tasted."""
    person, product = np.indices(table.shape).reshape(2, -1)
    return fit_mixed(table.reshape(-1, 1), product, person)[0]


def scores(means, n_people=12):
    rng = np.random.default_rng(0)
    return means + rng.normal(0, 2, (n_people, 1)) + rng.normal(0, 0.5, (n_people, len(means)))


def test_dunnetts_p_is_scipys_on_independent_groups():
    rng = np.random.default_rng(1)
    sizes = [14, 6, 9, 20]
    groups = [rng.normal(mean, 1, n) for mean, n in zip([0, 0.5, 1, 1.2], sizes, strict=True)]
    product = np.repeat(np.arange(4), sizes)
    [fit] = fit_mixed(np.concatenate(groups)[:, None], product, np.zeros_like(product))
    p = against_control(fit, 0).p_dunnett
    assert np.isnan(p[0])
    assert p[1:] == pytest.approx(
        stats.dunnett(*groups[1:], control=groups[0], rng=0).pvalue, abs=1e-3
    )


def test_one_product_against_the_control_is_the_paired_test_and_its_two_one_sided_ones():
    table = scores([0, 0.3])
    result, gaps = against_control(fit_of(table), 0), table[:, 1] - table[:, 0]
    assert result.p_dunnett[1] == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue, abs=1e-3)
    below = stats.ttest_1samp(gaps, 0.8, alternative="less").pvalue
    above = stats.ttest_1samp(gaps, -0.8, alternative="greater").pvalue
    assert result.p_within(0.8)[1] == pytest.approx(max(below, above), rel=1e-3)


def test_a_factor_is_tested_on_the_products_means():
    fit = fit_of(scores([0, 1, 3, 2, 4, 6]))
    test = factor_test(fit, pd.Series([*"aaabbb"]))
    assert (test.df1, test.df2) == (1, 4)
    assert test.p == pytest.approx(stats.f_oneway(fit.means[:3], fit.means[3:]).pvalue)
    price = as_factor(pd.Series(["1", "2", "2.5", "4", None, "9"]))
    line = stats.linregress(price.dropna(), fit.means[price.notna()])
    assert factor_test(fit, price).p == pytest.approx(line.pvalue)
    assert np.isnan(factor_test(fit, pd.Series([*"abcdef"])).p)
    assert np.isnan(factor_test(fit, pd.Series([*"aaabbb"]), [pd.Series([*"xxxyyy"])]).p)


def test_products_that_no_taster_links_are_not_compared():
    table = scores([0, 0, 0, 0])
    table[:6, 2:] = table[6:, :2] = np.nan
    fit, raised = fit_of(table), fit_of(table + np.array([20, 20, 0, 0]))
    assert raised.product_test().df1 == 2
    assert raised.product_test().p == pytest.approx(fit.product_test().p, rel=1e-3)
    assert (pair_tests(raised)[:2, 2:] == 1).all()
    assert np.isnan(against_control(raised, 0).p_dunnett[2:]).all()
    assert np.abs(raised.against_the_others().estimate).max() < 1
    assert np.isnan(factor_test(raised, pd.Series([*"aabb"])).p)
    assert "A and B; C and D" in unlinked_notes([raised], [*"ABCD"])[0].text


def test_products_that_one_taster_links_are_compared_within_people():
    table = scores([0, 0, 0, 0]) + np.repeat([4, 0], 6)[:, None]
    table[1:6, 2:] = table[6:, :2] = np.nan
    person, product = np.nonzero(~np.isnan(table))
    within = product_effect(table[person, product][:, None], product, person)
    test = fit_of(table).product_test()
    assert (test.f, test.df2) == pytest.approx((within.f[0], within.df_error), rel=5e-3)
