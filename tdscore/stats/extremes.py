"""Say which products stand at the ends of a comparison, as far as its letters show."""

import re
from typing import NamedTuple

import pandas as pd

from tdscore.data import called, listing


class Scale(NamedTuple):
    """The words that compare products on a measure."""

    verb: str
    more: str
    most: str
    least: str
    unit: str = ""


INTENSITY = Scale("is", "higher", "highest", "lowest")
TICKS = Scale("is ticked", "more", "most", "least", "%")
DURATION = Scale("lasts", "longer", "longest", "shortest")


def extremes(table: pd.DataFrame, attribute: str, measure: str, scale: Scale) -> str:
    """Say where an attribute is highest and lowest: "Sweet is highest in A (6.1)."

    `table` has attribute, product, letters and the column `measure`. A product is the highest or
    lowest only if it is told from every other. Returns "" if not even the two ends are told apart.
    """
    own = table[table["attribute"] == attribute].set_index("product")
    groups = {name: set(re.findall(r"[a-z]\d*", cell)) for name, cell in own["letters"].items()}
    means = own[measure][[bool(group) for group in groups.values()]].dropna().round(9)
    if means.empty or groups[means.idxmax()] & groups[means.idxmin()]:
        return ""

    digits = 0 if scale.unit == "%" else 1 if means.max() >= 1 else 2

    def stands_alone(name: object) -> bool:
        others = [group for other, group in groups.items() if other != name]
        return len(others) > 1 and all(group and not group & groups[name] for group in others)

    def at(end: object) -> str:
        tied = (called("product", name) for name in means.index[means == means[end]])
        return f"in {listing(tied, 2)} ({means[end]:z.{digits}f}{scale.unit})"

    top, bottom = means.idxmax(), means.idxmin()
    ends = [(scale.most, top), (scale.least, bottom)]
    clear = " and ".join(f"{words} {at(end)}" for words, end in ends if stands_alone(end))
    return f"{attribute} {scale.verb} {clear or f'{scale.more} {at(top)} than {at(bottom)}'}."
