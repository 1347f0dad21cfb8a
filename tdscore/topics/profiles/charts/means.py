"""The table of QDA means as a chart."""

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure
from tdscore.topics.profiles.analyses.product_tests import QdaMeans


def qda_means(result: QdaMeans) -> Figure:
    cells = result.means.head(MAX_ROWS).dropna(subset="mean").fillna({"z": 0})
    is_alike = cells["attribute"].isin(result.alike)
    cells = cells.assign(
        z=cells["z"].mask(is_alike, 0),
        text=cells["mean"].map("{:.1f} ".format) + cells["letters"].mask(is_alike, ""),
    )
    caption = f"n = {result.n_reviews:,} evaluations. Colour is the mean in SDs from the average."
    if result.alike:
        caption += " Attributes with no difference found have no colour."
    if result.claims:
        caption += " In a row, products that share a letter are not shown to differ."
    return Figure(
        "QDA means",
        parts.heatmap(cells, "product", "attribute", "z", text="text", limit=2.5),
        {"cells": cells},
        caption,
    )
