"""What the simulated consumers answer: liking, ticks and just-about-right."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import BoolArray, CataTicks, FloatArray, IntArray, JarAnswers, LikingScores
from tdscore.data.information import facts_from_table
from tdscore.demo.design import PROTOTYPE, Design, people
from tdscore.stats.resampling import stream

_SEGMENTS = ("Sweet tooth", "Bold", "Bright")
_TAKES_COFFEE = ("With sugar", "Black", "With milk")
_TRUE_TO_HABIT = 0.75
_OCCASIONAL_SHARE = 0.6
_FIRST_SERVED_BONUS = 0.6
_N_JAR_ATTRIBUTES = 4


def _tastes(design: Design, rng: np.random.Generator) -> tuple[IntArray, FloatArray]:
    """Return each consumer's segment, and the pull of each product: (products, consumers)."""
    profile = design.intensities()
    plane = np.linalg.svd(
        (profile - profile.mean(axis=0)) / profile.std(axis=0).clip(1e-9), full_matrices=False
    )[0][:, :2]
    segment = rng.choice(len(_SEGMENTS), design.n_consumers, p=[0.45, 0.33, 0.22])
    angle = 2 * np.pi * segment / 3.6 + rng.normal(0.5, 0.25, design.n_consumers)
    pull = (
        np.sqrt(design.n_products)
        * plane
        @ np.array([np.cos(angle), np.sin(angle)])[: plane.shape[1]]
    )
    return segment, pull


def simulate_consumers(design: Design) -> LikingScores:
    """Simulate liking in three segments, each drawn its own way across the sensory space."""
    rng = stream(design.seed, "consumers")
    segment, pull = _tastes(design, rng)
    scores = (
        5.5 + 1.4 * pull + rng.normal(0, 0.5, design.n_consumers) + rng.normal(0, 0.9, pull.shape)
    )
    consumers = people("C", design.n_consumers)
    cells = pd.MultiIndex.from_product([design.products, consumers], names=["product", "consumer"])
    described = _demographics(segment, rng) | {"Planted segment": np.array(_SEGMENTS)[segment]}
    return LikingScores(
        cells.to_frame(index=False).assign(score=scores.round().clip(1, 9).ravel()),
        facts=facts_from_table("consumer", pd.DataFrame(described, index=consumers)),
    )


def _demographics(segment: IntArray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The sweet tooth is younger, and gender has no bearing on anything."""
    n = len(segment)
    is_young = rng.random(n) < special.expit(1.5 - 2 * segment)
    return {
        "Age": np.where(is_young, rng.integers(18, 35, n), rng.integers(35, 70, n)),
        "Gender": rng.choice(["Female", "Male"], n),
    }


def _habits(
    segment: IntArray, is_occasional: BoolArray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Most take their coffee as their segment does."""
    n = len(segment)
    habit = np.where(rng.random(n) < _TRUE_TO_HABIT, segment, rng.choice(len(_SEGMENTS), n))
    return {
        "Coffee habit": np.array(_TAKES_COFFEE)[habit],
        "Use": np.where(is_occasional, "Occasional", "Daily"),
    }


def simulate_consumer_test(design: Design) -> tuple[LikingScores, CataTicks, JarAnswers]:
    """The consumers of `simulate_consumers` answer a questionnaire on all but the prototype.

    Beside their segment's taste, all pay for what they perceive as off the ideal, which lies the
    way of `ATTRIBUTE_VALUES`. Occasional users diverge: the better a product suits them, the less
    their score can be foreseen. The first sample is scored a little higher.
    """
    rng = stream(design.seed, "questionnaire")
    is_served = np.array(design.products) != PROTOTYPE
    segment, pull = _tastes(design, stream(design.seed, "consumers"))
    pull = pull[is_served]
    profile, values = design.intensities()[is_served], design.values()
    usual = profile.mean(axis=0)
    ideal = usual + 1.2 * values
    perceived = profile[:, None] + rng.normal(0, 0.9, (*pull.shape, design.n_attributes))
    cost = 0.45 * np.abs(perceived - ideal) @ np.abs(values)
    position = rng.random(pull.shape).argsort(axis=0) + 1
    suits = 1.5 * (pull - pull.mean(axis=1, keepdims=True)) - (cost - cost.mean())
    is_occasional = rng.random(design.n_consumers) < _OCCASIONAL_SHARE
    spread = np.where(is_occasional, 2 * special.expit(4 * suits), 0.4)
    scores = (
        4.9
        + suits
        + np.where(position == 1, _FIRST_SERVED_BONUS, 0)
        + rng.normal(0, 0.5, design.n_consumers)
        + rng.normal(0, spread)
    )
    products = [name for name in design.products if name != PROTOTYPE]
    liking = LikingScores(
        _served(design, products).assign(
            score=scores.round().clip(1, 9).ravel(), position=position.ravel()
        )
    )
    wished = ideal + rng.normal(0, 0.9, perceived[:1].shape)
    ticks = np.concatenate([perceived, wished]) > usual + 0.4
    off = ((perceived - ideal) / 2.2).round().clip(-2, 2)[..., :_N_JAR_ATTRIBUTES]
    described = _demographics(segment, rng) | _habits(segment, is_occasional, rng)
    consumers = pd.DataFrame(described, index=people("C", design.n_consumers))
    return (
        replace(liking, facts=facts_from_table("consumer", consumers)),
        CataTicks.from_values(
            _served(design, [*products, "Ideal"]),
            np.concatenate(ticks).astype(float),
            design.attributes,
        ),
        JarAnswers.from_values(
            _served(design, products), np.concatenate(off), design.attributes[:_N_JAR_ATTRIBUTES]
        ),
    )


def _served(design: Design, products: list[str]) -> pd.DataFrame:
    levels = [products, people("C", design.n_consumers)]
    return pd.MultiIndex.from_product(levels, names=["product", "consumer"]).to_frame(index=False)
