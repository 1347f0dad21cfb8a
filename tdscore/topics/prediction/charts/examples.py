"""Single held-out predictions, each under the curves that it was made from."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, thinned
from tdscore.charts.theme import Palette
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.charts.curves import RateFacets, tl_facet
from tdscore.topics.prediction.analyses.paper_outputs import PaperOutputs

FROM_ZERO = "As in the paper, liking counts as 0 until a panelist first rates."
_MOST_EXAMPLES = 12


def examples(
    title: str, rates: pd.DataFrame, liking: pd.DataFrame, palette: Palette, caption: str
) -> Figure:
    """Draw `rates` above the observed and predicted `liking`, for each value of `heading`."""
    headings = list(dict.fromkeys(liking["heading"]))[:_MOST_EXAMPLES]
    axis = TimeAxis("normalized", liking["time"].nunique())
    rates, liking = (
        parts.with_facet(frame[frame["heading"].isin(headings)], "heading", headings)
        for frame in (rates[["heading", "attribute", "time", "rate"]], thinned(liking))
    )
    notable = [1.5 / rates["attribute"].nunique()] * len(headings)
    facets = RateFacets(rates.drop(columns="heading"), "rate", axis, palette, notable)
    curves = parts.at_midpoints(liking, axis).melt(
        ["facet", "time"], ["observed", "predicted"], "curve", "liking"
    )
    curves["curve"] = curves["curve"].str.capitalize()
    dashes = alt.StrokeDash(
        "curve:N", scale=alt.Scale(domain=["Observed", "Predicted"], range=[[1, 0], [5, 3]])
    ).legend(None)
    domain = parts.padded(curves["liking"])
    charts = [
        parts.stacked(
            facets.facet(number, heading, untimed=True),
            tl_facet(
                number, "liking", axis, domain, facets.width, titled=not number % facets.columns
            ).encode(strokeDash=dashes),
        )
        for number, heading in enumerate(headings)
    ]
    return Figure(
        title,
        parts.small_multiples(charts, facets.columns),
        facets.data | {"liking": curves},
        f"Sensations above liking, in normalized time. Predicted liking is dashed. {caption}",
    )


def median_examples(paper: PaperOutputs, palette: Palette) -> Figure:
    """Draw the coffee paper's Figure 6."""
    errors = paper.liking.groupby("product")["rmse"].first()
    headings = errors.index + errors.map(" · RMSE {:.2f}".format)
    rates, liking = (
        frame.assign(heading=frame["product"].map(headings))
        for frame in (paper.rates, paper.liking)
    )
    caption = f"Each of n = {len(errors)} products has its trial of median error. {FROM_ZERO}"
    if len(errors) > _MOST_EXAMPLES:
        caption += f" Only the first {_MOST_EXAMPLES} are drawn."
    return examples("Predictions of median error", rates, liking, palette, caption)
