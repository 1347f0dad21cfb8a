"""The panel check: a verdict on the panel, and on each panelist."""

from dataclasses import dataclass

import pandas as pd

from tdscore.data import (
    Claim,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    listing,
    require,
)
from tdscore.stats.verdicts import FEWEST_TO_COMPARE, GOOD, RETRAIN, WATCH, PanelistVerdict
from tdscore.topics.profiles.analyses.means import attribute_fits, product_p
from tdscore.topics.trust.analyses.assessor_model import assessor_tests
from tdscore.topics.trust.analyses.panel_cells import panel_cells
from tdscore.topics.trust.analyses.panel_measures import (
    FEWEST_TO_CORRELATE,
    Thresholds,
    attribute_measures,
    flatness_p,
    panelist_measures,
    shortfalls,
    varied_attributes,
)
from tdscore.topics.trust.analyses.panel_verdicts import (
    Evidence,
    gather_evidence,
    judge_panel,
    judge_panelist,
)

LEAST_AGREEMENT, MOST_NOISE, LEAST_RANGE = 0.3, 0.9, 0.5
_OF_THE_PANEL = {GOOD: "is good", WATCH: "needs watching", RETRAIN: "needs retraining"}


@dataclass(frozen=True, eq=False)
class PanelPerformance(Result):
    """`verdict` is the panel's: good, watch or retrain.

    `panelists`: panelist, verdict, fault, reason, n_reviews, n_products, discrimination,
    repeatability, relative_repeatability, agreement, judged_agreement (where the products differ),
    scale_use, same_score_share, level.

    `by_attribute`: panelist, attribute, f, p, repeatability, relative_repeatability, agreement, sd,
    scale_use, slope, level, n_products, products_differ.

    `grid`: panelist, attribute, check, value, is_judged, is_missed.

    `mam`, the mixed assessor model: attribute, effect, ss, df1, df2, f, p, p_adjusted.
    """

    panelists: pd.DataFrame
    by_attribute: pd.DataFrame
    grid: pd.DataFrame
    mam: pd.DataFrame
    verdict: str


@analysis
def panel_performance(
    qda: Profiles,
    alpha: float = 0.05,
    *,
    least_agreement: float = LEAST_AGREEMENT,
    most_noise: float = MOST_NOISE,
    least_range: float = LEAST_RANGE,
) -> PanelPerformance:
    """Judge a panel and each of its panelists. `qda` holds the descriptive scores.

    - `discrimination` is the share of attributes on which they tell the products apart, at the
      level `alpha`, which is also that of the verdicts' tests.
    - `repeatability` is the SD between their replicates. The relative one is over the SD of all
      their scores, and falls short above `most_noise`.
    - `agreement` is the correlation of their product means with the other panelists', and falls
      short under `least_agreement`.
    - `scale_use` is their SD over the median panelist's, and falls short under `least_range`.
    - `same_score_share` is how often they give their commonest score of the attribute.
    - `level` is how far above the panel they score, which is no fault.
    """
    limits = Thresholds(alpha, least_agreement, most_noise, least_range)
    cells = panel_cells(qda)
    require(
        (cells.n_products >= FEWEST_TO_CORRELATE).any() or cells.df_within.any(),
        "The panel check needs replicates, or three products tasted by each panelist.",
    )
    differs = product_p(attribute_fits(qda)) < alpha
    by_attribute = attribute_measures(qda, cells, differs)
    varied = varied_attributes(by_attribute)
    require(len(varied), "The panel check needs scores that vary.")
    grid = shortfalls(by_attribute, limits)
    panelists = panelist_measures(qda, by_attribute, alpha)
    flatness = flatness_p(qda, varied)
    evidence = gather_evidence(panelists, by_attribute, grid, flatness, alpha)
    verdicts = {name: judge_panelist(own, limits) for name, own in evidence.items()}
    words = pd.DataFrame(list(verdicts.values()), panelists.index)
    words = words.rename(columns={"word": "verdict"})[["verdict", "fault", "reason"]]
    panel = judge_panel(words["verdict"], int(differs.sum()), len(varied))
    outcome = _outcome(panel, verdicts, evidence, alpha)
    if not cells.df_product.any():
        outcome = cannot_tell(
            "how the panel performs", "two products a panelist", "They show only repeatability."
        )
    constant = [name for name in qda.attributes if name not in varied]
    return PanelPerformance(
        words.join(panelists).reset_index(),
        by_attribute.drop(columns="p_reversed"),
        grid,
        assessor_tests(cells, list(qda.attributes)),
        panel.word,
        outcome=outcome,
        method=_method(limits),
        notes=_notes(panelists, constant),
    )


