"""The sections of the Liking prediction page."""

from typing import Any

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.charts.glance import sizes_of
from tdscore.data import AttributeTrials, DataError, LikingTrials, Note, count
from tdscore.methods.synergies import MAX_SYNERGIES
from tdscore.sections import Action, Apply, Asked, Context, Topic, View
from tdscore.topics.prediction.analyses.choices import of_panelists
from tdscore.topics.prediction.analyses.gains import Change
from tdscore.topics.prediction.analyses.prediction import predict_product
from tdscore.topics.prediction.analyses.reservoir import (
    CheckedModel,
    fit_reservoir_with_check,
)
from tdscore.topics.prediction.analyses.scenarios import what_if
from tdscore.topics.prediction.analyses.sensitivity import liking_sensitivity
from tdscore.topics.prediction.analyses.splits import Holdout
from tdscore.topics.prediction.analyses.validation import (
    MODELS,
    ModelComparison,
    compare_liking_models,
    cross_against_intra,
    standing_of,
)
from tdscore.topics.prediction.charts import prediction as charts
from tdscore.topics.prediction.charts.examples import median_examples
from tdscore.topics.prediction.settings import (
    MOST_SCENARIOS,
    NEEDS,
    TASK,
    TRAINING,
    WITH_OVERALL_LIKING,
    PredictionSettings,
    Scenario,
    can_leave_a_product_out,
    groups,
    paired,
)

TOPIC = Topic(PredictionSettings, instead=WITH_OVERALL_LIKING)
_TRIALS_OF_THE_PAPER = Note(
    "The paper's table counts each network's prediction of each resample as a trial, and drops "
    "outlying ones. So its 95% margins show the noise of resampling, and not of a new product."
)


def _model_name(settings: PredictionSettings) -> str:
    return "reservoir" if settings.preset == "default" else "reservoir_published"


def _training(settings: PredictionSettings) -> dict[str, Any]:
    return {
        "n_networks": settings.n_networks,
        "n_resamples": settings.n_resamples,
        "n_intervals": 1000 if settings.preset == "paper" else 100,
        "tune": settings.tune,
        "seed": settings.seed,
    }


def _tasks(context: Context, settings: PredictionSettings) -> tuple[AttributeTrials, LikingTrials]:
    if not settings.group:
        return context.data(TASK), context.tl
    members = groups(context)[settings.group]
    return context.run(of_panelists, context.data(TASK), context.tl, members)


def _for_group(view: View, context: Context, settings: PredictionSettings) -> View:
    """Say whose liking it is."""
    if not settings.group:
        return view
    who = f"{count(len(groups(context)[settings.group]), 'panelist')} with {settings.group}"
    return view.with_caution(f"This is of the {who}.")


def _checked(context: Context, settings: PredictionSettings) -> CheckedModel:
    """Train and test the page's model, in the one job that every tab shares."""
    tds, tl = _tasks(context, settings)
    return context.run(
        fit_reservoir_with_check,
        tds,
        tl,
        published=settings.preset != "default",
        **_training(settings),
    )


def _compared(
    context: Context,
    settings: PredictionSettings,
    holdout: Holdout,
    models: list[str] | None,
    **options: Any,
) -> ModelComparison:
    tds, tl = _tasks(context, settings)
    return context.run(
        compare_liking_models,
        tds,
        tl,
        holdout,
        models,
        n_splits=settings.n_splits,
        **_training(settings),
        **options,
    )


def _own_test(context: Context, settings: PredictionSettings) -> ModelComparison:
    """Test the page's model alone."""
    if settings.holdout != "product":
        return _compared(context, settings, settings.holdout, [_model_name(settings)])
    checked = _checked(context, settings)
    if checked.check is None:
        raise DataError(checked.finding)
    return checked.check


def _n_synergies(context: Context) -> int | None:
    chosen: Any = context.study.settings.get("synergies", {}).get("n_synergies")
    return chosen if chosen in range(1, MAX_SYNERGIES + 1) else None


