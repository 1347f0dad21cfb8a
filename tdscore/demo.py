"""Seeded, simulated studies with planted answers. No person tasted anything here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import FloatArray, LikingScores, LikingTrials, Profiles, Source, Study, TdsTrials
from tdscore.data.information import facts_from_table
from tdscore.data.names import in_order
from tdscore.stats.resampling import stream

DEMO_NAME = "Iced coffees (simulated)"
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
_SEGMENTS = ("Sweet tooth", "Bold", "Bright")


@dataclass(frozen=True)
class Design:
    """`memory` is the share of a tasting over which liking forgets, and `link` its strength."""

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


def _people(prefix: str, n: int) -> list[str]:
    return [f"{prefix}{number:02d}" for number in range(1, n + 1)]


def _tastings(design: Design, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate what is dominant in each trial. Events have `attribute` as a position."""
    rng = stream(design.seed, task)
    levels = [
        design.products,
        _people("J", design.n_panelists),
        [str(r + 1) for r in range(design.n_replicates)],
    ]
    index = pd.MultiIndex.from_product(levels, names=["product", "panelist", "replicate"])
    product, panelist, _ = np.unravel_index(np.arange(len(index)), [len(level) for level in levels])
    habits = stream(design.seed, "habits")
    taste, pace = (
        habits.normal(0, 0.4, (design.n_panelists, design.n_attributes)),
        habits.lognormal(0, 0.2, design.n_panelists),
    )
    duration = (28 * pace[panelist] * rng.lognormal(0, 0.1, len(index))).round(2)
    starts = np.cumsum(rng.gamma(4, 0.033, (len(index), 16)), axis=1) - 0.03
    starts[:, 0] = starts[:, 0].clip(0.01, 0.5)
    trial, step = np.nonzero((starts < 0.97) & (starts >= starts[:, :1]))
    odds = design.appeal()[product[trial], (starts[trial, step] * 50).round().astype(int)]
    is_odd = index.isin(design.odd_trials)[trial] & (task == "tds")
    odds = np.where(is_odd[:, None], -4 * odds, odds + taste[panelist[trial]])
    events = pd.DataFrame(
        {"trial": trial, "attribute": (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)}
    )
    events["start"] = (starts[trial, step] * duration[trial]).round(2)
    events = events.drop_duplicates(["trial", "start"])
    events["stop"] = events.groupby("trial")["start"].shift(-1).fillna(pd.Series(duration[trial]))
    return index.to_frame(index=False).assign(condition="", duration=duration), events


def simulate_tds(design: Design) -> TdsTrials:
    trials, events = _tastings(design, "tds")
    names = np.array(design.attributes)[events["attribute"]]
    return TdsTrials(
        trials, events.assign(attribute=names), attributes=tuple(in_order(design.attributes))
    )


def simulate_tl(design: Design) -> LikingTrials:
    """Liking follows a fading memory of what is dominant."""
    trials, events = _tastings(design, "tds" if design.simultaneous else "tl")
    rng = stream(design.seed, "ratings")
    value = np.array([ATTRIBUTE_VALUES.get(name, 0.0) for name in design.attributes])[
        events["attribute"]
    ]
    length = (events["stop"] - events["start"]).to_numpy() / trials["duration"].to_numpy()[
        events["trial"]
    ]
    step, mood = events.groupby("trial").cumcount().to_numpy(), np.zeros(len(events))
    for position in range(step.max() + 1):
        rows = np.flatnonzero(step == position)
        before = mood[rows - 1] if position else 0
        mood[rows] = before + (1 - np.exp(-length[rows] / design.memory)) * (value[rows] - before)
    generosity = rng.normal(0, 0.6, design.n_panelists)[pd.factorize(trials["panelist"])[0]]
    score = 5 + design.link * mood + generosity[events["trial"]] + rng.normal(0, 0.6, len(events))
    return LikingTrials(trials, events.assign(score=score.round().clip(1, 9)))


def simulate_reviews(design: Design) -> Profiles:
    """All taste every batch. Newcomers are noisier, a few are weak, and one batch is off."""
    rng = stream(design.seed, "reviews")
    levels = [
        [f"Batch {b + 1}" for b in range(design.n_batches)],
        design.products,
        _people("R", design.n_reviewers),
    ]
    reviews = pd.MultiIndex.from_product(levels, names=["batch", "product", "panelist"]).to_frame(
        index=False
    )
    batch, product, reviewer = np.unravel_index(
        np.arange(len(reviews)), [len(level) for level in levels]
    )
    experience = (
        rng.integers(0, 250, design.n_reviewers)[reviewer] + batch * design.n_products + product + 1
    )
    noise = np.where(
        reviews["panelist"].isin(WEAK_REVIEWERS), 2.6, 0.5 + 1.1 * np.exp(-experience / 70)
    )
    truth = design.intensities()[product]
    faulty_product, faulty_batch, off_attribute = FAULT
    is_faulty = (
        (reviews["product"] == faulty_product) & (reviews["batch"] == faulty_batch)
    ).to_numpy()
    is_off = np.outer(is_faulty, np.array(design.attributes) == off_attribute)
    truth = np.where(is_off, truth + 3, truth)
    values = (truth + noise[:, None] * rng.normal(size=truth.shape)).round().clip(0, 10)
    quality = (
        6
        + 0.4 * (truth[:, 0] - truth[:, -1])
        - 2 * is_faulty
        + noise * rng.normal(size=len(reviews))
    ).round()
    reviews = reviews.assign(
        replicate=(batch + 1).astype(str), experience=experience, quality=quality.clip(1, 9)
    )
    return Profiles.from_values(reviews, values, design.attributes)


def simulate_consumers(design: Design) -> LikingScores:
    """Three segments, each drawn in its own direction across the sensory space."""
    rng = stream(design.seed, "consumers")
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
    scores = (
        5.5 + 1.4 * pull + rng.normal(0, 0.5, design.n_consumers) + rng.normal(0, 0.9, pull.shape)
    )
    consumers = _people("C", design.n_consumers)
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


def demo_study(design: Design | None = None) -> Study:
    """Return a study with every kind of data. The prototype has no temporal liking.

    `design` sets the size of the simulated study.
    """
    design = design or Design(simultaneous=True, odd_trials=ODD_TRIALS)
    tl = simulate_tl(design)
    return Study(
        DEMO_NAME,
        sources=[
            Source("simulated_tds", simulate_tds(design)),
            Source("simulated_temporal_liking", tl.take(tl.trials["product"] != PROTOTYPE)),
            Source("simulated_reviews", simulate_reviews(design)),
            Source("simulated_consumer_liking", simulate_consumers(design)),
        ],
    )
