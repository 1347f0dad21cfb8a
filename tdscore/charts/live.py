"""What a figure does where it is live. A picture or a slide has none of it.

Pointing lights a line in every panel, a drag reads a span of time, and a click picks a thing.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

from tdscore.charts.figure import Figure, Pick, Spec
from tdscore.charts.parts import HIGHLIGHT
from tdscore.charts.shortening import label_expression
from tdscore.charts.theme import GREY

_POINTED, _SPAN = "pointed", "span"
_GROUPS = ("concat", "hconcat", "vconcat")
_OF_A_UNIT = ("mark", "encoding", "transform", "params")
# In pixels: how far from a line the pointer lights it, and the room of one leader of a span.
_REACH, _LEADER_WIDTH = 10, 135
_MOST_LEADERS = 4
# A click is seldom quite still, so a span of under this share of the time axis is none.
_SHORTEST_SPAN = 0.02


def made_live(figure: Figure, spec: Spec, picks: Sequence[Pick] = ()) -> Spec:
    """Return a `spec` of the figure that responds, with a selection for each of `picks`."""
    spec = _in_each_panel(spec, partial(_with_pointing, _highlighted(spec), count()))
    if figure.brushed:
        names = set(figure.data[figure.brushed]["attribute"])
        spec = _in_each_panel(spec, partial(_with_span, figure.brushed, label_expression(names)))
    for pick in picks:
        is_named = {*pick.columns.values()} <= {*figure.data.get("labels", ())}
        spec = _in_each_panel(spec, partial(_with_pick, pick, is_named))
    return spec


def _in_each_panel(spec: Spec, change: Callable[[Spec, list[Spec]], list[Spec]]) -> Spec:
    """Replace each panel's layers by what `change` makes of the panel and them."""
    for group in spec.keys() & _GROUPS:
        handed_down = _part(spec, "data")
        return spec | {group: [_in_each_panel(handed_down | one, change) for one in spec[group]]}
    layers = [_part(spec, "data") | one for one in spec.get("layer", [_part(spec, *_OF_A_UNIT)])]
    if (changed := change(spec, layers)) == layers:
        return spec
    moved = () if "layer" in spec else _OF_A_UNIT
    return {key: spec[key] for key in spec if key not in moved} | {"layer": changed}


def _part(spec: Spec, *keys: str) -> Spec:
    return {key: spec[key] for key in keys if key in spec}


def _mark(layer: Spec) -> Spec:
    return layer["mark"] if isinstance(layer["mark"], dict) else {"type": layer["mark"]}


def _draws(layer: Spec, data: str) -> bool:
    return layer.get("data", {}).get("name") == data


def _with_param(layer: Spec, name: str, select: Spec) -> Spec:
    return layer | {"params": [*layer.get("params", ()), {"name": name, "select": select}]}


def _highlighted(spec: Spec) -> list[str]:
    """Return the fields by which the legend lights marks, if it does."""
    own = [one["select"]["fields"] for one in spec.get("params", ()) if one["name"] == HIGHLIGHT]
    inner = (_highlighted(part) for group in (*_GROUPS, "layer") for part in spec.get(group, ()))
    return next(filter(None, (*own, *inner)), [])


def _is_lit(layer: Spec) -> bool:
    condition = layer.get("encoding", {}).get("opacity", {}).get("condition")
    return isinstance(condition, dict) and condition.get("param") == HIGHLIGHT


def _lit_by_pointing(layer: Spec) -> Spec:
    """Light what is pointed at or, while nothing is, what the legend has chosen."""
    opacity = layer["encoding"]["opacity"]
    full = opacity["condition"]["value"]
    conditions = [
        {"param": _POINTED, "empty": False, "value": full if full < 0.2 else 1},
        {"test": {"and": [{"param": _POINTED}, {"param": HIGHLIGHT}]}, "value": full},
    ]
    lit = opacity | {"condition": conditions}
    return layer | {"encoding": layer["encoding"] | {"opacity": lit}}


def _with_pointing(
    fields: list[str], numbers: Iterator[int], _: Spec, layers: list[Spec]
) -> list[Spec]:
    """Cover a panel's lines with wide, unseen ones that take the pointer."""
    shown = [one for one in layers if _is_lit(one) and "tooltip" in one["encoding"]]
    lit = [_lit_by_pointing(one) if _is_lit(one) else one for one in layers]
    if not shown:
        return lit
    first, name = shown[0], f"reach{next(numbers)}"
    unseen = {"opacity": 0, "aria": False, "strokeWidth": _REACH}
    encoding = {key: own for key, own in first["encoding"].items() if key != "opacity"}
    reach = _part(first, "data", "transform") | {"name": name, "encoding": encoding}
    reach["mark"] = _part(_mark(first), "type", "clip") | unseen
    events = {"on": f"@{name}_marks:pointerover", "clear": f"@{name}_marks:pointerout"}
    select = {"type": "point", "fields": fields, "toggle": False, **events}
    return [*lit, _with_param(reach, _POINTED, select)]


