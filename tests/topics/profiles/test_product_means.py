"""Adjusted means of QDA and liking, and what is claimed of them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from tdscore.data import Profiles
from tdscore.stats.tukey import tukey_p
from tests.making import file, qda_of

# Invented: those who tasted Cedar score everything high, and everyone finds the later one milder.
INCOMPLETE_BLOCK = """Assessor,Product,Tangy
T01,Alder,3.8\nT01,Birch,2.8\nT02,Alder,4.0\nT02,Birch,2.8\nT03,Alder,3.9\nT03,Birch,3.2
T04,Birch,8.9\nT04,Cedar,7.8\nT05,Birch,9.0\nT05,Cedar,8.2\nT06,Birch,8.9\nT06,Cedar,7.9"""


@pytest.mark.parametrize(("n_groups", "df"), [(2, 1), (3, 4), (8, 91.25), (40, 3000)])
def test_tukey_p_is_scipys(n_groups, df):
    t = np.array([0.5, 2, 3.5, 6])
    wanted = stats.studentized_range.sf(np.sqrt(2) * t, n_groups, df)
    assert tukey_p(t, n_groups, df) == pytest.approx(wanted, abs=1e-4)


def test_an_incomplete_block_is_adjusted_for_who_tasted_what():
    result = tdscore.qda_means(tdscore.read_qda(file(INCOMPLETE_BLOCK)))
    assert result.means["mean"].tolist() == pytest.approx([6.9, 5.93, 4.97], abs=0.02)
    assert result.means["letters"].tolist() == ["a", "b", "c"]
    assert [claim.key for claim in result.claims] == ["qda_means/Tangy"]
    text = INCOMPLETE_BLOCK.replace("Assessor", "Consumer").replace("Tangy", "Liking")
    liking = tdscore.liking_means(tdscore.read_liking(file(text)))
    assert liking.means["liking"].tolist() == pytest.approx(result.means["mean"].tolist())
    assert liking.headline == "Alder is liked most (6.9), 1.0 points ahead of Birch."


def test_identical_products_in_an_incomplete_design_do_not_differ(reference):
    result = tdscore.qda_means(tdscore.read_qda(reference / "data/cases/qda_incomplete.csv"))
    assert result.means["mean"].to_numpy() == pytest.approx(5, abs=0.25)
    assert not result.claims and "could be missed" in result.finding


def test_the_wines_table_is_lmertests_and_claims_are_corrected(real, expected):
    qda = tdscore.read_qda(real / "wine_qda.csv", columns={"panelist": "NJ", "replicate": "NR"})
    result, wanted = tdscore.qda_means(qda), expected("wine_mixed_tests")
    adjusted = stats.false_discovery_control(wanted["p"])
    assert result.anova["p_adjusted"].to_numpy() == pytest.approx(adjusted, abs=1e-4)
    assert result.anova["df2"].to_numpy() == pytest.approx(wanted["df_den"], abs=0.05)
    claimed = {claim.key.removeprefix("qda_means/") for claim in result.claims}
    assert claimed == set(wanted["attribute"][adjusted < 0.05])


def test_the_map_uses_the_adjusted_means():
    study = ConsumerTest(n_tasted=5, scale_use=True).study(0)
    loadings = tdscore.preference_map(study.qda, study.liking, n_boot=0).space.loadings
    adjusted = tdscore.qda_means(study.qda).means.groupby("attribute")["mean"].std()
    assert loadings["sd"].tolist() == pytest.approx(adjusted.tolist())


def test_product_means_are_shown_untested():
    result = tdscore.qda_means(qda_of([("A", 1, 5), ("B", 3, 4)], "Product Sweet Sour"))
    assert result.means["mean"].tolist() == pytest.approx([1, 5, 3, 4])
    assert not result.claims and "cannot tell" in result.finding


def test_anonymous_ratings_get_a_one_way_test_and_a_constant_is_set_aside():
    sweet = np.array([[1, 2, 3], [5, 7, 6]])
    reviews = pd.DataFrame({"product": [*"AAABBB"], "panelist": "", "replicate": [*"123123"]})
    values = np.column_stack([sweet.ravel(), np.full(6, 4.0)])
    result = tdscore.qda_means(Profiles.from_values(reviews, values, ["Sweet", "Flat"]))
    assert result.anova["p_adjusted"][0] == pytest.approx(stats.f_oneway(*sweet).pvalue)
    assert [claim.key for claim in result.claims] == ["qda_means/Sweet"]
    assert "one-way" in result.method and "Flat" in str(result.notes[0])
