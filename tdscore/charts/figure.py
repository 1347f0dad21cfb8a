"""A chart with its data kept beside it."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import altair as alt
import pandas as pd

from tdscore.charts.shortening import with_short_labels
from tdscore.charts.sizes import full_width
from tdscore.charts.theme import CONFIG

MAX_ROWS = 25_000
Spec = dict[str, Any]
# In pixels: a legend's letter, its symbol with the gaps, its widest entry, and the axis beside it.
_KEY_LETTER, _KEY_SYMBOL, _WIDEST_KEY = 6.5, 30, 200
_KEY_FONT, _ROW_NAMES_WIDTH = 12, 100


@dataclass(frozen=True)
class Pick:
    """A click on a mark of the frame `data` picks a `thing`, such as a product.

    `hint` invites the click. The thing is in the column of its name, or else `fields` gives the
    column of each setting that it stands for. With `is_whole_panel`, a click beside a mark counts.
    """

    thing: str
    data: str
    hint: str
    fields: Mapping[str, str] | None = None
    is_whole_panel: bool = False

    @property
    def columns(self) -> Mapping[str, str]:
        return self.fields or {self.thing: self.thing}


@dataclass(frozen=True, eq=False)
class Figure:
    """`chart`, in Altair or as a spec, refers by name to the frames of `data`, of fixed columns.

    Building on names keeps Altair's global data transformer, which threads race on, out of it.
    `caption` states n and how to read the figure, and `hint` what to do with it where it is live.
    A drag over the curves of the frame `brushed` reads a span of time. A `compact` figure fills
    half of the `width` that it was drawn for.
    """

    title: str
    chart: Any
    data: dict[str, pd.DataFrame]
    caption: str
    picks: Sequence[Pick] = ()
    compact: bool = False
    hint: str = ""
    brushed: str = ""
    has_heading: bool = False
    width: int = field(default_factory=full_width)

    def titled(self) -> "Figure":
        """Return the figure with its title and caption drawn in it, to be read without its page."""
        return replace(self, has_heading=True)

    def spec(self) -> dict[str, Any]:
        """Return the Vega-Lite spec without data. It has no width if it can take any."""
        spec = with_short_labels(spec_of(self.chart), self.data.values())
        room = self.width // 2 if self.compact else self.width
        spec = with_keys_within(spec, room - (_ROW_NAMES_WIDTH if has_rows(spec) else 0))
        spec |= {"$schema": alt.SCHEMA_URL, "config": CONFIG}
        if not can_stretch(spec):
            spec["autosize"] = {"type": "pad"}
        elif isinstance(spec.get("height"), int):
            spec["autosize"] = {"type": "fit-x", "contains": "padding"}
        return spec

    def standalone(self, *, data_as_text: bool = False) -> dict[str, Any]:
        """Return the spec with its data and a size, for a file.

        Vega also takes a table as JSON text, which is not copied row by row on its way there.
        """
        spec = self.spec()
        if can_stretch(spec):
            spec["width"] = self.width // 2 if self.compact else self.width
        datasets = {
            name: frame.to_json(orient="records", force_ascii=False)
            for name, frame in self.data.items()
        }
        if not data_as_text:
            datasets = {name: json.loads(rows) for name, rows in datasets.items()}
        if self.has_heading:
            spec = self._under_heading(spec)
        return spec | {"datasets": datasets, "background": "white", "padding": 8}

    def _under_heading(self, spec: Spec) -> Spec:
        line = 70 if self.compact else 130
        heading = {
            "text": textwrap.wrap(self.title, line * 3 // 4),
            "subtitle": textwrap.wrap(self.caption, line),
            "fontSize": 15,
            "frame": "bounds",
            "offset": 12,
        }
        if "title" not in spec:
            return spec | {"title": heading}
        outer = {name: spec.pop(name) for name in ("$schema", "config")}
        spec.pop("autosize", None)
        return outer | {"title": heading, "vconcat": [spec]}


def spec_of(chart: Any) -> Spec:
    """Return the Vega-Lite of an Altair object, or a spec as it is."""
    if isinstance(chart, dict):
        return chart
    return chart.to_dict(validate=False, context={"top_level": False})


def with_keys_within(spec: Spec, width: float) -> Spec:
    """Wrap each legend to the width, since what sticks out of a stretched chart is cut off."""
    spec = dict(spec)
    for group in spec.keys() & {"layer", "concat"}:
        spec[group] = [with_keys_within(part, width) for part in spec[group]]
    colour = spec.get("encoding", {}).get("color", {})
    legend = colour.get("legend") or {}
    if "columns" in legend and (names := (colour.get("scale") or {}).get("domain")):
        size = legend.get("labelFontSize", _KEY_FONT) / _KEY_FONT
        widths = [size * min(len(str(n)) * _KEY_LETTER + _KEY_SYMBOL, _WIDEST_KEY) for n in names]
        columns = min(legend["columns"], len(widths))
        while columns > 1 and sum(max(widths[n::columns]) for n in range(columns)) > width:
            columns -= 1
        colour = colour | {"legend": legend | {"columns": columns}}
        spec["encoding"] = spec["encoding"] | {"color": colour}
    return spec


def has_rows(spec: Spec) -> bool:
    own = spec.get("encoding", {}).get("y", {}).get("type") == "nominal"
    return own or any(map(has_rows, spec.get("layer", ())))


def in_rows(figures: Sequence[Figure]) -> list[list[Figure]]:
    """Lay figures out in order, with compact ones two to a row."""
    rows: list[list[Figure]] = []
    for figure in figures:
        if figure.compact and rows and [other.compact for other in rows[-1]] == [True]:
            rows[-1].append(figure)
        else:
            rows.append([figure])
    return rows


def can_stretch(spec: dict[str, Any]) -> bool:
    return "width" not in spec and not spec.keys() & {"concat", "hconcat", "vconcat", "facet"}


def source(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def thinned(frame: pd.DataFrame, most: int = MAX_ROWS, along: str | None = "time") -> pd.DataFrame:
    """Keep about 100 points a line and at most `most` rows, dropping `along` values evenly."""
    position = frame[along].rank(method="dense") - 1 if along else pd.RangeIndex(len(frame))
    every = max(-(-len(frame) // most), frame[along].nunique() // 100 if along else 1, 1)
    return frame if every == 1 else frame[position % every == 0]
