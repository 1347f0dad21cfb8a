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
    count,
    listing,
    no_progress,
    part_of,
    require,
)
from tdscore.liking.ensemble import Ensemble, train_ensemble
from tdscore.liking.network import PUBLISHED, ReservoirSettings
from tdscore.liking.panels import Panel, mean_curves, pair_tasks, product_curves, weights_of
from tdscore.liking.splits import FEWEST_PRODUCTS
from tdscore.liking.tuning import tune_settings
from tdscore.stats.frames import long_frame
from tdscore.temporal.grid import TimeAxis

CITATION = "Natsume and Okamoto (Appl. Sci. 2025, 15, 948)"


@dataclass(frozen=True, eq=False)
class ReservoirModel(Result):
    """A trained ensemble, with the mean curves of the products that it learned from."""

    ensemble: Ensemble
    attributes: tuple[str, ...]
    axis: TimeAxis
    products: tuple[str, ...]
    training_tds: FloatArray
    training_liking: FloatArray

    def predict(self, tds: TdsTrials) -> pd.DataFrame:
        """Return product, time, liking and spread, the SD between networks.

        The spread is not a prediction interval: `compare_liking_models` gives the real error.
        """
        products, curves = product_curves(tds, self.attributes, self.axis)
        # One product at a time, so that not even rounding depends on what else is predicted.
        outputs = np.hstack([self.ensemble.each_network(curve[None]) for curve in curves])
        columns = {"liking": outputs.mean(axis=0), "spread": outputs.std(axis=0)}
        return long_frame(columns, product=products, time=self.axis.starts)


def train_reservoir(
    panels: Sequence[Panel],
    start: ReservoirSettings,
    n_networks: int,
    n_resamples: int,
    tune: bool,
    seed: int,
    progress: Progress = no_progress,
) -> tuple[Ensemble, ReservoirSettings]:
    """Tune if asked, then train, on these products and nothing else."""
    if tune:
        start = tune_settings(panels, start, seed, part_of(progress, 0, 2))
        progress = part_of(progress, 1, 2)
    return train_ensemble(panels, start, n_networks, n_resamples, seed, progress), start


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
    """
    require(n_intervals >= 5, "A reservoir needs at least 5 intervals.")
    pairing = pair_tasks(tds, tl, n_intervals, products)
    panels, start = pairing.panels, reservoir or (PUBLISHED if published else ReservoirSettings())
    ensemble, used = train_reservoir(panels, start, n_networks, n_resamples, tune, seed, progress)
    names = tuple(panel.product for panel in panels)
    notes = list(pairing.notes)
    if len(panels) < FEWEST_PRODUCTS:
        notes.append(
            Note(
                f"With {count(len(panels), 'training product')}, the model cannot learn or be "
                "tested on how products differ. Treat a prediction for another product as a guess."
            )
        )
    if few := [
        name for name, weight in zip(names, weights_of(panels), strict=True) if weight < 0.75
    ]:
        notes.append(Note(f"Weighted down, for having few liking panelists: {listing(few)}."))
    return ReservoirModel(
        ensemble,
        pairing.attributes,
        pairing.axis,
        names,
        *mean_curves(panels),
        finding=f"{count(n_networks, 'network')} learned from {listing(names)}.",
        method=(
            f"After {CITATION}, {n_networks} echo state networks ({used.units} units, leak "
            f"{used.leak_per_step(n_intervals):.3g} a step, spectral radius "
            f"{used.spectral_radius:g}, input scaling {used.input_scaling:g}"
            f"{'; tuned within the training products' if tune else ''}) were each trained on "
            f"{n_resamples} panelist bootstrap curves a product, in {n_intervals} intervals of "
            f"normalized time (seed {seed}). They map "
            f"{'deviations from the training mean curves' if used.deviations else 'raw curves'}, "
            "with liking counted as 0 before the first rating."
        ),
        settings={
            "n_networks": n_networks,
            "n_resamples": n_resamples,
            "n_intervals": n_intervals,
            "tune": tune,
            "seed": seed,
            **asdict(used),
        },
        notes=tuple(notes),
    )
