import numpy as np
import pytest
from scipy import stats

import tdscore
from tdscore.demo import ODD_TRIALS, Design, simulate_tds
from tdscore.topics.outliers.analyses.cutoffs import (
    RULES,
    cutoff,
    expected_flags,
    robust_location_and_scale,
)
from tdscore.topics.outliers.analyses.explanation import exclusion_effect
from tdscore.topics.outliers.analyses.outliers import DISTANCES
from tests.making import tds_of


@pytest.fixture(scope="module")
def strawberries(real):
    return tdscore.read_tds(real / "strawberry_tds.yml")


@pytest.mark.parametrize(
    ("distance", "wanted"), [("euclidean", 0.75), ("rms", 1 - 0.125**0.5), ("manhattan", 0.75)]
)
def test_similarity_worked_by_hand(distance, wanted):
    screen = tdscore.screen_outliers(tds_of(J="AA", K="AB"), 2, distance)
    assert screen.trials["similarity"].tolist() == pytest.approx([wanted] * 2)


@pytest.mark.parametrize("distance", DISTANCES)
def test_pairs_run_from_identical_to_disjoint(distance):
    table = tdscore.cluster_trials(tds_of(J="AB", K="AB", L="B."), "P", 2, distance).table()
    assert (table.loc["J/1", "K/1"], table.loc["J/1", "L/1"]) == pytest.approx((1, 0))


def test_a_weight_of_zero_forgives_an_attribute():
    screen = tdscore.screen_outliers(tds_of(J="AB", K="AC"), 2, weights={"B": 0, "C": 0})
    assert screen.trials["similarity"].tolist() == [1, 1]


def test_the_rules_worked_by_hand():
    values = np.arange(1.0, 10)
    sd = 7.5**0.5
    assert [cutoff(values, rule) for rule in ("sd_95", "sd_99", "fence")] == pytest.approx(
        [5 - 1.64 * sd, 5 - 2.33 * sd, -3]
    )


def test_the_robust_rule_is_not_dragged_by_outliers():
    values = np.r_[np.random.default_rng(0).normal(0.6, 0.02, 80), np.full(20, 0.1)]
    assert cutoff(values, "sd_95") < 0.2 < 0.53 < cutoff(values, "mcd") < 0.58


@pytest.mark.parametrize("n_trials", [8, 9, 24, 51])
def test_the_robust_rule_matches_scikit_learn(n_trials):
    from sklearn.covariance import MinCovDet

    for values in np.random.default_rng(0).standard_t(3, (10, n_trials)):
        fit = MinCovDet().fit(values[:, None])
        wanted = pytest.approx((fit.location_[0], np.sqrt(fit.covariance_[0, 0])))
        # Rounding settles a tie in scikit-learn. Mirroring the values settles ours the other way.
        location, scale = robust_location_and_scale(np.stack([values, -values]))
        assert wanted in [(location[0], scale[0]), (-location[1], scale[1])]


def test_the_robust_rule_flags_the_few_where_most_trials_are_identical():
    assert 0.5 < cutoff(np.r_[np.full(9, 0.8), 0.5, 0.2], "mcd") < 0.8


@pytest.fixture(scope="module")
def flawless_panels():
    design = Design(n_products=400, n_panelists=24, n_replicates=1)
    trials = tdscore.screen_outliers(simulate_tds(design)).trials
    return trials["similarity"].to_numpy().reshape(400, 24)


@pytest.mark.parametrize("rule", RULES)
def test_the_count_by_chance_is_what_flawless_panels_get(flawless_panels, rule):
    flagged = [(values < cutoff(values, rule)).sum() for values in flawless_panels]
    wanted = pytest.approx(np.mean(flagged), abs=3 * stats.sem(flagged))
    assert expected_flags(flawless_panels[0], rule) == wanted


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "trials", [{"J": "AB", "K": "BA", "L": "BB"}, dict.fromkeys("JKLMNOPQR", "AB")]
)
def test_few_or_identical_trials_get_no_flags(trials, rule):
    screen = tdscore.screen_outliers(tds_of(**trials), rule=rule)
    assert screen.trials["similarity"].notna().all() and not screen.trials["flagged"].any()
    assert "cannot tell which trials are outliers" in screen.finding


def test_planted_outliers_are_the_least_similar(demo):
    worst = tdscore.screen_outliers(demo.tds).trials.nsmallest(2, "z")
    assert set(map(tuple, worst[["product", "panelist", "replicate"]].values)) == set(ODD_TRIALS)


def test_excluding_a_trial_flags_no_new_one(demo):
    study = demo.changed(
        edits=tdscore.Edits((tdscore.Exclusion("trial", "J07", "", "tds", "Brew A", "2"),))
    )
    before = tdscore.screen_outliers(demo.tds)
    after = tdscore.screen_outliers(study.as_screened["TDS"], remaining=study.tds)
    assert after.trials["flagged"].sum() == before.trials["flagged"].sum() - 1
    assert exclusion_effect(study.as_screened["TDS"], study.tds, "Brew A").n_trials == (48, 47)


@pytest.mark.parametrize("distance", DISTANCES)
def test_the_explanation_names_what_is_odd(distance):
    tds = tds_of(**dict.fromkeys("JKLM", "AABBCC"), X="AABBDD")
    why = tdscore.explain_trial(tds, "P", "X/1", 6, distance)
    assert why.finding.startswith(
        "X/1 chose D late on (100% of the time; panel 20%). It never chose C"
    )
    assert why.parts["share_of_distance"][:3].tolist() == pytest.approx([0.5, 0.5, 0])


def test_clusters_find_two_kinds_of_trial():
    tds = tds_of(J="AAAB", K="AAAA", L="CCCD", M="CCDD")
    clusters = tdscore.cluster_trials(tds, "P", 4, n_clusters=2).trials.groupby("cluster")[
        "panelist"
    ]
    assert sorted(map(sorted, clusters.agg(list))) == [["J", "K"], ["L", "M"]]


@pytest.mark.parametrize(("distance", "tolerance"), [("euclidean", 0.026), ("rms", 0.006)])
def test_table_1_of_the_paper(strawberries, expected, distance, tolerance):
    result = tdscore.compare_resolutions(strawberries, "strawberry", distance)
    both = expected("strawberry_table1").merge(result.correlations, on=["r1", "r2"], how="left")
    np.testing.assert_allclose(both["correlation_y"], both["correlation_x"], atol=tolerance)


@pytest.mark.parametrize(
    ("distance", "missed", "added"),
    [
        ("rms", {("PE", "1", 10)}, set()),
        ("euclidean", {("PE", "1", 10), ("PC", "2", 50)}, {("PE", "1", 100)}),
    ],
)
def test_table_2_of_the_paper(strawberries, expected, distance, missed, added):
    flags = tdscore.compare_resolutions(strawberries, "strawberry", distance).flags.query("flagged")
    ours = set(map(tuple, flags[["panelist", "replicate", "n_intervals"]].values))
    published = set(map(tuple, expected("strawberry_table2").values))
    assert (len(published), published - ours, ours - published) == (10, missed, added)


def test_the_suggested_r(strawberries):
    assert tdscore.compare_resolutions(strawberries, "strawberry").suggested == 17
