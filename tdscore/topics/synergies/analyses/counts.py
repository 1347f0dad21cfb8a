"""How many synergies predict held-out liking best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    LikingTrials,
    Note,
    Outcome,
    Progress,
    Result,
    described,
    no_progress,
    require_range,
    slow_analysis,
)
from tdscore.methods.synergies import MAX_SYNERGIES
from tdscore.stats.grid import TimeAxis
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.holdout import (
    N_TEST_RESAMPLES,
    HeldOut,
    hold_out,
    holdout_method,
    synergy_candidates,
)
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.splits import Holdout, count_folds, folds, products_of
from tdscore.topics.prediction.analyses.verdicts import (
    tested_summary,
    verdicts,
    with_verdict,
    within_products,
)

_PERCENTILES = (50, 75, 95)
_AS_GOOD = 1.02


@dataclass(frozen=True, eq=False)
class SynergyCounts(Result):
    """`errors`: n_synergies, rmse, skill, p, and lower, median, upper over held-out resamples.

    n_synergies 0 is the mean curve, and p is adjusted over the numbers tried. `examples`:
    n_synergies, percentile, product, rmse, time, observed, predicted, rated.
    """

    errors: pd.DataFrame
    examples: pd.DataFrame
    suggested: int
    n_products: int
    verdicts: dict[int, Outcome]

    def is_linked(self, n_synergies: int) -> bool:
        return bool(self.verdicts[n_synergies].claims)

    def verdict(self, n_synergies: int) -> str:
        return self.verdicts[n_synergies].finding


@slow_analysis("Testing synergies on held-out data", is_kept=True)
def compare_synergy_counts(
    tds: AttributeTrials,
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

    `tds` and `tl` hold TDS or TCATA, and temporal liking. `holdout` is "product" or "panelists".
    `seed` fixes the random draws. `products` limits it to those named. Up to `most` synergies are
    tried. `published` follows the paper: unweighted blocks, and liking from 0. `sparseness` is the
    L1 penalty. Time is cut into `n_intervals`. Training uses `n_resamples` bootstrap curves a
    product. A panel is halved `n_splits` times. `progress` is called with the share done.
    """
    require_range("most", most, 1, MAX_SYNERGIES)
    pairing = pair_tasks(tds, tl, n_intervals, products)
    caveats: set[str] = set()
    numbers = range(1, most + 1)
    models = synergy_candidates(
        numbers, n_resamples, seed, caveats, published=published, sparseness=sparseness
    )
    candidates = dict(zip(map(str, numbers), models, strict=True))
    samples = pairing.samples
    splits, n_folds = (
        folds(samples, holdout, n_splits, seed),
        count_folds(samples, holdout, n_splits),
    )
    held = hold_out(splits, n_folds, candidates, seed, progress)
    within = within_products(samples) if holdout == "panelists" else None
    summary = tested_summary(held.errors(), within)
    if within is None:
        # One synergy gives every product the same curve, so it can show no link.
        summary["p"] = benjamini_hochberg(summary["p"].mask(summary["model"] == "1").to_numpy())
    subjects = {n: f"The {n}-synergy model" for n in candidates}
    judged = verdicts(summary, subjects, pairing, within, "synergies")
    errors = summary.drop(columns="model")
    errors.insert(0, "n_synergies", range(most + 1))
    quartiles = [np.percentile(held.rmse(model)[:, 1:], [25, 50, 75]) for model in held.predicted]
    errors[["lower", "median", "upper"]] = quartiles
    medians = errors["median"][1:]
    suggested = int((medians <= _AS_GOOD * medians.min() + 1e-9).idxmax())
    return SynergyCounts(
        errors,
        pd.concat(
            [_examples(held, model, pairing.axis) for model in candidates], ignore_index=True
        ),
        suggested,
        len(products_of(samples)),
        {int(n): verdict for n, verdict in judged.items()},
        outcome=with_verdict(
            described(f"The suggested number of synergies is {suggested}."), judged[str(suggested)]
        ),
        method=(
            f"{holdout_method(holdout, n_splits, seed)} Medians and quartiles are over "
            f"{N_TEST_RESAMPLES} bootstrap curves of each held-out product. The suggested number "
            "is the smallest within 2% of the best median; being the pick of several, its error "
            "is a little optimistic, and p is adjusted over the numbers (Benjamini–Hochberg)."
        ),
        notes=(*pairing.notes, *map(Note, sorted(caveats))),
    )


def _examples(held: HeldOut, model: str, axis: TimeAxis) -> pd.DataFrame:
    """Return the held-out curves at the median, 75th and 95th percentile of error."""
    errors = held.rmse(model)[:, 1:]
    percentiles = np.percentile(errors, _PERCENTILES, method="nearest")
    nearest = (errors.reshape(-1, 1) == percentiles).argmax(axis=0)
    test, curve = np.unravel_index(nearest, errors.shape)
    return pd.DataFrame(
        {
            "n_synergies": int(model),
            "percentile": np.repeat(_PERCENTILES, axis.n_intervals),
            "product": held.tests["product"].to_numpy()[test].repeat(axis.n_intervals),
            "rmse": errors[test, curve].repeat(axis.n_intervals),
            "time": np.tile(axis.starts, len(_PERCENTILES)),
            "observed": held.observed[test, curve + 1].ravel(),
            "predicted": held.predicted[model][test, curve + 1].ravel(),
            "rated": held.rated[test, curve + 1].ravel(),
        }
    )
