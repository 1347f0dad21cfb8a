"""Simulated consumer tests that also have CATA, JAR, a serving order, factors and descriptors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import CataTicks, JarAnswers, LikingScores, Study
from tdscore.data.information import facts_from_table
from tdscore.stats.resampling import stream


@dataclass(frozen=True)
class Questionnaire:
    """Whole-number liking on 1–9, from people who differ in level and width.

    Generous people also tick more. Effects on liking are in scale points: `spread` is the SD of the
    products, `tastes` that of a taste that varies smoothly, `origin` the gap between two halves of
    the products, `first` the bonus of the first sample, `lift` that of ticking A1, `penalty` the
    cost of too much A1, and `gender` how far the genders pull P1 and P2 apart. `profile` is the SD
    of the products' ticks in logits. `n_tasted` is how many products each person gets; their level
    then goes with which ones. With `contented`, generous people also say "just right" more often.
    """

    n_products: int = 8
    n_consumers: int = 80
    n_attributes: int = 5
    n_tasted: int | None = None
    spread: float = 0.0
    tastes: float = 0.0
    origin: float = 0.0
    first: float = 0.0
    lift: float = 0.0
    penalty: float = 0.0
    gender: float = 0.0
    profile: float = 0.0
    contented: bool = False

    def study(self, seed: int) -> Study:
        rng = stream(seed, "questionnaire")
        n, k = self.n_consumers, self.n_products
        start = rng.integers(k, size=(n, 1))
        tasted = (np.arange(k) - start) % k < (self.n_tasted or k)
        level = rng.normal(0, 1, (n, 1))
        if self.n_tasted:
            level += np.cos(2 * np.pi * start / k)
        logit = 0.5 * level[..., None] + rng.normal(-1, self.profile, (k + 1, self.n_attributes))
        ticks = (rng.logistic(size=logit.shape) < logit).astype(float)
        answers = rng.choice([-1.0, 0, 1], (n, k, self.n_attributes), p=[0.25, 0.45, 0.3])
        if self.contented:
            answers[rng.logistic(size=answers.shape) < 1.2 * level[..., None] - 1] = 0
        position = np.where(tasted, rng.random((n, k)), 2).argsort(axis=1).argsort(axis=1) + 1
        is_woman = rng.random(n) < 0.5
        felt = (
            rng.normal(0, self.spread, k)
            + np.outer(rng.normal(0, self.tastes, n), rng.normal(size=k))
            + np.where(np.arange(k) % 2, self.origin / 2, -self.origin / 2)
            + np.where(position == 1, self.first, 0)
            + self.lift * ticks[:, :k, 0]
            - np.where(answers[..., 0] > 0, self.penalty, 0)
            + rng.normal(0, 1.2, (n, k))
        )
        felt[:, :2] += np.outer(np.where(is_woman, 0.5, -0.5), [self.gender, -self.gender])
        scores = (5 + level + rng.lognormal(0, 0.3, (n, 1)) * felt).round().clip(1, 9)
        ratings = self._who(tasted).assign(score=scores[tasted], position=position[tasted])
        described = np.column_stack([tasted, np.ones(n, dtype=bool)])
        names = [f"A{number + 1}" for number in range(self.n_attributes)]
        return Study(
            "Simulated",
            liking=LikingScores(ratings, facts=self._facts(rng, is_woman)),
            cata=CataTicks.from_values(self._who(described), ticks[described], names),
            jar=JarAnswers.from_values(self._who(tasted), answers[tasted], names),
        )

    @property
    def _products(self) -> list[str]:
        return [f"P{number + 1}" for number in range(self.n_products)]

    @property
    def _consumers(self) -> list[str]:
        return [f"C{number + 1}" for number in range(self.n_consumers)]

    def _who(self, served: np.ndarray) -> pd.DataFrame:
        consumer, product = np.nonzero(served)
        products = np.take([*self._products, "Ideal"], product)
        return pd.DataFrame({"product": products, "consumer": np.take(self._consumers, consumer)})

    def _facts(self, rng: np.random.Generator, is_woman: np.ndarray) -> pd.DataFrame:
        people = {
            "Gender": np.where(is_woman, "F", "M"),
            "Age": rng.integers(18, 70, self.n_consumers),
        }
        origin = {"Origin": np.resize(["North", "South"], self.n_products)}
        return pd.concat(
            [
                facts_from_table("consumer", pd.DataFrame(people, self._consumers).astype("str")),
                facts_from_table("product", pd.DataFrame(origin, self._products)),
            ],
            ignore_index=True,
        )
