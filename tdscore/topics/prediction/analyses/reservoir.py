"""Temporal liking predicted from TDS by reservoir computing, and its test on unseen products."""

from collections.abc import Collection, Mapping, Sequence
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
    part_of,
    require,
    slow_analysis,
    split_progress,
)
from tdscore.methods.reservoir import PUBLISHED, Ensemble, ReservoirSettings
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.paired_samples import whole_products
from tdscore.topics.prediction.analyses.holdout import Candidate, hold_out
from tdscore.topics.prediction.analyses.sample_curves import (
    PairedTasks,
    SampleCurves,
    mean_tds,
    pair_tasks,
    product_curves,
)
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, folds, products_of, without
from tdscore.topics.prediction.analyses.targets import Curves, TrainingMean, mean_curves, weights_of
from tdscore.topics.prediction.analyses.training import ReservoirTrainer
from tdscore.topics.prediction.analyses.validation import ModelComparison, comparison_of
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED

CITATION = "Natsume and Okamoto (Appl. Sci. 2025, 15, 948)"
_RANGE_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class ReservoirModel(Result):
    """A trained ensemble, with the mean curves of the samples that it learned from.

    `refits` holds the readouts with each product left out in turn: (networks, products, units).
    With too few products to leave one out, it holds none. `resolution` has each
    network's `resolution_of` the samples: (networks, units, units).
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
    pairing = _paired(tds, tl, n_intervals, products)
    start = reservoir or (PUBLISHED if published else ReservoirSettings())
    trainer = ReservoirTrainer(start, mean_tds(tds, pairing), n_networks, n_resamples, tune, seed)
    return _fit(pairing, trainer, tds.ALLOWS_OVERLAP, progress)[0]


def _paired(
    tds: AttributeTrials, tl: LikingTrials, n_intervals: int, products: Sequence[str] | None
) -> PairedTasks:
    require(n_intervals >= 5, "A reservoir needs at least 5 intervals.")
    return pair_tasks(tds, tl, n_intervals, products)


def _fit(
    pairing: PairedTasks, trainer: ReservoirTrainer, is_tcata: bool, progress: Progress
) -> tuple[ReservoirModel, dict[str, Ensemble]]:
    """Return the model, and its networks refitted without each product."""
    samples, products = pairing.samples, products_of(pairing.samples)
    used, rest = trainer.tuned(samples, progress)
    left_out = products if len(products) >= FEWEST_PRODUCTS else []
    ensemble, refits, resolution = trainer.networks(used).train_and_refit(samples, left_out, rest)
    readouts = np.empty((len(ensemble.weights), len(left_out), used.units))
    for number, refit in enumerate(refits.values()):
        readouts[:, number] = refit.readouts
    model = ReservoirModel(
        ensemble,
        pairing.attributes,
        pairing.axis,
        tuple(sample.product for sample in samples),
        tuple(products),
        mean_curves(samples),
        TrainingMean.of(samples),
        readouts,
        resolution,
        is_tcata,
        outcome=described(
            f"{count(len(ensemble.weights), 'network')} learned from "
            f"{count(len(products), 'product')}."
        ),
        method=_method(trainer, used, pairing.axis.n_intervals),
        settings=asdict(used),
        notes=(*pairing.notes, *_caveats(samples)),
    )
    return model, refits


def _method(trainer: ReservoirTrainer, used: ReservoirSettings, n_intervals: int) -> str:
    target = (
        "deviations from the training mean, in the attributes' rates and in the liking of those "
        "who have rated. Each product had a random level of liking, weighed by marginal "
        "likelihood, and the readout was shrunk by the reliability of the products' differences"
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


@dataclass(frozen=True, eq=False)
class Expected:
    """One sample's `liking` curve as predicted from its `rates`, by a model that knew `others`.

    `measured` is None where it was not rated. It `is_fit` if there was nothing else to learn from.
    """

    whole_product: str
    rates: FloatArray
    n_trials: int
    liking: FloatArray
    others: TrainingMean
    measured: TrainingMean | None
    is_fit: bool


@dataclass(frozen=True, eq=False)
class CheckedModel(Result):
    """`expected` has every sample with TDS, and `paired` the training samples' products.

    With too few products, there is no `check`.
    """

    model: ReservoirModel
    check: ModelComparison | None
    expected: dict[str, Expected]
    paired: dict[str, str]


@slow_analysis("Learning what is liked, and testing it", is_kept=True)
def fit_reservoir_with_check(
    tds: AttributeTrials,
    tl: LikingTrials,
    *,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    published: bool = False,
    seed: int = 0,
    products: Sequence[str] | None = None,
    tune: bool = False,
    reservoir: ReservoirSettings | None = None,
    progress: Progress = no_progress,
) -> CheckedModel:
    """Do as `fit_reservoir`, and predict each product by a model that has not seen its liking."""
    pairing = _paired(tds, tl, n_intervals, products)
    start = reservoir or (PUBLISHED if published else ReservoirSettings())
    with_tds, rates = product_curves(tds, pairing.attributes, pairing.axis)
    trainer = ReservoirTrainer(start, rates.mean(axis=0), n_networks, n_resamples, tune, seed)
    samples = pairing.samples
    names = products_of(samples)
    # Stepping the curves is most of the work, unless each fold is tuned anew.
    weights = [1, 0.9 * len(names), 0.1 * len(names)] if tune else [8, 0, 2]
    training, refitting, testing = split_progress(progress, weights)
    model, refits = _fit(pairing, trainer, tds.ALLOWS_OVERLAP, training)
    if len(names) > 1 and (tune or not refits):
        for number, name in enumerate(names):
            refits[name] = trainer(without(samples, [name]), part_of(refitting, number, len(names)))
    check, unseen = None, {}
    if len(names) >= FEWEST_PRODUCTS:
        candidates = {model.name: Candidate.refitted(refits, model.published)}
        splits = list(folds(samples, "product", 0, seed))
        held = hold_out(splits, len(splits), candidates, seed, testing)
        check = comparison_of(held, splits, pairing, "product", 0, seed)
        unseen = dict(zip(held.tests["product"], held.predicted[model.name][:, 0], strict=True))
    verdict = check.verdicts[model.name] if check else UNCHECKED
    return CheckedModel(
        model,
        check,
        _expected(tds, samples, dict(zip(with_tds, rates, strict=True)), model, refits, unseen),
        {sample.product: sample.whole_product for sample in samples},
        outcome=verdict,
        method=f"{model.method} {check.method}" if check else model.method,
        notes=model.notes,
    )


def _expected(
    tds: AttributeTrials,
    samples: Sequence[SampleCurves],
    rates_of: Mapping[str, FloatArray],
    model: ReservoirModel,
    refits: Mapping[str, Ensemble],
    unseen: Mapping[str, FloatArray],
) -> dict[str, Expected]:
    products = whole_products(tds)
    n_trials = tds.sample_labels()[tds.answered].value_counts()
    expected = {}
    for name, rates in rates_of.items():
        product = products[name]
        others = TrainingMean.of(without(samples, [product])) if product in refits else model.mean
        liking = unseen.get(name)
        if liking is None:
            output = refits.get(product, model.ensemble)(rates[None])[0]
            liking = others.as_liking(output, model.published)
        own = [sample for sample in samples if name in (sample.product, sample.whole_product)]
        expected[name] = Expected(
            whole_product=product,
            rates=rates,
            n_trials=int(n_trials[name]),
            liking=np.array(liking),
            others=others,
            measured=TrainingMean.of(own) if own else None,
            is_fit=product in model.whole_products and product not in refits,
        )
    return expected
