"""The sections of the Profiles page."""

from functools import partial

from tdscore.charts.figure import Figure
from tdscore.charts.glance import sizes_of
from tdscore.data import require
from tdscore.sections import Asked, Context, Conventions, Topic, View
from tdscore.topics.profiles.analyses.character import product_character
from tdscore.topics.profiles.analyses.conditions import condition_effects
from tdscore.topics.profiles.analyses.control import compare_with_control
from tdscore.topics.profiles.analyses.factors import factor_effects
from tdscore.topics.profiles.analyses.product_tests import (
    QdaMeans,
    anova_tables,
    qda_means,
    unlike_least_squares,
)
from tdscore.topics.profiles.analyses.tables import (
    modalities,
    sample_factors,
    wide_means,
    widest_gaps,
)
from tdscore.topics.profiles.charts import differences, maps
from tdscore.topics.profiles.charts import means as mean_charts
from tdscore.topics.profiles.charts.spider import spider
from tdscore.topics.profiles.settings import (
    ProfileSettings,
    fitted_map,
    product_factors,
    untested_factors,
    usual_factors,
    usual_on_a_spider,
)

TOPIC = Topic(ProfileSettings)


def _has_several_samples(context: Context, _: ProfileSettings) -> bool:
    return len(context.qda.samples) > 1


def _has_a_control(context: Context, settings: ProfileSettings) -> bool:
    is_scored = context.study.information.control in context.qda.products
    return is_scored and _has_several_samples(context, settings)


def _lacks_a_control(context: Context, settings: ProfileSettings) -> bool:
    return _has_several_samples(context, settings) and not _has_a_control(context, settings)


def _means(context: Context, settings: ProfileSettings) -> QdaMeans:
    chosen = Conventions.of(context)
    return context.run(
        qda_means, context.qda, settings.alpha, post_hoc=chosen.post_hoc, correct=chosen.correct
    )


@TOPIC.section(
    "qda_means",
    "QDA means",
    needs=["qda"],
    settings=["alpha"],
    follows=["post_hoc", "correct"],
    opens={"attribute": ["qda_attribute"]},
    asked=Asked(2, "Profiles", of_every="qda", is_main=True),
    ranks={"panel": 7},
)
def means(context: Context, settings: ProfileSettings) -> View:
    result = _means(context, settings)
    modality = modalities(context.qda, context.study.information)

    def draw() -> list[Figure]:
        figures = [mean_charts.qda_means(result, modality)]
        if result.anova["p"].notna().any():
            figures.append(mean_charts.discrimination(result))
        return figures

    least_squares = context.run(anova_tables, context.qda)
    tables = {
        "Means and letters": wide_means(result, modality),
        "QDA means": result.means,
        "ANOVA": result.anova,
        "ANOVA table, by least squares": least_squares,
    }
    glance = partial(sizes_of, result.claims, "Highest mean minus lowest, in points")
    view = View.of([result], draw, tables, glance=glance)
    return view.noting(*unlike_least_squares(result, least_squares))


@TOPIC.section(
    "qda_attribute",
    "One attribute's means",
    needs=["qda"],
    settings=["attribute", "alpha"],
    follows=["post_hoc", "correct"],
    usual=False,
)
def one_attribute(context: Context, settings: ProfileSettings) -> View:
    result, name = _means(context, settings), settings.attribute
    tables = {"Means": result.means, "ANOVA": result.anova}
    return View.of(
        [result],
        lambda: [mean_charts.one_attribute(result, name, context.palette)],
        {title: table[table["attribute"] == name] for title, table in tables.items()},
        result.of_attribute(name),
    )


@TOPIC.section(
    "product_character",
    "What sets a product apart",
    needs=["qda"],
    settings=["product", "alpha"],
    follows=["correct"],
    repeats=["product"],
    when=_has_several_samples,
)
def character(context: Context, settings: ProfileSettings) -> View:
    result = context.run(
        product_character,
        context.qda,
        settings.product,
        settings.alpha,
        correct=Conventions.of(context).correct,
    )
    tables = {"Against the other products": result.differences}
    return View.of([result], lambda: [differences.character(result)], tables)


