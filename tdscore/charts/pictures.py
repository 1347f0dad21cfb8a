"""Figures as PNG and SVG, and the script that draws them in a web page."""

import io
import json
import re
import threading
from functools import cache
from typing import Any

from tdscore.charts.figure import Figure
from tdscore.charts.renderer import RENDERER

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A name inside a Vega expression, or inside a table's JSON, has its control characters spelled out.
_SPELLED_OUT = re.compile(r"(\\\\)|\\u00[01][0-9a-f]|\\[bf]")
_script_turn = threading.Lock()


def printable(text: object) -> str:
    """Put a space for each control character, which no SVG, slide or sheet can hold."""
    return _NOT_IN_XML.sub(" ", str(text))


def _drawable(spec: Any, key: str = "") -> Any:
    if isinstance(spec, dict):
        is_data = key == "datasets"
        return {name: _drawable(value, key if is_data else name) for name, value in spec.items()}
    if isinstance(spec, list | tuple):
        return [_drawable(value) for value in spec]
    if not isinstance(spec, str):
        return spec
    if key.endswith("Expr") or key == "datasets":
        spec = _SPELLED_OUT.sub(lambda found: found[1] or " ", spec)
    return printable(spec)


def _without_tooltips(spec: Any) -> Any:
    if isinstance(spec, dict):
        return {name: _without_tooltips(value) for name, value in spec.items() if name != "tooltip"}
    return [_without_tooltips(value) for value in spec] if isinstance(spec, list) else spec


def _draw(function: str, spec: dict[str, Any], **options: Any) -> Any:
    return RENDERER(function, json.dumps(_drawable(spec)), allowed_base_urls=[], **options)


def to_svg(figure: Figure) -> str:
    return _draw("vegalite_to_svg", figure.standalone(data_as_text=True))


def to_png(figure: Figure, scale: float = 2) -> bytes:
    return spec_to_png(figure.standalone(data_as_text=True), scale)


def spec_to_png(spec: dict[str, Any], scale: float = 2) -> bytes:
    """Draw a spec as a PNG, and pack it again without loss to under half the size."""
    from PIL import Image

    # Vega would word a tooltip and a description for every row, which no pixel shows.
    bare = _without_tooltips(spec) | {"config": spec.get("config", {}) | {"aria": False}}
    # In two steps, so that a renderer which Vega has filled is replaced before the pixels.
    svg = _draw("vegalite_to_svg", bare)
    drawn, packed = io.BytesIO(RENDERER("svg_to_png", svg, scale=scale)), io.BytesIO()
    Image.open(drawn).convert("RGB").save(packed, "png", compress_level=4)
    return packed.getvalue()


def vega_script() -> str:
    """Return all the JavaScript that a page needs to call `vegaEmbed` offline. It is made once."""
    with _script_turn:
        return _bundle()


@cache
def _bundle() -> str:
    return RENDERER("javascript_bundle", "window.vegaEmbed = vegaEmbed;")
