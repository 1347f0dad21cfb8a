"""How far trust moves when one reviewer leaves, and how often sound new reviews score low."""

from dataclasses import replace

import numpy as np
import pandas as pd

import tdscore
from benchmarks.calibration.reviews import Reviews
from benchmarks.measuring import show
from tdscore import Profiles, demo
from tdscore.methods.trust import LOW_TRUST

_N_STUDIES = 10
_PANEL = Reviews(product_spread=1.5, scale_use=True, whole_numbers=True)
_REVIEWERS = replace(_PANEL, n_people=20, has_experience=True, scale_use=False)


def _mean_trust(qda: Profiles) -> pd.Series:
    return tdscore.score_trust(qda).reviews.groupby("panelist")["trust"].mean()


def largest_move(qda: Profiles) -> float:
    """Return the most that leaving out any one reviewer moves another's mean trust."""
    whole, panelist = _mean_trust(qda), qda.evaluations["panelist"].to_numpy()
    return max((_mean_trust(qda.take(panelist != one)) - whole).abs().max() for one in qda.people)


def share_low(qda: Profiles, batch: str) -> float:
    """Return the share of the other batches' reviews that score low against this one."""
    reviews = tdscore.score_new_reviews(qda, batch=batch).reviews
    return float((reviews["trust"][~reviews["is_reference"]] < LOW_TRUST).mean())


def _spread(figures: list[float]) -> dict[str, float]:
    return {"mean": float(np.mean(figures)), "most": max(figures)}


def run() -> None:
    studies = {
        "the demo's reviewers": lambda seed: demo.simulate_reviews(demo.Design(seed=seed)),
        "20 reviewers, 3 of them weak": lambda seed: demo.simulate_reviews(
            demo.Design(n_reviewers=20, seed=seed)
        ),
        "20 reviewers, newcomers noisier": replace(_REVIEWERS, newcomer_noise=1).profiles,
        "20 reviewers of their own habits": replace(_REVIEWERS, scale_use=True).profiles,
        "a panel of 20": replace(_PANEL, n_people=20).profiles,
    }
    show(
        [
            {"largest move": name} | _spread([largest_move(make(s)) for s in range(_N_STUDIES)])
            for name, make in studies.items()
        ]
    )
    designs = {
        "a panel of 12, 4 products": _PANEL,
        "a panel of 12, 1 product": replace(_PANEL, n_products=1, scale_use=False),
        "a panel of 12, 3 attributes": replace(_PANEL, n_attributes=3),
        "a panel of 20, 10 products": replace(_PANEL, n_people=20, n_products=10),
        "12 reviewers": replace(_REVIEWERS, n_people=12),
        "60 reviewers": replace(_REVIEWERS, n_people=60),
        "60 reviewers of their own habits": replace(_REVIEWERS, n_people=60, scale_use=True),
    }
    show(
        [
            {"new reviews under 50": name}
            | _spread([share_low(design.profiles(s), "Lot 1") for s in range(4 * _N_STUDIES)])
            for name, design in designs.items()
        ]
    )