def _outcome(
    panel: PanelistVerdict,
    verdicts: dict[str, PanelistVerdict],
    evidence: dict[str, Evidence],
    alpha: float,
) -> Outcome:
    claims = sorted(
        filter(None, (_claim(*pair, alpha) for pair in evidence.items())), key=lambda c: c.p
    )
    retrain, watch = (
        [
            f"{called('panelist', name)} ({own.fault})"
            for name, own in verdicts.items()
            if own.word == word
        ]
        for word in (RETRAIN, WATCH)
    )
    who = f"Watch {listing(watch, 2)}." if watch else ""
    if retrain:
        watched = listing((name for name, own in verdicts.items() if own.word == WATCH), 2)
        who = f"Retrain {listing(retrain, 2)}{watched and f'; watch {watched}'}."
    n_following = sum(own.beats_guessing for own in evidence.values())
    reason = panel.reason
    if 2 * n_following >= len(evidence):
        reason += f", and {n_following} panelists do better than guessing"
    elif len(evidence) < FEWEST_TO_COMPARE:
        reason += f", and finding guessers needs {FEWEST_TO_COMPARE} panelists"
    else:
        reason += ", and finding guessers needs more products that differ"
    to_watch = "" if retrain and not watch else f", and {len(watch) or 'none'} to watch"
    return Outcome(
        "found" if claims else "not found",
        f"The panel {_OF_THE_PANEL[panel.word]}: {len(retrain) or 'none'} of "
        f"{count(len(verdicts), 'panelist')} to retrain{to_watch}.",
        tuple(claims),
        details=(who, f"{reason}."),
        test="Panel performance: discrimination, repeatability, agreement and scale use",
        clearest=next(iter(claims), None),
    )


def _claim(name: str, own: Evidence, alpha: float) -> Claim | None:
    if own.p_flat < alpha:
        what, p = "hardly uses the scale", own.p_flat
    elif own.p_all_reversed < alpha:
        what, p = "ranks the products in reverse of the panel", own.p_all_reversed
    elif own.reversals:
        what, p = f"ranks the products in reverse on {listing(own.reversals, 3)}", own.p_reversed
    elif own.agrees_little and own.p_low < alpha:
        what, p = "agrees with the panel far less than the others do", own.p_low
    else:
        return None
    return Claim(f"performance/{name}", called("panelist", name), what, "", p)


def _notes(panelists: pd.DataFrame, constant: list[str]) -> tuple[Note, ...]:
    notes = []
    if panelists["repeatability"].isna().all():
        notes.append("Discrimination and repeatability need replicates, and there are none.")
    if panelists["agreement"].isna().all():
        notes.append(f"Agreement needs {FEWEST_TO_CORRELATE} products.")
    if constant:
        notes.append(f"Nobody's scores vary on {listing(constant)}, which the check leaves out.")
    return tuple(map(Note, notes))


def _method(limits: Thresholds) -> str:
    return (
        "Panelists were judged on the attributes on which the products differ in the mixed model "
        f"(Benjamini–Hochberg, p < {limits.alpha:g}): discrimination by their own one-way ANOVA "
        f"(p < {limits.alpha:g}), repeatability by their root mean square error over their own SD "
        f"(at most {limits.most_noise:g}), agreement by the correlation of their product means "
        f"with the others' (at least {limits.least_agreement:g}), and scale use by their SD over "
        f"the median panelist's (at least {limits.least_range:g}). Retraining is advised for "
        "hardly using the scale (varying the scores under half as often or as far as the median "
        "panelist, by a t test over evaluations, Bonferroni), for a significantly negative slope "
        "on the others' means, either "
        "pooled over those attributes (Stouffer, Bonferroni) or on a quarter of them (Holm), or "
        "for a mean agreement under half the median that is an outlier (t test on Fisher's z, "
        "Bonferroni). The four tests share the level. The other verdicts describe the scores "
        "against thresholds, and are not tests."
    )
