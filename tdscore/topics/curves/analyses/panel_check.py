"""Whether each panelist repeats, tells the products apart and agrees, in a temporal task."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    Claim,
    FloatArray,
    IntArray,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    codes_of,
    count,
    not_found,
    require_range,
    tested,
)
from tdscore.stats.grid import TimeAxis, dominance_sums
from tdscore.stats.testing import benjamini_hochberg
from tdscore.stats.verdicts import (
    FEWEST_TO_COMPARE,
    GOOD,
    RETRAIN,
    WATCH,
    PanelistVerdict,
    low_outliers,
    worst_first,
)
from tdscore.topics.curves.analyses.behaviour import panelist_behaviour
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import named

NOT_JUDGED = "not judged"
_AXIS = TimeAxis("from_first_click", 5)
_MOST_OF_THE_PANEL = 0.75
_MEASURES = ["agreement", "agreement_variance", "discrimination", "f_variance", "p_discriminates"]


@dataclass(frozen=True, eq=False)
class TemporalPanel(Result):
    """`panelists`: panelist, verdict, reason, n_trials, repeatability, discrimination,
    p_discriminates, agreement; the worst first.

    `discrimination` is an F, which is about 1 by chance, and `agreement` a correlation.
    """

    panelists: pd.DataFrame


@analysis
def temporal_panel_check(data: AttributeTrials, *, alpha: float = 0.05) -> TemporalPanel:
    """Judge each panelist against the rest of the panel: good, watch or retrain.

    `data` holds TDS or TCATA trials. `alpha` is the chance of wrongly calling for any retraining.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    data, notes = usable(data)
    people = panelist_behaviour(data).panelists.set_index("panelist")
    people = people[["n_trials", "repeatability"]].join(_measures(data))

    def p_low(values: pd.Series, least_variance: pd.Series) -> pd.Series:
        return low_outliers(values, least_variance, alpha)["p"].reindex(people.index)

    # Two measures can call for retraining, so each one's p is doubled.
    fisher_z = np.arctanh(people["agreement"].clip(-0.99, 0.99))
    log_f = np.log(people["discrimination"].clip(0.01, 100))
    people["p_disagrees"] = 2 * p_low(fisher_z, people["agreement_variance"])
    people["p_confuses"] = 2 * p_low(log_f, people["f_variance"])
    people["p_erratic"] = p_low(people["repeatability"], 0.05**2 / people["n_trials"])
    most_discriminate = (people["p_discriminates"].dropna() < alpha).mean() >= _MOST_OF_THE_PANEL
    can_compare = people[["repeatability", "agreement"]].count() >= FEWEST_TO_COMPARE
    is_judged = people[can_compare.index[can_compare]].notna().any(axis=1)
    verdicts = {
        name: _verdict(own, alpha, most_discriminate=most_discriminate)
        for name, own in people[is_judged].iterrows()
    }
    people["verdict"] = pd.Series({name: v.word for name, v in verdicts.items()}, dtype="str")
    people["reason"] = pd.Series({name: v.reason for name, v in verdicts.items()}, dtype="str")
    unjudged = people[~is_judged].assign(verdict=NOT_JUDGED, reason="Too little to compare.")
    people = pd.concat([worst_first(people[is_judged]), unjudged])
    if people["repeatability"].isna().all():
        notes.append(Note("With no replicates, only agreement with the panel can be judged."))
    shown = ["verdict", "reason", "n_trials", "repeatability", "discrimination", "p_discriminates"]
    return TemporalPanel(
        people[[*shown, "agreement"]].rename_axis("panelist").reset_index(),
        outcome=_outcome(people, verdicts, data.TASK, alpha),
        method=(
            f"Each trial was averaged in {_AXIS.n_intervals} intervals from its first click. "
            "Discrimination is a panelist's F of products against replicates, over all attributes "
            "and intervals, with Box's degrees of freedom. Agreement is the correlation of their "
            "product differences with the other panelists'. Repeatability is the similarity "
            "between replicates. Retraining is called for where discrimination or agreement is an "
            f"outlier below the rest of the panel (t test, Bonferroni, α = {alpha:g})."
        ),
        notes=tuple(notes),
    )


