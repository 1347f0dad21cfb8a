"""The page's sentences: against noise, against their charts, and under its settings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from tdscore.demo import Design, simulate_consumers
from tdscore.stats.resampling import against_noise
from tdscore.topics.prefmap import sections as views
from tdscore.topics.prefmap.analyses.models import fit_surfaces
from tdscore.topics.prefmap.analyses.space import preference_space
from tdscore.topics.prefmap.sections import PrefmapSettings
from tdscore.topics.trust import settings as trust
from tests.making import context_of


def contour_of(test, seed=0):
    study = test.study(seed)
    return tdscore.preference_surfaces(preference_space(study.qda, study.liking))


def test_the_noise_baseline_is_what_random_whole_numbers_give():
    study = ConsumerTest(n_consumers=3000, error="uniform").study(0)
    five_point = study.liking.scores.assign(score=lambda rows: np.ceil(rows["score"] / 2))
    result = tdscore.preference_map(study.qda, replace(study.liking, ratings=five_point), n_boot=0)
    shares = result.shares.set_index("group")
    assert shares["noise"]["on an axis"] > 0.1
    assert shares["noise"].to_numpy() == pytest.approx(shares["share"], abs=0.05)


def test_the_wines_verdict_is_the_same_for_every_seed(real):
    qda = tdscore.read_qda(real / "wine_qda.csv", columns={"panelist": "NJ"})
    liking = tdscore.read_liking(real / "wine_liking.csv", qda.products)
    first, second = (tdscore.preference_map(qda, liking, n_boot=0, seed=seed) for seed in (1, 2))
    assert first.finding == second.finding and first.claims == second.claims == ()


def test_noise_is_drawn_until_the_verdict_is_clear():
    def tested(value):
        return against_noise(np.array([value]), lambda rng, n: rng.normal(size=(n, 1)), 0.05, 800)

    clear, close = tested(6.0), tested(1.645)
    assert (clear.n_draws, close.n_draws) == (25, 800)
    assert clear.p[0] < 0.001 and not clear.is_borderline[0]
    assert close.p[0] == pytest.approx(0.05, abs=0.015)
    assert tested(close.limit[0]).is_borderline[0]


@pytest.mark.parametrize("n_products", [8, 16])
def test_choosing_a_model_makes_five_percent_of_random_consumers_significant(n_products):
    rng = np.random.default_rng(0)
    points, scores = rng.normal(size=(n_products, 2)), rng.normal(5, 2, (5000, n_products))
    scores = scores.round()
    fits = fit_surfaces(points, scores - scores.mean(axis=1, keepdims=True), "best", 0.05)
    assert (fits.p < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    assert (fits.model != "vector").mean() == pytest.approx(0.05, abs=0.012)


def test_random_liking_has_no_best_point_and_no_segments():
    test = ConsumerTest(error="uniform")
    result, segments = contour_of(test), tdscore.consumer_segments(test.study(0).liking)
    assert not result.claims and result.finding.startswith("No best point was found")
    assert result.noise_share == pytest.approx(result.best_share, abs=0.08)
    assert not segments.claims and "No distinct segments" in segments.finding


def test_a_favourite_that_the_map_does_not_explain_is_no_target():
    results = [contour_of(ConsumerTest(off_map=2), seed) for seed in range(12)]
    assert all(result.best_share > result.noise_share + 0.1 for result in results)
    assert sum("no safe target" in result.finding and not result.claims for result in results) >= 10


def test_the_best_points_sentence_names_the_longest_bars(demo):
    study = tdscore.Study("Simulated", qda=demo.qda, liking=simulate_consumers(Design()))
    view = views.TOPIC.sections["contour"].build(context_of(study))
    bars = view.figures[2].data["profile"].sort_values("change")["attribute"].tolist()
    assert f"more {bars[-1]} and {bars[-2]}, and less {bars[0]} and {bars[1]} than" in view.finding
    assert [claim.key for claim in view.claims] == ["contour/best_point"]


def test_words_and_tables_follow_the_filter(demo):
    section = views.TOPIC.sections["prefmap"]
    context, settings = section.prepared(context_of(demo), largest_se=1.0, n_boot=50)
    everyone = views.fitted_map(context, settings).consumers
    kept = everyone[everyone["largest_se"] <= 1]
    share = f"{(kept['concordance'] == 'discordant').mean():.0%}"
    assert share != f"{(everyone['concordance'] == 'discordant').mean():.0%}"
    for view in (views.consumers(context, settings), views.arrows(context, settings)):
        assert f"Of the {len(kept)} of 120 consumers shown, {share} are" in view.finding
        assert len(view.tables["Consumers"]) == len(kept)
    assert f"{share} of these discordant" in views.consumers(context, settings).figures[0].caption
    quantiles = views.quantiles(context, settings)
    assert len(quantiles.tables["Coefficients"]) == 3 * len(kept)
    assert f"{len(kept)} of 120" in quantiles.finding
    assert settings.consumer in set(kept["consumer"])


def test_trust_weighting_follows_the_trust_pages_settings(demo):
    def mapped_and_trusted(saved):
        context = context_of(demo.changed(settings={"trust": saved}))
        space = views.fitted_map(context, PrefmapSettings(trust_weighted=True, n_boot=0)).space
        profiles = trust.scores(context, trust.TrustSettings(**saved)).profiles
        rated = profiles[profiles["product"].isin(demo.liking.products)]
        trusted = rated.groupby("attribute")["weighted_mean"].mean()
        mapped = space.loadings.set_index("attribute")["mean"].sort_index()
        pd.testing.assert_series_equal(mapped, trusted, check_names=False)
        return mapped

    usual, moved = mapped_and_trusted({}), mapped_and_trusted({"lower_cut": 1.0, "upper_cut": 2.0})
    assert not np.allclose(usual, moved)


def test_a_map_of_products_that_do_not_differ_says_so():
    alike, distinct = (ConsumerTest(sensory=size).study(0) for size in (0, 1.5))
    assert "may be noise" in str(preference_space(alike.qda, alike.liking).notes[0])
    assert not preference_space(distinct.qda, distinct.liking).notes
