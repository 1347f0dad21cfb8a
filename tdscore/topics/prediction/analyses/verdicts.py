"""Whether held-out errors show that a model predicts liking from TDS."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    BORDERLINE,
    Claim,
    Outcome,
    called,
    cannot_tell,
    count,
    described,
    not_found,
    p_text,
    tested,
)
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.holdout import summarise
from tdscore.topics.prediction.analyses.permutation import FEWEST_IN_BOTH, within_product_p
from tdscore.topics.prediction.analyses.sample_curves import PairedTasks, SampleCurves
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, products_of
from tdscore.topics.prediction.analyses.targets import score_range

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
    """One model's failure is no evidence against a link, so the verdict is on the model."""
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
