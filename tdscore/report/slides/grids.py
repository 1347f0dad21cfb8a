"""Small multiples are laid out for a page, which scrolls. A slide is wide, and wants more a row."""

from collections.abc import Iterator
from copy import deepcopy
from math import ceil

from tdscore.charts.figure import Spec

# What axes and titles add to a panel, and the legend to the grid.
_BESIDE_A_PANEL, _AROUND_A_PANEL, _LEGEND_HEIGHT = 60, 50, 40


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
    """Only a row's first panel may have a title on its y axis."""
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
