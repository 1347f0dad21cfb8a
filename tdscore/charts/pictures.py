"""Figures as PNG and SVG, and the script that draws them in a web page."""

from functools import cache
from typing import Any

from tdscore.charts.figure import Figure

_IDLE_SECONDS = 5


def _convert(function: str, *args: Any, **options: Any) -> Any:
    """The renderer never gives memory back, so it gets a process that ends when it is idle."""
    import loky
    import vl_convert

    renderer = loky.get_reusable_executor(max_workers=1, timeout=_IDLE_SECONDS)
    return renderer.submit(getattr(vl_convert, function), *args, **options).result()


def to_svg(figure: Figure) -> str:
    return _convert("vegalite_to_svg", figure.standalone(), allowed_base_urls=[])


def to_png(figure: Figure, scale: float = 2) -> bytes:
    return _convert("vegalite_to_png", figure.standalone(), scale=scale, allowed_base_urls=[])


@cache
def vega_script() -> str:
    """Return all the JavaScript that a page needs to call `vegaEmbed` offline."""
    return _convert("javascript_bundle", "window.vegaEmbed = vegaEmbed;")
