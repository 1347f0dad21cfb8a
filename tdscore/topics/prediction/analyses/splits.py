"""Ways to hold data out. No resample of a training panelist's curve is ever tested on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tdscore.data import in_order, require, require_choice, require_range
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves

Holdout = Literal["product", "panelists"]
HOLDOUTS: dict[str, str] = {
    "product": "Cross-brand: leave one product out",
    "panelists": "Intra-brand: split the panelists in two",
}
FEWEST_PRODUCTS = 3
# The coffee paper trains 16 intra-brand models, and the synergy paper halves its panel 20 times.
COFFEE_SPLITS, SYNERGY_SPLITS = 8, 20
_FEWEST_PANELISTS = 4


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    train: list[SampleCurves]
    test: list[SampleCurves]


def products_of(samples: Sequence[SampleCurves]) -> list[str]:
    """Name the products, each once however many conditions it has."""
    return list(dict.fromkeys(sample.whole_product for sample in samples))


def without(samples: Sequence[SampleCurves], products: Collection[str]) -> list[SampleCurves]:
    """Leave out some products, with all their conditions."""
    return [sample for sample in samples if sample.whole_product not in products]


def leaving_out(name: str, products: Collection[str], samples: Sequence[SampleCurves]) -> Fold:
    return Fold(
        name, without(samples, products), [p for p in samples if p.whole_product in products]
    )


def folds(
    samples: Sequence[SampleCurves], holdout: str, n_splits: int, seed: int
) -> Iterator[Fold]:
    """Leave each product out, or let half of a sample's panelists predict its other half."""
    require_choice("holdout", holdout, HOLDOUTS)
    if holdout == "product":
        for product in _enough_products(samples):
            yield leaving_out(product, [product], samples)
        return
    for name, train, test in _halves(samples, n_splits, seed):
        for learning, tested in zip(train, test, strict=True):
            yield Fold(name, [learning], [tested])


def count_folds(samples: Sequence[SampleCurves], holdout: str, n_splits: int) -> int:
    return len(products_of(samples)) if holdout == "product" else 2 * n_splits * len(samples)


def half_panel_folds(samples: Sequence[SampleCurves], n_splits: int, seed: int) -> Iterator[Fold]:
    """Leave each product out, on the same halves of the panel as the intra-brand test."""
    products = _enough_products(samples)
    for name, train, test in _halves(samples, n_splits, seed):
        for product in products:
            fold = Fold(name, without(train, [product]), leaving_out(name, [product], test).test)
            if fold.train and fold.test:
                yield fold


def _enough_products(samples: Sequence[SampleCurves]) -> list[str]:
    products = products_of(samples)
    require(
        len(products) >= FEWEST_PRODUCTS,
        f"Leaving a product out needs {FEWEST_PRODUCTS} products with both TDS and temporal "
        f"liking; there {'is' if len(products) == 1 else 'are'} {len(products)}. Split the "
        "panelists instead.",
    )
    return products


def _halves(
    samples: Sequence[SampleCurves], n_splits: int, seed: int
) -> Iterator[tuple[str, list[SampleCurves], list[SampleCurves]]]:
    """Yield a name, and the training and test halves of each sample that can be split."""
    require_range("n_splits", n_splits, 1, 200)
    panelists = in_order(name for sample in samples for name in sample.panelists)
    require(len(panelists) >= _FEWEST_PANELISTS, f"Splitting needs {_FEWEST_PANELISTS} panelists.")
    for split in range(n_splits):
        draws = stream(seed, "split", split).random(max(one.places.max() for one in samples) + 1)
        first, second = [], []
        for sample in samples:
            # Dealing in turn, task by task, gives even halves in incomplete designs too.
            order = np.lexsort([draws[sample.places], sample.did_tds, sample.did_tl])
            halves = sample.of(order[::2]), sample.of(order[1::2])
            if all(half.did_tds.any() and half.did_tl.any() for half in halves):
                first.append(halves[0])
                second.append(halves[1])
        require(first, "Too few panelists did each task to split them in two.")
        yield f"{split + 1}a", first, second
        yield f"{split + 1}b", second, first
