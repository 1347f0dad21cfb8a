"""What the simulated panels record: TDS, TCATA, temporal liking and reviews."""

import numpy as np
import pandas as pd

from tdscore.data import LikingTrials, Profiles, TcataTrials, TdsTrials
from tdscore.data.names import in_order
from tdscore.demo.design import FAULT, WEAK_REVIEWERS, Design, people
from tdscore.stats.resampling import stream


def dominant_spells(design: Design, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate what is dominant in each trial. Events have `attribute` as a position."""
    rng = stream(design.seed, task)
    levels = [
        design.products,
        people("J", design.n_panelists),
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
    trials, events = dominant_spells(design, "tds")
    names = np.array(design.attributes)[events["attribute"]]
    return TdsTrials(
        trials, events.assign(attribute=names), attributes=tuple(in_order(design.attributes))
    )


def simulate_tcata(design: Design) -> TcataTrials:
    """Simulate TCATA. An attribute stays ticked for some seconds after another takes the lead."""
    trials, events = dominant_spells(design, "tcata")
    lingering = stream(design.seed, "lingering").gamma(3, 1.5, len(events)).round(2)
    ticked_again = events.groupby(["trial", "attribute"])["start"].shift(-1)
    latest = ticked_again.fillna(events["trial"].map(trials["duration"]))
    events = events.assign(
        attribute=np.array(design.attributes)[events["attribute"]],
        stop=np.minimum(events["stop"] + lingering, latest),
    )
    return TcataTrials(trials, events, attributes=tuple(in_order(design.attributes)))


def simulate_tl(design: Design) -> LikingTrials:
    """Simulate temporal liking, which follows a fading memory of what is dominant."""
    trials, events = dominant_spells(design, "tds" if design.simultaneous else "tl")
    rng = stream(design.seed, "ratings")
    value = design.values()[events["attribute"]]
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
    """Simulate reviews of every batch. Newcomers are noisier, a few are weak, one batch is off."""
    rng = stream(design.seed, "reviews")
    levels = [
        [f"Batch {b + 1}" for b in range(design.n_batches)],
        design.products,
        people("R", design.n_reviewers),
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
    newness = np.exp(-experience / 70)
    noise = np.where(reviews["panelist"].isin(WEAK_REVIEWERS), 2.6, 0.5 + 1.1 * newness)
    bias = design.newcomer_bias * (1 - experience / experience.max())
    truth = design.intensities()[product]
    faulty_product, faulty_batch, off_attribute = FAULT
    is_faulty = (
        (reviews["product"] == faulty_product) & (reviews["batch"] == faulty_batch)
    ).to_numpy()
    is_off = np.outer(is_faulty, np.array(design.attributes) == off_attribute)
    truth = np.where(is_off, truth + 3, truth)
    perceived = truth - np.outer(bias, design.values())
    values = (perceived + noise[:, None] * rng.normal(size=truth.shape)).round().clip(0, 10)
    quality = (
        6
        + 0.4 * (truth[:, 0] - truth[:, -1])
        + 0.4 * bias * (truth[:, 0] - truth[:, 0].mean())
        - 2 * is_faulty
        + noise * rng.normal(size=len(reviews))
    ).round()
    reviews = reviews.assign(
        replicate=(batch + 1).astype(str), experience=experience, quality=quality.clip(1, 9)
    )
    return Profiles.from_values(reviews, values, design.attributes)
