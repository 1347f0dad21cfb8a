import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.overview import null_study
from tdscore import Claim, LikingScores, Study
from tdscore.data import Source
from tdscore.data import tested as judged
from tdscore.demo.design import Design
from tdscore.demo.panels import simulate_tds
from tdscore.overview import Answer, Question, Summary, sample_size, state, summarise
from tdscore.overview.sturdiness import sturdiness
from tdscore.topics.catalogue import SECTIONS
from tests.making import context_of
from tests.pages.driving import Dashboard


def pair_liked(gaps):
    """Each consumer's liking of A is that of B plus their gap."""
    rows = [("A", f"C{n}", 5 + n % 3 + gap) for n, gap in enumerate(gaps)]
    rows += [("B", f"C{n}", 5 + n % 3) for n in range(len(gaps))]
    return LikingScores(pd.DataFrame(rows, columns=["product", "consumer", "score"]))


def test_planted_effects_lead_in_order_of_importance():
    summary = summarise(Questionnaire(spread=1, penalty=1.5).study(0))
    leading = ["liking_means", "sensory_drivers", "penalties"]
    assert [found.section.key for found in summary.headlines][:3] == leading
    assert "Segments" in [found.subject for found in summary.undecided]


def test_noise_in_every_kind_of_data_gives_nothing():
    assert sum(not summarise(null_study(seed)).claims for seed in range(3)) >= 2


def test_a_claim_must_stand_among_all_the_questions():
    def with_p(p):
        outcome = judged([Claim("k", "It", "differs", "", p)], 0.05, sought="gap", test="")
        return Answer(Question(SECTIONS["liking_means"], "Liking", {}), [], None, outcome)

    weak, clear = with_p(0.02), with_p(0.001)
    assert Summary([weak], 2).headlines == [weak]
    alone = Summary([weak], 3)
    assert not alone.claims and "significant alone" in alone.brief(weak)
    assert Summary([clear, weak], 3).headlines == [clear, weak]


def test_what_was_never_tested_is_not_called_not_found(demo):
    means = demo.qda.take(~demo.qda.evaluations["product"].duplicated()).with_units(panelist="")
    one = demo.liking.take(demo.liking.ratings["product"] == "Brew A")
    kinds = {a.section.key: a.outcome.kind for a in summarise(Study("s", qda=means)).undecided}
    assert kinds == {"qda_means": "cannot tell"}
    assert not summarise(Study("s", liking=one)).undecided


@pytest.mark.parametrize(("gap", "is_sturdy"), [(2, True), (0.49, False)])
def test_a_claim_that_barely_holds_falls_without_a_tenth_of_the_people(gap, is_sturdy):
    context = context_of(Study("s", liking=pair_liked(gap + np.tile([-1.0, 1.0], 10))))
    [claim, *_] = SECTIONS["liking_means"].build(context).claims
    assert sturdiness(context, SECTIONS["liking_means"], claim.key).is_sturdy == is_sturdy


def test_flagged_trials_are_left_out_too(demo):
    context = context_of(Study("s", demo.tds))
    assert ("Brew A", "J07", "2", "") in [exclusion.trial for exclusion in state.flagged(context)]
    tried = sturdiness(context, SECTIONS["durations"], "durations/Fruity")
    assert "It holds without what is flagged (" in str(tried)
    assert not sturdiness(context, SECTIONS["durations"], "durations/Nothing").holds_without_flagged


def test_the_people_said_to_be_needed_give_the_power():
    gaps = 0.3 + np.tile([-1.0, 1.0], 10)
    sentence = sample_size.to_settle_liking(pair_liked(gaps))
    n = int(sentence.partition("about ")[2].split()[0])
    power = stats.nct.sf(stats.t.isf(0.025, n - 1), n - 1, 0.3 / gaps.std(ddof=1) * n**0.5)
    assert power == pytest.approx(0.8, abs=0.03)
    assert sample_size.to_settle_liking(pair_liked(gaps + 2)) == ""
    assert "too close" in sample_size.to_settle_liking(pair_liked(gaps - 0.29))


def test_the_home_page_welcomes_and_then_answers():
    dashboard = Dashboard()
    dashboard.page = "overview"
    dashboard.run()
    assert dashboard.app.file_uploader and dashboard.charts
    dashboard = Dashboard(Study("s", liking=pair_liked(2 + np.tile([-1.0, 1.0], 10))))
    dashboard.go("overview")
    assert "A is liked most" in dashboard.words and len(dashboard.charts) == 1
    [tried] = dashboard.app.session_state["sturdiness"].values()
    assert tried.is_sturdy and str(tried) not in dashboard.words


def test_many_pairs_that_each_just_pass_are_a_headline():
    tds = simulate_tds(Design(n_products=10, n_panelists=12, n_replicates=1))
    summary = summarise(Study("s", tds))
    found = summary.headlines[0]
    overall, *pairs = found.claims
    assert found.headline == f"The products differ over time, in {len(pairs)} of 45 pairs."
    assert overall.p < 0.05 / summary.n_questions and min(pair.p for pair in pairs) > 0.02


def test_a_headline_that_rests_on_a_few_people_is_marked():
    gaps = np.array([2.0] * 6 + [0.0] * 14)
    dashboard = Dashboard(Study("s", liking=pair_liked(gaps + np.tile([-0.7, 0.7], 10))))
    dashboard.go("overview")
    assert re.search(r"A is liked most.*Stable in [0-7] of 10", dashboard.words)


def test_every_liking_question_is_asked_and_named():
    alike, apart = (pair_liked(gap + np.tile([-1.0, 1.0], 10)) for gap in (0, 2))
    named = {"first_bite": alike, "after_liking": apart}
    study = Study("s", sources=[Source(name, data, dataset=name) for name, data in named.items()])
    assert [found.subject for found in summarise(study).headlines] == ["Liking · after liking"]
    dashboard = Dashboard(study)
    dashboard.go("overview")
    assert "Liking · first bite: No difference in liking was found." in dashboard.words
    assert "resamples" not in dashboard.words
