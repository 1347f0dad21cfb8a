"""Put a figure on a slide, natively where it can be and otherwise as a picture."""

import io
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from math import ceil
from typing import Any

from pptx.parts.image import Image

from tdscore.charts.figure import Figure, Spec, can_stretch, has_rows, with_keys_within
from tdscore.charts.pictures import printable, spec_to_png
from tdscore.report.slides.native import add_plots
from tdscore.report.slides.plots import Plot, plots_of
from tdscore.report.slides.shapes import Box, Words, add_text, height_of

_CAPTION_SIZE = 11
_PIXELS_A_POINT = 0.9
_AXES_HEIGHT = 80
_AXIS_WIDTH, _ROW_NAMES_WIDTH = 70, 160
# What axes and titles add to a panel, and the legend to the grid.
_BESIDE_A_PANEL, _AROUND_A_PANEL, _LEGEND_HEIGHT = 60, 50, 40


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure made ready for a slide. It has `plots`, or else a `picture`."""

    figure: Figure
    plots: list[Plot]
    picture: bytes

    @classmethod
    def of(cls, figure: Figure, room: Box) -> "Drawing":
        plots = plots_of(figure)
        return cls(figure, plots, b"" if plots else spec_to_png(_shaped_for(figure, room)))

    @property
    def aspect(self) -> float | None:
        """A picture's width over its height. A native chart takes any."""
        if self.plots:
            return None
        width, height = Image.from_blob(self.picture).size
        return width / height

    def add_to(self, slide: Any, box: Box) -> None:
        words = [Words(self.figure.title, 1.15, bold=True), Words(self.figure.caption)]
        below = min(height_of(words, _CAPTION_SIZE, box.width), box.height / 3)
        room, caption = box.split_down(box.height - below)
        if (aspect := self.aspect) is None:
            add_plots(slide, room, self.plots)
        else:
            width = min(room.width, room.height * aspect)
            left, top = (room.width - width) / 2, (room.height - width / aspect) / 2
            place = Box(room.left + left, room.top + top, width, width / aspect)
            picture = slide.shapes.add_picture(io.BytesIO(self.picture), *place.emu)
            picture.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", printable(self.figure.title))
        add_text(slide, caption, words, _CAPTION_SIZE)


def _shaped_for(figure: Figure, room: Box) -> Spec:
    """Give a chart that can take any width the shape of its room. A map keeps its own."""
    spec = figure.standalone(data_as_text=True)
    height, aspect = spec.get("height"), room.width / (room.height - 50)
    if "concat" in spec and "columns" in spec:
        return regridded(spec, aspect)
    if not isinstance(height, int):
        return spec
    if can_stretch(figure.spec()):
        height = max(height, round(room.width * _PIXELS_A_POINT / aspect) - _AXES_HEIGHT)
        width = round((height + _AXES_HEIGHT) * aspect)
        beside_axis = width - (_ROW_NAMES_WIDTH if has_rows(spec) else _AXIS_WIDTH)
        return with_keys_within(spec, beside_axis) | {"height": height, "width": width}
    if has_rows(spec):
        return spec | {"height": max(height, round(spec["width"] / aspect) - _AXES_HEIGHT // 2)}
    return spec


def regridded(spec: Spec, aspect: float) -> Spec:
    """Return the grid with the columns that make it largest in a room of this width over height."""
    panels, columns = spec["concat"], spec["columns"]
    # Panels with rows leave their names to the first column.
    if not 1 < columns < len(panels) or any(y.get("type") == "nominal" for _, y in _ys(spec)):
        return spec
    parts = panels[0].get("concat", [panels[0]])
    width = parts[0]["width"] + _BESIDE_A_PANEL
    height = sum(part["height"] + _AROUND_A_PANEL for part in parts)

    def scale(n_columns: int) -> float:
        n_rows = ceil(len(panels) / n_columns)
        return min(aspect / (n_columns * width), 1 / (n_rows * height + _LEGEND_HEIGHT))

    best = max(range(columns, len(panels) + 1), key=scale)
    first, second = panels[:2]
    retitled = [_titled_like(second if n % best else first, one) for n, one in enumerate(panels)]
    return spec | {"concat": retitled, "columns": best}


def _titled_like(model: Spec, panel: Spec) -> Spec:
    """Give a panel the y titles of `model`, since only a row's first panel may have them."""
    titles = {key: y["title"] for key, y in _ys(model) if "title" in y}
    panel = deepcopy(panel)
    for key, y in _ys(panel):
        if key in titles:
            y["title"] = titles[key]
    return panel


def _ys(spec: Spec, data: str = "") -> Iterator[tuple[tuple[str, str], Spec]]:
    """Yield each y encoding, with the names of its table and its field."""
    data = spec.get("data", {}).get("name", data)
    if y := spec.get("encoding", {}).get("y"):
        yield (data, y.get("field", "")), y
    for part in (*spec.get("layer", ()), *spec.get("concat", ())):
        yield from _ys(part, data)
