"""Read a figure as plain bars or lines, where that loses nothing. Any other stays a picture."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import pandas as pd

from tdscore.charts.figure import Figure, Spec
from tdscore.charts.parts import padded
from tdscore.charts.theme import BLUE, GREY

_MOST_PANELS, _MOST_CATEGORIES, _MOST_SERIES = 6, 34, 14
_LONGEST_LABEL = 40
_UNDERSTOOD = {"x", "y", "color", "tooltip", "opacity", "order"}


class _NotPlain(Exception):
    """The figure has something that a native chart would not show."""


@dataclass(frozen=True, eq=False)
class Series:
    """`values` are by category or x. Without a name it has no legend. `dash` is a length."""

    name: str
    colour: str
    values: pd.Series
    dash: float = 0


@dataclass(frozen=True)
class Axis:
    title: str = ""
    domain: tuple[float, ...] = ()
    is_percent: bool = False


@dataclass(eq=False)
class Plot:
    """`kind` is "bar", "column", "line" over categories, or "curve" over numbers.

    `intervals` has a lower and an upper column, and like `labels` is by category.
    """

    kind: str
    title: str
    along: Axis
    value: Axis
    categories: list[str]
    series: list[Series]
    intervals: pd.DataFrame | None = None
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Layer:
    mark: dict[str, Any]
    encoding: dict[str, Any]
    rows: pd.DataFrame

    def column(self, channel: str) -> pd.Series:
        name = self.encoding.get(channel, {}).get("field")
        _expect(name in self.rows)
        return self.rows[name]


def plots_of(figure: Figure) -> list[Plot]:
    """Return a plot for each of the figure's panels, or none if it must be a picture."""
    spec = figure.spec()
    panels = spec.get("concat", [spec])
    try:
        _expect(len(panels) <= _MOST_PANELS)
        return [_plot(panel, _layers(panel, figure, spec.get("data", {}))) for panel in panels]
    except _NotPlain:
        return []


def _expect(condition: object) -> None:
    if not condition:
        raise _NotPlain


def _layers(spec: Spec, figure: Figure, data: dict[str, Any]) -> list[_Layer]:
    data = spec.get("data", data)
    if "layer" in spec:
        _expect(not spec.keys() & {"transform", "encoding", "resolve"})
        return [layer for own in spec["layer"] for layer in _layers(own, figure, data)]
    _expect("mark" in spec)
    rows = figure.data.get(data.get("name", ""), pd.DataFrame())
    for transform in spec.get("transform", ()):
        test = transform.get("filter")
        _expect(isinstance(test, dict) and test.keys() == {"field", "equal"})
        rows = rows[rows[test["field"]] == test["equal"]]
    mark = spec["mark"] if isinstance(spec["mark"], dict) else {"type": spec["mark"]}
    return [_Layer(mark, spec.get("encoding", {}), rows)]


def _plot(spec: Spec, layers: list[_Layer]) -> Plot:
    drawn = [layer for layer in layers if layer.mark["type"] in ("bar", "line")]
    _expect(len(drawn) == 1)
    [main] = drawn
    _expect({"x", "y"} <= main.encoding.keys() <= _UNDERSTOOD)
    _expect("field" not in main.encoding.get("opacity", {}))
    is_number = {channel: main.encoding[channel].get("type") == "quantitative" for channel in "xy"}
    along, value = ("x", "y") if is_number["y"] else ("y", "x")
    _expect(is_number[value] and main.column(value).dtype.kind in "fiu")
    _expect(main.column(value).abs().max() < inf)
    if main.mark["type"] == "bar":
        _expect(not is_number[along])
        kind = "bar" if along == "y" else "column"
    else:
        _expect(along == "x" and "order" not in main.encoding and "interpolate" not in main.mark)
        kind = "curve" if is_number[along] else "line"
    title = spec.get("title", "")
    plot = Plot(
        kind,
        title.get("text", "") if isinstance(title, dict) else title,
        _axis(main.encoding[along]),
        _axis(main.encoding[value]),
        [] if kind == "curve" else _categories(main, along),
        _series(main, along, value),
    )
    _expect(isinstance(plot.title, str))
    for layer in layers:
        if layer is not main:
            _add_layer(plot, layer, main, along, value)
    if not plot.value.domain:
        plot.value = replace(plot.value, domain=_domain(plot, main.encoding[value]))
    return plot


