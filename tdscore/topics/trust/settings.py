"""The Trust page, its settings, and the scores that they ask for."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.charts.theme import heading
from tdscore.data import DataError
from tdscore.sections import (
    Choice,
    Context,
    Number,
    Settings,
    Toggle,
    Topic,
    alpha_setting,
    seed_setting,
    setting,
)
from tdscore.stats.verdicts import worst_first
from tdscore.topics.trust.analyses import performance
from tdscore.topics.trust.analyses.panel_measures import FEWEST_TO_CORRELATE
from tdscore.topics.trust.analyses.reviewers import reviews_of
from tdscore.topics.trust.analyses.trust import TrustScores, batch_names, score_trust
from tdscore.topics.trust.design import has_batches, has_experience, standards, usual_cuts

SCORING = (
    "reference_batch",
    "lower_cut",
    "upper_cut",
    "k",
    "experience_as_axis",
    "learned_metric",
    "seed",
)
THRESHOLDS = ("least_agreement", "most_noise", "least_range", "alpha")


def panel_check(context: Context, settings: "TrustSettings") -> performance.PanelPerformance:
    return context.run(
        performance.panel_performance,
        context.qda,
        settings.alpha,
        least_agreement=settings.least_agreement,
        most_noise=settings.most_noise,
        least_range=settings.least_range,
    )


def scores(context: Context, settings: "TrustSettings") -> TrustScores:
    """A cut that the analyst leaves empty stays at its tertile."""
    usual = usual_cuts(context)
    cuts = None
    if usual and (settings.lower_cut, settings.upper_cut) != (None, None):
        lower = usual[0] if settings.lower_cut is None else settings.lower_cut
        cuts = (lower, max(lower, usual[1]) if settings.upper_cut is None else settings.upper_cut)
    return context.run(
        score_trust,
        context.qda,
        cuts=cuts,
        k=settings.k,
        experience_as_axis=settings.experience_as_axis,
        learned_metric=settings.learned_metric,
        reference_batch=settings.reference_batch,
        seed=settings.seed,
    )


def scores_as_on_the_page(context: Context) -> TrustScores:
    """Return the scores of the QDA in use, under the Trust page's own settings."""
    settings = TrustSettings.saved_in(context.study.settings)
    for name in SCORING:
        settings, _ = settings.fitted(name, context)
    return scores(context, settings)


def _panelists(context: Context, settings: "TrustSettings") -> dict[str, str]:
    try:
        ranked = worst_first(panel_check(context, settings).panelists)
    except DataError:
        return {name: name for name in context.qda.people}
    return {row.panelist: f"{row.panelist} · {row.verdict}" for row in ranked.itertuples()}


def _attributes(context: Context, settings: "TrustSettings") -> list[str]:
    """Offer first those on which the products differ, since only they show agreement."""
    try:
        rows = panel_check(context, settings).by_attribute
    except DataError:
        return list(context.qda.attributes)
    return list(dict.fromkeys([*rows["attribute"][rows["products_differ"]], *rows["attribute"]]))


def _checks(context: Context, _: "TrustSettings") -> dict[str, str]:
    """Two products have no correlation."""
    checks = ["agreement", "discrimination", "repeatability", "scale_use"]
    if len(context.qda.samples) < FEWEST_TO_CORRELATE:
        checks.remove("agreement")
    return {name: heading(name) for name in checks}


def _threshold(label: str, lowest: float, highest: float, help: str) -> Number:
    return Number(label, lowest, highest, 0.05, help=help, expert=True)


def _cut(label: str, position: int) -> Number:
    def tertile(context: Context, _: "TrustSettings") -> str:
        cuts = usual_cuts(context)
        return f"{cuts[position]:g}" if cuts else ""

    return Number(label, step=1.0, placeholder=tertile, expert=True, when=has_experience)


def _reference_batches(context: Context, _: "TrustSettings") -> dict[str, str]:
    return {"": "No reference"} | {name: name for name in batch_names(context.qda)}


def _reviews(context: Context, settings: "TrustSettings") -> dict[str, str]:
    own = reviews_of(scores(context, settings), settings.product)
    ranked = own.sort_values("trust", kind="stable")[["review", "trust"]]
    return {name: f"{name} · {trust:.0f}" for name, trust in ranked.to_numpy()}


@dataclass(frozen=True)
class TrustSettings(Settings):
    PAGE: ClassVar = "trust"

    product: str = setting(
        "", Choice("Product", lambda context, _: context.qda.samples, width=380, names="sample")
    )
    review: str = setting(
        "", Choice("Review, the least trusted first", _reviews, width=380, names="tasting")
    )
    lower_cut: float | None = setting(None, _cut("Least experienced, up to", 0))
    upper_cut: float | None = setting(None, _cut("Average, up to", 1))
    k: int | None = setting(
        None,
        Number("Neighbours (k)", 1, 1000, placeholder="About √n", expert=True, when=has_experience),
    )
    experience_as_axis: bool = setting(
        False, Toggle("Add experience as an axis", expert=True, when=has_experience)
    )
    learned_metric: bool = setting(
        False,
        Toggle(
            "Learn the metric (NCA)",
            help="Slower. Reviewers are held out while it learns.",
            expert=True,
            when=has_experience,
        ),
    )
    reference_batch: str = setting(
        "",
        Choice(
            "Reference batch",
            _reference_batches,
            width=250,
            names="batch",
            when=has_batches,
            help="A batch known to be good. Without one, two batches can only be said to differ.",
        ),
    )
    seed: int = seed_setting()
    standard: str = setting(
        "",
        Choice(
            "Reference",
            standards,
            width=250,
            names="batch",
            help="The batch or period that fixes the standard. Reviews outside it never move it.",
        ),
    )
    panelist: str = setting("", Choice("Panelist", _panelists, width=280, names="panelist"))
    attribute: str = setting(
        "",
        Choice("Attribute", _attributes, width=280, names="attribute"),
    )
    check: str = setting("agreement", Choice("Check", _checks, width=220))
    least_agreement: float = setting(
        performance.LEAST_AGREEMENT,
        _threshold("Least agreement", -1.0, 1.0, "The correlation with the other panelists."),
    )
    most_noise: float = setting(
        performance.MOST_NOISE,
        _threshold("Most noise", 0.05, 2.0, "The SD between replicates, over the panelist's SD."),
    )
    least_range: float = setting(
        performance.LEAST_RANGE,
        _threshold("Least range", 0.0, 1.0, "The panelist's SD, over the median panelist's."),
    )
    alpha: float = alpha_setting()


TOPIC = Topic(
    "Trust",
    "Can the panel and its reviews be believed, who needs training, and is a batch off?",
    TrustSettings,
    group="Descriptive panel",
    icon="verified",
)
