"""R's answers on a small simulated study. tests/fixtures/r/answers.R has the calls."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore.stats.comparisons import pair_tests
from tdscore.topics.profiles.analyses.means import attribute_fits

FOLDER = Path(__file__).parents[1] / "fixtures" / "r"
R = json.loads((FOLDER / "answers.json").read_text())
ATTRIBUTES = ["Sweet", "Sour", "Bitter", "Salty"]
PANEL = pd.read_csv(FOLDER / "simulated_qda.csv", dtype={"replicate": str})
CONSUMERS = pd.read_csv(FOLDER / "simulated_consumers.csv")
WHO = CONSUMERS[["product", "consumer"]]
LIKING = tdscore.LikingScores(WHO.assign(score=CONSUMERS["liking"]))


def profiles(rows=PANEL):
    who = rows[["product", "panelist", "replicate"]].reset_index(drop=True)
    return tdscore.Profiles.from_values(who, rows[ATTRIBUTES].to_numpy(), ATTRIBUTES)


def test_the_unbalanced_mixed_model_and_its_comparisons():
    qda, wanted = profiles(PANEL[5:]), R["mixed"]
    fit = attribute_fits(qda)[qda.attributes.index("Sweet")]
    assert fit.product_test().f == pytest.approx(wanted["f"], abs=1e-3)
    assert fit.product_test().df2 == pytest.approx(wanted["df2"], abs=0.05)
    assert fit.means == pytest.approx(wanted["means"], abs=1e-3)
    assert pair_tests(fit)[np.triu_indices(7, 1)] == pytest.approx(wanted["tukey"], abs=1e-3)
    gaps = tdscore.compare_with_control(qda, "P1").differences.query("attribute == 'Sweet'")
    assert gaps["p"].tolist() == pytest.approx(wanted["dunnett"], abs=0.01)


def test_the_map_and_a_consumers_quantile_planes():
    percent = tdscore.sensory_map(profiles(), standardize=True).variance["percent"]
    assert percent[:2].tolist() == pytest.approx(R["map"]["percent"])
    result = tdscore.preference_map(profiles(), LIKING, [0.25, 0.5, 0.75], 0, standardize=True)
    scores = result.products[["pc1", "pc2"]].to_numpy()
    signs = np.sign((scores * R["map"]["scores"]).sum(axis=0))
    np.testing.assert_allclose(scores * signs, R["map"]["scores"], atol=1e-7)
    own = result.coefficients.query("consumer == 'C01'").dropna(subset="quantile")
    np.testing.assert_allclose(own[["pc1", "pc2"]] * signs, R["map"]["slopes"], atol=1e-7)


def test_pls():
    result = tdscore.sensory_drivers(profiles(), LIKING, 2)
    coefficients = result.coefficients.set_index("attribute").loc[ATTRIBUTES, "coefficient"]
    assert coefficients.tolist() == pytest.approx(R["pls"]["coefficients"], abs=1e-7)
    assert result.rmsep == pytest.approx(R["pls"]["rmsep"], abs=1e-7)


def test_cata():
    ticks = CONSUMERS[ATTRIBUTES].to_numpy(float)
    result = tdscore.analyse_cata(tdscore.CataTicks.from_values(WHO, ticks, ATTRIBUTES))
    sweet = result.tests.set_index("attribute").loc["Sweet"]
    assert [sweet["q"], sweet["p"]] == pytest.approx([R["cata"]["q"], R["cata"]["p"]], abs=1e-7)
    pair = result.pairs.query("attribute == 'Sweet' and product == 'P1' and other == 'P2'")
    assert pair["p"].item() == pytest.approx(R["cata"]["mcnemar"])
    assert result.map.variance["eigenvalue"].tolist() == pytest.approx(R["cata"]["eigenvalues"])


def test_a_penalty():
    jar = tdscore.JarAnswers.from_values(WHO, CONSUMERS[["jar"]].to_numpy(float), ["Sweet"])
    penalties = tdscore.penalty_analysis(jar, LIKING).penalties
    row = penalties.query("product == 'P1' and level == 'too_much'")
    assert [row["drop"].item(), row["p"].item()] == pytest.approx(list(R["penalty"].values()))
