"""What the simulated consumers answer: liking, ticks and just-about-right."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import CataTicks, FloatArray, IntArray, JarAnswers, LikingScores
from tdscore.data.information import facts_from_table
from tdscore.demo.design import PROTOTYPE, Design, people
from tdscore.stats.resampling import stream

_SEGMENTS = ("Sweet tooth", "Bold", "Bright")
_DIVERGING_SHARE = 0.6
_FIRST_SERVED_BONUS = 0.4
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
    is_young = rng.random(design.n_consumers) < special.expit(1.5 - 2 * segment)
    described = {
        "Age": np.where(
            is_young, rng.integers(18, 35, len(segment)), rng.integers(35, 70, len(segment))
        ),
        "Gender": rng.choice(["Female", "Male"], design.n_consumers),
        "Planted segment": np.array(_SEGMENTS)[segment],
    }
    return LikingScores(
        cells.to_frame(index=False).assign(score=scores.round().clip(1, 9).ravel()),
        facts=facts_from_table("consumer", pd.DataFrame(described, index=consumers)),
    )


def simulate_consumer_test(design: Design) -> tuple[LikingScores, CataTicks, JarAnswers]:
    """The consumers of `simulate_consumers` answer a questionnaire on all but the prototype.

    Beside their segment's taste, all pay for what they perceive as off the ideal, which lies the
    way of `ATTRIBUTE_VALUES`. Some diverge: the better a product suits them, the less their score
    can be foreseen. The first sample is scored a little higher.
    """
    rng = stream(design.seed, "questionnaire")
    is_served = np.array(design.products) != PROTOTYPE
    pull = _tastes(design, stream(design.seed, "consumers"))[1][is_served]
    profile, values = design.intensities()[is_served], design.values()
    usual = profile.mean(axis=0)
    ideal = usual + 1.2 * values
    perceived = profile[:, None] + rng.normal(0, 0.9, (*pull.shape, design.n_attributes))
    cost = 0.45 * np.abs(perceived - ideal) @ np.abs(values)
    position = rng.random(pull.shape).argsort(axis=0) + 1
    diverges = rng.random(design.n_consumers) < _DIVERGING_SHARE
    spread = np.where(diverges, 1.6 * special.expit(6 * pull), 0.4)
    scores = (
        4.9
        + 1.5 * (pull - pull.mean(axis=1, keepdims=True))
        - (cost - cost.mean())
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
    return (
        replace(liking, facts=simulate_consumers(design).facts),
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
