"""Simulated descriptive panels and consumer tests, with and without anything to find."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray, LikingScores, Profiles, Study
from tdscore.stats.resampling import stream


@dataclass(frozen=True)
class ConsumerTest:
    """Products on a true sensory plane, scored by a panel and by consumers on a 1–9 scale.

    Effects are in scale points. `sensory` is how far the products differ to the panel. Liking
    rises by `slope` per SD of the plane, in one of `n_tastes` directions; with none, slopes are
    normal with that SD. `off_map` is the SD of differences in liking that the plane does not hold.
    With `fanning`, a consumer's error grows along their direction; with `crossing`, it grows
    across it, so that their low and high ratings point different ways. `n_tasted` is how many
    products each person gets; their level then goes with which ones.
    """

    n_products: int = 8
    n_attributes: int = 8
    n_panelists: int = 10
    n_consumers: int = 80
    sensory: float = 1.5
    slope: float = 0.0
    n_tastes: int = 0
    off_map: float = 0.0
    fanning: float = 0.0
    crossing: float = 0.0
    scale_use: bool = False
    whole_numbers: bool = True
    n_tasted: int | None = None
    error: Literal["normal", "uniform"] = "normal"

    def study(self, seed: int) -> Study:
        rng = stream(seed, "consumer test")
        points = rng.normal(size=(self.n_products, 2))
        plane = np.linalg.qr(points - points.mean(axis=0)).Q * np.sqrt(self.n_products - 1)
        return Study("Simulated", qda=self._qda(rng, plane), liking=self._liking(rng, plane))

    def _qda(self, rng: np.random.Generator, plane: FloatArray) -> Profiles:
        angle = rng.normal(0, 0.6, self.n_attributes)
        profile = self.sensory * plane @ np.array([np.cos(angle), np.sin(angle)])
        shape = (self.n_panelists, self.n_products, 2, self.n_attributes)
        disagreement = rng.normal(0, 0.5, (*shape[:2], 1, shape[3]))
        scores, tasted = self._rated(rng, profile[:, None] + disagreement + rng.normal(0, 1, shape))
        panelist, product, replicate = np.nonzero(tasted[..., None].repeat(2, axis=2))
        reviews = pd.DataFrame(
            {
                "product": _named("P", product),
                "panelist": _named("J", panelist),
                "replicate": _named("", replicate),
            }
        )
        attributes = list(_named("A", np.arange(self.n_attributes)))
        return Profiles.from_values(reviews, scores[panelist, product, replicate], attributes)

    def _liking(self, rng: np.random.Generator, plane: FloatArray) -> LikingScores:
        n = self.n_consumers
        angle = rng.uniform(0, 2 * np.pi, n)
        slope = rng.rayleigh(self.slope, (n, 1))
        if self.n_tastes:
            slope[:] = self.slope
            taste = rng.integers(self.n_tastes, size=n)
            angle = angle[0] + 2 * np.pi * taste / self.n_tastes + rng.normal(0, 0.25, n)
        along = np.column_stack([np.cos(angle), np.sin(angle)]) @ plane.T
        across = np.column_stack([-np.sin(angle), np.cos(angle)]) @ plane.T
        if self.error == "uniform":
            error = rng.uniform(-4.5, 4.5, along.shape)
        else:
            error = rng.normal(0, 1, along.shape)
        error *= np.exp(self.fanning * along + self.crossing * across)
        off_map = rng.normal(0, self.off_map, self.n_products)
        scores, tasted = self._rated(rng, slope * along + off_map + error)
        consumer, product = np.nonzero(tasted)
        given = {
            "product": _named("P", product),
            "consumer": _named("C", consumer),
            "score": scores[tasted],
        }
        return LikingScores(pd.DataFrame(given))

    def _rated(self, rng: np.random.Generator, felt: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Turn (people, products, …) impressions into scores, and mark who tasted what."""
        per_person = (len(felt), *[1] * (felt.ndim - 1))
        level = rng.normal(5, 1.2 if self.scale_use else 0.5, per_person)
        width = rng.lognormal(0, 0.4, per_person) if self.scale_use else 1
        first = rng.integers(self.n_products, size=len(felt))
        place = (np.arange(self.n_products) - first[:, None]) % self.n_products
        if self.n_tasted:
            level += np.cos(2 * np.pi * first / self.n_products).reshape(per_person)
        scores = level + width * felt
        if self.whole_numbers:
            scores = scores.round().clip(1, 9)
        return scores, place < (self.n_tasted or self.n_products)


def _named(prefix: str, codes: np.ndarray) -> pd.Series:
    return prefix + pd.Series(codes + 1).astype("str")
