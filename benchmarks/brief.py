"""How often the brief advises on ten simulated products, which way, and whether its gains hold."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import tdscore
from benchmarks.calibration import recipes
from benchmarks.calibration.recipes import PRODUCT, ConsumerStudy, Row
from benchmarks.measuring import show
from tdscore import Study
from tdscore.data import FloatArray
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.topics.brief.analyses.evidence import OVER_TIME, SIGNS
from tdscore.topics.brief.analyses.weighing import ALPHA, DISPLACES, SUPPORTS, advised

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


class OnlyBitterMatters(Design):
    def values(self) -> FloatArray:
        return np.where(np.array(self.attributes) == "Bitter", -1.5, 0.0)


def under_each_gate(design: Design) -> list[dict]:
    """Say what is advised with the test of displacement two-sided, as it is, and one-sided."""
    tl = simulate_tl(design)
    study = Study("Simulated", simulate_tds(design), tl)
    steps = tdscore.reformulation_brief(study, PRODUCT, n_networks=4).considered
    planted = dict(zip(design.attributes, design.values(), strict=True))
    rows = []
    for gate, level in {"two-sided": ALPHA, "one-sided": 2 * ALPHA}.items():
        passes = (steps["verdict"] == DISPLACES) & (steps["own_gain"] > 0)
        verdicts = steps["verdict"].mask(passes & (steps["own_p"] < level), SUPPORTS)
        changes = advised(steps.assign(verdict=verdicts), {OVER_TIME: np.ptp(tl.events["score"])})
        worth = changes["attribute"].map(planted) * changes["direction"].map(SIGNS)
        found = {"right": worth > 0, "idle": worth == 0, "wrong way": worth < 0}
        rows.append({"gate": gate} | {f"{name}, %": 100 * own.any() for name, own in found.items()})
    return rows


def compare_gates() -> None:
    """Its seeds are neither the calibration's nor those of `run`."""
    for kind, seeds in [
        (Design, range(500_000, 500_400)),
        (OnlyBitterMatters, range(600_000, 600_300)),
    ]:
        rows = [row for seed in seeds for row in under_each_gate(kind(n_products=10, seed=seed))]
        shares = pd.DataFrame(rows).groupby("gate", sort=False, as_index=False).mean()
        show([{"study": kind.__name__} | row for row in shares.to_dict("records")])


if __name__ == "__main__":
    compare_gates() if sys.argv[1:] == ["gates"] else run()
