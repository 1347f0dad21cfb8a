"""Simulated studies of ten products, in which any change's true gain can be worked out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.calibration.truths import FADING_MEMORY, Truth
from tdscore.data import CataTicks, FloatArray, JarAnswers, LikingScores, Study
from tdscore.demo import Design, simulate_reviews, simulate_tds, simulate_tl
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.gains import Change, shifted

PRODUCT = "Brew A"
Row = Mapping[Any, Any]
_N_PRODUCTS = 10
_N_TRUE_CONSUMERS = 20_000


def over_time(seed: int, link: float = 3.0, n_networks: int = 4) -> Study:
    """Liking follows a fading memory of what is dominant."""
    design = Design(n_products=_N_PRODUCTS, link=link, seed=seed)
    settings = {"liking": {"n_networks": n_networks}}
    return Study("Simulated", simulate_tds(design), simulate_tl(design), settings=settings)


def true_gain_over_time(seed: int, change: Row) -> float:
    """Taste the product many times before and after the change, by the rule of `simulate_tl`."""
    design = Design(n_products=_N_PRODUCTS, seed=seed)
    habits = stream(seed, "habits").normal(0, 0.4, (design.n_panelists, 1, design.n_attributes))
    odds = design.appeal()[design.products.index(PRODUCT)] + habits
    before = special.softmax(odds, axis=-1).mean(axis=0)
    move = Change(change["attribute"], change["target"] - change["level"], change["phase"])
    after, (applied,) = shifted(before, design.attributes, [move], is_tcata=False)
    # The rate cannot fall below 0 at any moment, so more is asked until the mean has moved as told.
    asked = move.amount
    for _ in range(5):
        asked = float(np.clip(asked * move.amount / applied.amount, -1, 1))
        larger = Change(move.attribute, asked, move.phase)
        after, (applied,) = shifted(before, design.attributes, [larger], is_tcata=False)
    return float(Truth(FADING_MEMORY, design).gains(before, after[None])[0])


@dataclass(frozen=True)
class ConsumerStudy:
    """Consumers perceive the true profile with error, and like it by the attributes' values.

    `link` is the liking that a point of an attribute of value 1 gives, and `unrelated` the SD of
    what else tells products apart. Generous people tick more. With `ideal`, liking falls on both
    sides of a just-right band. `kinds` are the data kept beside liking.
    """

    kinds: tuple[str, ...]
    link: float = 0.5
    unrelated: float = 0.15
    ideal: bool = False
    n_consumers: int = 100

    def design(self, seed: int) -> Design:
        return Design(n_products=_N_PRODUCTS, n_reviewers=12, n_batches=1, seed=seed)

    def _worth(self, design: Design, perceived: FloatArray) -> FloatArray:
        """Return what each perceived attribute adds to liking."""
        if self.ideal:
            off = np.abs(perceived - self._ideal(design))
            return -2 * self.link * np.abs(design.values()) * (off - 1).clip(min=0)
        return self.link * design.values() * (perceived - design.intensities().mean(axis=0))

    def _ideal(self, design: Design) -> FloatArray:
        return design.intensities().mean(axis=0) + design.values()

    def study(self, seed: int) -> Study:
        design, rng = self.design(seed), stream(seed, "recipes")
        profile, names = design.intensities(), design.attributes
        perceived = profile[:, None] + rng.normal(
            0, 1, (len(profile), self.n_consumers, len(names))
        )
        generosity = rng.normal(0, 0.7, self.n_consumers)
        worth = self._worth(design, perceived).sum(axis=-1)
        felt = worth - worth.mean() + rng.normal(0, self.unrelated, (len(profile), 1))
        scores = (5 + generosity + felt + rng.normal(0, 1, felt.shape)).round().clip(1, 9)
        levels = [design.products, [f"C{number}" for number in range(self.n_consumers)]]
        who = pd.MultiIndex.from_product(levels, names=["product", "consumer"]).to_frame(
            index=False
        )
        data: dict[str, Any] = {"liking": LikingScores(who.assign(score=scores.ravel()))}
        if "qda" in self.kinds:
            data["qda"] = simulate_reviews(design)
        if "cata" in self.kinds:
            ticks = perceived + 0.4 * generosity[:, None] > profile.mean(axis=0) + 0.5
            data["cata"] = CataTicks.from_values(who, np.concatenate(ticks).astype(float), names)
        if "jar" in self.kinds:
            off = np.trunc(perceived - self._ideal(design)).clip(-2, 2)
            data["jar"] = JarAnswers.from_values(who, np.concatenate(off), names)
        return Study("Simulated", **data)

    def true_gain(self, seed: int, change: Row) -> float:
        """Give the product the example's true level. By JAR, mend every such complaint."""
        design = self.design(seed)
        profile = pd.DataFrame(design.intensities(), design.products, design.attributes)
        column = design.attributes.index(change["attribute"])
        noise = stream(seed, "true gain").normal(size=(_N_TRUE_CONSUMERS, 1))
        before = profile.loc[PRODUCT].to_numpy() + noise
        if change["source"] == "JAR":
            limit = np.maximum if change["direction"] == "more" else np.minimum
            after = limit(before, self._ideal(design))
        else:
            after = profile.loc[change["example"]].to_numpy() + noise
        return float((self._worth(design, after) - self._worth(design, before))[:, column].mean())
