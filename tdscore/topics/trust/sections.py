"""The sections of the Trust page."""

from tdscore.data import Exclusion
from tdscore.sections import Context, Exclude, Topic, Undo, View
from tdscore.topics.trust.analyses import reviewers as closer
from tdscore.topics.trust.analyses import trends
from tdscore.topics.trust.analyses.performance import panel_performance
from tdscore.topics.trust.analyses.trusted_profile import trusted_profile
from tdscore.topics.trust.charts import people as people_charts
from tdscore.topics.trust.charts import trust as charts
from tdscore.topics.trust.settings import SCORING, TrustSettings, scores

TOPIC = Topic(
    "Trust",
    "Which reviews can be believed, what does the product taste like, and is a batch off? "
    "The trust function is tdscore's own, since the method's source withholds its own.",
    TrustSettings,
    group="Descriptive panel",
    icon="verified",
)


def _exclude_panelist(context: Context, _: TrustSettings) -> Exclude:
    dataset = context.name_of("qda")
    people = [Exclusion("panelist", name, dataset=dataset) for name in context.qda.people if name]
    return Exclude("Exclude this panelist", people, picker="Panelist to exclude")


def _undo_panelists(context: Context, _: TrustSettings) -> Undo:
    return Undo([e for e in context.study.exclusions if e.scope == "panelist"])


@TOPIC.section(
    "trusted_profile",
    "Trusted flavour profile",
    tab="Profile",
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
    tab="Reviews",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING, "review"],
)
def review_scores(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    own = closer.reviews_of(trust, settings.product)
    chosen = settings.review
    return View.of(
        [trust],
        lambda: [charts.review_scores(own, chosen)],
        {"Every review": trust.reviews},
        f"Over all products, {trust.finding}",
    )


@TOPIC.section(
    "review",
    "One review",
    tab="Reviews",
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
    tab="Classes",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING],
    usual=False,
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
    "reviewers",
    "Each reviewer",
    tab="Reviewers",
    needs=["qda"],
    settings=SCORING,
    usual=False,
    actions=[_exclude_panelist, _undo_panelists],
)
def reviewers(context: Context, settings: TrustSettings) -> View:
    result = context.run(trends.reviewer_trends, scores(context, settings))
    table = result.reviewers.dropna(axis=1, how="all")
    if not result.is_panel:
        table = table.sort_values("trust")
    return View.of([result], lambda: [people_charts.reviewer_trends(result)], {"Reviewers": table})


@TOPIC.section(
    "batches",
    "Batches",
    tab="Batches",
    needs=["qda"],
    repeats=["product"],
    settings=["product", *SCORING],
    usual=False,
)
def batches(context: Context, settings: TrustSettings) -> View:
    trust = scores(context, settings)
    result = context.run(closer.batch_profiles, trust, settings.product)
    tables = {"Batch variations": trust.batches, "Deviations": result.deviations}
    return View.of([result], lambda: [charts.batches(result)], tables)


@TOPIC.section(
    "performance",
    "Panelist performance",
    tab="Panel performance",
    needs=["qda"],
    actions=[_exclude_panelist, _undo_panelists],
)
def performance(context: Context, _: TrustSettings) -> View:
    result = context.run(panel_performance, context.qda)
    tables = {"Panelists": result.panelists, "By attribute": result.by_attribute}
    return View.of([result], lambda: [people_charts.performance(result)], tables)
