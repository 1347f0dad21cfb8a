"""The Consumer test page's sections on just-about-right answers."""

from tdscore.charts.figure import Figure
from tdscore.data import Note
from tdscore.sections import Asked, Context, Conventions, View
from tdscore.topics.consumers.analyses.complaints import jar_shares
from tdscore.topics.consumers.analyses.penalties import penalty_analysis
from tdscore.topics.consumers.charts import penalties as charts
from tdscore.topics.consumers.sections import TOPIC
from tdscore.topics.consumers.settings import ConsumerSettings


@TOPIC.section(
    "jar",
    "Just about right",
    needs=["jar"],
    uses=["liking"],
    settings=["product", "alpha"],
    follows=["correct"],
    repeats=["product"],
)
def one_product(context: Context, settings: ConsumerSettings) -> View:
    jar, product = context.data("jar"), settings.product
    correct = Conventions.of(context).correct
    counted = context.run(jar_shares, jar, settings.alpha, correct=correct)
    shares = counted.shares[counted.shares["product"] == product]
    if not context.has("liking"):
        own = counted.of_product(product)
        view = View.of([counted], lambda: [charts.shares(shares, product)], {"Shares": shares}, own)
        return view.noting(Note("What a complaint costs needs a file of liking."))
    result = context.run(penalty_analysis, jar, context.liking, settings.alpha, correct=correct)
    rows = result.penalties[result.penalties["product"] == product]

    def draw() -> list[Figure]:
        figures = [charts.shares(shares, product)]
        if rows["drop"].notna().any():
            figures.insert(0, charts.penalty_plot(rows, product))
        if rows["p_adjusted"].notna().any():
            figures.append(charts.drops(rows, product, settings.alpha))
        return figures

    tables = {"Penalties": rows, "Shares": shares}
    return View.of([counted, result], draw, tables, result.of_product(product))


@TOPIC.section(
    "penalties",
    "Complaints and penalties of all products",
    needs=["jar"],
    uses=["liking"],
    settings=["alpha"],
    follows=["correct"],
    asked=Asked(7, "Just about right", of_every="jar"),
)
def all_products(context: Context, settings: ConsumerSettings) -> View:
    jar, correct = context.data("jar"), Conventions.of(context).correct
    counted = context.run(jar_shares, jar, settings.alpha, correct=correct)
    tables = {"Complaints": counted.complaints}
    if not context.has("liking"):
        return View.of(
            [counted],
            lambda: [charts.complaints(counted)],
            tables,
            glance=lambda: charts.glance(counted, counted.claims),
        )
    result = context.run(penalty_analysis, jar, context.liking, settings.alpha, correct=correct)

    def draw() -> list[Figure]:
        figures = [charts.costs(result), charts.complaints(counted)]
        is_led_by_a_penalty = not result.claims or result.claims[0].key.startswith("penalties/")
        return figures if is_led_by_a_penalty else figures[::-1]

    return View.of(
        [counted, result],
        draw,
        {"Penalties": result.penalties} | tables,
        result.outcome,
        glance=lambda: charts.glance(counted, result.claims),
    )
