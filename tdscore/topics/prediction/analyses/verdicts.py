"""Whether a model predicts liking from TDS: across products, or within one by permutation."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    BORDERLINE,
    Claim,
    FloatArray,
    Outcome,
    called,
    cannot_tell,
    count,
    described,
    not_found,
    p_text,
    tested,
)
from tdscore.methods.reservoir import ReservoirSettings, draw_weights, state_blocks
from tdscore.stats.resampling import stream
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.holdout import summarise
from tdscore.topics.prediction.analyses.sample_curves import PairedTasks, SampleCurves
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, products_of
from tdscore.topics.prediction.analyses.targets import own_deviations, score_range

ALPHA = 0.05
PRODUCTS_TO_TELL = 6
_WORTHWHILE_SKILL = 0.05
# A smaller gain, as a share of the scale, is one that no taster could notice.
_WORTHWHILE_GAIN = 0.005
_BORDERLINE = (0.04, 0.06)
_NO_ERROR = 1e-6


UNCHECKED = cannot_tell(
    "how good the prediction is",
    f"{FEWEST_PRODUCTS} products with liking, and better {PRODUCTS_TO_TELL}",
)
FEWEST_IN_BOTH = 5
"""With fewer panelists in both tasks, there are too few pairings for a test."""
_N_COMPONENTS = 32
_MOST_DRAWS = 20_000
_ENOUGH_AS_LARGE = 500
_VALUES_AT_ONCE = 2_000_000
_MOST_TABLED = 400
# The analyst's seed is not used, so that it cannot change a verdict.
_SEED = 0


def with_verdict(description: Outcome, verdict: Outcome) -> Outcome:
    """Join a model's description, which is worth little unless it predicts, to its `verdict`."""
    return description.beside(verdict) if verdict.claims else verdict.beside(description)


def tested_summary(errors: pd.DataFrame, within: pd.DataFrame | None) -> pd.DataFrame:
    """Summarise each model, and add `p`.

    Across products it is a one-sided t test, in which a product's conditions count as one.
    `within` gives the intra-brand p.
    """
    summary = summarise(errors, ["model"]).drop(columns="bias")
    if within is not None:
        p = pd.Series(within["p_adjusted"].min(), summary.index)
        return summary.assign(p=p.mask(summary["model"] == "mean_curve"))
    gain = (errors["baseline_rmse"] - errors["rmse"]).round(9)
    by_product = gain.groupby([errors["model"], errors["whole_product"]]).mean()
    gains = by_product.groupby("model").agg(["mean", "sem", "size"])
    gains["p"] = stats.t.sf(gains["mean"] / gains["sem"], gains["size"] - 1)
    return summary.join(gains["p"], on="model")


def within_products(samples: Sequence[SampleCurves]) -> pd.DataFrame:
    """Return product, n_panelists who did both tasks, and the permutation's p and p_adjusted."""
    p = np.array([within_product_p(sample) for sample in samples])
    return pd.DataFrame(
        {
            "product": [sample.product for sample in samples],
            "n_panelists": [(sample.did_tds & sample.did_tl).sum() for sample in samples],
            "p": p,
            "p_adjusted": benjamini_hochberg(p),
        }
    )


def verdicts(
    summary: pd.DataFrame,
    subjects: Mapping[str, str],
    pairing: PairedTasks,
    within: pd.DataFrame | None,
    topic: str,
) -> dict[str, Outcome]:
    """Judge each model of a `tested_summary`. `subjects` names them, and keys begin `topic`."""
    samples, task = pairing.samples, pairing.task
    rows, n_products = summary.set_index("model"), len(products_of(samples))
    lowest, highest = score_range(samples)
    judged = {}
    for model, subject in subjects.items():
        row = rows.loc[model]
        if row["baseline_rmse"] < _NO_ERROR:
            judged[model] = described("Liking does not vary, so there is nothing to predict.")
        elif within is None:
            judged[model] = _across_products(subject, row, n_products, highest - lowest, topic)
        else:
            judged[model] = _within_products(subject, row, within, topic, task)
    return judged


