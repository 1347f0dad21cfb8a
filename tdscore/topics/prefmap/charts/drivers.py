"""What drives liking, how well it is predicted, and who shows which pattern."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import BLUE, GREY, INK, ORANGE, PALE, PURPLE, RED, scale_of
from tdscore.topics.prefmap.analyses.attributes import (
    FALLS,
    PEAKS,
    RISES,
    UNCLEAR,
    AttributeDrivers,
)
from tdscore.topics.prefmap.analyses.drivers import COVERAGE, SensoryDrivers
from tdscore.topics.prefmap.analyses.people import PatternPeople
from tdscore.topics.prefmap.analyses.shares import TESTED

_MOST_CURVES = 8
_MOST_DESCRIPTORS = 6


_NO_LINK = "No link found"
_GRADES = {
    f"Liking {RISES}": RED,
    f"Liking {FALLS}": BLUE,
    f"Liking {PEAKS}": PURPLE,
    parts.ONLY_ALONE: PALE,
    _NO_LINK: GREY,
}


def _with_grades(drivers: pd.DataFrame) -> pd.DataFrame:
    """Leave out the attributes on which the panel finds no difference, unless all are such."""
    tested = drivers.dropna(subset="p_adjusted")
    rows = tested if len(tested) else drivers
    unclear = np.where(parts.is_alone(rows), parts.ONLY_ALONE, _NO_LINK)
    return rows.assign(grade=("Liking " + rows["shape"]).where(rows["shape"] != UNCLEAR, unclear))


def _by_shape() -> alt.Color:
    return alt.Color("grade:N", scale=scale_of(_GRADES, list(_GRADES.values())), title=None)


def correlations(result: AttributeDrivers) -> Figure:
    groups = sorted(result.drivers["group"].unique(), key=lambda name: (len(name), name))
    table = parts.with_facet(_with_grades(result.drivers), "group", groups)
    order = table.sort_values(["facet", "r"], ascending=[True, False])["attribute"].unique()
    columns, width, _ = parts.grid_size(len(groups))
    width = min(width - 40, 520)
    base = source("drivers").encode(
        x=alt.X("r:Q", title="Correlation with liking", scale=alt.Scale(domain=[-1, 1])),
        color=_by_shape(),
        tooltip=parts.tips(result.drivers),
    )
    facets = []
    for number, group in enumerate(groups):
        rows = parts.rows_y("attribute", order)
        if number % columns:
            rows["axis"] = None
        own = parts.in_facet(base, number).encode(y=rows)
        facets.append(
            alt.layer(
                own.mark_bar(height=3),
                own.mark_circle(size=70, opacity=1),
                title=parts.facet_title(group, width),
                width=width,
                height=16 * len(order),
            )
        )
    return Figure(
        "Liking against each attribute",
        parts.small_multiples(facets, columns),
        {"drivers": table},
        f"Over n = {result.points['product'].nunique()} products. Grey could be chance. A driver "
        "goes with liking, and need not cause it.",
    )


def curves(result: AttributeDrivers) -> Figure:
    """Draw the clearest drivers, each with the fit that its shape calls for."""
    shown = _with_grades(result.drivers).head(_MOST_CURVES)
    keys = shown[["group", "attribute", "shape", "grade"]].assign(facet=range(len(shown)))
    points, lines = result.points.merge(keys), result.curves.merge(keys)
    lines["liking"] = lines["parabola"].where(lines["shape"] == PEAKS, lines["line"])
    columns, width, height = parts.grid_size(len(shown), 4)
    scale = alt.Scale(domain=parts.padded([*points["liking"], *lines["liking"]]), nice=False)
    at = {
        "x": alt.X("intensity:Q", title="Intensity", scale=alt.Scale(zero=False)),
        "y": alt.Y("liking:Q", title="Mean liking", scale=scale),
    }
    line = source("lines").mark_line().encode(**at, color=_by_shape())
    dots = (
        source("points")
        .mark_circle(color=INK, opacity=0.7)
        .encode(**at, tooltip=parts.tips(points, "product", "intensity", "liking"))
    )
    titles = shown["attribute"]
    if result.drivers["group"].nunique() > 1:
        titles = shown["group"] + ": " + titles
    facets = [
        alt.layer(
            parts.in_facet(line, number),
            parts.in_facet(dots, number),
            title=parts.facet_title(title, width),
            width=width,
            height=height,
        )
        for number, title in enumerate(titles)
    ]
    return Figure(
        "The closest links with liking",
        parts.small_multiples(facets, columns),
        {"points": points, "lines": lines},
        f"Each point is one of n = {points['product'].nunique()} products. Grey could be chance.",
    )


def predictions(result: SensoryDrivers) -> Figure:
    table = result.predictions.sort_values("observed", ascending=False, na_position="first")
    estimate = "Predicted" if result.can_predict else "Predicted, unreliably"
    marks = table.melt("product", ["liking", "observed"], "kind", "score").dropna()
    marks["kind"] = marks["kind"].map({"liking": estimate, "observed": "Observed"})
    colour = BLUE if result.can_predict else GREY
    rows, scale = parts.rows_y("product", table["product"]), alt.Scale(zero=False)
    chart = alt.layer(
        source("predictions")
        .mark_rule(color=colour, strokeWidth=2)
        .encode(x=alt.X("lower:Q", title="Mean liking", scale=scale), x2="upper:Q", y=rows),
        source("marks")
        .mark_circle(size=70, opacity=1)
        .encode(
            x="score:Q",
            y=rows,
            color=parts.legend_colour("kind", scale_of([estimate, "Observed"], [colour, ORANGE])),
            tooltip=parts.tips(marks),
        ),
        height=parts.rows_height(len(table)),
    )
    caption = (
        f"Each of n = {table['observed'].count()} tasted products is predicted from the others. "
        f"Lines are {COVERAGE:.0%} intervals."
    )
    data = {"predictions": table, "marks": marks}
    return Figure("Predicted and observed liking", chart, data, caption, compact=True)


def weights(result: SensoryDrivers) -> Figure:
    table = result.coefficients.sort_values("coefficient", ascending=False)
    matters = (table["vip"] > 1) & table["panel_differs"] & result.can_predict
    direction = table["coefficient"].gt(0).map({True: RED, False: BLUE})
    chart = (
        source("coefficients")
        .mark_bar()
        .encode(
            x=alt.X("coefficient:Q", title="Liking points per SD of the attribute"),
            y=parts.rows_y("attribute", table["attribute"]),
            color=alt.Color("colour:N", scale=None),
            tooltip=parts.tips(table, "attribute", "coefficient", "vip"),
        )
        .properties(height=max(15 * len(table), 120))
    )
    meaning = (
        "More of a red attribute goes with higher liking, and more of a blue one with lower. Grey "
        "ones weigh no more than the average (VIP up to 1), or the panel finds no difference."
    )
    if not result.can_predict:
        meaning = "Grey: the model is not shown to predict, so do not act on its weights."
    return Figure(
        "Weight of each attribute",
        chart,
        {"coefficients": table.assign(colour=direction.where(matters, GREY))},
        f"From n = {result.predictions['observed'].count()} products. {meaning}",
        compact=True,
    )


def pattern_shares(result: PatternPeople) -> Figure:
    clearest = result.shares.sort_values("p")["descriptor"].unique()[:_MOST_DESCRIPTORS]
    table = pd.concat(result.shares[result.shares["descriptor"] == name] for name in clearest)
    table = parts.with_facet(table, "pattern", TESTED)
    sizes = table["n_consumers"].map(" (n = {:,})".format)
    table["who"] = table["descriptor"] + ": " + table["group"] + sizes
    across = alt.X(
        "share:Q",
        title="Share of the group",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format=".0%", tickCount=4),
    )
    colour = alt.ColorValue(GREY, condition={"test": "datum.differs", "value": BLUE})
    facets = []
    for number, pattern in enumerate(TESTED):
        rows = parts.rows_y("who", table["who"])
        rows["axis"] = None if number else alt.Axis(ticks=False, labelOverlap=False, labelLimit=260)
        base = parts.in_facet(source("shares"), number).encode(
            x=across, y=rows, tooltip=parts.tips(table, "who", "share", "p_adjusted")
        )
        facets.append(
            alt.layer(
                base.mark_bar().encode(color=colour),
                base.mark_text(color=INK, align="left", dx=4).encode(
                    text=alt.Text("share:Q", format=".0%")
                ),
                title=pattern.capitalize(),
                width=200,
                height=parts.rows_height(table["who"].nunique()),
            )
        )
    return Figure(
        "Patterns by consumer descriptor",
        parts.small_multiples(facets, len(TESTED), shared=()),
        {"shares": table},
        f"n = {result.n_consumers:,} consumers. "
        + (
            "Blue differs from the other groups." if result.claims else "Every gap could be chance."
        ),
    )
