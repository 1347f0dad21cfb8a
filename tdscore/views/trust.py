"""The views of the Trust page."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.charts import trust as charts
from tdscore.panel import reviewers as closer
from tdscore.panel.experience import experience_of, tertiles
from tdscore.panel.performance import panel_performance
from tdscore.panel.trust import TrustScores, batch_names, score_trust
from tdscore.panel.trusted_profile import trusted_profile
from tdscore.settings import Settings, one_of
from tdscore.views.view import Context, View


@dataclass(frozen=True)
class TrustSettings(Settings):
    PAGE: ClassVar = "trust"

    product: str = ""
    review: str = ""
    lower_cut: float | None = None
    upper_cut: float | None = None
    k: int | None = None
    experience_as_axis: bool = False
    learned_metric: bool = False
    reference_batch: str = ""
    seed: int = 0


def scores(context: Context, settings: TrustSettings) -> TrustScores:
    """A cut that the analyst leaves empty stays at its tertile."""
    usual = default_cuts(context)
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
        reference_batch=one_of(settings.reference_batch, list(reference_batches(context))),
        seed=settings.seed,
    )


def default_cuts(context: Context) -> tuple[float, float] | None:
    return tertiles(experience_of(context.qda)[0])


def reference_batches(context: Context) -> dict[str, str]:
    """Map each choice of reference batch to its label. The first is to have none."""
    return {"": "No reference"} | {name: name for name in batch_names(context.qda)}


def _product(context: Context, settings: TrustSettings) -> str:
    return one_of(settings.product, context.qda.products)


def reviews(context: Context, settings: TrustSettings) -> dict[str, str]:
    """Map the product's reviews, the least trusted first, to a label with their score."""
    own = closer.reviews_of(scores(context, settings), _product(context, settings))
    ranked = own.sort_values("trust", kind="stable")[["review", "trust"]]
    return {name: f"{name} · {trust:.0f}" for name, trust in ranked.to_numpy()}


def _review(context: Context, settings: TrustSettings) -> str:
    return one_of(settings.review, list(reviews(context, settings)))


def profile(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    result = context.run(trusted_profile, trust, context.qda, _product(context, settings))
    tables = {
        "Profile": result.profile,
        "All products": trust.products.dropna(axis=1, how="all"),
        "All profiles": trust.profiles,
    }
    return View.of([result], lambda: [charts.profile(result)], tables)


def review_scores(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    own = closer.reviews_of(trust, _product(context, settings))
    chosen = _review(context, settings)
    return View.of(
        [trust],
        lambda: [charts.review_scores(own, chosen)],
        {"Every review": trust.reviews},
        f"Over all products, {trust.finding}",
    )


def review(context: Context, settings: TrustSettings) -> View:
    chosen = _product(context, settings), _review(context, settings)
    result = context.run(closer.review_detail, scores(context, settings), context.qda, *chosen)
    return View.of(
        [result],
        lambda: [charts.review_against_medoid(result)],
        {"The review's scores": result.attributes},
    )


def classes(context: Context, settings: TrustSettings) -> View:
    result = context.run(
        closer.flavour_map, scores(context, settings), context.qda, _product(context, settings)
    )
    return View.of(
        [result],
        lambda: charts.class_maps(result),
        {"Classes": result.reviews.drop(columns="review")},
    )


def reviewers(context: Context, settings: TrustSettings) -> View:
    result = context.run(closer.reviewer_trends, scores(context, settings))
    table = result.reviewers.dropna(axis=1, how="all")
    if not result.is_panel:
        table = table.sort_values("trust")
    return View.of([result], lambda: [charts.reviewer_trends(result)], {"Reviewers": table})


def batches(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    result = context.run(closer.batch_profiles, trust, _product(context, settings))
    tables = {"Batch variations": trust.batches, "Deviations": result.deviations}
    return View.of([result], lambda: [charts.batches(result)], tables)


def performance(context: Context, _: TrustSettings) -> View:
    result = context.run(panel_performance, context.qda)
    tables = {"Panelists": result.panelists, "By attribute": result.by_attribute}
    return View.of([result], lambda: [charts.performance(result)], tables)
