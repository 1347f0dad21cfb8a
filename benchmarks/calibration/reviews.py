"""Simulated panels and reviewers, with each nuisance and effect as a switch."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Profiles, Study
from tdscore.stats.resampling import stream


@dataclass(frozen=True)
class Reviews:
    """Every person tastes every batch of every product, or a `share_tasted` of them.

    `fault` is added to the first attribute of the first product's first batch, and `lead` to its
    second attribute in all batches. The least experienced have `newcomer_bias` on every attribute
    and `newcomer_noise` more noise. The first `n_guessers` score with no regard to the product.
    The last person sees the products' differences times `last_slope`, and gives scores that spread
    by `last_range` times the others'. `own_view` is the SD of real disagreement. With `two_panels`,
    each half of the people tastes its own half of the products, and one scores 2 points higher.
    """

    n_products: int = 4
    n_people: int = 12
    n_batches: int = 3
    n_attributes: int = 6
    product_spread: float = 0.0
    scale_use: bool = False
    whole_numbers: bool = False
    share_tasted: float = 1.0
    has_experience: bool = False
    fault: float = 0.0
    lead: float = 0.0
    newcomer_bias: float = 0.0
    newcomer_noise: float = 0.0
    n_guessers: int = 0
    last_slope: float = 1.0
    last_range: float = 1.0
    own_view: float = 0.4
    two_panels: bool = False
    acquired_taste: float = 0.0

    def study(self, seed: int) -> Study:
        return Study("Simulated reviews", qda=self.profiles(seed))

    def profiles(self, seed: int) -> Profiles:
        rng = stream(seed, "reviews")
        names = {
            "product": [f"P{n + 1}" for n in range(self.n_products)],
            "batch": [f"Lot {n + 1}" for n in range(self.n_batches)],
            "panelist": [f"J{n + 1:02}" for n in range(self.n_people)],
        }
        rows = pd.MultiIndex.from_product(list(names.values()), names=list(names))
        reviews = rows.to_frame(index=False)
        reviews["replicate"] = reviews["batch"]
        experience = rng.permutation(self.n_people) + 1.0
        if self.has_experience:
            reviews["experience"] = np.resize(experience, len(reviews))
        scores = self._scores(rng, 1 - experience / self.n_people).reshape(len(reviews), -1)
        is_tasted = rng.random(len(reviews)) < self.share_tasted
        if self.has_experience:
            is_acquired = (reviews["product"] == "P1") * reviews["experience"] / self.n_people
            noise = stream(seed, "quality").normal(size=len(reviews))
            reviews["quality"] = (5 + self.acquired_taste * is_acquired + noise).round()
        if self.two_panels:
            product, _, person = rows.codes
            in_first = person < self.n_people // 2
            is_tasted &= in_first == (product < self.n_products // 2)
            scores[in_first] += 2
        if self.whole_numbers:
            scores = scores.round().clip(0, 10)
        return Profiles.from_values(
            reviews[is_tasted].reset_index(drop=True),
            scores[is_tasted],
            [f"A{n + 1}" for n in range(self.n_attributes)],
        )

    def _scores(self, rng: np.random.Generator, newness: FloatArray) -> FloatArray:
        """Return product × batch × person × attribute."""
        shape = (self.n_products, self.n_batches, self.n_people, self.n_attributes)
        by_person = (self.n_people, 1)
        newness = newness.reshape(by_person)
        truth = np.zeros(shape)
        truth += rng.normal(0, self.product_spread, (self.n_products, 1, 1, self.n_attributes))
        truth[0, 0, :, 0] += self.fault
        truth[0, :, :, 1] += self.lead
        truth[:, :, : self.n_guessers] = 0
        truth[:, :, -1] *= self.last_slope
        own_view = rng.normal(
            0, self.own_view, (self.n_products, 1, self.n_people, self.n_attributes)
        )
        noise = rng.normal(size=shape) * (1 + self.newcomer_noise * newness)
        perceived = truth + own_view + noise + self.newcomer_bias * newness
        perceived[:, :, -1] *= self.last_range
        if self.scale_use:
            level = rng.normal(0, 1.2, by_person) + rng.normal(0, 0.5, shape[2:])
            perceived = level + rng.lognormal(0, 0.35, by_person) * perceived
        return rng.uniform(2, 6, self.n_attributes) + perceived
