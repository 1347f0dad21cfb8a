"""A product's character, the control, factors and conditions, and every tab on awkward designs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from benchmarks.calibration.panels import Panel
from tdscore.charts.pictures import to_svg
from tdscore.data import DataError, Fact, Profiles, Study
from tdscore.data.information import CONTROL, MODALITY
from tdscore.report.sections import usual
from tdscore.topics.profiles.analyses.tables import wide_means, widest_gaps
from tdscore.topics.profiles.sections import TOPIC
from tests.making import view_of
from tests.topics.tabs import sections_on


def shifted(panel, *gaps):
    """Add a gap to each product's first attribute."""
    qda = panel.profiles(0)
    values = qda.values.copy()
    values[:, 0] += qda.evaluations["product"].map(dict(zip(qda.products, gaps, strict=True)))
    return Profiles.from_values(qda.evaluations, values, qda.attributes)


def with_facts(study, *facts):
    return study.changed(edits=replace(study.edits, facts=(*study.edits.facts, *facts)))


def test_a_product_is_set_apart_by_what_was_planted():
    qda = shifted(Panel(), -3, 0, 0, 0, 0, 0)
    result, is_own = tdscore.product_character(qda, "P1"), qda.evaluations["product"] == "P1"
    gap = qda.values[is_own, 0].mean() - qda.values[~is_own, 0].mean()
    assert result.headline == f"P1 is below average in A1 (by {-gap:.1f} points)."
    assert result.differences["difference"].iloc[-1] == pytest.approx(gap)


def test_a_product_matches_misses_or_is_undecided():
    qda = shifted(Panel(n_products=4, n_panelists=24, width_sd=0), 0, 0, 1.5, -4)
    result = tdscore.compare_with_control(qda, "P1", margin=1.5)
    assert result.products["verdict"].tolist() == ["matches", "cannot tell", "does not match"]
    assert (result.products["limit"] < 1.5).tolist() == [True, False, False]
    assert [(claim.key, claim.direction) for claim in result.claims] == [
        ("qda_control/match/P2", "is matched by"),
        ("qda_control/miss/P4", "is not matched by"),
        ("qda_control/differs/P4/A1", "is lower in"),
        ("qda_control/differs/P3/A1", "is higher in"),
    ]
    assert result.headline == "Within ±1.5, P1 is matched by P2, and not matched by P4."
    assert result.finding.endswith("For P3, these data cannot tell.")


def test_no_difference_found_is_no_match_and_nor_is_an_attribute_left_unscored():
    few = tdscore.compare_with_control(Panel(n_panelists=3).profiles(0), "P1", 0.5)
    assert not few.claims and set(few.products["verdict"]) == {"cannot tell"}
    qda = Panel(n_products=3).profiles(0)
    values = qda.values.copy()
    values[:, 1] = 4
    values[qda.evaluations["product"] == "P3", 0] = np.nan
    blank = Profiles.from_values(qda.evaluations, values, qda.attributes)
    verdicts = tdscore.compare_with_control(blank, "P1", 3).products["verdict"]
    assert verdicts.tolist() == ["matches", "cannot tell"]


def test_the_studys_control_and_modalities_are_used():
    study = with_facts(
        Panel(spread=1).study(0),
        Fact("product", "P4", CONTROL, "yes"),
        *(Fact("attribute", name, MODALITY, "Taste") for name in ("A2", "A5")),
    )
    assert view_of(study, "qda_control").figures[0].title == "Differences from P4"
    table = view_of(study, "qda_means").tables["Means and letters"]
    assert list(table.index) == ["A2", "A5", "A1", "A3", "A4", "A6"]
    assert list(table[MODALITY][1:3]) == ["Taste", "Other"]


def test_a_factor_is_not_credited_with_anothers_effect():
    qda = shifted(Panel(n_products=12), *[0] * 6, *[4] * 6)
    factors = pd.DataFrame({"Fat": [*"LLLLLLHHHHHH"], "Salt": [*"LLLLLHLHHHHH"]}, qda.products)
    result = tdscore.factor_effects(qda, factors)
    assert [(c.subject, c.direction, c.about) for c in result.claims] == [
        ("With Fat L, not H, products", "have less", "A1")
    ]


def test_sips_do_not_count_as_products_in_the_test_of_a_factor():
    study = Panel(n_conditions=3, spread=1).study(0)
    tests = tdscore.factor_effects(study.qda, study.information.table("product")).tests
    assert set(tests["df2"]) == {4}


def test_two_conditions_of_two_products_give_paired_t_tests():
    qda = Panel(n_products=2, n_conditions=2, n_replicates=1, fading=3).profiles(0)
    cells = qda.values[:, 0].reshape(12, 2, 2)
    change = cells[..., 1] - cells[..., 0]
    result = tdscore.condition_effects(qda)
    p = result.tests.query("attribute == 'A1'").set_index("effect")["p"]
    assert p["condition"] == pytest.approx(stats.ttest_1samp(change.mean(axis=1), 0).pvalue)
    assert p["interaction"] == pytest.approx(stats.ttest_rel(*change.T).pvalue)
    assert p["product"] == pytest.approx(stats.ttest_rel(*cells.mean(axis=2).T).pvalue)
    assert result.headline == "The condition changes A1."


