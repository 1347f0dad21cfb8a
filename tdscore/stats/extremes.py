"""Say which products stand at the ends of a comparison, as far as its letters show."""

import re
from typing import NamedTuple

import pandas as pd

from tdscore.data import called


class Scale(NamedTuple):
    """The words that compare products on a measure."""

    verb: str
    more: str
    most: str
    least: str


INTENSITY = Scale("is", "higher", "highest", "lowest")
DURATION = Scale("lasts", "longer", "longest", "shortest")


def extremes(means: pd.Series, letters: pd.Series, scale: Scale) -> str:
    """Finish a sentence on an attribute: "is highest in A". Both series are by product.

    A product is the highest or lowest only if it is told from every other. Returns "" if not even
    the two ends are told apart.
    """
    groups = {name: set(re.findall(r"[a-z]\d*", own)) for name, own in letters.items()}
    tested = means[[bool(groups[name]) for name in means.index]].dropna()
    if tested.empty:
        return ""
    top, bottom = tested.idxmax(), tested.idxmin()
    if groups[top] & groups[bottom]:
        return ""

    def stands_alone(name: object) -> bool:
        others = [own for other, own in groups.items() if other != name]
        return len(others) > 1 and all(own and not own & groups[name] for own in others)

    ends = [
        f"{words} in {called('product', name)}"
        for words, name in ((scale.most, top), (scale.least, bottom))
        if stands_alone(name)
    ]
    between = f"{scale.more} in {called('product', top)} than in {called('product', bottom)}"
    return f"{scale.verb} {' and '.join(ends) or between}"
