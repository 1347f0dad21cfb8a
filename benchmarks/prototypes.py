"""How often the 80% interval of `sensory_drivers` holds an untasted product's mean liking."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import tdscore
from benchmarks.measuring import show
from tdscore.data import FloatArray, LikingScores, Profiles
from tdscore.stats.resampling import stream

_STUDIES, _PROTOTYPES, _ATTRIBUTES, _DIMENSIONS, _CONSUMERS = 400, 20, 15, 4, 60


def run() -> None:
    show([_coverage(n_products, reach) for n_products, reach in product((5, 6, 8, 16), (1, 2))])


def _coverage(n_products: int, reach: float) -> dict[str, Any]:
    studies = pd.DataFrame(_study(n_products, reach, seed) for seed in range(_STUDIES))
    return {
        "tasted products": n_products,
        "prototypes as far out, ×": reach,
        "held": studies["held"].mean(),
        "prediction claimed": studies["can_predict"].mean(),
        "held where claimed": studies["held"][studies["can_predict"]].mean(),
    }


def _study(n_products: int, reach: float, seed: int) -> dict[str, Any]:
    """Simulate products whose attributes and liking follow a few hidden dimensions, with noise."""
    rng = stream(seed, "untasted")
    places = rng.normal(size=(n_products + _PROTOTYPES, _DIMENSIONS))
    places[n_products:] *= reach
    profiles = rng.normal(places @ rng.normal(size=(_DIMENSIONS, _ATTRIBUTES)), 0.5)
    liking = rng.normal(5 + places.sum(axis=1) / np.sqrt(_DIMENSIONS), 0.4)
    names = [f"P{number:02}" for number in range(len(places))]
    rows = pd.DataFrame({"product": names, "panelist": "", "replicate": "1"})
    qda = Profiles.from_values(rows, profiles, [f"A{number}" for number in range(_ATTRIBUTES)])
    scores = rng.normal(liking[:n_products], 1.5, (_CONSUMERS, n_products))
    result = tdscore.sensory_drivers(qda, _as_liking(scores, names))
    truth = result.untasted["product"].map(dict(zip(names, liking, strict=True)))
    held = truth.between(result.untasted["lower"], result.untasted["upper"])
    return {"held": held.mean(), "can_predict": result.can_predict}


def _as_liking(scores: FloatArray, names: list[str]) -> LikingScores:
    consumer, position = np.indices(scores.shape).reshape(2, -1)
    rows = {"product": np.take(names, position), "consumer": consumer.astype(str)}
    return LikingScores(pd.DataFrame(rows).assign(score=scores.ravel()))