def test_two_panels_that_share_no_product_are_not_compared():
    result = tdscore.qda_means(Panel(n_products=4, two_panels=True).profiles(0))
    assert not result.claims and "no taster links" in result.finding
    assert "P1 and P2; P3 and P4" in result.notes[0].text


def awkward_designs():
    qda = Panel(n_products=4, n_attributes=4, n_panelists=6, spread=1.5).profiles(0)
    who, is_first = qda.evaluations, qda.evaluations["product"] == "P1"

    def scored(values):
        return Profiles.from_values(who, values, qda.attributes)

    holes = qda.values.copy()
    holes[:, 1], holes[:, 2], holes[is_first, 3] = 4, np.nan, np.nan
    one_each = qda.take((who["panelist"] == "J1") & (who["replicate"] == "1"))
    return {
        "two products": qda.of_samples(["P1", "P2"]),
        "one product": qda.take(is_first),
        "product means": one_each.with_units(panelist=""),
        "anonymous": qda.with_units(panelist="", replicate=who.index.astype("str")),
        "constant, blank and partly scored attributes": scored(holes),
        "all constant": scored(np.full_like(holes, 3)),
        "two panels": Panel(n_products=4, n_attributes=3, two_panels=True).profiles(0),
    }


@pytest.mark.parametrize("design", awkward_designs().items(), ids=lambda design: design[0])
def test_every_tab_gives_a_result_or_a_message(design):
    study = with_facts(
        Study("Simulated", qda=design[1]),
        *(Fact("product", f"P{n + 1}", "Recipe", "ab"[n % 2]) for n in range(4)),
    )
    views = [view_of(study, "qda_means")]
    for key in list(TOPIC.sections)[1:]:
        with suppress(DataError):
            views.append(view_of(study, key, margin=1.0))
    for view in views:
        assert view.finding.endswith(".") and "nan" not in view.finding
        assert all("n = " in figure.caption for figure in view.figures)


def test_the_field_files(reference):
    def study_of(name):
        return tdscore.read_files(reference / "data/field" / name, ask=lambda q: q.choices[0])

    biscuits = view_of(study_of("biscuits_sensory_profile.xlsx"), "qda_factors").tables["Tests"]
    assert set(biscuits["Factor"]) == {"Protein", "Fiber"} and set(biscuits["df2"]) == {8}
    televisions = view_of(study_of("televisions_qda.txt"), "qda_conditions")
    assert "qda_conditions/interaction/Elasticeffect" in {c.key for c in televisions.claims}
    assert "one-way" in view_of(study_of("fish_balls.xlsx"), "qda_means").method


def test_a_default_report_has_the_control_only_if_the_study_has_one():
    study = Panel().study(0)
    assert not {"qda_control", "qda_chosen_control"} & set(usual(study))
    assert "qda_control" in usual(with_facts(study, Fact("product", "P4", CONTROL, "yes")))


def test_the_control_tab_shows_once_with_or_without_a_control():
    study = Panel().study(0)
    for own in (study, with_facts(study, Fact("product", "P4", CONTROL, "yes"))):
        assert len({"qda_control", "qda_chosen_control"} & {*sections_on(own, "match")}) == 1


def test_the_spider_names_its_widest_gaps():
    means = pd.DataFrame({"A": [1, 5, 3], "B": [2, 1.5, 3]}, ["Sour", "Sweet", "Salty"])
    assert widest_gaps(means).finding.startswith(
        "These products lie furthest apart on Sweet and Sour. The widest gap is 3.5 points"
    )


@pytest.mark.parametrize("key", ["spider", "profile_map"])
def test_a_round_chart_of_32_attributes_is_low_enough_for_a_laptop(key):
    figure = view_of(Panel(n_attributes=32, spread=1).study(0), key).figures[0]
    assert figure.spec()["height"] <= 340


def test_long_names_stay_distinct_in_charts():
    qda = Panel(n_products=3, spread=2).profiles(0)
    long = qda.with_units(
        product="Reduced-sugar vanilla yoghurt, pilot " + qda.evaluations["product"]
    )
    labels = view_of(Study("Simulated", qda=long), "profile_map").figures[0].data["labels"]
    assert labels["label"].tolist() == ["Reduced-…P1", "Reduced-…P2", "Reduced-…P3"]
    for key in ("qda_means", "spider", "qda_control"):
        figure = view_of(Study("Simulated", qda=long), key, margin=1.0).figures[0]
        assert ">Reduced-…P2<" in to_svg(figure)


def test_the_table_has_no_letters_where_the_chart_is_grey():
    qda = Panel(spread=1).study(0).qda
    result = tdscore.qda_means(qda)
    grey = replace(
        result, anova=result.anova.assign(significance=["", *result.anova["significance"][1:]])
    )
    assert result.means.loc[result.means["attribute"] == "A1", "letters"].nunique() > 1
    table = wide_means(grey, pd.Series("", list(qda.attributes)))[qda.products]
    has_letters = table.map(lambda cell: cell[-1].isalpha()).any(axis=1)
    assert list(has_letters.index[~has_letters]) == ["A1"]
