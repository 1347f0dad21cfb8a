"""Simulated studies for the two pages that model liking from TDS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration import tastings
from tdscore.data import FloatArray, Profiles, Study
from tdscore.data.information import facts_from_table
from tdscore.demo import Design, simulate_reviews, simulate_tds, simulate_tl
from tdscore.stats.resampling import stream

Make = Callable[[int], Study]
_N_STYLES = 3

NUISANCES: dict[str, tuple[tastings.Nuisance, ...]] = {
    "a first-click delay that differs by product": (tastings.first_click_delay,),
    "liking that fades": (tastings.fading_liking,),
    "unrelated differences in liking": (tastings.unrelated_liking_differences,),
    # Sips mislead only where their product's liking stands out, so that one gives the other away.
    "two sips of each product": (tastings.unrelated_liking_differences, tastings.two_sips),
    "panelists who use the scale differently": (tastings.scale_use,),
    "incomplete blocks": (tastings.scale_use, tastings.incomplete_blocks),
}

# What differs between products cannot touch a test that stays within one.
WITHIN_A_PRODUCT: dict[str, Make] = {
    f"within a product: {name}": tastings.with_nuisances(
        *nuisances, link=0, n_products=1, simultaneous=True
    )
    for name, nuisances in {
        "a late first click, and liking that fades": (
            tastings.first_click_delay,
            tastings.fading_liking,
        ),
        "panelists who use the scale differently, over two sips": (
            tastings.scale_use,
            tastings.two_sips,
        ),
    }.items()
}


def with_settings(make: Make, **by_page: dict[str, Any]) -> Make:
    return lambda seed: make(seed).changed(settings=by_page)


@dataclass(frozen=True)
class Styles(Design):
    """Products of three styles, one sweet, one bitter and one neither: what synergies look for."""

    def appeal(self) -> FloatArray:
        styles = replace(
            Design(), n_products=_N_STYLES, product_spread=0.5, seed=self.seed
        ).appeal()
        styles[0, :, self.attributes.index("Sweet")] += 1.5
        styles[1, :, self.attributes.index("Bitter")] += 1.5
        own = stream(self.seed, "own").normal(0, 0.2, (self.n_products, 1, self.n_attributes))
        return styles[np.arange(self.n_products) % _N_STYLES] + own


def three_styles(seed: int) -> Study:
    """Nine products in three styles, with their QDA, and their sugar among the information."""
    design = Styles(n_products=9, n_reviewers=12, n_batches=1, seed=seed)
    return Study("Simulated", simulate_tds(design), simulate_tl(design), _described(design))


def _described(design: Design) -> Profiles:
    profile = pd.DataFrame(design.intensities(), design.products, design.attributes)
    numbers = pd.DataFrame({"Sugar": 2 * profile["Sweet"], "Price": profile["Roasted"]}).round(1)
    return replace(simulate_reviews(design), facts=facts_from_table("product", numbers))


def with_unrelated_qda(make: Make) -> Make:
    """Add the QDA and information of other products under the same names."""

    def with_qda(seed: int) -> Study:
        study = make(seed)
        tds, tl = tastings.tasks(study)
        other = Design(n_products=len(tds.products), n_reviewers=12, n_batches=1, seed=seed + 10**6)
        return Study(study.name, tds, tl, _described(other))

    return with_qda