def _with_model_labels(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(model=frame["model"].map(MODELS))


@TOPIC.section(
    "prediction",
    "Predicted liking",
    needs=NEEDS,
    settings=["product", "rivals", "use_own_liking", *TRAINING],
    repeats=["product"],
)
def prediction(context: Context, settings: PredictionSettings) -> View:
    result = context.run(
        predict_product,
        _checked(context, settings),
        settings.product,
        settings.rivals,
        use_own_liking=settings.use_own_liking,
    )
    curve = result.curve
    tables = {
        "Ranking": result.ranking,
        "Predicted curve": curve[["time", "liking"]],
        "Band of the curve": curve[["time", "lower", "upper"]],
        "Curves of the rivals": result.rival_curves,
    }
    if curve["measured"].notna().any():
        tables["Observed curve"] = curve[["time"]].assign(liking=curve["measured"])
    view = View.of(
        [result],
        lambda: [
            charts.ranking(result, context.palette),
            charts.prediction(result, context.palette),
        ],
        tables,
    )
    return _for_group(view, context, settings)


@TOPIC.section(
    "prediction_check",
    "How well liking is predicted",
    needs=NEEDS,
    settings=["holdout", *TRAINING],
    usual=False,
)
def check(context: Context, settings: PredictionSettings) -> View:
    result = _own_test(context, settings)
    paper, tables = result.as_published, {"Error of the model": _with_model_labels(result.summary)}
    if paper:
        number = 3 if settings.holdout == "product" else 4
        tables[f"RMSE and R² (the paper's Table {number})"] = paper.errors

    def draw() -> list[Figure]:
        figures = [charts.observed_and_predicted(result, _model_name(settings))]
        return [*figures, median_examples(paper, context.palette)] if paper else figures

    view = View.of([result], draw, tables).noting(*([_TRIALS_OF_THE_PAPER] if paper else []))
    return _for_group(view, context, settings)


@TOPIC.section(
    "validation",
    "Validation of the liking models",
    needs=NEEDS,
    settings=["holdout", "models", *TRAINING],
    usual=False,
)
def validation(context: Context, settings: PredictionSettings) -> View:
    holdout, model = settings.holdout, _model_name(settings)
    result = _own_test(context, settings)
    if set(settings.models) != {model}:
        others = [name for name in MODELS if name in settings.models] or None
        n_synergies = _n_synergies(context)
        result = _compared(
            context, settings, holdout, others, n_synergies=n_synergies, known=result
        )
    tables = {
        "Models": _with_model_labels(result.summary),
        "By product": _with_model_labels(result.by_product.drop(columns="whole_product")),
        "Curves": _with_model_labels(result.curves),
    }
    if result.within is not None:
        tables["Link within each product"] = result.within
    if holdout == "panelists" and can_leave_a_product_out(context, paired(context)):
        cross = _compared(context, settings, "product", [model], half_panels=True)
        tables["Cross- against intra-brand"] = cross_against_intra(cross, result, model)
    view = View.of(
        [result],
        lambda: [charts.model_errors(result, context.palette)],
        tables,
        standing_of(result, model),
    )
    return _for_group(view, context, settings)


@TOPIC.section(
    "sensitivity",
    "What moves predicted liking",
    needs=NEEDS,
    settings=["product", *TRAINING],
    repeats=["product"],
    asked=Asked(12, "Prediction over time"),
)
def explanation(context: Context, settings: PredictionSettings) -> View:
    checked = _checked(context, settings)
    result = context.run(
        liking_sensitivity,
        checked.model,
        checked.outcome,
        tds=_tasks(context, settings)[0],
        product=settings.product,
    )
    view = View.of(
        [result],
        lambda: [charts.sensitivity(result), charts.sensitivity_over_time(result, context.palette)],
        {"Effects": result.effects, "Effects over time": result.over_time},
        glance=lambda: sizes_of(result.claims, "Change in predicted liking", of_liking=True),
    )
    return _for_group(view, context, settings)


def _current(settings: PredictionSettings) -> Scenario:
    """Return the changes made so far, with the one that the controls show."""
    scenario = {attribute: dict(phases) for attribute, phases in settings.changes.items()}
    if settings.change:
        phases = scenario.setdefault(settings.attribute, {})
        phases[settings.phase] = settings.change
    return scenario


def _as_changes(scenario: Scenario) -> list[Change]:
    return [
        Change(attribute, points / 100, phase)
        for attribute, phases in scenario.items()
        for phase, points in phases.items()
    ]


def _add_a_change(_: Context, settings: PredictionSettings) -> Action | None:
    if not settings.change:
        return None
    return Apply("Add another change", {"changes": _current(settings), "change": 0})


def _keep_the_scenario(_: Context, settings: PredictionSettings) -> Action | None:
    current, kept = _current(settings), settings.scenarios
    if not current or current in kept or len(kept) >= MOST_SCENARIOS:
        return None
    return Apply("Keep as a scenario", {"scenarios": [*kept, current], "changes": {}, "change": 0})


def _start_again(_: Context, settings: PredictionSettings) -> Action | None:
    if settings.changes:
        return Apply("Clear the added changes", {"changes": {}})
    if settings.scenarios:
        label = f"Remove scenario {len(settings.scenarios)}"
        return Apply(label, {"scenarios": list(settings.scenarios[:-1])})
    return None


@TOPIC.section(
    "what_if",
    "What if",
    needs=NEEDS,
    settings=["product", "attribute", "change", "phase", "changes", "scenarios", *TRAINING],
    usual=False,
    actions=[_add_a_change, _keep_the_scenario, _start_again],
)
def scenarios(context: Context, settings: PredictionSettings) -> View:
    checked = _checked(context, settings)
    first, *also = _as_changes(_current(settings)) or [Change(settings.attribute, 0)]
    result = context.run(
        what_if,
        checked.model,
        _tasks(context, settings)[0],
        settings.product,
        first.attribute,
        first.amount,
        first.phase,
        checked.outcome,
        also=also,
        beside=[_as_changes(scenario) for scenario in settings.scenarios],
    )
    view = View.of(
        [result],
        lambda: charts.what_if(result),
        {"Scenarios": result.scenarios, "Predicted curves": result.curves},
    )
    return _for_group(view, context, settings)
