"""Simulated descriptive panels, with factors and conditions, for the Profiles page."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, Edits, Fact, FloatArray, Profiles, Study
from tdscore.stats.resampling import stream


@dataclass(frozen=True)
class Panel:
    """Panelists who each use a whole-number scale at their own level and width.

    Effects are in scale points. `spread` is the SD of differences between products. On the first
    attribute, `first` is added to every product but the first, `factor` to those whose Recipe is
    New, and `fading` is lost from the first condition to the last. Each panelist also drifts over
    the conditions in a way of their own. With `n_tasted`, people get some products, and their level
    goes with which; `two_panels` each taste half, but for `n_linking` who taste all, and one
    scores 2 points higher.
    """

    n_products: int = 6
    n_attributes: int = 6
    n_panelists: int = 12
    n_replicates: int = 2
    n_conditions: int = 1
    spread: float = 0.0
    first: float = 0.0
    factor: float = 0.0
    fading: float = 0.0
    width_sd: float = 0.3
    n_tasted: int | None = None
    two_panels: bool = False
    n_linking: int = 0
    settings: dict[str, Any] = field(default_factory=dict)

    def profiles(self, seed: int) -> Profiles:
        rng = stream(seed, "descriptive panel")
        tasted, level = self._design(rng)
        per_person = (self.n_panelists, 1, 1, 1, 1)
        width = rng.lognormal(0, self.width_sd, per_person)
        scores = (level.reshape(per_person) + width * self._felt(rng)).round().clip(0, 15)
        cells = np.nonzero(np.broadcast_to(tasted[..., None, None], scores.shape[:4]))
        panelist, product, condition, replicate = (pd.Series(c + 1).astype("str") for c in cells)
        evaluations = pd.DataFrame(
            {
                "product": "P" + product,
                "panelist": "J" + panelist,
                "replicate": replicate,
                "condition": "Sip " + condition if self.n_conditions > 1 else "",
            }
        )
        attributes = [f"A{n + 1}" for n in range(self.n_attributes)]
        return Profiles.from_values(evaluations, scores[cells], attributes)

    def study(self, seed: int) -> Study:
        recipes = tuple(
            Fact("product", f"P{n + 1}", "Recipe", "New" if n % 2 else "Old")
            for n in range(self.n_products)
        )
        return Study(
            "Simulated",
            qda=self.profiles(seed),
            edits=Edits(facts=recipes),
            settings={"profiles": self.settings},
        )

    def _felt(self, rng: np.random.Generator) -> FloatArray:
        """Return (panelists, products, conditions, replicates, attributes)."""
        people, products, attributes = self.n_panelists, self.n_products, self.n_attributes
        means = rng.normal(0, self.spread, (products, 1, 1, attributes))
        means[1:, ..., 0] += self.first
        means[1::2, ..., 0] += self.factor
        drift = rng.normal(0, 1, (people, 1, 1, 1, attributes))
        drift[..., 0] -= self.fading
        time = np.linspace(0, 1, self.n_conditions)[:, None, None]
        disagreement = rng.normal(0, 0.5, (people, products, 1, 1, attributes))
        shape = (people, products, self.n_conditions, self.n_replicates, attributes)
        return means + drift * time + disagreement + rng.normal(0, 1, shape)

    def _design(self, rng: np.random.Generator) -> tuple[BoolArray, FloatArray]:
        """Mark who tastes what, and give each person's level."""
        people, products = np.arange(self.n_panelists), np.arange(self.n_products)
        level = rng.normal(7, 1, self.n_panelists)
        if self.two_panels:
            in_first = people < self.n_panelists // 2
            tasted = np.equal.outer(in_first, products < self.n_products // 2)
            tasted[: self.n_linking] = True
            return tasted, np.where(in_first, level + 2, level)
        if self.n_tasted:
            level += np.cos(2 * np.pi * people / self.n_products)
        place = (products - people[:, None]) % self.n_products
        return place < (self.n_tasted or self.n_products), level
