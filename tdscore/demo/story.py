"""The demo: a maker of iced coffees has tested its range, and wonders about a prototype."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.data import Source, Study
from tdscore.data.information import CONTROL, MODALITY, Fact, fact_frame, facts_from_table
from tdscore.demo.consumers import simulate_consumer_test
from tdscore.demo.design import ODD_TRIALS, PROTOTYPE, Design
from tdscore.demo.panels import simulate_reviews, simulate_tcata, simulate_tds, simulate_tl

DEMO_NAME = "Iced coffees (simulated)"
# The synergies and the quantile maps learn from products, and have too few in under a dozen.
# The seed is one with which every planted answer shows.
_DEMO = Design(
    n_products=12,
    n_consumers=200,
    newcomer_bias=3.0,
    simultaneous=True,
    odd_trials=ODD_TRIALS,
    seed=17,
)
_MODALITIES = {
    "Taste": ("Sweet", "Bitter", "Sour"),
    "Texture": ("Creamy", "Watery"),
    "Aroma": ("Roasted", "Fruity", "Nutty"),
}


def _facts(design: Design) -> pd.DataFrame:
    """Sugar makes a brew sweet, a dark roast makes it bitter, and cream makes it dear."""
    profile = pd.DataFrame(design.intensities(), design.products, design.attributes)
    profile = profile.reindex(columns=["Sweet", "Bitter", "Creamy"], fill_value=4.0)
    is_high = profile > profile.median()
    recipes = {
        "Sugar": np.where(is_high["Sweet"], "Added", "Reduced"),
        "Roast": np.where(is_high["Bitter"], "Dark", "Light"),
        "Price": (1.5 + 0.3 * profile["Creamy"]).map("{:.2f}".format),
    }
    modalities = [
        Fact("attribute", name, MODALITY, modality)
        for modality, names in _MODALITIES.items()
        for name in names
        if name in design.attributes
    ]
    others = fact_frame([Fact("product", design.products[0], CONTROL, "yes"), *modalities])
    return pd.concat(
        [facts_from_table("product", pd.DataFrame(recipes)), others], ignore_index=True
    )


def demo_study(design: Design | None = None) -> Study:
    """Return a simulated study with every kind of data. The prototype has no liking of any kind.

    `design` sets the size of the simulated study.
    """
    design = design or _DEMO
    tl = simulate_tl(design)
    liking, cata, jar = simulate_consumer_test(design)
    return Study(
        DEMO_NAME,
        sources=[
            Source("simulated_tds", simulate_tds(design)),
            Source("simulated_temporal_liking", tl.take(tl.trials["product"] != PROTOTYPE)),
            Source("simulated_reviews", replace(simulate_reviews(design), facts=_facts(design))),
            Source("simulated_consumer_liking", liking),
            Source("simulated_tcata", simulate_tcata(design)),
            Source("simulated_cata", cata),
            Source("simulated_jar", jar),
        ],
    )
