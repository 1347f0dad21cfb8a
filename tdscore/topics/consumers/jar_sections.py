"""The Consumer test page's sections on just-about-right answers."""

from tdscore.charts.figure import Figure
from tdscore.sections import Context, View
from tdscore.topics.consumers.analyses.penalties import (
    jar_shares,
    penalty_analysis,
    penalty_claims,
    penalty_finding,
    shares_finding,
)
from tdscore.topics.consumers.charts import penalties as charts
from tdscore.topics.consumers.sections import TOPIC
from tdscore.topics.consumers.settings import ConsumerSettings


def _has_jar(context: Context, _: ConsumerSettings) -> bool:
    return context.has("jar")


@TOPIC.section(
    "jar",
    "Just about right",
    tab="JAR",
    needs=["jar"],
    uses=["liking"],
    settings=["product", "alpha"],
    repeats=["product"],
    when=_has_jar,
)
def one_product(context: Context, settings: ConsumerSettings) -> View:
    jar, product = context.data("jar"), settings.product
    counted = context.run(jar_shares, jar)
    shares = counted.shares[counted.shares["product"] == product]
    if not context.has("liking"):
        finding = f"{shares_finding(shares)} What that costs needs a file of liking."
        return View.of(
            [counted], lambda: [charts.shares(shares, product)], {"Shares": shares}, finding
        )
    result = context.run(penalty_analysis, jar, context.liking, settings.alpha)
    rows = result.penalties[result.penalties["product"] == product]

    def draw() -> list[Figure]:
        figures = [charts.shares(shares, product)]
        if rows["drop"].notna().any():
            figures.insert(0, charts.penalty_plot(rows, product))
        if rows["p_adjusted"].notna().any():
            figures.append(charts.drops(rows, product, settings.alpha))
        return figures

    tables = {"Penalties": rows, "Shares": shares}
    return View.of([counted, result], draw, tables, penalty_finding(rows), penalty_claims(rows))


@TOPIC.section(
    "penalties",
    "Penalties of all products",
    tab="JAR",
    needs=["jar", "liking"],
    settings=["alpha"],
    when=_has_jar,
)
def all_products(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(penalty_analysis, context.data("jar"), context.liking, settings.alpha)
    return View.of([result], lambda: [charts.costs(result)], {"Penalties": result.penalties})
