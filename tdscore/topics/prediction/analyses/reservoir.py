"""Temporal liking predicted from TDS by reservoir computing (Natsume and Okamoto, 2025)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    analysis,
    count,
    listing,
    no_progress,
    require,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import TimeAxis
from tdscore.topics.prediction.analyses.ensemble import Ensemble
from tdscore.topics.prediction.analyses.network import PUBLISHED, ReservoirSettings
from tdscore.topics.prediction.analyses.sample_curves import (
    SampleCurves,
    mean_tds,
    pair_tasks,
    product_curves,
)
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, products_of, without
from tdscore.topics.prediction.analyses.targets import Curves, TrainingMean, mean_curves, weights_of
from tdscore.topics.prediction.analyses.tuning import ReservoirTrainer

CITATION = "Natsume and Okamoto (Appl. Sci. 2025, 15, 948)"
_RANGE_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class ReservoirModel(Result):
    """A trained ensemble, with the mean curves of the samples that it learned from.

    `refits` holds the readouts with each product left out in turn: (networks, products, units).
    With too few products to leave one out, it holds none. `resolution` is as in `Networks`.
    """

    ensemble: Ensemble
    attributes: tuple[str, ...]
    axis: TimeAxis
    products: tuple[str, ...]
    whole_products: tuple[str, ...]
    training: Curves
    mean: TrainingMean
    refits: FloatArray
    resolution: FloatArray
    is_tcata: bool

    @property
    def published(self) -> bool:
        return not self.settings["deviations"]

    def each_network(self, tds: FloatArray) -> FloatArray:
        """Return liking among those who have rated: (networks, curves, intervals)."""
        return self.mean.as_liking(self.ensemble.each_network(tds), self.published)

    def outside(self, rates: FloatArray) -> list[str]:
        """Name the attributes whose mean rate lies clearly outside the training products' range."""
        known, new = self.training.tds.mean(axis=1), rates.mean(axis=0)
        beyond = np.maximum(new - known.max(axis=0), known.min(axis=0) - new)
        return [self.attributes[n] for n in np.flatnonzero(beyond > _RANGE_MARGIN)]

    def predict(self, tds: TdsTrials) -> pd.DataFrame:
        """Return product, time, liking and spread, the SD between networks.

        The spread is not a prediction interval: `compare_liking_models` gives the real error.
        """
        products, curves = product_curves(tds, self.attributes, self.axis)
        # One product at a time, so that not even rounding depends on what else is predicted.
        outputs = np.hstack([self.each_network(curve[None]) for curve in curves])
        columns = {"liking": outputs.mean(axis=0), "spread": outputs.std(axis=0)}
        return long_frame(columns, product=products, time=self.axis.starts)


@analysis
def fit_reservoir(
    tds: TdsTrials,
    tl: LikingTrials,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    published: bool = False,
    seed: int = 0,
    *,
    products: Sequence[str] | None = None,
    tune: bool = False,
    reservoir: ReservoirSettings | None = None,
    progress: Progress = no_progress,
) -> ReservoirModel:
    """Train on the products that have both tasks, or on those of them in `products`.

    The default learns deviations from the training mean curves. `published` is the paper's network
    on raw curves, and `reservoir` sets every setting. Checked against reservoirpy.

    `tds` and `tl` hold the TDS and temporal liking trials. `n_networks` are averaged. Training uses
    `n_resamples` bootstrap curves a product. Time is cut into `n_intervals`. `seed` fixes the
    random draws. `tune` searches for the reservoir's settings. `progress` is called with the share
    done.
    """
    require(n_intervals >= 5, "A reservoir needs at least 5 intervals.")
    pairing = pair_tasks(tds, tl, n_intervals, products)
    samples, start = pairing.samples, reservoir or (PUBLISHED if published else ReservoirSettings())
    trainer = ReservoirTrainer(start, mean_tds(tds, pairing), n_networks, n_resamples, tune, seed)
    ensemble, used = trainer.train(samples, progress)
    left_out = products_of(samples) if len(products_of(samples)) >= FEWEST_PRODUCTS else []
    refits = np.empty((n_networks, len(left_out), used.units))
    for number, product in enumerate(left_out):
        refits[:, number] = trainer.networks(used).train(without(samples, [product])).readouts
    names = tuple(sample.product for sample in samples)
    target = (
        "deviations from the training mean, in TDS and in the liking of those who have rated, "
        "shrunk by the reliability of the products' differences in liking"
        if used.deviations
        else "raw curves, with liking counted as 0 before the first rating; the output is divided "
        "by the share who have rated"
    )
    return ReservoirModel(
        ensemble,
        pairing.attributes,
        pairing.axis,
        names,
        tuple(products_of(samples)),
        mean_curves(samples),
        TrainingMean.of(samples),
        refits,
        trainer.networks(used).resolution(samples),
        tds.ALLOWS_OVERLAP,
        finding=f"{count(n_networks, 'network')} learned from {listing(names)}.",
        method=(
            f"After {CITATION}, {n_networks} echo state networks ({used.units} units, leak "
            f"{used.leak_per_step(n_intervals):.3g} a step, spectral radius "
            f"{used.spectral_radius:g}, input scaling {used.input_scaling:g}"
            f"{'; tuned within the training products' if tune else ''}) were each trained on "
            f"{n_resamples} panelist bootstrap curves a product, in {n_intervals} intervals of "
            f"normalized time (seed {seed}). They map {target}."
        ),
        settings=asdict(used),
        notes=(*pairing.notes, *_caveats(samples)),
    )


def _caveats(samples: Sequence[SampleCurves]) -> list[Note]:
    notes, n_products = [], len(products_of(samples))
    if n_products < FEWEST_PRODUCTS:
        notes.append(
            Note(
                f"With {count(n_products, 'training product')}, the model cannot learn or be "
                "tested on how products differ. Treat a prediction for another product as a guess."
            )
        )
    weights = weights_of(samples)
    if few := [p.product for p, weight in zip(samples, weights, strict=True) if weight < 0.75]:
        notes.append(Note(f"Weighted down, for having few liking panelists: {listing(few)}."))
    return notes
