"""The sections of the Liking prediction page."""

from collections.abc import Iterable
from typing import Any

from tdscore.sections import Context, Topic, View
from tdscore.topics.prediction.analyses import scenarios, sensitivity
from tdscore.topics.prediction.analyses.prediction import (
    observed_tl,
    predict_product,
    training_samples,
)
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel, fit_reservoir
from tdscore.topics.prediction.analyses.splits import Holdout
from tdscore.topics.prediction.analyses.validation import (
    MODELS,
    ModelComparison,
    compare_liking_models,
    cross_against_intra,
)
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED, Verdict
from tdscore.topics.prediction.charts import prediction as charts
from tdscore.topics.prediction.settings import (
    TRAINING,
    PredictionSettings,
    can_leave_a_product_out,
    paired,
)

TOPIC = Topic(
    "Liking prediction",
    "How will a product be liked over time, from its TDS alone, and how far can that be believed?",
    PredictionSettings,
    group="Over time",
    icon="trending_up",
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


def _fitted(
    context: Context, settings: PredictionSettings, samples: Iterable[str]
) -> ReservoirModel:
    return context.run(
        fit_reservoir,
        context.tds,
        context.tl,
        published=settings.preset != "default",
        products=list(samples),
        **_training(settings),
    )


def _model(context: Context, settings: PredictionSettings) -> tuple[str, ReservoirModel]:
    """Return the product to predict, and a model that has not seen its liking unless asked to."""
    product = settings.product
    others = context.run(training_samples, context.tds, context.tl, product)
    is_held_out = others and not settings.use_own_liking
    return product, _fitted(context, settings, others if is_held_out else paired(context))


def _compared(
    context: Context,
    settings: PredictionSettings,
    holdout: Holdout,
    models: list[str] | None,
    half_panels: bool = False,
) -> ModelComparison:
    return context.run(
        compare_liking_models,
        context.tds,
        context.tl,
        holdout,
        models,
        n_splits=settings.n_splits,
        half_panels=half_panels,
        **_training(settings),
    )


def _check(context: Context, settings: PredictionSettings) -> ModelComparison | None:
    if not can_leave_a_product_out(context, paired(context)):
        return None
    return _compared(context, settings, "product", [_model_name(settings)])


def _verdict(context: Context, settings: PredictionSettings) -> Verdict:
    check = _check(context, settings)
    return check.verdicts[_model_name(settings)] if check else UNCHECKED


@TOPIC.section(
    "prediction",
    "Predicted liking",
    tab="Predict",
    needs=["tds", "tl"],
    settings=["product", "use_own_liking", *TRAINING],
    repeats=["product"],
)
def prediction(context: Context, settings: PredictionSettings) -> View:
    product, model = _model(context, settings)
    check = _check(context, settings)
    result = context.run(predict_product, model, context.tds, product, check, _model_name(settings))
    tables = {"Predicted curve": result.curve, "Training curves": result.training}
    n_intervals = model.axis.n_intervals
    observed = context.run(observed_tl, context.tds, context.tl, product, n_intervals)
    if observed is not None:
        tables["Observed curve"] = observed
    return View.of(
        [result, check],
        lambda: [charts.prediction(result, observed)],
        tables,
        result.finding,
        result.claims,
    )


@TOPIC.section(
    "validation",
    "Validation of the liking models",
    tab="Validate",
    needs=["tds", "tl"],
    settings=["holdout", "models", *TRAINING],
    usual=False,
)
def validation(context: Context, settings: PredictionSettings) -> View:
    holdout, model = settings.holdout, _model_name(settings)
    chosen = [name for name in MODELS if name in settings.models or name == model]
    result = _compared(context, settings, holdout, chosen if settings.models else None)
    frames = {
        "Models": result.summary,
        "By product": result.by_product.drop(columns="whole_product"),
        "Curves": result.curves,
    }
    tables = {
        title: frame.assign(model=frame["model"].map(MODELS)) for title, frame in frames.items()
    }
    if result.within is not None:
        tables["Link within each product"] = result.within
    if holdout == "panelists" and can_leave_a_product_out(context, paired(context)):
        cross = _compared(context, settings, "product", [model], half_panels=True)
        tables["Cross- against intra-brand"] = cross_against_intra(cross, result, model)
    verdict = result.verdicts[model]
    return View.of(
        [result],
        lambda: [
            charts.model_errors(result, context.palette),
            charts.observed_and_predicted(result, model),
        ],
        tables,
        verdict.text,
        verdict.claims,
    )


@TOPIC.section(
    "sensitivity",
    "What moves predicted liking",
    tab="Explain",
    needs=["tds", "tl"],
    settings=TRAINING,
)
def explanation(context: Context, settings: PredictionSettings) -> View:
    model = _fitted(context, settings, paired(context))
    result = context.run(sensitivity.liking_sensitivity, model, _verdict(context, settings))
    return View.of(
        [result],
        lambda: [charts.sensitivity(result), charts.sensitivity_over_time(result, context.palette)],
        {"Effects": result.effects, "Effects over time": result.over_time},
    )


@TOPIC.section(
    "what_if",
    "What if",
    tab="What if",
    needs=["tds", "tl"],
    settings=["product", "use_own_liking", "attribute", "change", "phase", *TRAINING],
    usual=False,
)
def what_if(context: Context, settings: PredictionSettings) -> View:
    product, model = _model(context, settings)
    result = context.run(
        scenarios.what_if,
        model,
        context.tds,
        product,
        settings.attribute,
        settings.change / 100,
        settings.phase,
        _verdict(context, settings),
    )
    return View.of([result], lambda: [charts.what_if(result)], {"Predicted curves": result.curve})
