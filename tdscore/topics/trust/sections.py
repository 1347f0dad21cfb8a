"""The Trust page's sections on single reviews, which follow the panel check."""

from tdscore.data import require
from tdscore.sections import Asked, Context, View
from tdscore.topics.consumers.charts.liking import by_descriptor
from tdscore.topics.trust.analyses import reviewers as closer
from tdscore.topics.trust.analyses import trends
from tdscore.topics.trust.analyses.batch_check import batch_names
from tdscore.topics.trust.analyses.new_reviews import score_new_reviews
from tdscore.topics.trust.analyses.quality import EXPERIENCE, quality_by_experience
from tdscore.topics.trust.analyses.trusted_profile import trusted_profile
from tdscore.topics.trust.charts import people as people_charts
from tdscore.topics.trust.charts import trust as charts
from tdscore.topics.trust.panel_sections import exclude_panelist, undo_panelists
from tdscore.topics.trust.settings import (
    SCORING,
    TOPIC,
    TrustSettings,
    has_experience,
    has_quality_by_experience,
    is_panel,
    scores,
    standards,
)


@TOPIC.section(
    "trusted_profile",
    "Trusted flavour profile",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING],
)
def profile(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    result = context.run(trusted_profile, trust, context.qda, settings.product)
    tables = {
        "Profile": result.profile,
        "All products": trust.products.dropna(axis=1, how="all"),
        "All profiles": trust.profiles,
    }
    return View.of([result], lambda: [charts.profile(result)], tables)


@TOPIC.section(
    "trust",
    "Trust in each review",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING, "review"],
    opens={"review": ["review"]},
)
def review_scores(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    own = closer.reviews_of(trust, settings.product)
    chosen = settings.review
    return View.of(
        [trust],
        lambda: [charts.review_scores(own, chosen)],
        {"Every review": trust.reviews},
        closer.product_trust(trust, settings.product),
    )


@TOPIC.section(
    "review",
    "One review",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING, "review"],
    usual=False,
)
def review(context: Context, settings: TrustSettings) -> View:
    chosen = settings.product, settings.review
    result = context.run(closer.review_detail, scores(context, settings), context.qda, *chosen)
    return View.of(
        [result],
        lambda: [charts.review_against_medoid(result)],
        {"The review's scores": result.attributes},
    )


@TOPIC.section(
    "classes",
    "Experience classes",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING],
    usual=False,
    when=has_experience,
    opens={"review": ["review"]},
)
def classes(context: Context, settings: TrustSettings) -> View:
    result = context.run(
        closer.flavour_map, scores(context, settings), context.qda, settings.product
    )
    return View.of(
        [result],
        lambda: charts.class_maps(result),
        {"Classes": result.reviews.drop(columns="review")},
    )


@TOPIC.section(
    "quality",
    "Perceived quality by experience",
    needs=["qda"],
    when=has_quality_by_experience,
    asked=Asked(16, "Experience"),
)
def quality(context: Context, _: TrustSettings) -> View:
    result = context.run(quality_by_experience, context.qda)
    tables = {"Means": result.means, "Tests": result.tests.replace({"product": {"": "Overall"}})}
    return View.of([result], lambda: [by_descriptor(result, EXPERIENCE)], tables)


@TOPIC.section(
    "reviewers",
    "Each reviewer",
    needs=["qda"],
    settings=SCORING,
    usual=False,
    when=lambda context, own: has_experience(context, own) or not is_panel(context, own),
    actions=[exclude_panelist, undo_panelists],
    ranks={"panel": 8},
)
def reviewers(context: Context, settings: TrustSettings) -> View:
    result = context.run(trends.reviewer_trends, scores(context, settings))
    table = result.reviewers.dropna(axis=1, how="all")
    if not result.is_panel:
        table = table.sort_values("trust")
    return View.of([result], lambda: [people_charts.reviewer_trends(result)], {"Reviewers": table})


@TOPIC.section(
    "new_reviews",
    "New reviews against a reference",
    needs=["qda"],
    settings=["standard"],
    usual=False,
    when=lambda context, settings: bool(standards(context, settings)),
)
def new_reviews(context: Context, settings: TrustSettings) -> View:
    require(
        standards(context, settings),
        "Scoring new reviews needs 10 reviews of a product, in one batch or up to some date.",
    )
    if settings.standard in batch_names(context.qda):
        result = context.run(score_new_reviews, context.qda, batch=settings.standard)
    else:
        result = context.run(score_new_reviews, context.qda, until=settings.standard)
    table = result.reviews.dropna(axis=1, how="all").sort_values(["is_reference", "trust"])
    return View.of([result], lambda: [charts.new_reviews(result)], {"Every review": table})
