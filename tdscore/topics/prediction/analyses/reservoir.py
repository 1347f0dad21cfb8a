"""Temporal liking predicted from TDS by reservoir computing (Natsume and Okamoto, 2025)."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    LikingTrials,
    Note,
    Progress,
    Result,
    analysis,
    count,
    described,
    listing,
    no_progress,
    require,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import TimeAxis
from tdscore.topics.prediction.analyses.ensemble import Ensemble
from tdscore.topics.prediction.analyses.network import PUBLISHED, ReservoirSettings
from tdscore.topics.prediction.analyses.sample_curves import (
    Pairing,
    SampleCurves,
    pair_tasks,
    product_curves,
)
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, products_of
from tdscore.topics.prediction.analyses.targets import Curves, TrainingMean, mean_curves, weights_of
from tdscore.topics.prediction.analyses.tuning import ReservoirTrainer

CITATION = "Natsume and Okamoto (Appl. Sci. 2025, 15, 948)"
_RANGE_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class ReservoirModel(Result):
    """A trained ensemble, with the mean curves of the samples that it learned from.

    `refits` holds the readouts with each product left out in turn: (networks, products, units).
    With too few products to leave one out, it holds none. `resolution` is as in `Refitted`.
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

    @property
    def name(self) -> str:
        return "reservoir_published" if self.published else "reservoir"

    def outside(self, rates: FloatArray, ignoring: Collection[str] = ()) -> list[str]:
        """Name the attributes whose mean rate lies clearly outside the training products' range."""
        is_known = [name not in ignoring for name in self.products]
        known, new = self.training.tds[is_known].mean(axis=1), rates.mean(axis=0)
        beyond = np.maximum(new - known.max(axis=0), known.min(axis=0) - new)
        return [self.attributes[n] for n in np.flatnonzero(beyond > _RANGE_MARGIN)]

    def predict(self, tds: AttributeTrials) -> pd.DataFrame:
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
    tds: AttributeTrials,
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

    `tds` holds TDS or TCATA trials, and `tl` temporal liking. `n_networks` are averaged. Training
    uses `n_resamples` bootstrap curves a product. Time is cut into `n_intervals`. `seed` fixes the
    random draws. `tune` searches for the reservoir's settings. `progress` is called with the share
    done.
    """
    training = Training.of(
        tds, tl, n_networks, n_resamples, n_intervals, published, seed, products, tune, reservoir
    )
    return training.fit(progress)[0]


@dataclass(frozen=True, eq=False)
class Training:
    """A study made ready to learn from. `rates` are the mean curves of every sample with TDS."""

    pairing: Pairing
    rates: dict[str, FloatArray]
    trainer: ReservoirTrainer
    is_tcata: bool

    @classmethod
    def of(
        cls,
        tds: AttributeTrials,
        tl: LikingTrials,
        n_networks: int,
        n_resamples: int,
        n_intervals: int,
        published: bool,
        seed: int,
        products: Sequence[str] | None,
        tune: bool,
        reservoir: ReservoirSettings | None,
    ) -> "Training":
        require(n_intervals >= 5, "A reservoir needs at least 5 intervals.")
        pairing = pair_tasks(tds, tl, n_intervals, products)
        names, rates = product_curves(tds, pairing.attributes, pairing.axis)
        start = reservoir or (PUBLISHED if published else ReservoirSettings())
        trainer = ReservoirTrainer(start, rates.mean(axis=0), n_networks, n_resamples, tune, seed)
        return cls(pairing, dict(zip(names, rates, strict=True)), trainer, tds.ALLOWS_OVERLAP)

    def fit(self, progress: Progress) -> tuple[ReservoirModel, dict[str, Ensemble]]:
        """Return the model, and its networks refitted without each product."""
        samples, products = self.pairing.samples, products_of(self.pairing.samples)
        used, rest = self.trainer.tuned(samples, progress)
        left_out = products if len(products) >= FEWEST_PRODUCTS else []
        trained = self.trainer.networks(used).train_and_refit(samples, left_out, rest)
        ensemble = trained.ensemble
        readouts = np.empty((len(ensemble.weights), len(left_out), used.units))
        for number, refit in enumerate(trained.refits.values()):
            readouts[:, number] = refit.readouts
        names = tuple(sample.product for sample in samples)
        model = ReservoirModel(
            ensemble,
            self.pairing.attributes,
            self.pairing.axis,
            names,
            tuple(products),
            mean_curves(samples),
            TrainingMean.of(samples),
            readouts,
            trained.resolution,
            self.is_tcata,
            outcome=described(
                f"{count(len(ensemble.weights), 'network')} learned from "
                f"{count(len(products), 'product')}."
            ),
            method=_method(self.trainer, used, self.pairing.axis.n_intervals),
            settings=asdict(used),
            notes=(*self.pairing.notes, *_caveats(samples)),
        )
        return model, trained.refits


def _method(trainer: ReservoirTrainer, used: ReservoirSettings, n_intervals: int) -> str:
    target = (
        "deviations from the training mean, in the attributes' rates and in the liking of those "
        "who have rated, shrunk by the reliability of the products' differences in liking"
        if used.deviations
        else "raw curves, with liking counted as 0 before the first rating; the output is divided "
        "by the share who have rated"
    )
    return (
        f"After {CITATION}, {trainer.n_networks} echo state networks ({used.units} units, leak "
        f"{used.leak_per_step(n_intervals):.3g} a step, spectral radius "
        f"{used.spectral_radius:g}, input scaling {used.input_scaling:g}"
        f"{'; tuned within the training products' if trainer.tune else ''}) were each trained on "
        f"{trainer.n_resamples} panelist bootstrap curves a product, in {n_intervals} intervals "
        f"of normalized time (seed {trainer.seed}). They map {target}."
    )


def _caveats(samples: Sequence[SampleCurves]) -> list[Note]:
    notes, n_products = [], len(products_of(samples))
    if n_products < FEWEST_PRODUCTS:
        notes.append(
            Note(
                f"With {count(n_products, 'rated product')}, the model cannot learn or be "
                "tested on how products differ. Treat a prediction for another product as a guess."
            )
        )
    weights = weights_of(samples)
    if few := [p.product for p, weight in zip(samples, weights, strict=True) if weight < 0.75]:
        notes.append(Note(f"Weighted down, for having few liking panelists: {listing(few)}."))
    return notes