def _across_products(
    subject: str, row: pd.Series, n_products: int, span: float, topic: str
) -> Outcome:
    """Judge a model on new products. Its failure is no evidence against a link."""
    rmse, baseline = row["rmse"], row["baseline_rmse"]
    test = f"Leaving one product out, RMSE = {rmse:.2f} against {baseline:.2f}, one-sided t test"
    is_worthwhile = row["skill"] > _WORTHWHILE_SKILL and baseline - rmse > _WORTHWHILE_GAIN * span
    caution = BORDERLINE if is_worthwhile and _BORDERLINE[0] < row["p"] < _BORDERLINE[1] else ""
    if is_worthwhile and row["p"] < ALPHA:
        predicts = f"predicts a new product's liking to within about {rmse:.2f} points"
        claim = Claim(f"{topic}/new products", subject, predicts, "", float(row["p"]))
        details = [f"Guessing the average liking would be {baseline:.2f} points off."]
        caution = caution and "The test is borderline."
        return tested([claim], ALPHA, sought="gain", test=test, details=details, caution=caution)
    errors = f"It is off by {rmse:.2f} points, and guessing the average by {baseline:.2f}."
    if is_worthwhile:
        errors = (
            f"Its error is {rmse:.2f} points against {baseline:.2f} for guessing the average, "
            "which could be chance."
        )
    if n_products < PRODUCTS_TO_TELL:
        caution = (
            f"{count(n_products, 'product')} are too few to tell: that needs {PRODUCTS_TO_TELL}."
        )
    return not_found(
        f"{subject} was not found to predict a new product's liking.",
        errors,
        test=f"{test}; {p_text(row['p'])}" if np.isfinite(row["p"]) else test,
        caution=caution,
    )


def _within_products(
    subject: str, row: pd.Series, within: pd.DataFrame, topic: str, task: str
) -> Outcome:
    errors = (
        f"{subject} predicts one half of the panel to within {row['rmse']:.2f} points, against "
        f"{row['baseline_rmse']:.2f} for the other half's average."
    )
    effects = [
        Claim(
            f"{topic}/within/{own.product}",
            "Panelists' liking",
            f"follows their own {task} within",
            called("product", own.product),
            own.p_adjusted,
            own.p,
        )
        for own in within.sort_values("p").itertuples()
    ]
    is_linked = (within["p_adjusted"] < ALPHA).any()
    return tested(
        effects,
        ALPHA,
        sought=f"link from {task} to liking within a product",
        test="Permutation of panelists, Benjamini–Hochberg",
        needs=f"{FEWEST_IN_BOTH} panelists who did both tasks",
        details=[errors],
        caution="That says nothing about new products." if is_linked else "",
    )


def within_product_p(sample: SampleCurves) -> float:
    """Permute whose liking goes with whose TDS. Return NaN if too few panelists did both.

    The statistic is the variance that a ridge readout of the panelists' own reservoir states
    explains. It is linear in the pairing, so every permutation is refitted exactly, by a sum.
    """
    both = sample.did_tds & sample.did_tl
    if both.sum() < FEWEST_IN_BOTH:
        return np.nan
    sample = sample.of(both)
    liking = own_deviations(sample).round(9).astype(np.float32)
    states, people = _whitened_states(sample), np.arange(len(liking))
    # A table of every pair of people is faster, but grows as their square.
    products = liking @ states if len(people) <= _MOST_TABLED else None

    def explained(pairings: np.ndarray) -> FloatArray:
        if products is None:
            return np.square(np.tensordot(liking[pairings], states, 2)).sum(axis=1)
        return np.square(products[people, pairings].sum(axis=1)).sum(axis=1)

    observed, rng = explained(people[None])[0], stream(_SEED, "pairings")
    batch = int(np.clip(_VALUES_AT_ONCE // states[:, 0].size, 1, 1000))
    n_as_large, n_drawn = 1, 1
    while n_drawn < _MOST_DRAWS and n_as_large < _ENOUGH_AS_LARGE:
        pairings = rng.permuted(np.tile(people, (batch, 1)), axis=1)
        n_as_large += int((explained(pairings) >= observed * (1 - 1e-5)).sum())
        n_drawn += batch
    return n_as_large / n_drawn


def _whitened_states(sample: SampleCurves) -> FloatArray:
    """Return (panelists, intervals, components), scaled as the ridge readout scales them."""
    settings, (n_people, n_intervals, n_attributes) = ReservoirSettings(), sample.tds.shape
    weights = draw_weights(settings, n_attributes, _SEED, 0)
    states = np.empty((n_intervals, n_people, settings.units), dtype=np.float32)
    inputs = sample.tds - sample.tds.mean(axis=0)
    for steps, block in state_blocks(weights, settings.leak_per_step(n_intervals), inputs):
        states[steps] = block - block.mean(axis=1, keepdims=True)
    rows = states.reshape(-1, settings.units)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    penalty = max(settings.ridge * variances.mean(), 1e-10)
    scaled = axes[:, -_N_COMPONENTS:] / np.sqrt(variances[-_N_COMPONENTS:].clip(min=0) + penalty)
    return np.ascontiguousarray((states @ scaled).transpose(1, 0, 2))
