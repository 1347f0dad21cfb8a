from itertools import product

import numpy as np
import pytest
from scipy import optimize

from tdscore.methods.quantile_regression import check_loss, fit_quantiles, full_rank_draws
from tdscore.methods.quantile_regression.simplex import simplex_planes
from tdscore.topics.prefmap.analyses.patterns import (
    along_preference,
    concordance,
    least_squares,
    quadrant,
)

QUANTILES = np.array([0.1, 0.25, 0.5, 0.8])
DESIGNS = {
    "random": lambda rng: rng.normal(size=(rng.integers(5, 14), 2)),
    "factorial": lambda _: np.array(list(product([-1.0, 0, 1], repeat=2))),
    "repeated points": lambda _: np.array(list(product([-1.0, 1], repeat=2)) * 2),
    "large factorial": lambda _: np.array(list(product([-2.0, -1, 0, 1, 2], [-3, -1, 1, 3]))),
    "many": lambda rng: rng.normal(size=(36, 2)),
    "too many to enumerate": lambda rng: rng.normal(size=(42, 2)),
}


def least_loss(design, scores, quantile, counts):
    """Solve the primal programme, in the positive and negative parts of the residuals."""
    n = len(scores)
    costs = np.r_[np.zeros(3), quantile * counts, (1 - quantile) * counts]
    bounds = [(None, None)] * 3 + [(0, None)] * 2 * n
    return optimize.linprog(
        costs, A_eq=np.hstack([design, np.eye(n), -np.eye(n)]), b_eq=scores, bounds=bounds
    ).fun


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", DESIGNS)
def test_the_loss_equals_a_linear_programmes(kind, seed):
    rng = np.random.default_rng(seed)
    points = DESIGNS[kind](rng)
    design = np.column_stack([np.ones(len(points)), points])
    scores = np.vstack([rng.integers(1, 4, (3, len(points))), rng.normal(size=(1, len(points)))])
    counts = np.vstack([np.ones(len(points)), full_rank_draws(rng, design, 3)])
    fits = fit_quantiles(design, scores, QUANTILES, counts).coefficients
    for consumer, level, draw in np.ndindex(fits.shape[:3]):
        loss = counts[draw] @ check_loss(
            scores[consumer] - design @ fits[consumer, level, draw], QUANTILES[level]
        )
        assert loss == pytest.approx(
            least_loss(design, scores[consumer], QUANTILES[level], counts[draw]), abs=1e-7
        )


def test_tied_optima_give_their_mean_and_a_flag():
    design = np.array([[1.0, -1, -1], [1, -1, 1], [1, 1, -1], [1, 1, 1]])
    fits = fit_quantiles(design, np.array([[1.0, -1, -1, 1]]), np.array([0.5]))
    assert fits.tied.all()
    assert fits.coefficients.ravel().tolist() == [0, 0, 0]


@pytest.mark.parametrize("kind", ["random", "factorial", "repeated points", "large factorial"])
def test_a_draw_gives_what_its_repeated_products_give_ties_included(kind):
    rng = np.random.default_rng(0)
    points = DESIGNS[kind](rng)
    design = np.column_stack([np.ones(len(points)), points])
    scores = rng.integers(1, 4, (20, len(points))).astype(float)
    scores[10:] += rng.normal(0, 1e-6, (10, len(points)))  # Too close for single precision.
    counts = full_rank_draws(rng, design, 300)
    fits = fit_quantiles(design, scores, QUANTILES, counts)
    assert fits.tied.any()
    for draw in range(0, 300, 15):
        drawn = np.repeat(np.arange(len(points)), counts[draw].astype(int))
        alone = fit_quantiles(design[drawn], scores[:, drawn], QUANTILES)
        assert fits.coefficients[:, :, [draw]] == pytest.approx(alone.coefficients, abs=1e-8)
        assert (fits.tied[:, :, [draw]] == alone.tied).all()


def test_walking_finds_the_planes_that_comparing_all_finds():
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(18), rng.normal(size=(18, 2))])
    scores, counts = rng.integers(1, 4, (8, 18)).astype(float), full_rank_draws(rng, design, 200)
    planes, is_sure = simplex_planes(design, scores, QUANTILES, counts)
    assert is_sure.mean() > 0.99
    for draw in range(0, 200, 10):
        compared = fit_quantiles(design, scores, QUANTILES, counts[[draw]]).coefficients[:, :, 0]
        sure = is_sure[:, :, draw]
        assert planes[:, :, draw][sure] == pytest.approx(compared[sure], abs=1e-11)


def test_the_slope_along_the_direction_of_preference_is_the_norm():
    rng = np.random.default_rng(0)
    design, scores = np.column_stack([np.ones(9), rng.normal(size=(9, 2))]), rng.normal(size=(1, 9))
    slopes = least_squares(design, scores)[:, 1:]
    assert np.polyfit(along_preference(design[:, 1:], slopes)[0], scores[0], 1)[0] == pytest.approx(
        np.linalg.norm(slopes)
    )


def test_quadrants_and_concordance():
    slopes = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [0, 1]])
    assert list(quadrant(slopes)) == ["Q1", "Q2", "Q3", "Q4", "on an axis"]
    assert list(concordance(slopes, np.ones((5, 2)))) == [
        "concordant",
        *["discordant"] * 3,
        "on an axis",
    ]
