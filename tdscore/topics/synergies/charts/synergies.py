"""Figures of the principal motions."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source, thinned
from tdscore.charts.theme import BLUE, GREY, Palette, scale_of
from tdscore.data import called, count
from tdscore.topics.curves.charts.curves import RateFacets, tl_facet
from tdscore.topics.prediction.charts import examples as held_out
from tdscore.topics.prediction.charts.prediction import (
    AMONG_RATERS,
    MEAN_CURVE,
    tl_lines,
)
from tdscore.topics.synergies.analyses.correlations import SynergyCorrelations
from tdscore.topics.synergies.analyses.counts import SynergyCounts
from tdscore.topics.synergies.analyses.synergies import Synergies


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(synergy=frame["synergy"].map("Synergy {}".format))


def motions(result: Synergies, palette: Palette) -> Figure:
    numbers = list(result.components["synergy"])
    notable = [1.5 / len(result.attributes)] * len(numbers)
    facets = RateFacets(
        parts.with_facet(result.tds, "synergy", numbers), "weight", result.axis, palette, notable
    )
    liking = parts.with_facet(
        parts.at_midpoints(thinned(result.liking), result.axis), "synergy", numbers
    )
    domain = [0, 1.1 * liking["weight"].max()]
    charts = [
        parts.stacked(
            facets.facet(
                number, f"Synergy {row.synergy} · liking {row.liking_gap:+z.1f}", untimed=True
            ),
            tl_facet(
                number,
                "weight",
                result.axis,
                domain,
                facets.width,
                titled=not number % facets.columns,
            ),
        )
        for number, row in enumerate(result.components.itertuples())
    ]
    return Figure(
        "Each synergy over time",
        parts.small_multiples(charts, facets.columns),
        facets.data | {"liking": liking},
        f"Sensations above liking, from n = {len(result.motions.scores):,} resampled curves in "
        f"normalized time. A title gives liking against the average product's. {result.finding} "
        f"{held_out.FROM_ZERO if result.motions.published else AMONG_RATERS}",
    )


def product_scores(result: Synergies) -> Figure:
    scores = _named(result.scores)
    n_products = scores["product"].nunique()
    chart = (
        source("scores")
        .mark_bar()
        .encode(
            x=alt.X(
                "score:Q",
                title="Share of the product's curves",
                scale=alt.Scale(domain=[0, 1]),
                axis=alt.Axis(format=".0%"),
            ),
            y=parts.rows_y("product", scores["product"]),
            color=parts.legend_colour("synergy", scale_of(scores["synergy"].unique())),
            order="synergy:N",
            tooltip=parts.tips(scores),
        )
    )
    caption = f"Each of n = {n_products} products as a mixture of the synergies."
    return Figure(
        "Scores per product",
        chart.properties(height=parts.rows_height(n_products)),
        {"scores": scores},
        caption,
    )


def count_errors(result: SynergyCounts) -> Figure:
    errors = result.errors.assign(
        model=result.errors["n_synergies"].astype(str).replace("0", MEAN_CURVE)
    )
    base = source("errors").encode(
        x=alt.X(
            "model:N",
            title="Synergies",
            scale=alt.Scale(domain=list(errors["model"])),
            axis=alt.Axis(labelAngle=0),
        ),
        color=alt.when("datum.n_synergies == 0").then(alt.value(GREY)).otherwise(alt.value(BLUE)),
        tooltip=parts.tips(errors, "model", "lower", "median", "upper", "rmse", "skill"),
    )
    chart = alt.layer(
        parts.rule("y", errors["median"].iloc[0], (6, 3)),
        base.mark_rule(strokeWidth=3).encode(y="lower:Q", y2="upper:Q"),
        base.mark_circle(size=130, opacity=1).encode(
            y=alt.Y("median:Q", title="Error on unseen data, in points")
        ),
        height=260,
    )
    caption = (
        f"Median and quartiles over resampled held-out curves of n = {result.n_products} "
        "products, in normalized time."
    )
    return Figure("Error by number of synergies", chart, {"errors": errors}, caption)


def examples(result: SynergyCounts, n_synergies: int, palette: Palette) -> Figure:
    """Draw the paper's Figure 3."""
    liking, rates = (
        frame[frame["n_synergies"] == n_synergies]
        for frame in (result.examples, result.example_rates)
    )
    rank = liking["percentile"].map("{}th percentile".format).replace("50th percentile", "Median")
    liking = liking.assign(
        heading=rank + liking["rmse"].map(" ({:.2f}): ".format) + liking["product"],
        observed=liking["observed"].where(liking["rated"] > 0),
    )
    headings = liking.groupby("percentile")["heading"].first()
    caption = (
        f"With {count(n_synergies, 'synergy', 'synergies')}, on n = {result.n_products} products. "
        f"Each is one resampled held-out curve, with its RMSE. {AMONG_RATERS}"
    )
    rates = rates.assign(heading=rates["percentile"].map(headings))
    return held_out.examples("Typical and bad predictions", rates, liking, palette, caption)


def correlations(result: SynergyCorrelations) -> Figure:
    cells = _named(result.correlations)
    cells["text"] = cells["r"].map("{:z.2f}".format) + (cells["p_adjusted"] < 0.05).map(
        {True: " *", False: ""}
    )
    chart = parts.heatmap(cells, "synergy", "attribute", "r", text="text", limit=1)
    return Figure(
        f"Correlation with {result.against}",
        chart,
        {"cells": cells},
        f"n = {result.n_products} products. A star marks an adjusted p under 0.05.",
    )


def prediction(product: str, curves: pd.DataFrame, n_trials: int) -> Figure:
    names = {
        "default_form": "Predicted",
        "equation_5": "The paper's equation 5",
        "mean_curve": MEAN_CURVE,
    }
    if "observed" in curves:
        names["observed"] = "Observed"
    title = f"Predicted liking of {called('product', product)}"
    return tl_lines(title, curves, names, f"From n = {n_trials:,} trials.")
