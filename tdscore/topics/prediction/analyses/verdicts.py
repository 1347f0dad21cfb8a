"""Whether held-out errors show a link from TDS to liking, and how to say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, called, count, listing
from tdscore.stats.testing import benjamini_hochberg, p_text
from tdscore.topics.prediction.analyses.holdout import summarise
from tdscore.topics.prediction.analyses.permutation import FEWEST_IN_BOTH, within_product_p
from tdscore.topics.prediction.analyses.sample_curves import Pairing, SampleCurves
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, products_of
from tdscore.topics.prediction.analyses.targets import score_range

ALPHA = 0.05
PRODUCTS_TO_TELL = 6
_WORTHWHILE_SKILL = 0.05
# A smaller gain, as a share of the scale, is one that no taster could notice.
_WORTHWHILE_GAIN = 0.005
_BORDERLINE = (0.04, 0.06)
_NO_ERROR = 1e-6


@dataclass(frozen=True)
class Verdict:
    """`text` states the `claims`, or says why there are none."""

    text: str
    claims: tuple[Claim, ...] = ()

    def around(self, description: str) -> str:
        """Join a description of the model, which is worth little if no link is shown."""
        return f"{description} {self.text}" if self.claims else f"{self.text} {description}"


UNCHECKED = Verdict(
    f"This prediction cannot be checked: that needs {FEWEST_PRODUCTS} products with liking, and "
    f"better {PRODUCTS_TO_TELL}."
)


def tested_summary(errors: pd.DataFrame, within: pd.DataFrame | None) -> pd.DataFrame:
    """Summarise each model, and add `p`.

    Across products it is a one-sided t test, in which a product's conditions count as one, and
    `most_gain` is the upper 95% limit of the fall in error. `within` gives the intra-brand p.
    """
    summary = summarise(errors, ["model"]).drop(columns="bias")
    if within is not None:
        p = pd.Series(within["p_adjusted"].min(), summary.index)
        return summary.assign(p=p.mask(summary["model"] == "mean_curve"))
    gain = (errors["baseline_rmse"] - errors["rmse"]).round(9)
    by_product = gain.groupby([errors["model"], errors["whole_product"]]).mean()
    gains = by_product.groupby("model").agg(["mean", "sem", "size"])
    df = gains["size"] - 1
    tests = {
        "p": special.stdtr(df, -gains["mean"] / gains["sem"]),
        "most_gain": gains["mean"] + special.stdtrit(df, 1 - ALPHA) * gains["sem"],
    }
    return summary.join(pd.DataFrame(tests), on="model")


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
    pairing: Pairing,
    within: pd.DataFrame | None,
    topic: str,
) -> dict[str, Verdict]:
    """Judge each model of a `tested_summary`. `subjects` names them, and keys begin `topic`."""
    samples, task = pairing.samples, pairing.task
    rows, n_products = summary.set_index("model"), len(products_of(samples))
    lowest, highest = score_range(samples)
    least_gain = _WORTHWHILE_GAIN * (highest - lowest)
    judged = {}
    for model, subject in subjects.items():
        row = rows.loc[model]
        if row["baseline_rmse"] < _NO_ERROR:
            judged[model] = Verdict(
                "Liking does not vary, so there is nothing to predict and no link to show."
            )
        elif within is None:
            judged[model] = _across_products(subject, row, n_products, least_gain, topic, task)
        else:
            judged[model] = _within_products(subject, row, within, topic, task)
    return judged


def _errors_text(row: pd.Series) -> str:
    return f"off by {row['rmse']:.2f} points against {row['baseline_rmse']:.2f}"


def _p_phrase(p: float) -> str:
    return p_text(p) + (", which is borderline" if _BORDERLINE[0] < p < _BORDERLINE[1] else "")


def _across_products(
    subject: str, row: pd.Series, n_products: int, least_gain: float, topic: str, task: str
) -> Verdict:
    gain = row["baseline_rmse"] - row["rmse"]
    if row["skill"] > _WORTHWHILE_SKILL and gain > least_gain and np.isfinite(row["p"]):
        better = (
            f"a new product's liking better than the other products' average does "
            f"({_errors_text(row)}, {_p_phrase(row['p'])})"
        )
        if row["p"] < ALPHA:
            sentence = f"{subject} predicts {better}."
            return Verdict(sentence, (Claim(f"{topic}/new products", sentence, float(row["p"])),))
        outcome = f"seems to predict {better}, but that could be luck"
    else:
        margin = "hardly" if gain >= 0.005 else "no"
        outcome = (
            f"predicts a new product's liking {margin} better than the other products' average "
            f"does ({_errors_text(row)})"
        )
    text = f"{subject} {outcome}, so no link from {task} to liking is shown."
    if n_products < PRODUCTS_TO_TELL:
        return Verdict(
            f"{text} {count(n_products, 'product')} are too few to tell: that needs at least "
            f"{PRODUCTS_TO_TELL}."
        )
    if row["most_gain"] >= 0.005:
        return Verdict(f"{text} A gain of up to {row['most_gain']:.2f} points could be missed.")
    return Verdict(text)


def _within_products(
    subject: str, row: pd.Series, within: pd.DataFrame, topic: str, task: str
) -> Verdict:
    errors = (
        f"{subject} predicts one half of the panel from the other to within {row['rmse']:.2f} "
        f"points, against {row['baseline_rmse']:.2f} for the other half's plain average."
    )
    if within["p"].isna().all():
        return Verdict(
            f"This design cannot tell whether liking follows {task} within a product: that needs "
            f"at least {FEWEST_IN_BOTH} panelists who did both tasks. {errors}"
        )
    linked = within[within["p_adjusted"] < ALPHA]
    if linked.empty:
        return Verdict(
            f"Within a product, no link from a panelist's {task} to their liking is shown "
            f"({_p_phrase(row['p'])}), though a weak one could be missed with "
            f"{count(int(within['n_panelists'].max()), 'panelist')}. {errors}"
        )
    follows = f"panelists' liking follows their own {task}"
    names = [called("product", product) for product in linked["product"]]
    claims = tuple(
        Claim(f"{topic}/within/{product}", f"Within {name}, {follows}.", float(p))
        for product, name, p in zip(linked["product"], names, linked["p_adjusted"], strict=True)
    )
    weakest = ("at worst " if len(linked) > 1 else "") + _p_phrase(linked["p_adjusted"].max())
    if row["skill"] <= _WORTHWHILE_SKILL:
        errors += " So this model makes no use of the link."
    return Verdict(
        f"Within {listing(names)}, {follows} ({weakest}). That says nothing about new products. "
        f"{errors}",
        claims,
    )
