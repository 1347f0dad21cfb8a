"""How many synergies predict held-out liking best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    count,
    no_progress,
    require_range,
)
from tdscore.liking.factorization import MAX_SYNERGIES
from tdscore.liking.holdout import (
    N_TEST_RESAMPLES,
    HeldOut,
    hold_out,
    holdout_method,
    is_linked,
    summarise_models,
    verdict,
)
from tdscore.liking.panels import pair_tasks
from tdscore.liking.splits import Holdout
from tdscore.liking.validation import synergy_trainer
from tdscore.temporal.grid import TimeAxis

_PERCENTILES = (50, 75, 95)
_AS_GOOD = 1.02


@dataclass(frozen=True, eq=False)
class SynergyCounts(Result):
    """`errors`: n_synergies, rmse, skill, p, and lower, median, upper over held-out resamples.

    n_synergies 0 is the mean curve. `examples`: n_synergies, percentile, product, rmse, time,
    observed, predicted.
    """

    errors: pd.DataFrame
    examples: pd.DataFrame
    suggested: int
    n_products: int

    def is_linked(self, n_synergies: int) -> bool:
        return is_linked(self.errors.set_index("n_synergies").loc[n_synergies])

    def verdict(self, n_synergies: int) -> str:
        return _verdict(self.errors, n_synergies, self.settings["holdout"])


def _verdict(errors: pd.DataFrame, n_synergies: int, holdout: str) -> str:
    subject = f"The model with {count(n_synergies, 'synergy', 'synergies')}"
    return verdict(subject, errors.set_index("n_synergies").loc[n_synergies], holdout)


def compare_synergy_counts(
    tds: TdsTrials,
    tl: LikingTrials,
    holdout: Holdout = "product",
    seed: int = 0,
    *,
    products: Sequence[str] | None = None,
    most: int = 5,
    published: bool = False,
    sparseness: float = 0.0,
    n_intervals: int = 100,
    n_resamples: int = 100,
    n_splits: int = 20,
    progress: Progress = no_progress,
) -> SynergyCounts:
    """Suggest the fewest synergies whose median held-out error is within 2% of the best.

    `holdout="panelists"` is the paper's protocol, and the only one for a single product.
    """
    require_range("most", most, 1, MAX_SYNERGIES)
    pairing = pair_tasks(tds, tl, n_intervals, products)
    caveats: set[str] = set()
    trainers = {
        str(n): synergy_trainer(
            n, n_resamples, seed, caveats, published=published, sparseness=sparseness
        )
        for n in range(1, most + 1)
    }
    held = hold_out(pairing, trainers, holdout, n_splits, seed, progress)
    errors = summarise_models(held.errors()).drop(columns="model")
    errors.insert(0, "n_synergies", range(most + 1))
    quartiles = [np.percentile(held.rmse(model)[:, 1:], [25, 50, 75]) for model in held.predicted]
    errors[["lower", "median", "upper"]] = quartiles
    medians = errors["median"][1:]
    suggested = int((medians <= _AS_GOOD * medians.min()).idxmax())
    return SynergyCounts(
        errors,
        pd.concat([_examples(held, model, pairing.axis) for model in trainers], ignore_index=True),
        suggested,
        len(pairing.panels),
        finding=(
            f"The suggested number of synergies is {suggested}. "
            f"{_verdict(errors, suggested, holdout)}"
        ),
        method=(
            f"{holdout_method(holdout, n_splits, seed)} Medians and quartiles are over "
            f"{N_TEST_RESAMPLES} bootstrap curves of each held-out product. The suggested number "
            "is the smallest within 2% of the best median; being the pick of several, its error "
            "is a little optimistic."
        ),
        settings={
            "holdout": holdout,
            "published": published,
            "sparseness": sparseness,
            "n_intervals": n_intervals,
            "n_resamples": n_resamples,
            "n_splits": n_splits,
            "seed": seed,
        },
        notes=(*pairing.notes, *map(Note, sorted(caveats))),
    )


def _examples(held: HeldOut, model: str, axis: TimeAxis) -> pd.DataFrame:
    """Return the held-out curves at the median, 75th and 95th percentile of error."""
    errors, frames = held.rmse(model)[:, 1:], []
    for percentile in _PERCENTILES:
        nearest = np.abs(errors - np.percentile(errors, percentile)).argmin()
        test, curve = np.unravel_index(nearest, errors.shape)
        example = {
            "n_synergies": int(model),
            "percentile": percentile,
            "product": held.tests["product"][test],
            "rmse": errors[test, curve],
            "time": axis.starts,
            "observed": held.observed[test, curve + 1],
            "predicted": held.predicted[model][test, curve + 1],
        }
        frames.append(pd.DataFrame(example))
    return pd.concat(frames)
