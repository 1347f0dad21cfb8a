"""Dominance and citation curves, with liking curves aligned below."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, Pick, Spec, source, spec_of, thinned
from tdscore.charts.labels import label_layer
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import INK, Palette
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.curves import CitationCurves, RateCurves
from tdscore.topics.curves.analyses.liking_curves import LikingCurves
from tdscore.topics.curves.charts.lines import (
    clock,
    drawn_rows,
    line_labels,
    panel_names,
    panel_title,
    product_colour,
    with_short_names,
)

_MOST_LABELS = 5
_FACETS_A_FIGURE = 12
_NOTABLE_CITATION = 0.1
_PANEL = Pick("product", "rates", "Click a panel to open it.", is_whole_panel=True)


class RateFacets:
    """Small multiples of attribute curves, which share their scales and one legend.

    `rates` has facet, attribute, time and the column `field`. Curves that rise above their
    facet's entry in `notable` are labelled where no other is in the way. A column `marked` is drawn
    bold. `measure` is the data set's `MEASURE`.
    """

    def __init__(
        self,
        rates: pd.DataFrame,
        field: str,
        axis: TimeAxis,
        palette: Palette,
        notable: Sequence[float],
        n_rows: int = MAX_ROWS,
        *,
        measure: str = "Dominance",
    ) -> None:
        self.field, self.axis, self.measure = field, axis.drawn, measure
        self.columns, self.width, self.height = parts.grid_size(len(notable))
        self.rates = drawn_rows(rates, axis, n_rows)
        self.top = 1.15 * max(self.rates.filter([field, "upper"]).max(axis=None), *notable)
        self.colour = parts.legend_colour("attribute", palette.attributes(rates["attribute"]))
        self.selection = parts.highlight("attribute")
        # Building each facet's layers anew would take Altair most of a second for 12 products.
        self._specs: dict[tuple[bool, bool], list[Spec]] = {}
        self.labels = pd.concat(
            self._labels(self.rates[self.rates["facet"] == number], limit)
            for number, limit in enumerate(notable)
        )[["facet", "attribute", "label", "label_x", "label_y"]]

    def _labels(self, own: pd.DataFrame, limit: float) -> pd.DataFrame:
        domain, size = ((0, self.axis.span), (0, self.top)), (self.width, self.height)
        notable = own[own[self.field] > limit]
        return line_labels(own, self.field, notable, domain, size).head(_MOST_LABELS)

    @property
    def data(self) -> dict[str, pd.DataFrame]:
        return {"rates": self.rates, "labels": self.labels}

    def facet(
        self, number: int, title: str, *, under: Sequence[Any] = (), untimed: bool = False
    ) -> Spec:
        own = {"transform": [{"filter": spec_of(parts.rows_of_facet(number))}]}
        titled = not untimed, not number % self.columns
        if titled not in self._specs:
            self._specs[titled] = [spec_of(layer) for layer in self._layers(*titled)]
        layers = [spec | own for spec in self._specs[titled]]
        *below, lines, labels = layers
        if not number:
            lines["params"] = [spec_of(self.selection.param)]
        return {
            "layer": [*below, *map(spec_of, under), lines, labels],
            "width": self.width,
            "height": self.height,
            "title": spec_of(parts.facet_title(title, self.width)),
        }

    def _layers(self, has_x_title: bool, has_y_title: bool) -> Iterator[alt.Chart]:
        x, y = parts.time_x(self.axis), parts.rate_y(self.field, self.top, f"{self.measure} rate")
        base = source("rates").encode(x=x if has_x_title else x.title(None), color=self.colour)
        if "upper" in self.rates:
            yield base.mark_area().encode(
                y="lower:Q", y2="upper:Q", opacity=parts.emphasis(self.selection, 0.16)
            )
        if "marked" in self.rates:
            yield bold_spans(base, self.selection)
        shown = self.rates.filter(["attribute", "time", self.field, "lower", "upper"])
        yield base.mark_line(strokeWidth=1.3 if "marked" in self.rates else 2).encode(
            y=y if has_y_title else y.title(None),
            opacity=parts.emphasis(self.selection),
            tooltip=parts.tips(shown),
        )
        yield label_layer("labels").encode(
            color=self.colour, opacity=parts.emphasis(self.selection)
        )


def bold_spans(base: alt.Chart, selection: alt.Parameter) -> alt.Chart:
    """Draw the column `marked`, which is missing wherever nothing is significant."""
    bold = base.mark_line(strokeWidth=4, strokeCap="round", invalid="break-paths-filter-domains")
    return bold.encode(y="marked:Q", opacity=parts.emphasis(selection))


def notable_rates(curves: RateCurves) -> list[float]:
    """Return, for each product, the rate above which a curve deserves a label."""
    if isinstance(curves, CitationCurves):
        return [_NOTABLE_CITATION] * len(curves.limits)
    return list(curves.limits["significance"])


def limit_lines(curves: RateCurves, number: int) -> list[alt.Chart]:
    """Return a product's chance line, dotted, and significance line, dashed. TCATA has neither."""
    if isinstance(curves, CitationCurves):
        return []
    limits = curves.limits.iloc[number]
    return [parts.rule("y", limits.chance, (1, 3)), parts.rule("y", limits.significance, (6, 3))]


