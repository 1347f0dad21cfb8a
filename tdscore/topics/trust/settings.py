"""The Trust page's settings, and what a study's design offers it."""

from contextlib import suppress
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
from tdscore.topics.consumers.analyses.groups import as_groups
from tdscore.topics.trust.analyses import performance
from tdscore.topics.trust.analyses.batch_check import BatchCheck, batch_names, check_batches
from tdscore.topics.trust.analyses.experience import experience_of, tertiles
from tdscore.topics.trust.analyses.new_reviews import batch_label, period_ends, standard_batches
from tdscore.topics.trust.analyses.panel_measures import FEWEST_TO_CORRELATE
from tdscore.topics.trust.analyses.quality import raters_experience
from tdscore.topics.trust.analyses.reviewers import reviews_of
from tdscore.topics.trust.analyses.trust import TrustScores, score_trust
from tdscore.topics.trust.raters import is_by_consumers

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
_LARGEST_PANEL = 40
_SHARE_TASTED_BY_A_PANEL = 2 / 3


def usual_cuts(context: Context) -> tuple[float, float] | None:
    return tertiles(experience_of(context.qda)[0])


def has_experience(context: Context, _: object = None) -> bool:
    return usual_cuts(context) is not None


def has_quality_by_experience(context: Context, _: Settings) -> bool:
    return bool(context.run(as_groups, context.run(raters_experience, context.qda)))


def has_batches(context: Context, _: object = None) -> bool:
    return bool(batch_names(context.qda))


def is_panel(context: Context, _: object = None) -> bool:
    """Recognise a panel, whatever its experience: a few people who taste most of the products."""
    qda = context.qda.by_sample()
    if len(qda.people) > _LARGEST_PANEL and is_by_consumers(context.study, context.name_of("qda")):
        return False
    n_tasted = qda.evaluations.groupby("panelist")["product"].nunique().median()
    if not has_experience(context):
        return len(qda.people) == 1 or n_tasted > 1
    enough = max(2, _SHARE_TASTED_BY_A_PANEL * len(qda.products))
    return len(qda.people) <= _LARGEST_PANEL and n_tasted >= enough


def is_trained_panel(context: Context) -> bool:
    """Return whether the QDA is a panel's whose members do not differ in experience."""
    return context.has("qda") and is_panel(context) and not has_experience(context)


def has_panelists(context: Context, settings: Settings) -> bool:
    return len(context.qda.people) > 1 and is_panel(context, settings)


def standards(context: Context, _: Settings) -> dict[str, str]:
    """Return the batches and periods that can be the reference for new reviews."""
    periods = {day: f"Up to {day}" for day in period_ends(context.qda)}
    return {name: batch_label(name, "Batch") for name in standard_batches(context.qda)} | periods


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
    """Score the reviews. A cut that the analyst leaves empty stays at its tertile."""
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


def batch_check(context: Context, settings: "TrustSettings") -> BatchCheck:
    """Compare the batches, with the chosen reference if the data in use has it."""
    settings, _ = settings.fitted("reference_batch", context)
    return context.run(check_batches, context.qda, settings.reference_batch)


def scores_as_on_the_page(context: Context) -> TrustScores:
    """Return the scores of the QDA in use, under the Trust page's own settings."""
    settings = TrustSettings.saved_in(context.study.settings)
    for name in SCORING:
        settings, _ = settings.fitted(name, context)
    return scores(context, settings)


def _products(context: Context, settings: "TrustSettings") -> list[str]:
    """Offer first the products whose batches vary."""
    varying = []
    if has_batches(context):
        with suppress(DataError):
            varying = list(batch_check(context, settings).variations["product"])
    return list(dict.fromkeys([*varying, *context.qda.samples]))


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
    """Return the checks on offer. Agreement needs more than two products."""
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

    product: str = setting("", Choice("Product", _products, width=220, names="sample"))
    review: str = setting(
        "", Choice("Review, the least trusted first", _reviews, width=220, names="tasting")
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


TOPIC = Topic(TrustSettings)
