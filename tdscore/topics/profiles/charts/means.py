"""The table of QDA means as a chart, and how well each attribute discriminates."""

from string import ascii_lowercase

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, Pick, source
from tdscore.charts.theme import BLUE, GREY, INK, PALE, Palette
from tdscore.data import spoken
from tdscore.stats.testing import SIGNIFICANT
from tdscore.topics.profiles.analyses.product_tests import QdaMeans
from tdscore.topics.profiles.charts.table import shaded_table


def qda_means(result: QdaMeans, modality: pd.Series) -> Figure:
    cells = result.means.dropna(subset="mean")
    is_alike = cells["attribute"].isin(result.alike)
    tests = result.anova.dropna(subset="p").set_index("attribute")
    has_letters = cells["attribute"].isin(tests.index[tests["significance"] != ""])
    cells = cells.assign(
        shade=cells["z"].mask(is_alike),
        text=cells["mean"].map("{:z.1f} ".format)
        + cells["letters"].where(has_letters, "").map(_brief),
    )
    margins = {
        "F": tests["f"].map(lambda f: f"{f:.1f}" if f < 1000 else "> 999"),
        "p": tests["p"].map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}").astype("str")
        + parts.alone_marks(tests),
    }
    chart, data = shaded_table(
        cells, modality, margins if len(tests) else {}, 2.5, "SDs from average"
    )
    caption = f"n = {result.n_reviews:,} evaluations."
    if result.alike:
        caption += f" Grey: not significant.{parts.alone_caption(tests)}"
    if has_letters.any():
        caption += " In a row, products that share a letter are not shown to differ."
    pick = Pick("attribute", "cells", "Click a cell for its attribute.")
    return Figure("QDA means", chart, data, caption, [pick])


def one_attribute(result: QdaMeans, attribute: str, palette: Palette) -> Figure:
    rows = result.means[result.means["attribute"] == attribute].dropna(subset="mean")
    rows = rows.sort_values("mean", ascending=False)
    rows = rows.assign(text=rows["mean"].map("{:z.2f}  ".format) + rows["letters"])
    scale = alt.Scale(
        domain=[min(0, rows["mean"].min()), parts.padded([0, *rows["mean"]], 0.12)[1]]
    )
    base = source("means").encode(
        x=alt.X("mean:Q", title="Adjusted mean", scale=scale),
        y=parts.rows_y("product", rows["product"]),
        tooltip=parts.tips(rows, "product", "mean", "letters"),
    )
    colour = alt.Color("product:N", scale=palette.products(rows["product"]), legend=None)
    chart = alt.layer(
        base.mark_bar().encode(color=colour),
        base.mark_text(color=INK, align="left", dx=6).encode(text="text:N"),
        height=parts.rows_height(len(rows)),
    )
    caption = f"n = {result.n_reviews:,} evaluations."
    if rows["letters"].str.len().any():
        caption += " Products that share a letter are not shown to differ."
    return Figure(f"{spoken(attribute)} in each product", chart, {"means": rows}, caption)


def _brief(letters: str) -> str:
    """Write a run such as "bcde" as "b–e", which fits in a cell."""
    return (
        f"{letters[0]}–{letters[-1]}"
        if len(letters) > 3 and letters in ascii_lowercase
        else letters
    )


def discrimination(result: QdaMeans) -> Figure:
    tests = result.anova.dropna(subset="p").sort_values("f", ascending=False)
    verdicts = ["Products differ", parts.ONLY_ALONE, parts.NO_DIFFERENCE]
    tests = tests.assign(
        verdict=np.select(
            [tests["significance"] == SIGNIFICANT, parts.is_alone(tests)], verdicts[:2], verdicts[2]
        ),
        shown=tests["f"].clip(upper=1000),
    )
    chart = (
        source("tests")
        .mark_bar()
        .encode(
            x=alt.X(
                "shown:Q",
                title="F: the spread between products over the panel's noise",
                scale=alt.Scale(type="sqrt"),
            ),
            y=parts.rows_y("attribute", tests["attribute"]),
            color=parts.legend_colour(
                "verdict", alt.Scale(domain=verdicts, range=[BLUE, PALE, GREY])
            ),
            tooltip=parts.tips(tests, "attribute", "f", "p", "p_adjusted"),
        )
    )
    return Figure(
        "How well each attribute tells the products apart",
        alt.layer(chart, parts.rule("x", 1, (4, 3)), height=parts.rows_height(len(tests))),
        {"tests": tests},
        f"n = {result.n_reviews:,} evaluations. Noise alone gives about 1, the dashed line.",
    )
