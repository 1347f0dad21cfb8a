"""How often the brief advises on ten simulated products, which way, and whether its gains hold."""

from collections.abc import Callable
from functools import partial

import pandas as pd

import tdscore
from benchmarks.calibration import recipes
from benchmarks.calibration.recipes import PRODUCT, ConsumerStudy, Row
from benchmarks.measuring import show
from tdscore import Study

Truth = Callable[[int, Row], float]
_FIRST_SEED = 20_000
_CONSUMER_STUDIES = {
    "QDA": ConsumerStudy(("qda",)),
    "CATA": ConsumerStudy(("cata",)),
    "JAR, ideal points": ConsumerStudy(("jar",), ideal=True),
    "QDA and CATA": ConsumerStudy(("qda", "cata")),
    "QDA, JAR and CATA, ideal points": ConsumerStudy(("qda", "jar", "cata"), ideal=True),
}
PLANTED: dict[str, tuple[Callable[[int], Study], Truth]] = {
    "TDS": (recipes.over_time, recipes.true_gain_over_time),
    **{name: (kind.study, kind.true_gain) for name, kind in _CONSUMER_STUDIES.items()},
}
NULL: dict[str, Callable[[int], Study]] = {
    "TDS": partial(recipes.over_time, link=0),
    "QDA, JAR and CATA": ConsumerStudy(("qda", "jar", "cata"), link=0, unrelated=0.7).study,
}


def changes_of(study: Study) -> pd.DataFrame:
    return tdscore.reformulation_brief(study, PRODUCT, **study.settings.get("liking", {})).changes


def tried(name: str, seeds: range) -> pd.DataFrame:
    """Return every advised change with its seed and its true gain."""
    make, truth = PLANTED[name]
    return pd.DataFrame(
        change | {"seed": seed, "truth": truth(seed, change)}
        for seed in seeds
        for change in changes_of(make(seed)).to_dict("records")
    )


def summary(name: str, changes: pd.DataFrame, n_studies: int) -> dict:
    return {
        "planted study": name,
        "advises, %": 100 * changes["seed"].nunique() / n_studies,
        "changes": len(changes),
        "truly gain, %": 100 * (changes["truth"] > 0).mean(),
        "inside the 95% interval, %": 100
        * changes["truth"].between(changes["lower"], changes["upper"]).mean(),
        "below it, %": 100 * (changes["truth"] < changes["lower"]).mean(),
    }


def run(n_studies: int = 100) -> None:
    seeds = range(_FIRST_SEED, _FIRST_SEED + n_studies)
    show([summary(name, tried(name, seeds), n_studies) for name in PLANTED])
    n_advising = {
        name: sum(len(changes_of(make(seed))) > 0 for seed in seeds) for name, make in NULL.items()
    }
    show(
        [{"null study": name, "advises, %": 100 * n / n_studies} for name, n in n_advising.items()]
    )
