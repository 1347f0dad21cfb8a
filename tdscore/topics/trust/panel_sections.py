"""The panel check, which leads the Trust page for a trained panel."""

from tdscore.data import Exclusion, count, described, require
from tdscore.sections import Asked, Context, Exclude, Undo, View
from tdscore.stats.verdicts import worst_first
from tdscore.topics.trust.analyses.assessor_model import assessor_model
from tdscore.topics.trust.analyses.one_attribute import attribute_agreement
from tdscore.topics.trust.analyses.one_panelist import exclusion_effect, feedback_card
from tdscore.topics.trust.charts import panel as charts
from tdscore.topics.trust.settings import (
    THRESHOLDS,
    TOPIC,
    TrustSettings,
    has_panelists,
    is_panel,
    panel_check,
)


def exclude_panelist(context: Context, _: TrustSettings) -> Exclude:
    dataset = context.name_of("qda")
    people = [Exclusion("panelist", name, dataset=dataset) for name in context.qda.people if name]
    return Exclude("Exclude this panelist", people, picker="Panelist to exclude")


def _exclude_chosen(context: Context, settings: TrustSettings) -> Exclude:
    chosen = Exclusion("panelist", settings.panelist, dataset=context.name_of("qda"))
    return Exclude("Exclude this panelist", [chosen])


def undo_panelists(context: Context, _: TrustSettings) -> Undo:
    return Undo.of(context.study, "panelist")


@TOPIC.section(
    "performance",
    "Panel check",
    needs=["qda"],
    settings=THRESHOLDS,
    when=is_panel,
    actions=[undo_panelists],
    asked=Asked(18, "Panel performance"),
    ranks={"panel": 1},
)
def performance(context: Context, settings: TrustSettings) -> View:
    check = panel_check(context, settings)
    tables = {
        "Panelists": worst_first(check.panelists).drop(columns="fault").dropna(axis=1, how="all"),
        "By attribute": check.by_attribute,
    }
    return View.of([check], lambda: [charts.verdicts(check)], tables)


@TOPIC.section(
    "panel_grid",
    "Panelists by attribute",
    needs=["qda"],
    settings=["check", *THRESHOLDS],
    usual=False,
    when=has_panelists,
    ranks={"panel": 5},
)
def panel_grid(context: Context, settings: TrustSettings) -> View:
    check = panel_check(context, settings)
    own = check.grid[check.grid["check"] == settings.check]
    name = settings.check.replace("_", " ")
    require(
        own["value"].notna().any(),
        f"This design cannot measure {name}. Discrimination and repeatability need replicates, "
        "and agreement needs three products.",
    )
    n_attributes = own["attribute"][own["is_judged"]].nunique()
    shortfalls = described("The products were not found to differ, so no cell is judged.")
    if n_attributes:
        shortfalls = described(
            f"{name.capitalize()} falls short in {own['is_missed'].sum():,} of "
            f"{count(own['is_judged'].sum(), 'cell')}.",
            f"Those are on the {count(n_attributes, 'attribute')} on which the products differ.",
            "One cell can be chance, but many for one panelist or attribute seldom are.",
        )
    table = own.pivot(index="attribute", columns="panelist", values="value")
    return View.of(
        [check], lambda: [charts.grid(check, settings.check)], {"Grid": table}, shortfalls
    )


@TOPIC.section(
    "assessor_model",
    "Scale use or disagreement",
    needs=["qda"],
    settings=["alpha"],
    usual=False,
    when=has_panelists,
    ranks={"panel": 6},
)
def disagreement(context: Context, settings: TrustSettings) -> View:
    result = context.run(assessor_model, context.qda, settings.alpha)
    slopes = result.slopes.pivot(index="attribute", columns="panelist", values="slope")
    return View.of(
        [result],
        lambda: [charts.assessor_shares(result, len(context.qda.people))],
        {"Mixed assessor model": result.tests, "Slopes": slopes},
    )


@TOPIC.section(
    "attribute_agreement",
    "Agreement on one attribute",
    needs=["qda"],
    settings=["attribute", "panelist", *THRESHOLDS],
    usual=False,
    when=has_panelists,
)
def one_attribute(context: Context, settings: TrustSettings) -> View:
    check = panel_check(context, settings)
    result = context.run(attribute_agreement, check, context.qda, settings.attribute)
    plots, tables = [charts.profile_plot], {"Panelists' means": result.scores}
    if len(result.loadings):
        plots.append(charts.tucker_plot)
        tables["Tucker-1 loadings"] = result.loadings
    return View.of([result], lambda: [plot(result, settings.panelist) for plot in plots], tables)


@TOPIC.section(
    "feedback",
    "Feedback card",
    needs=["qda"],
    settings=["panelist", *THRESHOLDS],
    repeats=["panelist"],
    usual=False,
    when=has_panelists,
    ranks={"panel": 10},
)
def feedback(context: Context, settings: TrustSettings) -> View:
    card = context.run(feedback_card, panel_check(context, settings), settings.panelist)
    table = card.attributes.dropna(axis=1, how="all")
    return View.of([card], lambda: [charts.card(card)], {"The panelist's attributes": table})


@TOPIC.section(
    "exclusion_effect",
    "What excluding the panelist would change",
    needs=["qda"],
    settings=["panelist", *THRESHOLDS],
    repeats=["panelist"],
    usual=False,
    when=has_panelists,
    actions=[_exclude_chosen, undo_panelists],
)
def exclusion(context: Context, settings: TrustSettings) -> View:
    result = context.run(exclusion_effect, context.qda, settings.panelist, settings.alpha)
    return View.of(
        [result],
        lambda: [charts.exclusion(result, settings.panelist)],
        {"With and without": result.attributes},
    )
