"""The consumer maps of QR-PREFMAP."""

from dataclasses import dataclass, replace
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, Pick, source, thinned
from tdscore.charts.sizes import map_size
from tdscore.charts.theme import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    TEAL,
    scale_of,
)
from tdscore.data import in_order
from tdscore.topics.prefmap.analyses.filtered import ShownConsumers
from tdscore.topics.prefmap.analyses.patterns import CONCORDANCES, ON_AN_AXIS, PATTERNS, QUADRANTS

_STYLES = {
    "concordance": (CONCORDANCES, [BLUE, ORANGE, GREY], ["triangle", "circle", "square"]),
    "pattern": (
        PATTERNS,
        [TEAL, PURPLE, GREY, GREY],
        ["triangle", "triangle-down", "circle", "cross"],
    ),
    "quadrant": (
        QUADRANTS,
        [BLUE, ORANGE, TEAL, PURPLE, GREY],
        ["circle", "triangle", "square", "diamond", "cross"],
    ),
}
CONSUMER = Pick("consumer", "consumers", "Click a consumer for their detail.")
_MOST_POINTS = 3000
_MOST_GROUPS = 8
_QUADRANT_KEY = "Q1 to Q4 run anticlockwise from the upper right."


@dataclass(frozen=True, eq=False)
class ConsumerMaps:
    """Draws the consumers that pass the filter, on one scale.

    `groups` colours them by a descriptor, and `chosen` is ringed.
    """

    shown: ShownConsumers
    chosen: str = ""
    groups: pd.Series | None = None

    @property
    def _size(self) -> str:
        shown, total = len(self._drawn), len(self.shown.result.consumers)
        return (
            f"n = {total:,} consumers"
            if shown == total
            else f"{shown:,} of n = {total:,} consumers"
        )

    @property
    def _drawn(self) -> pd.DataFrame:
        shown = thinned(self.shown.consumers, _MOST_POINTS, along=None)
        return (
            shown
            if self.groups is None
            else shown.assign(
                group=shown["consumer"].map(_grouped(self.groups)).fillna("(not given)")
            )
        )

    def _plane(self, *prefixes: str) -> parts.Plane:
        slopes = self._drawn[[f"{prefix}{axis}" for prefix in prefixes for axis in ("pc1", "pc2")]]
        return parts.Plane.square(slopes, ["Slope on PC1", "Slope on PC2"], margin=1.1)

    def _style(self, by: str, *, shapes: bool = True) -> dict[str, Any]:
        shown = self._drawn
        present = [style for style in zip(*_STYLES[by], strict=True) if style[0] in set(shown[by])]
        names = [name for name, _, _ in present]
        colours = [colour for _, colour, _ in present]
        symbols = [symbol for _, _, symbol in present]
        colour = alt.Color(f"{by}:N", scale=scale_of(names, colours), title=None)
        if self.groups is not None:
            colour = parts.legend_colour("group", scale_of(in_order(shown["group"]), COLOURS), 4)
        shape = alt.Shape(
            f"{by}:N",
            scale=scale_of(names, symbols),
            title=None,
            legend=alt.Legend(
                orient="top" if self.groups is None else "bottom",
                symbolFillColor=GREY if self.groups is not None else alt.Undefined,
            ),
        )
        return {"color": colour, "shape": shape} if shapes else {"color": colour}

    def _figure(
        self,
        title: str,
        place: dict[str, Any],
        frame: Any,
        by: str,
        caption: str,
        sized_by: str = "",
    ) -> Figure:
        shown = self._drawn
        dot = 60 if len(shown) < 400 else 18
        size: Any = alt.value(dot)
        if sized_by:
            shown = shown.assign(size=shown[sized_by].abs().fillna(0))
            size = alt.Size("size:Q", scale=alt.Scale(range=[dot / 3, dot * 4]), legend=None)
        dots = (
            source("consumers")
            .mark_point(filled=True, opacity=0.75)
            .encode(
                **place,
                **self._style(by),
                size=size,
                tooltip=parts.tips(
                    shown,
                    "consumer",
                    "concordance",
                    "pattern",
                    "arrow_length",
                    "delta",
                    "largest_se",
                ),
            )
        )
        ring = (
            source("chosen")
            .mark_point(size=420, color=INK, strokeWidth=1.5, fill=None)
            .encode(**place)
        )
        data = {
            "consumers": shown,
            "chosen": self.shown.consumers[self.shown.consumers["consumer"] == self.chosen],
        }
        if not data["chosen"].empty:
            caption += f" The ring marks the chosen consumer, {self.chosen}."
        return Figure(
            title,
            frame(dots, ring),
            data,
            f"{self._size}. {caption}",
            [CONSUMER],
            compact=True,
        )

    def concordance(self) -> Figure:
        plane = self._plane("")
        caption = (
            f"{self.shown.share_caption('discordant')}: their low and their high ratings point "
            "different ways. Larger marks differ more."
        )
        return self._figure(
            "Concordant and discordant consumers",
            plane.at(),
            plane.draw,
            "concordance",
            caption,
            "arrow_length",
        )

    def directions(self) -> Figure:
        plane = self._plane("")
        caption = (
            f"{self.shown.share_caption('diverging')}; {self.shown.share_caption('converging')}. "
            "Their ratings spread out, or close up, towards the products that they like. Larger "
            "marks do so more."
        )
        return self._figure(
            "Direction of preference", plane.at(), plane.draw, "pattern", caption, "delta"
        )

    def least_squares(self) -> Figure:
        plane = self._plane("")
        return self._figure(
            "Least-squares consumer map",
            plane.at(),
            plane.draw,
            "quadrant",
            "Each likes the products that lie in their direction on the sensory map. The quadrants "
            f"{_QUADRANT_KEY}",
        )

    def at_quantile(self, quantile: float) -> tuple[Figure, Figure]:
        """Return the map at a quantile, and the map of its standard errors."""
        everyone = self.shown.coefficients
        fits = everyone[everyone["quantile"] == quantile].set_index("consumer")[
            ["pc1", "pc2", "pc1_se", "pc2_se"]
        ]
        joined = self.shown.consumers.join(fits.add_prefix("q_"), on="consumer")
        maps = replace(self, shown=replace(self.shown, consumers=joined))
        plane = parts.Plane.square(
            everyone[["pc1", "pc2"]], ["Slope on PC1", "Slope on PC2"], margin=1.1
        )
        scale = alt.Scale(
            domain=[
                0,
                1.1 * float(np.nan_to_num(everyone[["pc1_se", "pc2_se"]].max(axis=None))) or 1,
            ],
            nice=False,
        )
        errors = {
            "x": alt.X("q_pc1_se:Q", title="SE of the slope on PC1", scale=scale),
            "y": alt.Y("q_pc2_se:Q", title="SE of the slope on PC2", scale=scale),
        }
        marked = f"Marked by their quadrant on the least-squares map, where {_QUADRANT_KEY}"
        return (
            maps._figure(
                f"Map at quantile {quantile:g}",
                plane.at("q_pc1", "q_pc2"),
                plane.draw,
                "quadrant",
                marked,
            ),
            maps._figure(
                f"Bootstrap errors at quantile {quantile:g}",
                errors,
                lambda *layers: alt.layer(*layers, width=map_size(), height=map_size()),
                "quadrant",
                marked,
            ),
        )

    def arrows(self) -> Figure:
        plane = self._plane("lower_", "upper_")
        shown = parts.with_angle(
            self._drawn, ["lower_pc1", "lower_pc2"], ["upper_pc1", "upper_pc2"]
        )
        shown = shown.assign(is_chosen=shown["consumer"] == self.chosen)
        styled = {
            **self._style("concordance", shapes=False),
            "opacity": alt.when("datum.is_chosen").then(alt.value(1)).otherwise(alt.value(0.55)),
            "tooltip": parts.tips(shown, "consumer", "concordance", "arrow_length"),
        }
        width = alt.when("datum.is_chosen").then(alt.value(3.5)).otherwise(alt.value(1))
        chart = plane.draw(
            source("consumers")
            .mark_rule()
            .encode(
                **plane.at("lower_pc1", "lower_pc2"),
                x2="upper_pc1:Q",
                y2="upper_pc2:Q",
                strokeWidth=width,
                **styled,
            ),
            parts.arrowheads("consumers").encode(**plane.at("upper_pc1", "upper_pc2"), **styled),
        )
        lower, upper = self.shown.result.pair
        caption = (
            f"{self._size}. Each arrow runs from quantile {lower:g} to {upper:g}; one that "
            "crosses an axis is discordant."
        )
        return Figure(
            "Arrows between the quantiles",
            chart,
            {"consumers": shown},
            caption,
            [CONSUMER],
            compact=True,
        )

    def arrow_lengths(self) -> Figure:
        lengths = self.shown.consumers[["concordance", "arrow_length"]]
        lengths = lengths[lengths.groupby("concordance")["arrow_length"].transform("nunique") > 1]
        lengths = lengths[lengths["concordance"] != ON_AN_AXIS]
        names, colours, _ = _STYLES["concordance"]
        names, colours = names[:2], colours[:2]  # Without those on an axis.
        chart = (
            source("lengths")
            .transform_density(
                "arrow_length",
                groupby=["concordance"],
                extent=[0, 1.2 * float(np.nan_to_num(lengths["arrow_length"].max())) or 1],
                steps=100,
            )
            .mark_area(opacity=0.45, line=True)
            .encode(
                x=alt.X("value:Q", title="Arrow length"),
                y=alt.Y("density:Q", title="Density", stack=None),
                color=alt.Color("concordance:N", scale=scale_of(names, colours), title=None),
            )
            .properties(width=map_size(), height=map_size())
        )
        return Figure(
            "Arrow lengths",
            chart,
            {"lengths": lengths},
            f"{len(lengths):,} of n = {len(self.shown.result.consumers):,} consumers, none on an "
            "axis. Short arrows mean even variability over the map.",
            compact=True,
        )


def _grouped(values: pd.Series) -> pd.Series:
    """Keep a few values as they are. Cut many numbers into quarters, and pool rare words."""
    if values.nunique() <= _MOST_GROUPS:
        return values
    numbers = pd.to_numeric(values.str.replace(",", "."), errors="coerce")
    if numbers.notna().all():
        quarters = numbers.groupby(pd.qcut(numbers, 4, duplicates="drop"))
        return quarters.transform("min").map("{:g}".format) + quarters.transform("max").map(
            "–{:g}".format
        )
    return values.where(values.isin(values.value_counts().index[: _MOST_GROUPS - 1]), "(other)")