def _domain(plot: Plot, channel: dict[str, Any]) -> tuple[float, ...]:
    """Return an axis' range. PowerPoint's own would cut intervals off, and start at zero."""
    values = pd.concat([series.values for series in plot.series])
    if plot.intervals is not None:
        values = pd.concat([values, plot.intervals["lower"], plot.intervals["upper"]])
        _expect(values.dropna().abs().lt(inf).all())
        return min(values.min(), 0), max(values.max(), 0) + 0.03 * (values.max() - values.min())
    if (channel.get("scale") or {}).get("zero") is False:
        return tuple(padded(values))
    return ()


def _axis(channel: dict[str, Any]) -> Axis:
    _expect(not channel.keys() & {"aggregate", "bin"} and channel.get("stack") in (None, "zero"))
    scale, axis = channel.get("scale") or {}, channel.get("axis") or {}
    _expect("type" not in scale and "reverse" not in scale)
    if channel.get("type") != "quantitative":
        return Axis(channel.get("title") or "")
    _expect("labelExpr" not in axis and not isinstance(scale.get("domain"), dict))
    domain = tuple(scale.get("domain", ()))
    return Axis(channel.get("title") or "", domain, axis.get("format", "").endswith("%"))


def _categories(layer: _Layer, along: str) -> list[str]:
    channel = layer.encoding[along]
    listed = (channel.get("scale") or {}).get("domain", channel.get("sort", "unsorted"))
    if listed == "unsorted":
        listed = sorted(layer.column(along).unique())
    elif listed is None:
        listed = list(layer.column(along).unique())
    _expect(isinstance(listed, list) and len(listed) <= _MOST_CATEGORIES)
    names = [str(name) for name in listed]
    _expect(max(map(len, names)) <= _LONGEST_LABEL)
    _expect(set(layer.column(along).astype(str)) <= set(names))
    return names


def _series(layer: _Layer, along: str, value: str) -> list[Series]:
    places = layer.column(along)
    if layer.encoding[along].get("type") != "quantitative":
        places = places.astype(str)
    values = pd.Series(layer.column(value).to_numpy(float), places.to_numpy())
    colour = layer.encoding.get("color", {})
    _expect("condition" not in colour)
    if "field" not in colour:
        found = [Series("", _colour(colour.get("value", layer.mark.get("color", BLUE))), values)]
    else:
        scale = colour.get("scale") or {}
        _expect(colour.get("type") != "quantitative" and {"domain", "range"} <= scale.keys())
        is_named = colour.get("legend", True) is not None
        _expect(is_named or layer.mark["type"] == "bar")
        groups = layer.column("color").to_numpy()
        found = [
            Series(str(name) if is_named else "", _colour(own), values[groups == name])
            for name, own in zip(scale["domain"], scale["range"], strict=False)
            if (groups == name).any()
        ]
        _expect(sum(len(series.values) for series in found) == len(values))
    _expect(len(found) <= _MOST_SERIES and all(s.values.index.is_unique for s in found))
    return found


def _colour(colour: str) -> str:
    return colour if colour.startswith("#") and len(colour) == len(GREY) else GREY


def _add_layer(plot: Plot, layer: _Layer, main: _Layer, along: str, value: str) -> None:
    """Add a reference line, intervals or labels to the plot of the `main` layer."""
    kind, encoding = layer.mark["type"], layer.encoding
    level = encoding.get(value, {}).get("datum")
    has_bars = plot.kind in ("bar", "column")
    if kind == "rule" and level is not None and plot.kind == "curve":
        ends = main.column(along).agg(["min", "max"]).to_numpy()
        line = pd.Series(float(level), plot.along.domain or ends)
        _expect(line.index.is_unique)
        dashes = layer.mark.get("strokeDash") or [0]
        plot.series.append(Series("", GREY, line, dashes[0]))
    elif kind == "rule" and level == 0 and has_bars:
        return
    elif kind == "text" and plot.kind == "curve":
        # Labels on the lines say what the legend says.
        _expect("field" in encoding.get("color", {}))
        _expect(encoding["color"] == main.encoding.get("color"))
    else:
        _expect(has_bars and main.column(along).is_unique and layer.column(along).is_unique)
        places = layer.column(along).astype(str).to_numpy()
        if kind == "rule" and plot.intervals is None:
            limits = {"lower": layer.column(value), "upper": layer.column(f"{value}2")}
            plot.intervals = pd.DataFrame(limits).set_axis(places)
        else:
            _expect(kind == "text" and not plot.labels and encoding["text"]["type"] == "nominal")
            plot.labels = dict(zip(places, layer.column("text").fillna("").map(str), strict=True))
            _expect(max(map(len, plot.labels.values()), default=0) <= 8)
