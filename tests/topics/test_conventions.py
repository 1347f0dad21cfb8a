"""A lab's own conventions: the post-hoc test, the correction, and the ANOVA table."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import tdscore
from benchmarks.calibration.panels import Panel
from tdscore.data import Profiles, Study
from tdscore.report.outline import as_reported
from tdscore.topics.profiles.analyses.product_tests import anova_tables
from tests.making import view_of
from tests.pages.driving import Dashboard


@pytest.mark.parametrize("share_kept", [1, 0.9])
def test_the_anova_table_is_that_of_least_squares(share_kept):
    qda = Panel(spread=0.7, n_replicates=3).profiles(0)
    qda = qda.take(np.random.default_rng(0).random(len(qda)) < share_kept)
    table = anova_tables(qda).query("attribute == 'A1'").set_index("source")
    model = ols("score ~ product * panelist", qda.scores.query("attribute == 'A1'")).fit()
    expected = anova_lm(model, typ=2)
    assert list(table.index) == ["Product", "Panelist", "Product × Panelist", "Error", "Total"]
    np.testing.assert_allclose(table[["ss", "df"]][:4], expected[["sum_sq", "df"]])
    ms = table["ms"].to_numpy()
    np.testing.assert_allclose(table["f"][:3], [ms[0] / ms[2], ms[1] / ms[2], ms[2] / ms[3]])


def test_people_who_each_score_one_product_give_the_one_way_table():
    who = pd.DataFrame({"product": list("AAABBB"), "panelist": list("JKLMNO")})
    scores = np.array([[1.0], [2], [4], [5], [5], [8]])
    table = anova_tables(Profiles.from_values(who, scores, ["Sweet"]))
    assert table["source"].tolist() == ["Product", "Error", "Total"]
    assert table["p"][0] == pytest.approx(stats.f_oneway([1, 2, 4], [5, 5, 8]).pvalue)


def test_letters_by_lsd_follow_the_least_significant_difference():
    qda = Panel(spread=0.7, n_replicates=1).profiles(1)
    error = anova_tables(qda).query("attribute == 'A1' and source == 'Error'").iloc[0]
    lsd = stats.t.isf(0.025, error["df"]) * np.sqrt(2 * error["ms"] / len(qda.people))

    def told_apart(post_hoc):
        means = tdscore.qda_means(qda, post_hoc=post_hoc).means.query("attribute == 'A1'")
        letters = means["letters"].map(set)
        gaps = np.abs(np.subtract.outer(means["mean"].to_numpy(), means["mean"].to_numpy()))
        return np.array([[not a & b for b in letters] for a in letters]), gaps

    by_lsd, gaps = told_apart("lsd")
    assert (by_lsd == (gaps > lsd)).all() and by_lsd.sum() > told_apart("tukey")[0].sum()
    with pytest.raises(tdscore.DataError, match="post_hoc"):
        tdscore.qda_means(qda, post_hoc="duncan")


def with_one_significant_alone():
    studies = (Panel(spread=0.2).study(seed) for seed in range(20))
    return next(study for study in studies if tdscore.qda_means(study.qda).outcome.alone)


def test_without_correction_what_is_significant_alone_is_claimed():
    qda = with_one_significant_alone().qda
    corrected, plain = tdscore.qda_means(qda), tdscore.qda_means(qda, correct=False)
    expected = {claim.key for claim in (*corrected.claims, *corrected.outcome.alone)}
    assert {claim.key for claim in plain.claims} == expected and "no correction" in plain.evidence


def test_the_choices_hold_on_every_page_and_in_a_report_with_settings_of_its_own(demo):
    study = Study(
        "s", demo.tds, qda=demo.qda, liking=demo.liking, settings={"report": {"basis": {}}}
    )
    dashboard = Dashboard(study)
    dashboard.go("profiles", "Means")
    dashboard.set("Post-hoc test", "Fisher's LSD")
    dashboard.set("Correct for the number of attributes", False)
    dashboard.go("curves", "Durations")
    assert "Fisher's LSD, no correction" in dashboard.words.replace("\\", "")
    saved = study.changed(settings=dashboard.visit.store.settings(dashboard.visit.entry.id))
    assert "Fisher's LSD" in view_of(as_reported(saved), "liking_means").method