def _has_span(lines: Spec) -> str:
    shortest = _SHORTEST_SPAN * lines["encoding"]["x"]["scale"]["domain"][1]
    return f"isArray({_SPAN}.time) && abs(span({_SPAN}.time)) > {shortest}"


def _with_span(data: str, short_name: str, panel: Spec, layers: list[Spec]) -> list[Spec]:
    """Shade the span that is dragged over any panel, and write what leads in it on each."""
    lines = layers[-1]
    if not _draws(lines, data):
        return layers
    has_span, rate = _has_span(lines), lines["encoding"]["y"]["field"]
    inside = [*lines["transform"], {"filter": has_span}, {"filter": {"param": _SPAN}}]
    ends = [{"op": end, "field": "time", "as": end} for end in ("min", "max")]
    shade = {
        "data": lines["data"],
        "transform": [*inside, {"aggregate": ends, "groupby": ["facet"]}],
        "mark": {"type": "rect", "color": GREY, "opacity": 0.2, "aria": False},
        "encoding": {"x": {"field": "min", "type": "quantitative"}, "x2": {"field": "max"}},
    }
    ranked = [
        {"aggregate": [{"op": "mean", "field": rate, "as": "rate"}], "groupby": ["attribute"]},
        {
            "window": [{"op": "row_number", "as": "rank"}],
            "sort": [{"field": "rate", "order": "descending"}],
        },
        {"filter": f"datum.rank <= {min(max(panel['width'] // _LEADER_WIDTH, 1), _MOST_LEADERS)}"},
        {"filter": "datum.rate >= 0.005"},
        {"calculate": "datum.attribute", "as": "label"},
        {"calculate": f"format(datum.rate, '.0%') + ' ' + ({short_name})", "as": "leader"},
    ]
    place = {"x": {"expr": f"4 + {_LEADER_WIDTH} * (datum.rank - 1)"}, "y": 7, "align": "left"}
    leaders = {
        "data": lines["data"],
        "transform": [*inside, *ranked],
        "mark": {"type": "text", "fontWeight": 700, "fontSize": 12, "limit": _LEADER_WIDTH - 6}
        | place,
        "encoding": {"text": {"field": "leader"}, "color": lines["encoding"]["color"]},
    }
    # The lines' own labels give way to the leaders.
    quiet = [
        one | {"transform": [*one["transform"], {"filter": f"!({has_span})"}]}
        if _draws(one, "labels")
        else one
        for one in layers[:-1]
    ]
    unseen = {"fillOpacity": 0, "strokeOpacity": 0}
    select = {"type": "interval", "encodings": ["x"], "zoom": False, "translate": False}
    return [shade, *quiet, leaders, _with_param(lines, _SPAN, select | {"mark": unseen})]


def _with_pick(pick: Pick, is_named: bool, _: Spec, layers: list[Spec]) -> list[Spec]:
    """Have a click on the marks of the pick's data, or on their names, select their thing."""
    own = [position for position, one in enumerate(layers) if _draws(one, pick.data)]
    if not own:
        return layers
    fields = list(pick.columns.values())
    select = {"type": "point", "fields": fields, "toggle": False}
    if pick.is_whole_panel:
        return [_with_param(_ground(layers[-1], fields), pick.thing, select), *layers]
    layers = [
        one | {"mark": _mark(one) | {"cursor": "pointer"}} if position in own else one
        for position, one in enumerate(layers)
    ]
    if is_named:
        layers = [_clickable(one, fields[0]) if _draws(one, "labels") else one for one in layers]
    # Not the first, whose own selections Vega-Lite drops if the legend's is placed on it.
    layers[own[-1]] = _with_param(layers[own[-1]], pick.thing, select)
    return layers


def _clickable(labels: Spec, field: str) -> Spec:
    """Vega-Lite lets a mark take the pointer only if it has a tooltip, even an empty one."""
    cursor = {"expr": f"isValid(datum.{field}) ? 'pointer' : null"}
    return labels | {"mark": _mark(labels) | {"cursor": cursor, "tooltip": {"expr": "null"}}}


def _ground(lines: Spec, fields: list[str]) -> Spec:
    """Return an unseen mark behind a whole panel. It leaves during a drag, which is no click."""
    one_row = {"aggregate": [{"op": "count", "as": "n"}], "groupby": fields}
    return {
        "data": lines["data"],
        "transform": [*lines["transform"], one_row, {"filter": f"!({_has_span(lines)})"}],
        "mark": {"type": "rect", "opacity": 0, "cursor": "pointer", "tooltip": None},
        "encoding": {"description": {"field": fields[0]}},
    }
