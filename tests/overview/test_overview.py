from dataclasses import replace
from functools import partial
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.overview import null_study
from tdscore import Claim, LikingScores, Study
from tdscore.data import Source, no_progress
from tdscore.overview import Summary, answer, sample_size, state, summarise
from tdscore.overview.sturdiness import sturdiness
from tdscore.sections import Context, View
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS
from tests.pages.driving import Dashboard


def context_of(study):
    return Context(study, partial(Memo(), no_progress))


def pair_liked(gaps):
    """Each consumer's liking of A is that of B plus their gap."""
    rows = [("A", f"C{n}", 5 + n % 3 + gap) for n, gap in enumerate(gaps)]
    rows += [("B", f"C{n}", 5 + n % 3) for n in range(len(gaps))]
    return LikingScores(pd.DataFrame(rows, columns=["product", "consumer", "score"]))


def test_planted_effects_lead_in_order_of_importance():
    summary = summarise(context_of(Questionnaire(spread=1, penalty=1.5).study(0)))
    assert [found.section.key for found in summary.headlines][:2] == ["liking_means", "penalties"]
    assert "distinct groups of consumers" in summary.not_found


def test_noise_in_every_kind_of_data_gives_nothing():
    summaries = [summarise(context_of(null_study(seed))) for seed in range(3)]
    assert sum(summary.not_found.startswith("Nothing was found.") for summary in summaries) >= 2


def test_a_claim_must_stand_among_all_the_questions():
    view = View("It differs.", (Claim("k", "It differs.", 0.02),), "", (), list, {})
    section = replace(SECTIONS["liking_means"], view=lambda *_: view)
    context = context_of(Study("s", liking=pair_liked([1, 2, 3])))
    assert answer(context, section, 2).claim
    assert "Too weak to count" in Summary.of([answer(context, section, 3)]).not_found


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
    assert "A has the highest mean" in dashboard.words
    assert "It held in 10 of 10 tries" in dashboard.words


def test_a_headline_counts_the_pairs_and_its_detail_does_not_repeat_it(demo):
    found = answer(context_of(Study("s", demo.tds)), SECTIONS["all_pairs"], 1)
    n_pairs = comb(len(demo.tds.products), 2)
    assert len(found.view.claims) == n_pairs
    opening = f"All {n_pairs} pairs of products differ over time"
    _, product, other = found.claim.key.split("/")
    assert found.claim.sentence == f"{opening}, {product} and {other} the most."
    assert opening in found.view.finding and opening not in found.detail


def test_what_was_not_found_does_not_read_as_left_out():
    study = Study("s", liking=pair_liked(np.tile([-1.0, 1.0], 10)))
    assert "Not shown by these data: " in summarise(context_of(study)).not_found


def test_a_headline_names_its_data_set_where_there_are_several():
    liking = pair_liked(2 + np.tile([-1.0, 1.0], 10))
    sources = [Source(name, liking, dataset=name) for name in ("First bite", "Overall")]
    dashboard = Dashboard(Study("s", sources=sources))
    dashboard.go("overview")
    assert "From “First bite”." in dashboard.words
