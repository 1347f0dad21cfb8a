"""Ways to hold data out. No resample of a training panelist's curve is ever tested on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tdscore.data import in_order, require, require_choice, require_range
from tdscore.liking.panels import Panel
from tdscore.stats.resampling import stream

Holdout = Literal["product", "panelists"]
HOLDOUTS: dict[str, str] = {
    "product": "Cross-brand: leave one product out",
    "panelists": "Intra-brand: split the panelists in two",
}
FEWEST_PRODUCTS = 3
_FEWEST_PANELISTS = 4


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    train: list[Panel]
    test: list[Panel]


def count_folds(panels: Sequence[Panel], holdout: str, n_splits: int) -> int:
    return len(panels) if holdout == "product" else 2 * n_splits


def folds(panels: Sequence[Panel], holdout: str, n_splits: int, seed: int) -> Iterator[Fold]:
    require_choice("holdout", holdout, HOLDOUTS)
    if holdout == "product":
        require(
            len(panels) >= FEWEST_PRODUCTS,
            f"Leaving a product out needs {FEWEST_PRODUCTS} products with both TDS and temporal "
            f"liking; there {'is' if len(panels) == 1 else 'are'} {len(panels)}. Split the "
            "panelists instead.",
        )
        for held in panels:
            yield Fold(held.product, [panel for panel in panels if panel is not held], [held])
        return
    require_range("n_splits", n_splits, 1, 200)
    panelists = in_order(name for panel in panels for name in panel.panelists)
    require(len(panelists) >= _FEWEST_PANELISTS, f"Splitting needs {_FEWEST_PANELISTS} panelists.")
    for split in range(n_splits):
        first = set(stream(seed, "split", split).permutation(panelists)[::2])
        sides = [_side(panels, first, inside) for inside in (True, False)]
        require(all(sides), "Too few panelists did each task to split them in two.")
        yield Fold(f"{split + 1}a", sides[0], sides[1])
        yield Fold(f"{split + 1}b", sides[1], sides[0])


def _side(panels: Sequence[Panel], first: set[str], inside: bool) -> list[Panel]:
    halves = (p.of(np.array([(name in first) == inside for name in p.panelists])) for p in panels)
    return [half for half in halves if half.did_tds.any() and half.did_tl.any()]