def _measures(data: AttributeTrials) -> pd.DataFrame:
    curves = dominance_sums(data, _AXIS, np.arange(len(data))).reshape(len(data), -1)
    product = codes_of(data.trials["product"], data.products)
    trials_of = data.trials.groupby("panelist").indices
    totals, n_tasters = (
        np.zeros((len(data.products), curves.shape[1])),
        np.zeros(len(data.products)),
    )
    means = {}
    for name, rows in trials_of.items():
        curves[rows] -= curves[rows].mean(axis=0)
        tasted, group = np.unique(product[rows], return_inverse=True)
        own = np.eye(len(tasted))[group].T @ curves[rows] / np.bincount(group)[:, None]
        means[name] = tasted, group, own
        totals[tasted] += own
        n_tasters[tasted] += 1
    table = {}
    for name, (tasted, group, own) in means.items():
        trials, is_shared = curves[trials_of[name]], n_tasters[tasted] > 1
        others = (totals[tasted] - own)[is_shared] / (n_tasters[tasted][is_shared, None] - 1)
        n_dimensions = _dimensions(trials)
        table[name] = (
            *_agreement(own[is_shared], others, n_dimensions),
            *_discrimination(trials, group, own, n_dimensions),
        )
    return pd.DataFrame.from_dict(table, orient="index", columns=_MEASURES)


def _dimensions(trials: FloatArray) -> float:
    """Estimate in how many independent ways a panelist's centred trials vary."""
    gram = trials @ trials.T
    spread = gram[np.triu_indices(len(gram), 1)].var() if len(gram) > 3 else 0.0
    if spread < 1e-12:
        return 1.0
    return float(np.clip(gram.diagonal().mean() ** 2 / spread, 1, trials.shape[1]))


def _agreement(own: FloatArray, others: FloatArray, n_dimensions: float) -> tuple[float, float]:
    """Return the correlation of two tables of product curves, and its sampling variance."""
    if len(own) < 2 or np.ptp(others, axis=0).max() < 1e-9:
        return np.nan, np.nan
    own, others = own - own.mean(axis=0), others - others.mean(axis=0)
    scale = max(float(np.linalg.norm(own) * np.linalg.norm(others)), 1e-9)
    return (own * others).sum() / scale, 1 / (n_dimensions * (len(own) - 1))


def _discrimination(
    trials: FloatArray, group: IntArray, means: FloatArray, n_dimensions: float
) -> tuple[float, float, float]:
    """Return F, the sampling variance of its log, and its p."""
    df_products, df_error = len(means) - 1, len(trials) - len(means)
    if not df_products or not df_error:
        return np.nan, np.nan, np.nan
    error = max(np.square(trials - means[group]).sum() / df_error, 1e-9)
    f = np.square(means[group]).sum() / df_products / error
    df1, df2 = n_dimensions * df_products, n_dimensions * df_error
    return f, 2 / df1 + 2 / df2, stats.f.sf(f, df1, df2)


def _verdict(own: pd.Series, alpha: float, *, most_discriminate: bool) -> PanelistVerdict:
    is_confused = own["p_discriminates"] >= alpha
    if is_confused and own["p_confuses"] < alpha:
        reason = "Different products are about as alike as replicates, unlike the panel's."
        return PanelistVerdict(RETRAIN, reason, "does not tell the products apart")
    if own["p_disagrees"] < alpha:
        reason = "Finds other differences between the products than the panel does."
        return PanelistVerdict(RETRAIN, reason, "disagrees with the panel")
    if own["p_erratic"] < alpha:
        return PanelistVerdict(WATCH, "Replicates are less alike than the other panelists'.")
    if is_confused and most_discriminate:
        return PanelistVerdict(
            WATCH, "Not shown to tell the products apart, as most of the panel does."
        )
    if own["p_discriminates"] < alpha:
        return PanelistVerdict(GOOD, "Tells the products apart, and repeats that.")
    return PanelistVerdict(GOOD, "Not shown to fall below the rest of the panel.")


def _outcome(
    people: pd.DataFrame, verdicts: dict[str, PanelistVerdict], task: str, alpha: float
) -> Outcome:
    if not verdicts:
        needs = f"{FEWEST_TO_COMPARE} panelists who each taste two products, or one product twice"
        return cannot_tell("who needs retraining", needs)
    effects = [
        Claim(
            f"temporal_panel/{name}",
            called("panelist", name),
            f"{verdict.fault} in {task}, and needs retraining",
            "",
            float(people.loc[name, ["p_disagrees", "p_confuses"]].min()),
        )
        for name, verdict in verdicts.items()
        if verdict.word == RETRAIN
    ]
    details = []
    if len(doubtful := people.index[people["verdict"] == WATCH]):
        details.append(f"Watch {named('panelist', doubtful)}, though it may be chance.")
    if len(p := people["p_discriminates"].dropna().to_numpy()):
        n_shown = int((benjamini_hochberg(p) < alpha).sum())
        details.append(
            f"{n_shown} of {count(len(p), 'panelist')} tell the products apart on their own."
        )
    test = "Discrimination and agreement against the rest of the panel, Bonferroni"
    if not effects:
        return not_found("No panelist was found to need retraining.", *details, test=test)
    effects.sort(key=lambda claim: claim.p)
    return tested(effects, alpha, sought="fault", test=test, details=() if effects[1:] else details)
