"""From a panelist's measures to a verdict with its reason."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import count, listing
from tdscore.stats.testing import holm
from tdscore.stats.verdicts import GOOD, RETRAIN, VERDICTS, WATCH, PanelistVerdict, low_outliers
from tdscore.topics.trust.analyses.panel_measures import Thresholds

LEAST_PANEL_AGREEMENT = 0.2
# Flat scoring, low agreement, reversal on one attribute and reversal overall share the level.
_N_FAMILIES = 4
_SUSPECT_P = 0.005
_FEWEST_EVALUATIONS = 3
_FEWEST_MISSES = 3
_FLAT_SHARE = 0.8
_FLAT_RANGE = 0.2
_NARROWER = 0.8
_CLEAR_Z, _ONE_SIDED_Z = 3, 1.645
_REVERSED_SHARE = 0.25
_WORDS_FOR_A_MISS = {
    "discrimination": "Does not tell the products apart",
    "repeatability": "Does not repeat their own scores",
    "agreement": "Agrees little with the others",
}


@dataclass(frozen=True)
class Evidence:
    """One panelist on the `n_judged` attributes on which the products differ.

    `agreement` and `slope` are averaged over those, and `usual_` ones are the median panelist's.
    `p_low` tests their agreement against the others', and `p_reversed` the clearest of their
    `reversals`. `p_all_reversed` pools the attributes, and the `suspected` reversals are those
    before correction. `often_missed` counts the misses of each check that they often miss.
    `p_same_score` and `p_narrow` test that they vary their scores under half as often, and as far.
    """

    n_reviews: int
    n_products: int
    n_judged: int
    discrimination: float
    scale_use: float
    same_score_share: float
    usual_same_score_share: float
    p_same_score: float
    p_narrow: float
    agreement: float
    usual_agreement: float
    agreement_z: float
    slope: float
    p_low: float
    reversals: list[str]
    p_reversed: float
    p_all_reversed: float
    suspected: list[str]
    often_missed: dict[str, int]

    @property
    def agrees_little(self) -> bool:
        is_comparable = self.usual_agreement >= LEAST_PANEL_AGREEMENT
        return is_comparable and self.agreement < self.usual_agreement / 2

    @property
    def beats_guessing(self) -> bool:
        return self.agreement_z > _ONE_SIDED_Z

    @property
    def repeats_one_score(self) -> bool:
        varies_half_as_often = 1 - self.same_score_share < (1 - self.usual_same_score_share) / 2
        return self.same_score_share >= _FLAT_SHARE and varies_half_as_often

    @property
    def p_flat(self) -> float:
        """The p of hardly using the scale, or NaN for one whose scores do not look so."""
        if self.n_reviews < _FEWEST_EVALUATIONS or self.n_products < 2:
            return np.nan
        is_very_narrow = self.scale_use < _FLAT_RANGE and not self.agreement_z > _CLEAR_Z
        return np.fmin(
            self.p_same_score if self.repeats_one_score else np.nan,
            self.p_narrow if is_very_narrow else np.nan,
        )


def gather_evidence(
    panelists: pd.DataFrame,
    by_attribute: pd.DataFrame,
    grid: pd.DataFrame,
    flatness: pd.DataFrame,
    alpha: float,
) -> dict[str, Evidence]:
    """Return each panelist's evidence."""
    judged = by_attribute[by_attribute["products_differ"] & (by_attribute["n_products"] > 1)]
    suspected = judged[judged["p_reversed"] < _SUSPECT_P].groupby("panelist")["attribute"].agg(list)
    z_reversed = stats.norm.ppf(judged["p_reversed"].clip(1e-12, 1 - 1e-12))
    by_panelist = pd.Series(z_reversed, judged["panelist"]).groupby("panelist")
    pooled = (
        (by_panelist.sum(min_count=1) / by_panelist.count() ** 0.5)
        .map(stats.norm.cdf)
        .astype(float)
    )
    judged = judged.assign(
        p_reversed=_N_FAMILIES * holm(judged["p_reversed"].to_numpy()),
        # Fisher's z of one correlation has a variance of 1 / (n - 3).
        precision=(judged["n_products"] - 3).clip(lower=1).where(judged["agreement"].notna()),
    )
    table = judged.groupby("panelist").agg(
        n_judged=("attribute", "size"),
        agreement=("agreement", "mean"),
        slope=("slope", "mean"),
        precision=("precision", "sum"),
        p_reversed=("p_reversed", "min"),
    )
    table = table.reindex(panelists.index).fillna({"n_judged": 0}).astype({"n_judged": int})
    z = np.arctanh(table["agreement"].clip(-0.999, 0.999))
    tests = low_outliers(z, 1 / table["precision"], alpha / _N_FAMILIES)
    usual = table["agreement"].median()
    table = table.assign(
        usual_agreement=usual,
        p_all_reversed=_N_FAMILIES * len(pooled) * pooled,
        agreement_z=z * table["precision"] ** 0.5,
        p_low=_N_FAMILIES * tests["p"],
        p_same_score=_N_FAMILIES * flatness["p_same_score"],
        p_narrow=_N_FAMILIES * flatness["p_narrow"],
        usual_same_score_share=panelists["same_score_share"].median(),
    ).join(
        panelists[["n_reviews", "n_products", "discrimination", "scale_use", "same_score_share"]]
    )
    reversals = judged[judged["p_reversed"] < alpha].groupby("panelist")["attribute"].agg(list)
    missed = _often_missed(grid)
    return {
        str(name): Evidence(
            **row,
            reversals=reversals.get(name, []),
            suspected=suspected.get(name, []),
            often_missed=missed.get(str(name), {}),
        )
        for name, row in table.drop(columns="precision").to_dict("index").items()
    }


