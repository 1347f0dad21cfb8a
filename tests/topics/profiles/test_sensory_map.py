"""The map by PCA and CVA, and its ellipses."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tdscore
from benchmarks.calibration.panels import Panel
from tdscore.data import DataError, Profiles
from tdscore.topics.profiles.analyses.cva import scatter_around
from tdscore.topics.profiles.analyses.means import adjusted_means
from tests.making import qda_of, view_of
from tests.topics.profiles.test_mixed_model import wines

PLANE = ["axis1", "axis2"]


def test_the_wines_pca_is_factominers(real, expected):
    result = tdscore.sensory_map(wines(real, "wine"))
    wanted = expected("wine_scores")[["pc1", "pc2"]].to_numpy()
    assert result.products[PLANE].to_numpy() == pytest.approx(wanted, abs=1e-7)
    assert result.variance["percent"][:2].tolist() == pytest.approx([38.1694, 24.2295], abs=1e-4)


def test_the_wines_cva_is_csutils(real, expected):
    result = tdscore.sensory_map(wines(real, "wine"), "cva")
    axes = expected("wine_cva_eigenvalues")[["eigenvalue", "percent"]]
    assert result.variance[axes.columns].to_numpy() == pytest.approx(axes.to_numpy(), abs=1e-7)
    scores, wanted = result.products[PLANE].to_numpy(), expected("wine_cva_scores")[PLANE]
    signs = np.sign((scores * wanted).sum()).to_numpy()  # The reference's signs are arbitrary.
    assert scores * signs == pytest.approx(wanted.to_numpy(), abs=1e-7)


def test_a_pair_is_tested_by_hotellings_t2_on_all_attributes():
    qda = Panel(n_products=3, n_attributes=4, n_replicates=1, spread=0.5).profiles(1)
    cells = qda.values.reshape(12, 3, 4)
    centred = cells - cells.mean(axis=1, keepdims=True)
    residuals = (centred - centred.mean(axis=0)).reshape(-1, 4)
    gap = (cells[:, 0] - cells[:, 1]).mean(axis=0)
    t2 = 6 * gap @ np.linalg.solve(residuals.T @ residuals / 22, gap)
    pair = tdscore.sensory_map(qda, "cva").pairs.iloc[0]
    assert (pair["t2"], pair["p"]) == pytest.approx((t2, stats.f.sf(t2 * 19 / 88, 4, 19)))


@pytest.mark.parametrize("n_tasted", [None, 4])
def test_ellipses_cover_the_true_place_on_fixed_axes(n_tasted):
    qda = Panel(n_attributes=40, n_panelists=18, n_tasted=n_tasted).profiles(0)
    means = adjusted_means(qda)
    scatter, covered = scatter_around(means, qda), []
    for plane in np.eye(means.shape[1]).reshape(-1, 2, means.shape[1]):
        for product, place in enumerate((means - means.mean()).to_numpy() @ plane.T):
            outline = scatter.ellipse(product, plane.T, 0.8)[:-1]
            covered.append(place @ np.linalg.solve(2 * np.cov(outline.T, ddof=0), place) < 1)
    assert 0.68 < np.mean(covered) < 0.92


def test_any_two_axes_can_be_shown_and_ellipses_surround_their_products():
    qda = Panel(spread=1).profiles(0)
    result = tdscore.sensory_map(qda, axes=(3, 1))
    centres = result.ellipses.query("step > 0").groupby("product")[["axis3", "axis1"]].mean()
    assert centres.to_numpy() == pytest.approx(result.products[["axis3", "axis1"]].to_numpy())
    assert "Axes 3 and 1" in result.finding
    with pytest.raises(DataError, match="from 1 to 5"):
        tdscore.sensory_map(qda, axes=(1, 6))


def test_a_map_of_noise_says_so():
    qda = Panel().profiles(0)
    assert "may show only noise" in tdscore.sensory_map(qda).finding
    assert not tdscore.sensory_map(qda, "cva").claims


def test_product_means_get_a_pca_without_their_constant_and_no_cva():
    qda = qda_of([("A", 1, 5, 2), ("B", 3, 4, 2), ("C", 2, 1, 2)], "Product Sweet Sour Flat")
    result = tdscore.sensory_map(qda)
    assert result.ellipses.empty and "cannot be tested" in result.finding
    assert result.attributes["attribute"].tolist() == ["Sweet", "Sour"]
    with pytest.raises(DataError, match="Use PCA"):
        tdscore.sensory_map(qda, "cva")


def test_cva_refuses_a_copied_attribute_and_unlinked_panels():
    qda = Panel(spread=1).profiles(0)
    copied = Profiles.from_values(qda.evaluations, qda.values[:, [0, 1, 1]], [*"abc"])
    for data, words in ((copied, "copies"), (Panel(two_panels=True).profiles(0), "link")):
        with pytest.raises(DataError, match=words):
            tdscore.sensory_map(data, "cva")


def test_every_one_of_32_attributes_has_a_line_of_its_own_on_the_biplot():
    study = Panel(n_attributes=32, spread=1).study(0)
    biplot = view_of(study, "profile_map", colour_by="Recipe").figures[0]
    labels, spec = biplot.data["attributes"], biplot.spec()
    domain = spec["layer"][2]["encoding"]["y"]["scale"]["domain"]
    pixels = pd.Series(labels["label_y"] * spec["height"] / np.ptp(domain)).sort_values()
    assert len(labels) == 32 and pixels.groupby(labels["label_x"] > 0).diff().min() > 12.9
    assert set(biplot.data["products"]["group"]) == {"New", "Old"}
