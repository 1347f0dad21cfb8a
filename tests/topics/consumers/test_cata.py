"""CATA: counts, tests, map, lift and the ideal."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import hypergeom

import tdscore
from benchmarks.calibration.questionnaires import Questionnaire
from tdscore.data import CataTicks, DataError, LikingScores, Study
from tdscore.stats.fisher import doubled_tail_p
from tests.making import view_of


def cata_of(**products):
    """Each product has a letter a consumer for Sweet: 1, 0, or . if they did not taste it."""
    rows = [
        (product, f"C{n}", float(tick))
        for product, ticks in products.items()
        for n, tick in enumerate(ticks)
        if tick != "."
    ]
    table = pd.DataFrame(rows, columns=["product", "consumer", "Sweet"]).assign(Never=0.0)
    return CataTicks.from_values(table, table[["Sweet", "Never"]].to_numpy(), ["Sweet", "Never"])


def test_the_beers_match_r(reference, expected):
    field = reference / "data" / "field"
    study = tdscore.read_files(
        field / "beer_cata.csv", field / "beer_liking.csv", ask=lambda q: q.choices[0]
    )
    result = tdscore.analyse_cata(study.cata, study.liking)
    checks = [
        (result.counts, expected("beer_cata_counts"), ["product", "attribute"], ["count", "n"]),
        (
            result.tests,
            expected("beer_cata_cochran").rename(columns={"Q": "q"}),
            ["attribute"],
            ["q", "df", "p"],
        ),
        (result.lift, expected("beer_cata_lift"), ["attribute"], ["lift", "n_ticked"]),
        (
            result.pairs,
            expected("beer_cata_mcnemar").rename(
                columns={"product_a": "product", "product_b": "other"}
            ),
            ["attribute", "product", "other"],
            ["p"],
        ),
        (
            result.map.variance,
            expected("beer_cata_ca_eigenvalues"),
            ["axis"],
            ["eigenvalue", "percent"],
        ),
    ]
    for ours, theirs, key, columns in checks:
        np.testing.assert_allclose(
            theirs[key].merge(ours, how="left")[columns], theirs[columns], atol=1e-7, rtol=0
        )
    theirs = expected("beer_cata_ca_coordinates").set_index(["kind", "name"])
    ours = result.map.points.set_index(["kind", "name"]).loc[theirs.index, theirs.columns]
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum()), theirs, atol=1e-7, rtol=0)


def test_two_products_and_an_attribute_that_is_never_ticked():
    result = tdscore.analyse_cata(cata_of(A="1111111110", B="0000000010"))
    sweet, never = result.tests.to_dict("records")
    assert sweet["q"] == pytest.approx(8) and np.isnan(never["p"])
    assert result.pairs["p"][0] == pytest.approx(2 / 2**8)
    assert result.counts["letters"].tolist() == ["a", "", "b", ""]
    assert [claim.key for claim in result.claims] == ["cata/Sweet"]
    assert result.map is None and "Never ticked, so not tested: Never" in result.notes[0].text


def test_people_who_tick_everything_do_not_make_products_differ():
    cata = cata_of(A="1" * 9 + "." * 11, B="1" * 9 + "0" * 9 + "10", C="." * 9 + "0" * 9 + "01")
    result = tdscore.analyse_cata(cata)
    assert result.tests["q"][0] == pytest.approx(0) and not result.claims


def test_one_product_each_is_compared_between_people():
    result = tdscore.analyse_cata(cata_of(A="1111111100", B="." * 10 + "1000000000"))
    table = [[8, 2], [1, 9]]
    pearson = stats.chi2_contingency(table, correction=False).statistic
    assert result.tests["q"][0] == pytest.approx(pearson * 19 / 20)
    assert result.pairs["p"][0] == pytest.approx(stats.fisher_exact(table).pvalue)


def test_the_ideal_is_a_reference_and_stays_out_of_the_tests():
    real = {"A": "1111111110", "B": "0000000010"}
    result = tdscore.analyse_cata(cata_of(**real, Ideal="1111111111"))
    pd.testing.assert_frame_equal(result.tests, tdscore.analyse_cata(cata_of(**real)).tests)
    assert result.ideal.distances["distance"].tolist() == pytest.approx([0.05, 0.45])
    assert [(claim.key, claim.direction) for claim in result.ideal.claims] == [
        ("cata_ideal/B/Sweet", "is ticked less for")
    ]


def test_a_planted_lift_is_found_and_generous_tickers_give_none():
    study = Questionnaire(n_consumers=300, lift=1).study(0)
    result = tdscore.analyse_cata(study.cata, study.liking)
    lift = result.lift.set_index("attribute")
    assert (lift["lower"] > 0).all()
    assert lift.index[lift["differs"]].tolist() == ["A1"]
    assert lift["adjusted_lift"]["A1"] == pytest.approx(1, abs=0.2)


def test_a_tick_that_only_names_the_favourite_has_no_claimed_lift():
    cata = cata_of(A="1" * 12, B="0" * 12)
    liking = LikingScores(cata.evaluations.assign(score=[7, 8] * 6 + [3, 2] * 6))
    view = view_of(Study("s", liking=liking, cata=cata), "cata_lift")
    assert view.tables["Lift"]["Lift"][0] == pytest.approx(5)
    assert not view.claims and "cannot tell" in view.finding
    with pytest.raises(DataError, match="same names"):
        tdscore.analyse_cata(cata, liking.with_units(consumer=[f"X{n}" for n in range(24)]))


def test_the_doubled_tail_is_scipys():
    n, n_other = np.random.default_rng(0).integers(1, 400, (2, 6, 5))
    hits, other_hits = np.random.default_rng(1).binomial([n, n_other], 0.3)
    margins = (n + n_other, hits + other_hits, n)
    tail = np.minimum(hypergeom.cdf(hits, *margins), hypergeom.sf(hits - 1, *margins))
    np.testing.assert_allclose(doubled_tail_p(hits, n, other_hits, n_other), (2 * tail).clip(max=1))
    assert np.isnan(doubled_tail_p([0], [0], [1], [2])).all()
