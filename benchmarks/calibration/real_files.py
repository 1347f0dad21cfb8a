"""Real files with their effect destroyed, which keep all else that real data have.

They need `TDSCORE_REFERENCE_DIR`. docs/validation.md credits those who measured them.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import tdscore
from benchmarks.calibration.scenario import Calibration, Scenario, any_claim
from tdscore.data import Claim, Dataset, Source, Study
from tdscore.stats.resampling import stream

FILES = {
    "wines": ("real/wine_qda.csv", "real/wine_liking.csv"),
    "perfumes": ("real/perfume_qda.csv", "real/perfume_liking.csv"),
    "cocktails": ("real/cocktail_qda.csv", "real/cocktail_liking.csv"),
    "biscuits": ("field/biscuits_sensory_profile.xlsx", "field/biscuits_consumer_test.xlsx"),
    "beers": ("field/beer_cata.csv", "field/beer_liking.csv"),
    "goji": ("field/goji_jar.csv",),
    "oranges": ("field/orange_jar.csv",),
    "compotes": ("field/compotes.txt",),
    "coffees": ("real/coffee_reviews.csv",),
    "crisps": ("real/crisps_tds.csv",),
    "bars": ("real/snackbars_tds.csv",),
    "juices": ("real/orange_juice_tcata.csv",),
}
_SETTINGS = {"prefmap": {"n_boot": 20}}
_DRIVERS = ("attribute_drivers", "sensory_drivers", "preference_overview", "contour", "brief")
_PATTERNS = ("prefmap", "arrows")
_OVER_TIME = ("all_pairs", "differences", "durations")
Spoiling = Callable[[Study, np.random.Generator], dict[str, Dataset]]


@cache
def real_study(name: str) -> Study:
    folder = Path(os.environ["TDSCORE_REFERENCE_DIR"]) / "data"
    paths = (folder / file for file in FILES[name])
    return tdscore.read_files(*paths, ask=lambda question: question.choices[0])


def _first_of_each_kind(study: Study) -> dict[str, Dataset]:
    return {data.kind: data for data in reversed(study.datasets.values())}


def _shuffled_within_people(study: Study, rng: np.random.Generator) -> dict[str, Dataset]:
    """Each person's products swap names, with all their replicates."""

    def shuffled(data: Dataset) -> Dataset:
        units = data.units
        tasted = units[[data.PERSON, "product"]].drop_duplicates()
        tasted["other"] = tasted.groupby(data.PERSON)["product"].transform(rng.permutation)
        return data.with_units(product=units.merge(tasted, "left")["other"].to_numpy())

    return {kind: shuffled(data) for kind, data in _first_of_each_kind(study).items()}


def _liking_of_other_products(study: Study, rng: np.random.Generator) -> dict[str, Dataset]:
    liking = study.first("liking")
    names = dict(zip(liking.products, rng.permutation(liking.products), strict=True))
    return {"qda": study.first("qda"), "liking": liking.relabel("product", names)}


def _liking_of_other_consumers(study: Study, rng: np.random.Generator) -> dict[str, Dataset]:
    liking = study.first("liking")
    names = dict(zip(liking.people, rng.permutation(liking.people), strict=True))
    return _first_of_each_kind(study) | {"liking": liking.relabel("consumer", names)}


def _complaints_either_way(study: Study, rng: np.random.Generator) -> dict[str, Dataset]:
    """Half the consumers mean the opposite of all that they say."""
    jar = study.first("jar")
    consumer = jar.evaluations.groupby("consumer").ngroup().to_numpy()[jar.ratings["evaluation"]]
    sign = rng.choice([-1, 1], len(jar.people))[consumer]
    return {"jar": replace(jar, ratings=jar.ratings.assign(score=sign * jar.ratings["score"]))}


def _one_product_split_in_two(study: Study, rng: np.random.Generator) -> dict[str, Dataset]:
    """Two of each person's replicates become two products, in a random order."""
    data = next(iter(study.datasets.values()))
    data = data.take(data.units["product"] == rng.choice(data.products))
    turn = data.units.groupby(data.PERSON)["product"].transform(
        lambda own: rng.permutation(len(own))
    )
    data = data.with_units(product=turn.astype("str"), replicate="1")
    return {data.kind: data.take(turn < 2)}


def _null(
    name: str,
    how: str,
    spoil: Spoiling,
    sections: tuple[str, ...],
    counts: Callable[[Claim], bool] = any_claim,
) -> Scenario:
    def make(seed: int) -> Study:
        spoilt = spoil(real_study(name), stream(seed, "real file"))
        sources = [Source(kind, data) for kind, data in spoilt.items()]
        return Study(name, sources=sources, settings=_SETTINGS)

    return Scenario(f"The {name}, {how}", make, sections, counts, n_quick=2)


def _is_a_penalty(claim: Claim) -> bool:
    return claim.key.startswith("penalties/")


_WITHIN = "with products shuffled within each person", _shuffled_within_people
_PAIRED = "with liking paired to shuffled products", _liking_of_other_products
_OTHERS = "with another consumer's liking", _liking_of_other_consumers
_SPLIT = "with one product split in two", _one_product_split_in_two
CALIBRATION = Calibration(
    scenarios=(
        _null("wines", *_WITHIN, ("qda_means", "qda_control", "liking_means", "segments")),
        _null("biscuits", *_WITHIN, ("qda_means", "product_character", "liking_means")),
        _null("beers", *_WITHIN, ("cata", "liking_means")),
        _null("crisps", *_WITHIN, _OVER_TIME),
        _null("juices", *_WITHIN, _OVER_TIME),
        _null("perfumes", *_PAIRED, (*_DRIVERS, *_PATTERNS)),
        _null("cocktails", *_PAIRED, _DRIVERS),
        _null("biscuits", *_PAIRED, (*_DRIVERS, *_PATTERNS)),
        _null("beers", *_OTHERS, ("cata_lift",)),
        _null("oranges", *_OTHERS, ("penalties",), _is_a_penalty),
        _null("oranges", "with complaints either way", _complaints_either_way, ("penalties",)),
        _null("wines", *_SPLIT, ("qda_means",)),
        _null("bars", *_SPLIT, ("differences", "durations")),
    ),
    descriptive={},
)