def _often_missed(grid: pd.DataFrame) -> dict[str, dict[str, int]]:
    """Find the checks missed on most attributes, and far more often than by the median panelist.

    That is twice as often or, where the median panelist misses many, passed a quarter as often.
    """
    judged = grid[grid["is_judged"] & grid["check"].isin(list(_WORDS_FOR_A_MISS))]
    misses = judged.groupby(["panelist", "check"])["is_missed"].agg(["sum", "mean"])
    usual = misses["mean"].groupby("check").transform("median")
    is_seldom_passed = (1 - misses["mean"] <= (1 - usual) / 4) & (usual < 1)
    is_often = (misses["mean"] > 0.5) & ((misses["mean"] >= 2 * usual) | is_seldom_passed)
    often = misses["sum"][is_often & (misses["sum"] >= _FEWEST_MISSES)]
    return {name: own.droplevel(0).to_dict() for name, own in often.groupby("panelist")}


def judge_panelist(own: Evidence, limits: Thresholds) -> PanelistVerdict:
    """Give the gravest verdict that applies. Among equals, an earlier fault explains the later."""
    if own.n_products < 2 or np.isnan(own.same_score_share):
        return PanelistVerdict(WATCH, "Scored too few products to be judged.", "too few products")
    found = [
        _flat(own, limits),
        _reversed(own, limits),
        _narrow(own, limits),
        _out_of_line(own, limits),
        _weak(own),
    ]
    faults = [verdict for verdict in found if verdict]
    if not faults:
        return PanelistVerdict(GOOD, _no_fault(own))
    return max(faults, key=lambda verdict: VERDICTS.index(verdict.word))


def _flat(own: Evidence, limits: Thresholds) -> PanelistVerdict | None:
    if np.isnan(own.p_flat):
        return None
    how = f"their scores cover {own.scale_use:.0%} of the median panelist's range"
    if own.repeats_one_score:
        how = (
            f"gives an attribute the same score on {own.same_score_share:.0%} of ratings, "
            f"against {own.usual_same_score_share:.0%} for the median panelist"
        )
    if own.p_flat < limits.alpha:
        return PanelistVerdict(RETRAIN, f"Hardly uses the scale: {how}.", "hardly uses the scale")
    reason = f"Uses little of the scale: {how}, though that could be chance."
    return PanelistVerdict(WATCH, reason, "uses little of the scale")


def _reversed(own: Evidence, limits: Thresholds) -> PanelistVerdict | None:
    word, verb, where = RETRAIN, "ranks", f"on {listing(own.reversals, 4)}"
    if own.p_all_reversed < limits.alpha:
        where = "over the attributes as a whole"
    elif own.reversals:
        word = RETRAIN if len(own.reversals) >= _REVERSED_SHARE * own.n_judged else WATCH
    elif own.suspected:
        word, verb, where = WATCH, "seems to rank", f"on {listing(own.suspected, 4)}"
    else:
        return None
    reason = f"Crossover: {verb} the products in reverse of the panel {where}."
    fault = "reverses the products" if word == RETRAIN else "may reverse an attribute"
    return PanelistVerdict(word, reason, fault)


