"""Simulated studies whose liking follows other rules than the one that the models were built for.

A rule turns what is dominant in each spell of some tastings into a mood. The same rule rates the
study, and gives the true gain of any change to a product's curves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, LikingTrials, Study
from tdscore.demo import Design, simulate_tds
from tdscore.demo.panels import dominant_spells
from tdscore.stats.resampling import stream

_N_TASTINGS, _MOST_SPELLS = 2000, 16
_SWEET, _SOUR = 0, 3


@dataclass(frozen=True, eq=False)
class Spells:
    """`attribute` and `length`, a share of the tasting, are (tastings, spells)."""

    design: Design
    attribute: IntArray
    length: FloatArray
    panelist: IntArray

    @property
    def value(self) -> FloatArray:
        return self.design.values()[self.attribute]

    def fading(self, felt: FloatArray) -> FloatArray:
        """Return the fading memory of something felt in each spell."""
        memory, forgetting = np.zeros(felt.shape), 1 - np.exp(-self.length / self.design.memory)
        for spell in range(felt.shape[1]):
            before = memory[:, spell - 1]
            memory[:, spell] = before + forgetting[:, spell] * (felt[:, spell] - before)
        return memory

    def share_of(self, attribute: int) -> FloatArray:
        return self.fading((self.attribute == attribute).astype(float))


def _fading_memory(spells: Spells) -> FloatArray:
    return spells.fading(spells.value)


def _peak_and_end(spells: Spells) -> FloatArray:
    """Half of liking is the present, and half the strongest moment so far."""
    best, worst = (extreme.accumulate(spells.value, axis=1) for extreme in (np.maximum, np.minimum))
    peak = np.where(np.isclose(best, -worst), 0, np.where(best > -worst, best, worst))
    return 0.35 * (peak + spells.value)


def _adaptation(spells: Spells) -> FloatArray:
    """An attribute counts for less, the longer it has been dominant."""
    is_same = np.tril(spells.attribute[:, :, None] == spells.attribute[:, None], -1)
    exposure = (is_same * spells.length[:, None]).sum(axis=2)
    return spells.fading(spells.value * np.exp(-exposure / 0.2))


def _ideal_point(spells: Spells) -> FloatArray:
    """Sweet is liked up to a point."""
    others = spells.fading(np.where(spells.attribute == _SWEET, 0, spells.value))
    return others + 0.3 - 3 * (spells.share_of(_SWEET) - 0.35) ** 2


def _opposite_segments(spells: Spells) -> FloatArray:
    """A third of the panel likes what the rest dislikes."""
    return np.where(spells.panelist[:, None] % 3, 1, -1) * _fading_memory(spells)


def _interaction(spells: Spells) -> FloatArray:
    """Sweet and Sour are liked together."""
    return _fading_memory(spells) + 4 * spells.share_of(_SWEET) * spells.share_of(_SOUR)


FADING_MEMORY = "fading memory"
# Each rule, with the SD of the products' levels of liking that it leaves to other causes.
RULES: dict[str, tuple[Callable[[Spells], FloatArray], float]] = {
    FADING_MEMORY: (_fading_memory, 0),
    "peak and end": (_peak_and_end, 0),
    "adaptation": (_adaptation, 0),
    "ideal point": (_ideal_point, 0),
    "opposite segments": (_opposite_segments, 0),
    "interaction": (_interaction, 0),
    "unmeasured cause": (lambda spells: np.zeros(spells.length.shape), 0.8),
    "fading memory and unmeasured cause": (_fading_memory, 0.5),
}


@dataclass(frozen=True)
class Truth:
    """A design whose liking follows one of `RULES`."""

    rule: str
    design: Design

    def study(self) -> Study:
        design, rng = self.design, stream(self.design.seed, "truth")
        trials, events = dominant_spells(design, "tds" if design.simultaneous else "tl")
        trial = events["trial"].to_numpy()
        at = trial, events.groupby("trial").cumcount().to_numpy()
        attribute, length = np.zeros((2, len(trials), _MOST_SPELLS))
        attribute[at] = events["attribute"]
        length[at] = (events["stop"] - events["start"]) / trials["duration"].to_numpy()[trial]
        product, panelist = (pd.factorize(trials[name])[0] for name in ("product", "panelist"))
        mood, unmeasured = RULES[self.rule]
        felt = design.link * mood(Spells(design, attribute.astype(int), length, panelist))[at]
        level = rng.normal(5, unmeasured, design.n_products)[product]
        level += rng.normal(0, 0.6, design.n_panelists)[panelist]
        score = rng.normal(level[trial] + felt, 0.6).round().clip(1, 9)
        tl = LikingTrials(trials, events.assign(score=score))
        return Study("Simulated", simulate_tds(design), tl)

    def gains(self, rates: FloatArray, changed: FloatArray) -> FloatArray:
        """Taste a product many times with its `rates`, and with each of `changed`.

        `rates` is (intervals, attributes), with the attributes in the design's order.
        """
        design, rng = self.design, stream(self.design.seed, "true gain")
        clicks = np.cumsum(rng.gamma(4, 0.033, (_N_TASTINGS, _MOST_SPELLS)), axis=1) - 0.03
        clicks = np.where(clicks < 0.97, clicks.clip(0.01), 1.0)
        length = np.diff(clicks, append=1.0)
        # A spell counts by its middle, since the change is told in rates and not in clicks.
        moment = ((clicks + length / 2) * (len(rates) - 1)).round().astype(int)
        draws, level = rng.random((*length.shape, 1)), rng.normal(5, 0.85, length.shape)

        def liking(curves: FloatArray) -> float:
            running = curves.cumsum(axis=1)[moment]
            attribute = (running < draws * running[..., -1:]).sum(axis=2)
            mood = RULES[self.rule][0](Spells(design, attribute, length, np.arange(_N_TASTINGS)))
            return float(np.average((level + design.link * mood).clip(1, 9), weights=length))

        return np.array(list(map(liking, changed))) - liking(rates)
