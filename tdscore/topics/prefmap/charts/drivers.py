"""What drives liking, how well it is predicted, and who shows which pattern."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import glance, parts
from tdscore.charts.figure import Figure, Pick, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import full_width
from tdscore.charts.theme import (
    BLUE,
    DISLIKED,
    GREY,
    INK,
    LIKED,
    ORANGE,
    PALE,
    PURPLE,
    scale_of,
)
from tdscore.data import spoken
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
    f"Liking {RISES}": LIKED,
    f"Liking {FALLS}": DISLIKED,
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


def _driver_pick(data: str) -> Pick:
    return Pick("attribute", data, "Click a dot for its scatter plot.")


def correlations(result: AttributeDrivers) -> Figure:
    groups = sorted(result.drivers["group"].unique(), key=lambda name: (len(name), name))
    table = parts.with_facet(_with_grades(result.drivers), "group", groups)
    order = table.sort_values(["facet", "r"], ascending=[True, False])["attribute"].unique()
    columns = parts.grid_size(len(groups), 200)[0]
    longest = max(map(len, shortened(order).values()))
    width = (full_width() + 40 - 6 * longest) // columns - 25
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
                own.mark_bar(height=5),
                own.mark_circle(size=120, opacity=1),
                title=parts.facet_title(group, width),
                width=width,
                height=(24 if len(order) <= 12 else 16) * len(order),
            )
        )
    return Figure(
        "Liking against each attribute",
        parts.small_multiples(facets, columns),
        {"drivers": table},
        f"Over n = {result.points['product'].nunique()} products. Grey could be chance. A driver "
        "goes with liking, and need not cause it.",
        [_driver_pick("drivers")],
    )


def correlations_at_a_glance(result: AttributeDrivers) -> Figure:
    table = _with_grades(result.drivers)
    rows = table.assign(
        label=table["attribute"],
        value=table["r"],
        colour=table["grade"].map(_GRADES),
        text=table["r"].map("{:z.2f}".format),
    )
    return glance.small_rows(rows, "Correlation with liking")


def curves(result: AttributeDrivers, attribute: str | None = None) -> Figure:
    """Draw the clearest drivers, or one with its products named, each with its shape's fit."""
    drivers = result.drivers
    if attribute is not None:
        drivers = drivers[drivers["attribute"] == attribute].sort_values("group")
    shown = _with_grades(drivers).head(_MOST_CURVES)
    keys = shown[["group", "attribute", "shape", "grade"]].assign(facet=range(len(shown)))
    points, lines = result.points.merge(keys), result.curves.merge(keys)
    lines["liking"] = lines["parabola"].where(lines["shape"] == PEAKS, lines["line"])
    columns, width, height = parts.grid_size(len(shown), 200)
    up = parts.padded([*points["liking"], *lines["liking"]])
    across = parts.padded(points["intensity"])
    own_range = alt.Scale(zero=False) if attribute is None else alt.Scale(domain=across, nice=False)
    at = {
        "x": alt.X("intensity:Q", title=result.measure, scale=own_range),
        "y": alt.Y("liking:Q", title="Mean liking", scale=alt.Scale(domain=up, nice=False)),
    }
    line = source("lines").mark_line().encode(**at, color=_by_shape())
    dots = (
        source("points")
        .mark_circle(color=INK, opacity=0.7)
        .encode(**at, tooltip=parts.tips(points, "product", "intensity", "liking"))
    )
    data, layers = {"points": points, "lines": lines}, [line, dots]
    if attribute is not None:
        frame = ((across[0], across[1]), (up[0], up[1])), (width, height)
        data["labels"] = pd.concat(
            place_labels(own, "intensity", "liking", "product", *frame)
            for _, own in points.groupby("facet")
        )
        layers.append(label_layer("labels"))
    titles = shown["attribute"].map(shortened(result.drivers["attribute"]))
    if result.drivers["group"].nunique() > 1:
        titles = shown["group"] + ": " + titles
    facets = [
        alt.layer(
            *(parts.in_facet(layer, number) for layer in layers),
            title=parts.facet_title(title, width),
            width=width,
            height=height,
        )
        for number, title in enumerate(titles)
    ]
    return Figure(
        f"Liking against {spoken(attribute)}" if attribute else "The closest links with liking",
        parts.small_multiples(facets, columns),
        data,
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


def predictions_at_a_glance(result: SensoryDrivers) -> Figure:
    table = result.predictions.dropna(subset="observed")
    scale = alt.Scale(domain=parts.padded(table[["observed", "liking"]]), nice=False)
    base = source("products").encode(
        x=alt.X("observed:Q", title="Observed liking", scale=scale).axis(tickCount=4, grid=False)
    )
    y = alt.Y(field="liking", type="quantitative", title="Predicted", scale=scale).axis(
        tickCount=3, grid=False
    )
    chart = alt.layer(
        base.mark_line(color=GREY, strokeWidth=1).encode(y=y.field("observed")),
        base.mark_circle(color=BLUE, size=70, opacity=1).encode(
            y=y, tooltip=parts.tips(table, "product", "observed", "liking")
        ),
        height=glance.HEIGHT - 20,
    )
    return Figure("Predicted against observed liking", chart, {"products": table}, "")


def weights(result: SensoryDrivers) -> Figure:
    table = result.coefficients.sort_values("coefficient", ascending=False)
    matters = (table["vip"] > 1) & table["panel_differs"] & result.can_predict
    direction = table["coefficient"].gt(0).map({True: LIKED, False: DISLIKED})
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
        "More of a green attribute goes with higher liking, and more of a red one with lower. "
        "Grey ones weigh no more than the average (VIP up to 1), or the panel finds no difference."
    )
    if not result.can_predict:
        meaning = "Grey: the model is not shown to predict, so do not act on its weights."
    return Figure(
        "Weight of each attribute",
        chart,
        {"coefficients": table.assign(colour=direction.where(matters, GREY))},
        f"From n = {result.predictions['observed'].count()} products. {meaning}",
        [_driver_pick("coefficients")],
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
                width=(full_width() - 220) // len(TESTED),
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
