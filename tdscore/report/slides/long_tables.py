"""Share the rows of a tall shaded table among slides, where its text would be too small on one."""

from copy import deepcopy
from dataclasses import replace
from math import ceil

from tdscore.charts.figure import Figure, Spec, spec_of

_MOST_ON_ONE_SLIDE = 24
_MOST_ON_EACH_OF_SEVERAL = 13


def in_pages(figure: Figure) -> list[Figure]:
    """Split a tall figure into pages, if its layers list its rows under the field `row`."""
    spec = deepcopy(spec_of(figure.chart))
    vertical = [layer.get("encoding", {}).get("y", {}) for layer in spec.get("layer", ())]
    scales = [y.get("scale", {}) for y in vertical if _is_by_row(y)]
    rows = scales[0].get("domain", []) if scales else []
    if len(rows) <= _MOST_ON_ONE_SLIDE:
        return [figure]
    n_pages, pages = ceil(len(rows) / _MOST_ON_EACH_OF_SEVERAL), []
    for page in range(n_pages):
        own = rows[len(rows) * page // n_pages : len(rows) * (page + 1) // n_pages]
        own = _under_its_heading(own, figure)
        for scale in scales:
            scale["domain"] = own
        chart = deepcopy(spec) | {"height": spec["height"] * len(own) // len(rows)}
        data = {
            name: frame[frame["row"].isin(own)] if "row" in frame else frame
            for name, frame in figure.data.items()
        }
        title = f"{figure.title} ({page + 1} of {n_pages})"
        pages.append(replace(figure, title=title, chart=chart, data=data))
    return pages


def _under_its_heading(rows: list[int], figure: Figure) -> list[int]:
    """Return a page's rows, so that it opens on its group's heading and never ends on one."""
    lines = figure.data["rows"]
    headings = lines.loc[lines["is_heading"], "row"].tolist()
    above = [row for row in headings if row < rows[0] and rows[0] not in headings]
    return [*above[-1:], *(rows[:-1] if rows[-1] in headings else rows)]


def row_names(figure: Figure) -> list[str]:
    """Return the names of a shaded table's rows. Any other figure has none."""
    lines = figure.data.get("rows")
    if lines is None or "is_heading" not in lines:
        return []
    return lines.loc[~lines["is_heading"], "label"].tolist()


def is_tall(figure: Figure) -> bool:
    """Say whether a chart has too many named rows to be read on half a slide."""
    spec = spec_of(figure.chart)
    vertical = (layer.get("encoding", {}).get("y", {}) for layer in spec.get("layer", [spec]))
    return any(len(y.get("scale", {}).get("domain", ())) > _MOST_ON_ONE_SLIDE for y in vertical)


def _is_by_row(encoding: Spec) -> bool:
    return (encoding.get("field"), encoding.get("type")) == ("row", "ordinal")
