"""Colours and headings shared by all figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle

import altair as alt

from tdscore.data import Study, in_order

# Of middle lightness, so that each shows on white and on black. The first eight come from Paul
# Tol's schemes for colour-blind readers; past those, labels and highlighting carry the rest.
COLOURS = (
    *("#0077BB", "#EE7733", "#009988", "#CC3311", "#AA4499", "#DDAA33", "#33BBEE", "#999933"),
    *("#EE6699", "#7766DD", "#A0663B", "#8899AA", "#66CC99", "#228833", "#BB5566", "#CC99EE"),
    *("#99BB22", "#447799", "#EEAA88", "#887755"),
)
BLUE, ORANGE, TEAL, RED, PURPLE = COLOURS[:5]
GREY = "#8C919C"
PALE = "#D9B25F"
"""For what is significant alone."""
INK = "currentColor"
DIVERGING = [BLUE, "#E8E8E8", RED]
"""From less to more."""
LIKED, DISLIKED = TEAL, RED
BY_LIKING = [DISLIKED, "#E8E8E8", LIKED]
SEQUENTIAL = ["#EEF4F8", "#7FB8DC", "#05406B"]

CONFIG = {
    "view": {"stroke": None},
    "axis": {
        "labelLimit": 180,
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "gridOpacity": 0.5,
    },
    "axisDiscrete": {"labelFlush": False},
    "axisQuantitative": {"tickCount": 7},
    "legend": {
        "orient": "top",
        "title": None,
        "labelLimit": 170,
        "labelFontSize": 12,
        "symbolOpacity": 1,
        "offset": 8,
    },
    "title": {"fontSize": 13, "anchor": "start", "frame": "group", "fontWeight": 600, "offset": 6},
    "text": {"fontSize": 11},
}

_HEADINGS = {
    "n": "n",
    "z": "z",
    "r": "r",
    "p": "p",
    "s": "s",
    "k": "k",
    "r1": "R",
    "r2": "R²",
    "n_intervals": "R",
    "effective_n": "Effective n",
}
_WORDS = {
    "pc1": "PC1",
    "pc2": "PC2",
    "rmse": "RMSE",
    "sd": "SD",
    "se": "SE",
    "ks": "KS",
    "knn": "kNN",
    "vaf": "VAF",
    "df": "df",
    "ss": "SS",
    "ms": "MS",
    "df1": "df1",
    "df2": "df2",
    "p": "p",
}


def heading(column: str) -> str:
    """Turn one of our own column names into words: `n_trials` into "Trials"."""
    if column in _HEADINGS:
        return _HEADINGS[column]
    first, *rest = column.removeprefix("n_").split("_")
    return " ".join(
        [_WORDS.get(first, first.capitalize()), *(_WORDS.get(word, word) for word in rest)]
    )


def scale_of(names: Iterable[str], colours: Sequence[str] = COLOURS) -> alt.Scale:
    domain = list(names)
    return alt.Scale(domain=domain, range=[colours[i % len(colours)] for i in range(len(domain))])


@dataclass(frozen=True)
class Palette:
    """Gives each attribute and product of a study one colour, whatever is shown or excluded.

    The analyst has `chosen` the colours of some.
    """

    attribute_colours: Mapping[str, str] = field(default_factory=dict)
    product_colours: Mapping[str, str] = field(default_factory=dict)
    chosen: frozenset[str] = frozenset()

    @classmethod
    def of(cls, study: Study) -> "Palette":
        """Give colours in turn, which no reordering moves, and then the analyst's own over them."""
        known, as_read = study.information, study.joined.datasets
        listed = [attribute for name in study.imported for attribute in as_read[name].attributes]
        attributes = _in_turn([*listed, *study.attributes])
        products = _in_turn([*in_order(study.products), *in_order(study.samples)])
        chosen = dict(known.colours("product"))
        for data in (data for data in study.imported.values() if data.split):
            of_samples = dict(zip(data.sample_labels(), data.units["product"], strict=True))
            chosen |= {name: chosen[own] for name, own in of_samples.items() if own in chosen}
        own = known.colours("attribute")
        return cls(attributes | own, products | chosen, frozenset({*own, *chosen}))

    def attributes(self, names: Iterable[str]) -> alt.Scale:
        return self._part_of(self.attribute_colours, names)

    def products(self, names: Iterable[str]) -> alt.Scale:
        return self._part_of(self.product_colours, names)

    def _part_of(self, colours: Mapping[str, str], names: Iterable[str]) -> alt.Scale:
        """In a study with more names than colours, one whose colour is taken borrows a free one."""
        shown = list(dict.fromkeys(names))
        every = _in_turn([*colours, *shown]) | dict(colours)
        free = (colour for colour in COLOURS if colour not in {every[name] for name in shown})
        given: list[str] = []
        for name in shown:
            is_taken = every[name] in given and name not in self.chosen
            given.append(next(free, every[name]) if is_taken else every[name])
        return scale_of(shown, given)


def _in_turn(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), cycle(COLOURS)))