def tl_facet(
    number: int, field: str, axis: TimeAxis, domain: list[float], width: int, *, titled: bool
) -> alt.Chart:
    """Return a low chart of the data named "liking", to stand under a facet of rates."""
    y = alt.Y(
        f"{field}:Q",
        title="Liking" if titled else None,
        scale=alt.Scale(domain=domain, zero=False),
        axis=alt.Axis(tickCount=3),
    )
    tooltip = [
        alt.Tooltip("time:Q", title="Time", format=".2f"),
        alt.Tooltip(f"{field}:Q", title="Liking", format=".2f"),
    ]
    line = parts.in_facet(source("liking"), number).mark_line(color=INK, strokeWidth=2, clip=True)
    return line.encode(x=parts.time_x(axis), y=y, tooltip=tooltip).properties(
        width=width, height=80
    )


def curve_figures(
    curves: RateCurves | None,
    liking: LikingCurves | None,
    rated: list[str],
    palette: Palette,
    titles: Mapping[str, str] | None = None,
) -> list[Figure]:
    """Draw every product of `curves`, and the liking of `rated`: below its TDS, or else apart."""
    products = [] if curves is None else list(curves.limits["product"])
    figures = []
    if curves is not None:
        for first in range(0, len(products), _FACETS_A_FIGURE):
            some = products[first : first + _FACETS_A_FIGURE]
            figure = dominance(_dominance_of(curves, some), palette, _tl_of(liking, some), titles)
            if len(products) > len(some):
                title = f"{figure.title}, {first + 1} to {first + len(some)} of {len(products)}"
                figure = replace(figure, title=title)
            figures.append(figure)
    if apart := _tl_of(liking, [name for name in rated if name not in products]):
        figures.append(tl_only(apart, palette))
    return figures


def _rows_of(frame: pd.DataFrame, products: list[str]) -> pd.DataFrame:
    return frame[frame["product"].isin(products)]


def _dominance_of(curves: RateCurves, products: list[str]) -> RateCurves:
    rates, limits = _rows_of(curves.rates, products), _rows_of(curves.limits, products)
    return replace(curves, rates=rates, limits=limits)


def _tl_of(liking: LikingCurves | None, products: list[str]) -> LikingCurves | None:
    if liking is None or (sizes := _rows_of(liking.sizes, products)).empty:
        return None
    return replace(liking, liking=_rows_of(liking.liking, products), sizes=sizes)


def dominance(
    curves: RateCurves,
    palette: Palette,
    liking: LikingCurves | None = None,
    titles: Mapping[str, str] | None = None,
) -> Figure:
    products = list(curves.limits["product"])
    rates, names = (
        parts.with_facet(curves.rates, "product", products),
        panel_names(products, titles),
    )
    caption = "Dotted line: chance. Dashed line: significance."
    if isinstance(curves, CitationCurves):
        marked = rates["smoothed"].where(rates["significant"])
        rates = rates.drop(columns=["rest_rate", "p", "significant"]).assign(marked=marked)
        caption = "Bold: unlike the other products at that moment alone, as some are by chance."
    facets = RateFacets(
        rates,
        "smoothed",
        curves.axis,
        palette,
        notable_rates(curves),
        measure=curves.MEASURE,
    )
    data, charts = facets.data, []
    rated = set() if liking is None else set(liking.sizes["product"])
    if liking is not None:
        data["liking"] = parts.with_facet(
            parts.at_midpoints(thinned(liking.liking), liking.axis), "product", products
        )
        caption += f" Liking is below ({liking.sizes['n_trials'].sum():,} trials)."
        if liking.axis.span > curves.axis.span + liking.axis.width:
            caption += (
                f" It is cut where the curves end; its table runs to {liking.axis.span:.0f} s."
            )
    for number, limits in enumerate(curves.limits.itertuples()):
        title = panel_title(names[limits.product], limits.n_trials)
        chart = facets.facet(
            number, title, under=limit_lines(curves, number), untimed=limits.product in rated
        )
        if limits.product in rated:
            domain = parts.padded(data["liking"]["smoothed"])
            below = tl_facet(
                number,
                "smoothed",
                facets.axis,
                domain,
                facets.width,
                titled=not number % facets.columns,
            )
            chart = parts.stacked(chart, below)
        charts.append(chart)
    return Figure(
        f"{curves.MEASURE} curves",
        parts.small_multiples(charts, facets.columns),
        data,
        f"n is trials, in {clock(curves.axis)}. {caption}",
        [_PANEL] if len(products) > 1 else [],
        hint=f"{parts.POINTING} Drag over a span of time for its leaders.",
        brushed="rates",
    )


def tl_only(liking: LikingCurves, palette: Palette) -> Figure:
    curves = drawn_rows(liking.liking, liking.axis)
    names = shortened(liking.sizes["product"])
    curves, selection = with_short_names(curves, names), parts.highlight("name")
    chart = (
        source("liking")
        .mark_line(strokeWidth=2)
        .encode(
            x=parts.time_x(liking.axis.drawn),
            y=alt.Y("smoothed:Q", title="Liking", scale=alt.Scale(zero=False)),
            color=product_colour(names, palette),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(curves),
        )
        .add_params(selection)
        .properties(height=scaled(300))
    )
    caption = f"n = {liking.sizes['n_trials'].sum():,} trials, in {clock(liking.axis)}."
    return Figure("Liking curves", chart, {"liking": curves}, caption, hint=parts.POINTING)