@TOPIC.section(
    "spider",
    "Spider chart",
    needs=["qda"],
    settings=["products", "only_differing", "alpha"],
    usual=False,
    when=lambda context, _: len(context.qda.attributes) > 2,
)
def spider_chart(context: Context, settings: ProfileSettings) -> View:
    result = _means(context, settings)
    products = list(settings.products) or usual_on_a_spider(context)
    attributes = list(modalities(context.qda, context.study.information).index)
    require(len(attributes) > 2, "A spider chart needs three attributes. See the table of means.")
    if settings.only_differing:
        attributes = [name for name in attributes if name in result.differing]
        require(len(attributes) > 2, "Fewer than three attributes differ. Show them all.")
    table = result.means.pivot(index="attribute", columns="product", values="mean")
    table = table.loc[attributes, products]
    return View.of(
        [result],
        lambda: [spider(result, products, attributes, context.palette)],
        {"Means": table.rename_axis(index="Attribute", columns=None)},
        widest_gaps(table),
    )


@TOPIC.section(
    "profile_map",
    "Map of the profiles",
    needs=["qda"],
    settings=["method", "across", "up", "colour_by", "standardize", "alpha"],
    when=lambda context, _: len(context.qda.samples) > 2 and len(context.qda.attributes) > 1,
    opens={"product": ["product_character"]},
    ranks={"director": 3},
)
def profile_map(context: Context, settings: ProfileSettings) -> View:
    result = fitted_map(context, settings, (settings.across, settings.up))
    factor = sample_factors(context.qda, context.study.information).get(settings.colour_by)

    def draw() -> list[Figure]:
        figures = [maps.biplot(result, factor, context.palette)]
        if len(result.ellipses):
            figures.append(maps.ellipses(result, factor, context.palette))
        return [*figures, maps.scree(result)]

    tables = {"Products": result.products, "Attributes": result.attributes, "Axes": result.variance}
    if len(result.pairs):
        tables["Pairs"] = result.pairs
    return View.of([result], draw, tables)


# The tab is always there, but a default report compares only with a control that the study names.
_control_section = partial(
    TOPIC.section,
    needs=["qda"],
    settings=["control", "margin", "alpha"],
    follows=["correct"],
)


@_control_section(
    "qda_chosen_control", "Profiles against a chosen product", usual=False, when=_lacks_a_control
)
@_control_section("qda_control", "Profiles against the control", when=_has_a_control)
def control(context: Context, settings: ProfileSettings) -> View:
    result = context.run(
        compare_with_control,
        context.qda,
        settings.control,
        settings.margin,
        settings.alpha,
        correct=Conventions.of(context).correct,
    )

    def draw() -> list[Figure]:
        table = differences.control_table(
            result, modalities(context.qda, context.study.information)
        )
        return [table] if result.margin is None else [differences.matches(result), table]

    return View.of([result], draw, {"Products": result.products, "Differences": result.differences})


@TOPIC.section(
    "qda_factors",
    "Product factors in the profiles",
    needs=["qda"],
    settings=["factors", "alpha"],
    follows=["correct"],
    when=lambda context, _: bool(usual_factors(context)),
)
def factors(context: Context, settings: ProfileSettings) -> View:
    chosen = product_factors(context)[list(settings.factors) or usual_factors(context)]
    result = context.run(
        factor_effects, context.qda, chosen, settings.alpha, correct=Conventions.of(context).correct
    )
    return View.of(
        [result],
        lambda: [differences.factor(result, name) for name in result.effects["factor"].unique()],
        {"Tests": result.tests, "Effects": result.effects},
    ).noting(*untested_factors(context, "qda", chosen))


@TOPIC.section(
    "qda_conditions",
    "Conditions in the profiles",
    needs=["qda"],
    settings=["alpha"],
    follows=["correct"],
    when=lambda context, _: len(context.qda.samples) > len(context.qda.products),
)
def conditions(context: Context, settings: ProfileSettings) -> View:
    result = context.run(
        condition_effects, context.qda, settings.alpha, correct=Conventions.of(context).correct
    )
    return View.of(
        [result],
        lambda: [differences.conditions(result, context.palette)],
        {"Tests": result.tests, "Means": result.means},
    )
