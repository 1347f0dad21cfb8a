"""Share the rows of a tall shaded table among slides, where its text would be too small on one."""

from copy import deepcopy
from dataclasses import replace
from math import ceil

from tdscore.charts.figure import Figure, Spec, spec_of

_MOST_ON_ONE_SLIDE = 24
_MOST_ON_EACH_OF_SEVERAL = 20


def in_pages(figure: Figure) -> list[Figure]:
    """Only a figure whose layers list its rows, under the ordinal field `row`, can be parted."""
    spec = deepcopy(spec_of(figure.chart))
    vertical = [layer.get("encoding", {}).get("y", {}) for layer in spec.get("layer", ())]
    scales = [y.get("scale", {}) for y in vertical if _is_by_row(y)]
    rows = scales[0].get("domain", ()) if scales else ()
    if len(rows) <= _MOST_ON_ONE_SLIDE:
        return [figure]
    n_pages, pages = ceil(len(rows) / _MOST_ON_EACH_OF_SEVERAL), []
    for page in range(n_pages):
        own = rows[len(rows) * page // n_pages : len(rows) * (page + 1) // n_pages]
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


def _is_by_row(encoding: Spec) -> bool:
    return (encoding.get("field"), encoding.get("type")) == ("row", "ordinal")
