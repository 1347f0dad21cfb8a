"""How the panelists line up on one attribute: the profile plot and the Tucker-1 plot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    described,
    listing,
    require,
    require_choice,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.pca import principal_plane
from tdscore.topics.trust.analyses.panel_cells import (
    PanelCells,
    centred,
    panel_cells,
    squares,
)
from tdscore.topics.trust.analyses.performance import PanelPerformance

# Three products lie exactly in a plane, which puts everybody on the outer ring.
_FEWEST_FOR_TUCKER = 4


@dataclass(frozen=True, eq=False)
class AttributeAgreement(Result):
    """`scores`: panelist, product, score (at the panel's level), panel_mean, lowest first.

    `loadings`: panelist, pc1, pc2, their correlations with the Tucker-1 axes, which hold the
    `explained` shares of variance. It is empty with under four products.
    """

    attribute: str
    scores: pd.DataFrame
    loadings: pd.DataFrame
    explained: tuple[float, ...]


@analysis
def attribute_agreement(
    check: PanelPerformance, qda: Profiles, attribute: str
) -> AttributeAgreement:
    """Set each panelist's product means on `attribute` beside the panel's."""
    require_choice("The attribute", attribute, qda.attributes)
    rows = check.by_attribute[check.by_attribute["attribute"] == attribute]
    require((rows["sd"] > 0).any(), f"Nobody's scores vary on {attribute}. Choose another.")
    cells, column = panel_cells(qda), qda.attributes.index(attribute)
    level = np.nanmean(cells.level[:, column])
    scores = long_frame(
        {
            "score": cells.aligned[..., column] + level,
            "panel_mean": np.tile(cells.effect[:, column] + level, len(qda.people)),
        },
        panelist=qda.people,
        product=qda.products,
    )
    correlations, explained = _tucker(cells, column)
    loadings = pd.DataFrame(correlations, columns=["pc1", "pc2"]).assign(panelist=qda.people)
    if len(qda.products) < _FEWEST_FOR_TUCKER:
        loadings = loadings.head(0)
    return AttributeAgreement(
        attribute,
        scores.dropna().sort_values("panel_mean", kind="stable", ignore_index=True),
        loadings[["panelist", "pc1", "pc2"]].dropna(),
        tuple(explained),
        outcome=_describe(rows, attribute, check.settings["least_agreement"]),
        method=(
            "The profile plot has each panelist's product means, moved to the panel's level. "
            "Tucker-1 is a PCA of the products on every panelist's centred means of every "
            "attribute, unscaled, with an untasted product at the panelist's mean. Its plot has "
            "the correlation loadings of one attribute."
        ),
    )


def _tucker(cells: PanelCells, column: int) -> tuple[np.ndarray, np.ndarray]:
    table = np.nan_to_num(centred(cells.mean))
    axes, _, explained = principal_plane(np.hstack(list(table)))
    own = table[..., column]
    unit_axes = np.nan_to_num(ratio(axes, np.linalg.norm(axes, axis=0)))
    return ratio(own @ unit_axes, np.sqrt(squares(own))[:, None]), explained


def _describe(rows: pd.DataFrame, attribute: str, least: float) -> Outcome:
    if not rows["products_differ"].any():
        return described(
            f"The products were not found to differ in {attribute}.",
            "So crossing lines are no one's fault.",
        )
    agreement = rows.set_index("panelist")["agreement"].dropna().sort_values()
    if agreement.empty:
        return described(f"A line against the panel's reverses the products on {attribute}.")
    low = [f"{called('panelist', name)} ({r:z.2f})" for name, r in agreement.items() if r < least]
    return described(
        f"On {attribute}, the median agreement with the panel is {agreement.median():z.2f}.",
        f"It is under {least:g} for {listing(low, 4)}." if low else f"Nobody is under {least:g}.",
        method="Correlation with the other panelists' means",
    )
