"""TCATA on the Curves and Outliers pages."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from tdscore.data import Source
from tdscore.stats.fisher import fisher_p
from tdscore.topics.curves import sections as curves_page
from tdscore.topics.outliers import sections as outliers_page
from tests.making import file, view_of


def tcata_of(rows):
    return tdscore.read_tcata(file("Panelist,Product,Attribute,Start,Stop\n" + rows))


@pytest.fixture
def juices(real):
    return tdscore.read_tcata(real / "orange_juice_tcata.csv")


def beside(ours, real, name):
    theirs = pd.read_csv(
        real.parents[1] / f"expected/orange_tcata_{name}.csv", dtype={"product": str}
    )
    keys = list(ours.filter(["product", "attribute", "time"]))
    both = ours.merge(theirs.astype({"time": float}), on=keys, suffixes=("", "_r"))
    assert len(both) == len(theirs) > 0
    return both


def test_citation_rates_match_tempr(juices, real):
    rates = tdscore.citation_curves(juices).rates
    both = beside(rates, real, "proportions")
    np.testing.assert_allclose(both["rate"], both["proportion"], atol=1e-9, rtol=0)
    both = beside(rates, real, "reference")
    np.testing.assert_allclose(
        both[["rest_rate", "p"]], both[["rest_proportion", "p_r"]], atol=1e-9, rtol=0
    )
    assert (both["significant"] == both["significant_r"]).all()


def test_differences_match_tempr(juices, real):
    result = tdscore.compare_products(juices, "1", "4", time="seconds", n_intervals=None)
    both = beside(result.differences, real, "difference_1_4")
    np.testing.assert_allclose(
        both[["difference", "p"]], both[["difference_r", "p_r"]], atol=1e-9, rtol=0
    )


def test_fisher_matches_scipy():
    a, b = np.indices((6, 9)).astype(float)
    wanted = [stats.fisher_exact([[i, 5 - i], [j, 8 - j]]).pvalue for i, j in np.ndindex(6, 9)]
    np.testing.assert_allclose(fisher_p(a, 5, b, 8).ravel(), wanted)


def test_a_product_is_set_against_the_others_even_if_they_are_not_drawn():
    rows = (f"J{n},P,A,0,2\nJ{n},P,B,1,2\nJ{n},Q,B,0,2\n" for n in range(5))
    curves = tdscore.citation_curves(tcata_of("".join(rows)), products=["P"])
    assert curves.rates["rate"].tolist() == [1, 1, 0, 1]
    assert curves.rates["p"].tolist() == pytest.approx([2 / 252] * 3 + [1])
    bands = tdscore.dominance_bands(curves).bands
    assert bands[["attribute", "direction", "stop"]].values.tolist() == [
        ["A", "higher", 2],
        ["B", "lower", 1],
    ]


@pytest.mark.parametrize("distance", ["euclidean", "rms", "manhattan"])
def test_opposite_trials_have_no_similarity(distance):
    tcata = tcata_of("J,P,A,0,2\nJ,P,B,0,2\nJ,P,C,0,2\nK,P,D,0,2")
    assert tdscore.cluster_trials(tcata, "P", 2, distance).similarity[0, 1] == pytest.approx(0)


def test_what_needs_one_attribute_at_a_time_refuses():
    tcata = tcata_of("J,P,A,0,2\nJ,P,B,1,2")
    with pytest.raises(tdscore.DataError, match="citation_curves"):
        tdscore.dominance_curves(tcata)
    with pytest.raises(tdscore.DataError, match="need TDS"):
        tdscore.attribute_transitions(tcata, "P")


def test_the_skin_clicks_work_on_both_pages(real):
    skin = tdscore.read_tcata(real.parent / "field/skin_tcata_clicks.csv")
    study = tdscore.Study("s", sources=[Source("skin", skin)])
    keys = {*curves_page.TOPIC.sections, *outliers_page.TOPIC.sections}
    for key in sorted(keys - {"transitions", "drivers", "before_and_after"}):
        view = view_of(study, key)
        specs = [figure.spec() for figure in view.figures]
        assert "ominan" not in f"{view.finding} {view.method} {specs}", key
    assert "needs 10 panelists" in view_of(study, "all_pairs").finding


def test_the_juices_without_a_leader_share_one_sentence(juices):
    finding = tdscore.citation_curves(juices).finding
    leaders = tdscore.citation_curves(juices).leaders["led_by"].tolist()
    assert leaders[0] == "Off Flavour (significant alone: Sweetness)"
    assert leaders[2] == leaders[4] == "(none clearly)" and "Product 1" in finding


def test_random_ticks_have_no_leader_though_some_people_tick_many():
    def ticked(seed):
        rng = np.random.default_rng(seed)
        rows = (
            f"J{person},P,{attribute},{rng.uniform(0, 3):.2f},10\n"
            for person in range(30)
            for attribute in rng.permutation(list("ABCDEF"))[: 1 + person % 5]
        )
        return tcata_of("".join(rows))

    findings = [tdscore.citation_curves(ticked(seed)).finding for seed in range(12)]
    assert sum(not finding.startswith("No attribute") for finding in findings) <= 1


def test_the_panelist_with_most_flags_is_named(juices):
    screen = tdscore.screen_outliers(juices)
    flags = screen.trials[screen.trials["flagged"]]["panelist"].value_counts()
    assert f"Flagged most often: Panelist {flags.idxmax()} ({flags.max()} trials)" in screen.finding
