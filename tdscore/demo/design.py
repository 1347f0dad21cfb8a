"""The size of a simulated study, and the truth that is planted in it."""

from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray
from tdscore.stats.resampling import stream

PROTOTYPE = "Prototype"
ATTRIBUTE_VALUES = {
    "Sweet": 1.0,
    "Bitter": -1.0,
    "Creamy": 0.7,
    "Sour": -0.4,
    "Roasted": 0.1,
    "Fruity": 0.4,
    "Watery": -0.6,
    "Nutty": 0.0,
}
"""What each attribute does to liking while it is dominant."""
ODD_TRIALS = (("Brew A", "J07", "2"), ("Brew C", "J15", "1"))
WEAK_REVIEWERS = ("R03", "R08", "R17")
FAULT = ("Brew B", "Batch 3", "Sour")

_TIMES = np.linspace(0, 1, 51)


@dataclass(frozen=True)
class Design:
    """`memory` is the share of a tasting over which liking forgets, and `link` its strength.

    A reviewer without experience finds `newcomer_bias` points more of the attributes that are
    disliked, less of those that are liked, and thinks better of a sweet product.
    """

    n_products: int = 8
    n_attributes: int = 8
    n_panelists: int = 24
    n_replicates: int = 2
    n_reviewers: int = 30
    n_batches: int = 4
    n_consumers: int = 120
    product_spread: float = 1.0
    memory: float = 0.15
    link: float = 3.0
    newcomer_bias: float = 0.0
    simultaneous: bool = False
    seed: int = 0
    odd_trials: tuple[tuple[str, str, str], ...] = ()

    @property
    def products(self) -> list[str]:
        letters = [f"Brew {chr(65 + i)}" if i < 26 else f"Brew {i}" for i in range(self.n_products)]
        return [*letters[:-1], PROTOTYPE] if self.n_products > 1 else letters

    @property
    def attributes(self) -> list[str]:
        extra = (f"Note {n}" for n in range(len(ATTRIBUTE_VALUES) + 1, self.n_attributes + 1))
        return [*ATTRIBUTE_VALUES, *extra][: self.n_attributes]

    def appeal(self) -> FloatArray:
        """Return each attribute's log-odds of being chosen: (products, times, attributes)."""
        rng = stream(self.seed, "products")
        shape = (self.n_products, 1, self.n_attributes)
        level = self.product_spread * 0.8 * rng.normal(size=shape)
        peak = rng.uniform(0.1, 0.9, self.n_attributes) + self.product_spread * rng.normal(
            0, 0.12, shape
        )
        return level + 1.8 * np.exp(-(((_TIMES[:, None] - peak) / 0.22) ** 2))

    def intensities(self) -> FloatArray:
        """Return the true profile on a 0–10 scale: (products, attributes)."""
        return np.clip(4.2 + 1.5 * (self.appeal().mean(axis=1) - 0.7), 0.5, 8.5)

    def values(self) -> FloatArray:
        """Return what each attribute does to liking."""
        return np.array([ATTRIBUTE_VALUES.get(name, 0.0) for name in self.attributes])


def people(prefix: str, n: int) -> list[str]:
    return [f"{prefix}{number:02d}" for number in range(1, n + 1)]
