"""What every source of evidence gives the brief, and how a change finds its example."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from tdscore.data import called, require

LEVEL = 0.95
SIGNS = {"more": 1, "less": -1}
OVER_TIME, PROFILE, JAR, CATA = "Over time", "QDA", "JAR", "CATA"
DURATIONS, SHARES = "Durations", "CATA shares"
PROFILES = (PROFILE, DURATIONS, SHARES)
"""The first of these that a study has is its profile."""
TIMED = (OVER_TIME, DURATIONS)
UPPER_BOUNDS = (JAR, CATA)
STRAIGHT_LINES = (*PROFILES, CATA)
STEP_COLUMNS = {
    **dict.fromkeys(["attribute", "direction", "phase", "example"], "str"),
    **dict.fromkeys(["level", "target", "gain", "lower", "upper", "p"], "float64"),
    **dict.fromkeys(["own_gain", "own_p"], "float64"),
}
LEVEL_COLUMNS = ["attribute", "phase", "product", "level"]
# In SDs between products. A smaller step is lost in the error of the two levels.
_LEAST_STEP = 0.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """`steps` are the changes that one source considers, and `levels` where the products stand.

    A step's `p` is two-sided and uncorrected. A source with a `doubt` supports and opposes nothing.
    In TDS, `own_gain` and `own_p` leave out what the step displaces. `beyond` names where the
    product lies outside the range of the rated ones. `opposed` has, by attribute, the share who
    make the opposite complaint and their weighted drop, where that is shown to cost liking too.
    `split` has the attributes on which it costs about as much, with that pair for each direction.
    `unmeasured` has the share behind each complaint of a majority whose gain cannot be measured.
    """

    source: str
    steps: pd.DataFrame = field(default_factory=lambda: step_frame([]))
    levels: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEVEL_COLUMNS))
    size: str = ""
    doubt: str = ""
    beyond: str = ""
    opposed: dict[str, tuple[float, float]] = field(default_factory=dict)
    split: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)
    unmeasured: dict[str, float] = field(default_factory=dict)


def step_frame(rows: list[dict] | pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(STEP_COLUMNS)).astype(STEP_COLUMNS)


def level_frame(levels: pd.DataFrame, phase: str = "whole") -> pd.DataFrame:
    """Lengthen a product × attribute table."""
    cells = levels.rename_axis(index="product", columns="attribute").stack().dropna()
    return cells.rename("level").reset_index().assign(phase=phase)[LEVEL_COLUMNS]


def require_described(levels: pd.DataFrame, product: str, benchmark: str | None) -> None:
    for name in filter(None, (product, benchmark)):
        require(name in levels.index, f"There are no data on {called('product', name)}.")


def steps_within_range(
    levels: pd.DataFrame, liking: pd.Series, product: str, benchmark: str | None
) -> Iterator[dict]:
    """Yield the steps up and down each attribute of `levels` to another product's level.

    That is the benchmark, or else the best liked of those at least half way to the end of the range
    that the products of `liking` span. No step starts or ends outside that range.
    """
    for attribute, column in levels.items():
        tasted = column.reindex(liking.index).dropna()
        column = column.clip(tasted.min(), tasted.max())
        others = column[[benchmark]] if benchmark else tasted
        for direction, sign in SIGNS.items():
            step = sign * (others - column[product])
            is_far = (step > _LEAST_STEP * tasted.std()) & (step >= step.max() / 2)
            if is_far.any():
                example = benchmark or liking[step.index[is_far]].idxmax()
                yield {
                    "attribute": attribute,
                    "direction": direction,
                    "phase": "whole",
                    "example": example,
                    "level": column[product],
                    "target": column[example],
                }
