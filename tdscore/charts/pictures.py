"""Figures as PNG and SVG, and the script that draws them in a web page."""

import atexit
import re
import threading
from functools import cache
from typing import Any

from tdscore.charts.figure import Figure
from tdscore.data import DataError

_IDLE_SECONDS, _MOST_SECONDS = 5, 60
_PICTURES_A_PROCESS = 40
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A name inside a Vega expression has its control characters spelled out.
_SPELLED_OUT = re.compile(r"(\\\\)|\\u00[01][0-9a-f]|\\[bf]")


def printable(text: object) -> str:
    """Put a space for each control character, which no SVG, slide or sheet can hold."""
    return _NOT_IN_XML.sub(" ", str(text))


class _Renderer:
    """One process draws for all visitors, in turn.

    It never gives memory back, so it ends when idle, and is replaced after a number of pictures.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: Any = None
        self._n_drawn = 0

    def __call__(self, function: str, *args: Any, **options: Any) -> Any:
        import loky
        import vl_convert

        with self._turn:
            if self._n_drawn >= _PICTURES_A_PROCESS:
                self.end()
            self._process = self._process or loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS)
            self._n_drawn += 1
            try:
                work = self._process.submit(getattr(vl_convert, function), *args, **options)
                return work.result(_MOST_SECONDS)
            except (TimeoutError, loky.BrokenProcessPool) as error:
                self.end()
                raise DataError(
                    "A chart was too large to draw. Show fewer products or attributes in it."
                ) from error

    def end(self) -> None:
        if self._process is not None:
            self._process.shutdown(kill_workers=True)
        self._process, self._n_drawn = None, 0


_render = _Renderer()
atexit.register(_render.end)
_script_turn = threading.Lock()


def _drawable(spec: Any, key: str = "") -> Any:
    if isinstance(spec, dict):
        return {name: _drawable(value, name) for name, value in spec.items()}
    if isinstance(spec, list | tuple):
        return [_drawable(value) for value in spec]
    if not isinstance(spec, str):
        return spec
    if key.endswith("Expr"):
        spec = _SPELLED_OUT.sub(lambda found: found[1] or " ", spec)
    return printable(spec)


def to_svg(figure: Figure) -> str:
    return _render("vegalite_to_svg", _drawable(figure.standalone()), allowed_base_urls=[])


def to_png(figure: Figure, scale: float = 2) -> bytes:
    return spec_to_png(figure.standalone(), scale)


def spec_to_png(spec: dict[str, Any], scale: float = 2) -> bytes:
    return _render("vegalite_to_png", _drawable(spec), scale=scale, allowed_base_urls=[])


def vega_script() -> str:
    """Return all the JavaScript that a page needs to call `vegaEmbed` offline. It is made once."""
    with _script_turn:
        return _bundle()


@cache
def _bundle() -> str:
    return _render("javascript_bundle", "window.vegaEmbed = vegaEmbed;")
