"""The brief: worked by hand, on planted truth, on null data and on thin designs."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from natsort import natsort_keygen
from scipy import stats

import tdscore
from benchmarks.calibration import recipes
from benchmarks.calibration.recipes import PRODUCT, ConsumerStudy
from tdscore import DataError, Study, reformulation_brief
from tdscore.data import JarAnswers, LikingScores, no_progress
from tdscore.demo import ATTRIBUTE_VALUES, Design, simulate_tds, simulate_tl
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.brief.analyses.evidence import Evidence, step_frame, steps_within_range
from tdscore.topics.brief.analyses.models import _borrowed
from tdscore.topics.brief.analyses.weighing import advised, disputed, judged
from tdscore.topics.catalogue import SECTIONS
from tests.making import SMALL, view_of

WIDTHS = {"Over time": 8, "QDA": 100, "JAR": 100}


def one_product(n_each):
    """As many find it too sweet as just right, and score it 2 points lower."""
    who = pd.DataFrame({"product": "P", "consumer": [f"C{n}" for n in range(2 * n_each)]})
    too_much = np.repeat([0.0, 1.0], n_each)
    scores = 7 - 2 * too_much + np.resize([-1, 1], 2 * n_each)
    jar = JarAnswers.from_values(who, too_much[:, None], ["Sweet"])
    return Study("s", liking=LikingScores(who.assign(score=scores)), jar=jar)


def evidence(source, *steps, doubt=""):
    columns = ["attribute", "direction", "phase", "gain", "p"]
    rows = pd.DataFrame(steps, columns=columns).assign(lower=lambda rows: rows["gain"] / 2)
    return Evidence(source, step_frame(rows), doubt=doubt)


def test_a_complaint_worked_by_hand():
    result = reformulation_brief(one_product(20), "P")
    (change,) = result.changes.itertuples()
    assert (change.attribute, change.direction, change.evidence) == ("Sweet", "less", "JAR")
    # 2.0244 × √(0.5² × 40/38 × 0.1 + 2² × 0.25/40)
    assert (change.gain, change.upper - change.gain) == pytest.approx((1, 0.45859), abs=1e-4)
    assert "gain 1.0 points" in result.headline and "at most" not in result.finding


def test_a_complaint_of_nearly_everyone_is_named_though_its_gain_is_unknown():
    study = one_product(20)
    nearly_all = np.r_[0.0, 0.0, np.ones(38)][:, None]
    jar = JarAnswers.from_values(study.jar.evaluations, nearly_all, ["Sweet"])
    result = reformulation_brief(Study("s", liking=study.liking, jar=jar), "P")
    assert result.headline == "In P, most find too much Sweet (95%)." and result.changes.empty


def test_the_lower_limit_allows_for_picking_among_complaints():
    study = one_product(20)
    answers = np.repeat([[0.0] * 5, [1.0] * 5], 20, axis=0)
    who = study.liking.ratings[["product", "consumer"]].sort_values(
        "consumer", key=natsort_keygen()
    )
    jar = JarAnswers.from_values(who, answers, list("ABCDE"))
    changes = reformulation_brief(Study("s", liking=study.liking, jar=jar), "P").changes
    # One complaint's margin × z(0.99) / z(0.975)
    assert changes["lower"][0] == pytest.approx(1 - 0.45859 * 2.32635 / 1.95996, abs=1e-4)


def test_the_gain_from_a_large_step_in_ticks_is_in_the_interval():
    kind = ConsumerStudy(("cata",))
    change = reformulation_brief(kind.study(20003), PRODUCT).changes.to_dict("records")[0]
    assert change["lower"] < kind.true_gain(20003, change) < change["upper"]


class OnlyBitterMatters(Design):
    def values(self):
        return np.where(np.array(self.attributes) == "Bitter", -1.5, 0.0)


def test_an_idle_attribute_is_advised_no_more_often_than_the_level_allows():
    results = []
    for seed in range(501, 513):
        design = OnlyBitterMatters(n_products=10, seed=seed)
        study = Study("s", simulate_tds(design), simulate_tl(design))
        results.append(reformulation_brief(study, "Brew A", n_networks=2, n_resamples=50))
    advised = [set(result.changes["attribute"]) for result in results]
    held_back = ["may only displace others" in set(r.considered["verdict"]) for r in results]
    by_chance = stats.binom.isf(0.02, len(results), 0.05)
    assert sum(bool(names - {"Bitter"}) for names in advised) <= by_chance < sum(held_back)
    assert sum("Bitter" in names for names in advised) > by_chance


def test_four_complaints_cannot_tell():
    result = reformulation_brief(one_product(4), "P")
    assert result.changes.empty and not result.claims and "cannot tell" in result.finding


def test_steps_stay_within_the_range_that_was_rated():
    levels = pd.DataFrame({"Sweet": [1.0, 2, 4, 5, 9]}, list("ABCDE"))
    liking = pd.Series([4.0, 5, 7, 6], list("ABCD"))

    def steps(product, benchmark=None):
        found = steps_within_range(levels, liking, product, benchmark)
        return [(s["direction"], s["example"], s["level"], s["target"]) for s in found]

    assert steps("A") == [("more", "C", 1, 4)]
    assert steps("E") == [("less", "B", 5, 2)]
    assert steps("B", "E") == [("more", "E", 2, 5)]
    assert steps("D", "E") == []


def test_the_correction_spans_the_sources():
    lucky = evidence("JAR", ("Sweet", "more", "whole", 9, 0.02))
    others = evidence("QDA", *[(f"A{n}", "more", "whole", 1, 0.9) for n in range(9)])
    assert len(advised(judged([lucky]), WIDTHS)) == 1
    assert advised(judged([lucky, others]), WIDTHS).empty


def test_consumers_answers_are_held_to_half_the_level():
    step = ("Sweet", "more", "whole", 9, 0.06)
    adjusted = [judged([evidence(name, step)])["p_adjusted"][0] for name in ("QDA", "JAR", "CATA")]
    assert adjusted == pytest.approx([0.03, 0.06, 0.06])


@pytest.mark.parametrize(("p", "agreeing"), [(0.4, []), (1e-4, ["QDA and JAR"])])
def test_a_line_counts_only_if_the_complaint_costs_liking(p, agreeing):
    line = evidence("QDA", ("Sweet", "more", "whole", 9, 1e-4))
    complaint = evidence("JAR", ("Sweet", "more", "whole", 5, p))
    assert advised(judged([line, complaint]), WIDTHS)["evidence"].tolist() == agreeing


def test_twin_attributes_borrow_from_each_other_and_a_lone_one_does_not():
    credit = np.array([[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]])
    assert _borrowed(credit, np.sqrt(3)) == pytest.approx([0.5, 0.5, 0])


def test_an_attribute_that_only_keeps_company_with_a_driver_is_not_advised():
    kind = ConsumerStudy(("qda",))
    result = reformulation_brief(kind.study(20012), PRODUCT)
    assert result.changes["attribute"].tolist() == ["Bitter"]
    assert "if liking keeps rising that far" in result.finding
    sour = result.considered.query("attribute == 'Sour' and gain > 0").iloc[0]
    assert sour["lower"] < kind.true_gain(20012, sour) < 0


def test_harmful_changes_do_not_hide_a_gain():
    harmful = [(f"A{n}", "less", "whole", -1, 0.01) for n in range(19)]
    considered = judged([evidence("QDA", ("Sweet", "more", "whole", 9, 0.02), *harmful)])
    assert considered["p_adjusted"][0] == pytest.approx(0.04)


def test_sources_that_disagree_give_no_advice_unless_one_is_unproven():
    more, less = [("Sweet", direction, "whole", 9, 1e-4) for direction in ("more", "less")]
    considered = judged([evidence("QDA", more), evidence("JAR", less)])
    assert disputed(considered) == ["Sweet"] and advised(considered, WIDTHS).empty
    considered = judged([evidence("QDA", more, doubt="Unproven."), evidence("JAR", less)])
    assert advised(considered, WIDTHS)["direction"].tolist() == ["less"]


def test_changes_are_ranked_by_share_of_the_scale_and_timed_where_the_gain_lies():
    curves = evidence(
        "Over time",
        ("Sweet", "more", "whole", 0.5, 1e-4),
        ("Sweet", "more", "late", 0.4, 1e-4),
        ("Nutty", "less", "whole", 0.01, 1e-4),
    )
    profile = evidence(
        "QDA", ("Sour", "less", "whole", 3, 1e-4), ("Sweet", "more", "whole", 2, 1e-4)
    )
    changes = advised(judged([curves, profile]), WIDTHS)
    assert changes[["attribute", "phase", "evidence"]].to_numpy().tolist() == [
        ["Sweet", "late", "Over time and QDA"],
        ["Sour", "whole", "QDA"],
    ]


def test_the_curves_advise_the_planted_way_and_the_true_gain_is_in_the_interval():
    briefs = [reformulation_brief(recipes.over_time(s), PRODUCT, n_networks=2) for s in range(5)]
    bests = {s: one.changes.iloc[0].to_dict() for s, one in enumerate(briefs) if len(one.changes)}
    assert len(bests) >= 3
    for seed, best in bests.items():
        assert (ATTRIBUTE_VALUES[best["attribute"]] > 0) == (best["direction"] == "more")
        assert best["lower"] < recipes.true_gain_over_time(seed, best) < best["upper"]


def test_a_line_is_not_followed_past_what_is_just_right():
    study = ConsumerStudy(("jar", "cata"), ideal=True).study(0)
    steps = reformulation_brief(study, PRODUCT).considered.groupby("source")
    ticks, complaints = (
        set(steps.get_group(name)[["attribute", "direction"]].itertuples(index=False))
        for name in ("CATA", "JAR")
    )
    assert ticks <= complaints


def test_a_benchmark_is_the_only_example():
    study = ConsumerStudy(("qda", "cata")).study(0)
    benchmark = reformulation_brief(study, PRODUCT).changes["example"][0]
    result = reformulation_brief(study, PRODUCT, benchmark)
    assert result.claims and set(result.considered["example"]) == {benchmark}


def test_unrelated_liking_gets_no_advice():
    study = ConsumerStudy(("qda", "jar", "cata"), link=0, unrelated=0.7).study(0)
    view = view_of(study, "brief")
    assert not view.claims and view.finding.endswith("No other change is advised.")
    assert "Gain shown" not in set(view.figures[0].data["rows"]["verdict"])
    without_jar = view_of(Study("s", qda=study.qda, liking=study.liking, cata=study.cata), "brief")
    assert not without_jar.claims and "could be missed" in without_jar.finding


def test_an_ideal_is_no_product_to_change():
    who = pd.DataFrame({"product": ["P", "Ideal"], "consumer": "C0"})
    jar = JarAnswers.from_values(who, np.zeros((2, 1)), ["Sweet"])
    with pytest.raises(DataError, match=r"Choose from P\."):
        reformulation_brief(Study("s", liking=one_product(4).liking, jar=jar), "Ideal")


def test_what_cannot_be_asked_is_refused():
    study = one_product(20)
    with pytest.raises(DataError, match="Choose from P"):
        reformulation_brief(study, "Q")
    with pytest.raises(DataError, match="another product"):
        reformulation_brief(study, "P", "P")
    with pytest.raises(DataError, match="A brief needs liking with"):
        reformulation_brief(Study("s", liking=study.liking), "P")


def test_the_page_opens_on_the_prototype_and_shares_the_other_pages_models():
    study, shelf = tdscore.demo_study(SMALL).changed(settings={"liking": {"n_networks": 2}}), {}
    context = Context(study, partial(Memo(shelf), no_progress))
    view = SECTIONS["brief"].build(context)
    assert "Prototype" in view.finding
    assert "JAR and CATA: cannot tell." in " ".join(map(str, view.notes))
    for key in ("prediction", "sensory_drivers", "penalties", "cata_lift"):
        SECTIONS[key].build(context)
    for name in ("fit_reservoir_with_check", "sensory_drivers", "penalty_analysis", "cata_lift"):
        assert sum(key.startswith(f"{name}(") for key in shelf) == 1


@pytest.mark.parametrize(("score", "is_split"), [(5, True), (7, False)])
def test_advice_says_when_the_opposite_complaint_costs_liking_too(score, is_split):
    sizes = [30, 30, 40]
    who = pd.DataFrame({"product": "P", "consumer": [f"C{n}" for n in range(100)]})
    scores = np.repeat([score, 7, 5], sizes) + np.resize([-1, 1], 100)
    jar = JarAnswers.from_values(who, np.repeat([-1.0, 0, 1], sizes)[:, None], ["Sweet"])
    study = Study("s", liking=LikingScores(who.assign(score=scores)), jar=jar)
    result = reformulation_brief(study, "P")
    assert "less Sweet" in result.claims[0].sentence
    assert ("30% want more Sweet (weighted penalty 0.60)" in result.finding) == is_split
    assert ("may gain" in result.headline) == ("consumers are split" in result.finding) == is_split


def test_the_chart_of_levels_does_not_call_a_share_just_right_an_intensity():
    places = view_of(one_product(20), "brief").figures[-1].data["places"]
    assert places["change"].tolist() == ["Sweet: share just right"]


def two_sides(sizes, scores):
    """Give the numbers, and the liking, of those who find too little, just right and too much."""
    who = pd.DataFrame({"product": "P", "consumer": [f"C{n}" for n in range(sum(sizes))]})
    liking = np.repeat(scores, sizes) + np.resize([-1, 1], sum(sizes))
    jar = JarAnswers.from_values(who, np.repeat([-1.0, 0, 1], sizes)[:, None], ["Sweet"])
    return Study("s", liking=LikingScores(who.assign(score=liking)), jar=jar)


@pytest.mark.parametrize(
    ("sizes", "scores", "other_side"),
    [
        ([30, 30, 40], [4, 7, 5], "30% want more (weighted penalty 0.90)"),
        ([34, 26, 40], [5, 7, 5], "34% want more (weighted penalty 0.68)"),
        ([18, 42, 40], [2, 7, 5], "18% want more (weighted penalty 0.90)"),
    ],
)
def test_no_change_is_advised_where_the_other_side_loses_about_as_much(sizes, scores, other_side):
    view = view_of(two_sides(sizes, scores), "brief")
    assert not view.claims and "Changes" not in view.tables
    assert view.finding == (
        "No change to P is advised. Consumers are split on Sweet, so neither way is advised: "
        f"40% want less (weighted penalty 0.80) and {other_side}."
    )
    assert list(view.figures[0].data["rows"]["verdict"]) == ["Consumers are split"]


def test_no_other_source_advises_what_consumers_are_split_on():
    step = ("Sweet", "less", "whole", 1.0, 1e-6)
    jar = replace(evidence("JAR", step), split={"Sweet": {}})
    others = [evidence("QDA", step), evidence("Over time", step, ("Sour", *step[1:]))]
    assert list(advised(judged([jar, *others]), WIDTHS)["attribute"]) == ["Sour"]
