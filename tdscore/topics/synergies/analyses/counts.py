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
from tdscore.stats.arrays import long_frame
from tdscore.topics.prediction.analyses.holdout import (
    N_TEST_RESAMPLES,
    HeldOut,
    holdout_method,
    tds_of_tests,
)
from tdscore.topics.prediction.analyses.sample_curves import PairedTasks, pair_tasks
from tdscore.topics.prediction.analyses.splits import SYNERGY_SPLITS, Holdout, products_of
from tdscore.topics.prediction.analyses.synergy_models import NumberSearch
from tdscore.topics.prediction.analyses.verdicts import verdicts, with_verdict

_PERCENTILES = (50, 75, 95)


@dataclass(frozen=True, eq=False)
class SynergyCounts(Result):
    """`errors`: n_synergies, rmse, skill, p, and lower, median, upper over held-out resamples.

    n_synergies 0 is the mean curve, and p is adjusted over the numbers tried. `examples`:
    n_synergies, percentile, product, rmse, time, observed, predicted, rated. `example_rates` has
    their TDS: n_synergies, percentile, attribute, time, rate.
    """

    errors: pd.DataFrame
    examples: pd.DataFrame
    example_rates: pd.DataFrame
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
    most: int = MAX_SYNERGIES,
    published: bool = False,
    sparseness: float = 0.0,
    n_intervals: int = 100,
    n_resamples: int = 100,
    n_splits: int = SYNERGY_SPLITS,
    progress: Progress = no_progress,
) -> SynergyCounts:
    """Suggest the fewest synergies whose median held-out error is within 2% of the best.

    `holdout="panelists"` is the paper's protocol, and the only one for a single product.

    `tds` and `tl` hold TDS or TCATA, and temporal liking. `holdout` is "product" or "panelists".
    `seed` fixes the random draws. `products` limits it to those named. Up to `most` synergies are
    tried. `published` follows the paper: resampled trials, unweighted blocks, and liking from 0.
    `sparseness` is the L1 penalty. Time is cut into `n_intervals`. Training uses `n_resamples`
    bootstrap curves a product. A panel is halved `n_splits` times. `progress` is called with the
    share done.
    """
    require_range("most", most, 1, MAX_SYNERGIES)
    pairing = pair_tasks(tds, tl, n_intervals, products, with_trials=published)
    samples = pairing.samples
    search = NumberSearch(samples, holdout, n_resamples, n_splits, seed, published, sparseness)
    tried = search.run(progress, most)
    subjects = {str(n): f"The {n}-synergy model" for n in range(1, most + 1)}
    judged, suggested = (
        verdicts(tried.summary, subjects, pairing, tried.within, "synergies"),
        tried.suggested,
    )
    errors = tried.summary.drop(columns="model")
    errors.insert(0, "n_synergies", range(most + 1))
    return SynergyCounts(
        errors,
        *_examples(tried.held, search, pairing),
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
        notes=(*pairing.notes, *map(Note, sorted(tried.caveats))),
    )


def _examples(
    held: HeldOut, search: NumberSearch, pairing: PairedTasks
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the held-out liking and TDS at the median, 75th and 95th percentile of error."""
    models = list(held.predicted)[1:]
    errors = np.stack([held.rmse(model)[:, 1:].ravel() for model in models])
    rmse = np.percentile(errors, _PERCENTILES, axis=1, method="nearest").T
    test, resample = np.divmod(
        (errors[:, None] == rmse[..., None]).argmax(axis=2), N_TEST_RESAMPLES
    )
    curve, time = resample + 1, pairing.axis.starts
    picks = zip(models, test, curve, strict=True)
    liking = {
        "product": held.tests["product"].to_numpy()[test][..., None].repeat(len(time), axis=2),
        "rmse": rmse[..., None].repeat(len(time), axis=2),
        "observed": held.observed[test, curve],
        "predicted": np.stack([held.predicted[model][own, one] for model, own, one in picks]),
        "rated": held.rated[test, curve],
    }
    tds = tds_of_tests(search.folds(), list(zip(test.flat, curve.flat, strict=True)), search.seed)
    each = {"n_synergies": list(map(int, models)), "percentile": _PERCENTILES}
    return (
        long_frame(liking, **each, time=time),
        long_frame({"rate": tds.swapaxes(1, 2)}, **each, attribute=pairing.attributes, time=time),
    )