def _narrow(own: Evidence, limits: Thresholds) -> PanelistVerdict | None:
    """Noise can fill the range of one who squeezes the products together, so the slope counts."""
    follows_panel = own.agreement_z > _CLEAR_Z
    if own.agrees_little and not follows_panel:
        return None
    if own.scale_use < limits.least_range and own.n_reviews >= _FEWEST_EVALUATIONS:
        how = f"their scores cover {own.scale_use:.0%} of the median panelist's range"
    elif follows_panel and own.slope < limits.least_range and own.scale_use < _NARROWER:
        how = f"their differences between products are {own.slope:.0%} of the panel's"
    else:
        return None
    order = ", though in the panel's order" if follows_panel else ""
    return PanelistVerdict(WATCH, f"Compresses the scale: {how}{order}.", "compresses the scale")


def _out_of_line(own: Evidence, limits: Thresholds) -> PanelistVerdict | None:
    # Small differences drown in noise, which lowers the agreement of one who keeps the order.
    is_compressing = own.agreement_z > _CLEAR_Z and own.scale_use < _NARROWER
    if not own.agrees_little or (is_compressing and _narrow(own, limits)):
        return None
    figures = f"agreement {own.agreement:z.2f}, against a median of {own.usual_agreement:.2f}"
    if not own.p_low < limits.alpha:
        reason = f"Agrees little with the others ({figures}), though that could be chance."
        return PanelistVerdict(WATCH, reason, "agrees little")
    if own.scale_use < limits.least_range:
        reason = (
            f"Hardly uses the scale: their scores cover {own.scale_use:.0%} of the median "
            f"panelist's range, and do not follow the panel's ({figures})."
        )
        return PanelistVerdict(RETRAIN, reason, "hardly uses the scale")
    if own.discrimination > 1 / 3:
        reason = f"Crossover: tells the products apart, but not as the panel does ({figures})."
        return PanelistVerdict(RETRAIN, reason, "ranks the products differently")
    if np.isnan(own.discrimination) or own.agreement_z > _CLEAR_Z:
        reason = f"Agrees with the panel far less than the others do ({figures})."
        return PanelistVerdict(RETRAIN, reason, "disagrees with the panel")
    reason = f"Scores as if at random: seldom tells the products apart, with {figures}."
    return PanelistVerdict(RETRAIN, reason, "scores as if at random")


def _weak(own: Evidence) -> PanelistVerdict | None:
    for check, words in _WORDS_FOR_A_MISS.items():
        if n_missed := own.often_missed.get(check):
            where = f"{n_missed} of the {own.n_judged} attributes on which the products differ"
            return PanelistVerdict(WATCH, f"{words} on {where}.", f"weak {check}")
    return None


def _no_fault(own: Evidence) -> str:
    if not own.n_judged:
        return "No fault found in their use of the scale, which is all that these products show."
    if np.isnan(own.agreement):
        return "No fault found, though they scored too few products to measure agreement."
    return (
        f"In line with the panel: agreement is {own.agreement:z.2f} where the products differ, "
        f"against a median of {own.usual_agreement:z.2f}."
    )


def judge_panel(verdicts: pd.Series, n_differing: int, n_attributes: int) -> PanelistVerdict:
    """Judge the panel by its members' verdicts, and by how often it tells the products apart."""
    n_retrain, n_watch = (verdicts == RETRAIN).sum(), (verdicts == WATCH).sum()
    reason = (
        f"The panel tells the products apart on {n_differing} of {count(n_attributes, 'attribute')}"
    )
    if not n_differing:
        reason = "The panel was not found to tell the products apart, which may also be alike"
    if n_retrain >= len(verdicts) / 4:
        return PanelistVerdict(RETRAIN, reason)
    if n_retrain or n_watch > len(verdicts) / 4 or n_differing < n_attributes / 2:
        return PanelistVerdict(WATCH, reason)
    return PanelistVerdict(GOOD, reason)
