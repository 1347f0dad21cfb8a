"""The Consumer test page's sections on check-all-that-apply answers."""

from tdscore.charts.glance import sizes_of
from tdscore.sections import Asked, Context, Conventions, View
from tdscore.topics.consumers.analyses.cata_counts import CataCounts, cata_counts, ideal_of
from tdscore.topics.consumers.analyses.cata_ideal import cata_ideal
from tdscore.topics.consumers.analyses.cata_lift import cata_lift
from tdscore.topics.consumers.analyses.cata_map import cata_map
from tdscore.topics.consumers.charts import cata as charts
from tdscore.topics.consumers.charts import maps
from tdscore.topics.consumers.sections import TOPIC, with_letters
from tdscore.topics.consumers.settings import ConsumerSettings


def _counts(context: Context, settings: ConsumerSettings) -> CataCounts:
    correct = Conventions.of(context).correct
    return context.run(cata_counts, context.data("cata"), settings.alpha, correct=correct)


@TOPIC.section(
    "cata",
    "CATA counts",
    needs=["cata"],
    settings=["alpha"],
    follows=["correct"],
    asked=Asked(8, "CATA", of_every="cata"),
)
def counts(context: Context, settings: ConsumerSettings) -> View:
    result = _counts(context, settings)
    text = result.counts["count"].map("{:g}".format)
    tables = {
        "Counts and letters": with_letters(result.counts, text, "attribute", "product"),
        "Counts": result.counts,
        "Cochran's Q": result.tests,
        "Pairs": result.pairs,
    }
    return View.of(
        [result],
        lambda: [charts.counts(result)],
        tables,
        glance=lambda: sizes_of(result.claims, "Widest gap, in percentage points"),
    )


@TOPIC.section(
    "cata_map",
    "Map of the ticks",
    needs=["cata"],
    settings=["alpha"],
    when=lambda context, _: len(context.data("cata").samples) > 2,
    opens={"product": ["product_character", "cata_product"]},
    ranks={"director": 4},
)
def correspondence(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(cata_map, context.data("cata"))
    tables = {"Points": result.points, "Axes": result.variance}
    view = View.of([result], lambda: [maps.correspondence(result, context.palette)], tables)
    if _counts(context, settings).claims:
        return view
    return view.with_caution("No term was found to tell the products apart, so this may be noise.")


@TOPIC.section(
    "cata_product",
    "One product's ticks",
    needs=["cata"],
    settings=["product", "alpha"],
    usual=False,
)
def one_product(context: Context, settings: ConsumerSettings) -> View:
    result, product = _counts(context, settings), settings.product
    rows, outcome = result.of_product(product)
    return View.of(
        [result],
        lambda: [charts.one_product(rows, product, context.palette)],
        {"Shares": rows},
        outcome,
    )


@TOPIC.section(
    "cata_lift",
    "Ticks that go with liking",
    needs=["cata", "liking"],
    settings=["alpha"],
    follows=["correct"],
    asked=Asked(9, "CATA and liking"),
)
def lift(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(
        cata_lift,
        context.data("cata"),
        context.liking,
        settings.alpha,
        correct=Conventions.of(context).correct,
    )
    return View.of(
        [result],
        lambda: [charts.lift(result)],
        {"Lift": result.lift},
        glance=lambda: sizes_of(result.claims, "Lift in liking, in points", of_liking=True),
    )


@TOPIC.section(
    "cata_ideal",
    "Distance from the ideal",
    needs=["cata"],
    settings=["alpha"],
    when=lambda context, _: ideal_of(context.data("cata")) is not None,
)
def ideal(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(
        cata_ideal, context.data("cata"), settings.alpha, correct=Conventions.of(context).correct
    )
    tables = {"Distances": result.distances, "Gaps": result.gaps}
    return View.of(
        [result], lambda: [charts.distances(result, context.palette), charts.gaps(result)], tables
    )
