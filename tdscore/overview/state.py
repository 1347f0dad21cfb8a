"""The state of a study's data and panels: what is missing, and what is flagged."""

from contextlib import suppress

from tdscore.data import DataError, Exclusion, checks, summarise_exclusions
from tdscore.sections import Context
from tdscore.sections.context import fitting
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.outliers.settings import screened
from tdscore.topics.trust.analyses.performance import panel_performance
from tdscore.topics.trust.raters import in_raters_words

_TIMED = "tds|tcata"


def flagged(context: Context) -> list[Exclusion]:
    """Return the trials that Outliers flags, and the panelists whom Trust would retrain."""
    found: list[Exclusion] = []
    for name in fitting(context.study.datasets, _TIMED):
        with suppress(DataError):
            chosen = {"datasets": {_TIMED: name}}
            trials = screened(*SECTIONS["outliers"].prepared(context, **chosen), None).trials
            found += [
                Exclusion(
                    "trial", row.panelist, "", None, row.product, row.replicate, row.condition, name
                )
                for row in trials[trials["flagged"]].itertuples()
            ]
    if context.has("qda") and SECTIONS["performance"].applies(context):
        with suppress(DataError):
            panelists = context.run(panel_performance, context.qda).panelists
            weak = panelists.loc[panelists["verdict"] == "retrain", "panelist"]
            found += [Exclusion("panelist", name, dataset=context.name_of("qda")) for name in weak]
    return found


def design(context: Context) -> dict[str, str]:
    """Describe each data set, by name, with what it lacks."""
    described = {}
    for name, data in context.study.datasets.items():
        completeness = context.run(checks.completeness, data)
        gaps = f" {completeness.finding}" if len(completeness.irregular) else ""
        described[name] = in_raters_words(f"{data.describe()}.{gaps}", context.study, name)
    return described


def housekeeping(context: Context) -> str:
    """Say what is flagged and what is excluded."""
    odd, excluded = flagged(context), context.study.exclusions
    to_review = (
        f"Flagged for review: {summarise_exclusions(odd)}." if odd else "Nothing is flagged."
    )
    if any(exclusion.scope == "trial" for exclusion in odd):
        to_review += " Even a flawless panel has about one trial in twenty flagged."
    left_out = (
        f"Excluded: {summarise_exclusions(excluded)}." if excluded else "Nothing is excluded."
    )
    return f"{to_review} {left_out}"
