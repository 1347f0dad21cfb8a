"""The views of the Liking prediction page."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tdscore.charts import liking as charts
from tdscore.liking import sensitivity
from tdscore.liking.panels import paired_samples
from tdscore.liking.prediction import (
    observed_liking,
    predict_product,
    rated_samples,
    samples_to_predict,
    training_samples,
)
from tdscore.liking.reservoir import ReservoirModel, fit_reservoir
from tdscore.liking.splits import FEWEST_PRODUCTS, Holdout
from tdscore.liking.validation import (
    MODELS,
    ModelComparison,
    compare_liking_models,
    cross_against_intra,
)
from tdscore.liking.verdicts import UNCHECKED, Verdict
from tdscore.settings import Settings, one_of
from tdscore.views.view import Context, View

PRESETS = {
    "default": "Default: learn deviations from the mean curves",
    "published": "As published, in 100 time steps",
    "paper": "The paper's settings, with K = 1000 (slow)",
}


@dataclass(frozen=True)
class LikingSettings(Settings):
    PAGE: ClassVar = "liking"

    product: str = ""
    use_own_liking: bool = False
    preset: Literal["default", "published", "paper"] = "default"
    tune: bool = False
    models: tuple[str, ...] = ()
    n_networks: int = 16
    n_resamples: int = 100
    n_splits: int = 20
    holdout: Holdout = "product"
    attribute: str = ""
    change: int = 10
    phase: str = "whole"
    seed: int = 0


def paired(context: Context) -> dict[str, str]:
    """The samples that have both tasks, each with its product."""
    context.need("tds", "tl")
    return context.run(paired_samples, context.tds, context.tl)


def targets(context: Context) -> list[str]:
    """The samples to predict, those with the least liking data first."""
    context.need("tds", "tl")
    return context.run(samples_to_predict, context.tds, context.tl)


def has_liking(context: Context, sample: str) -> bool:
    return bool(context.run(rated_samples, context.tds, context.tl, sample))


def can_leave_a_product_out(context: Context, samples: Iterable[str]) -> bool:
    return len({paired(context)[sample] for sample in samples}) >= FEWEST_PRODUCTS


def holdout_for(context: Context, samples: Iterable[str], wanted: Holdout) -> Holdout:
    return wanted if can_leave_a_product_out(context, samples) else "panelists"


def _model_name(settings: LikingSettings) -> str:
    return "reservoir" if settings.preset == "default" else "reservoir_published"


def _training(settings: LikingSettings) -> dict[str, Any]:
    return {
        "n_networks": settings.n_networks,
        "n_resamples": settings.n_resamples,
        "n_intervals": 1000 if settings.preset == "paper" else 100,
        "tune": settings.tune,
        "seed": settings.seed,
    }


def _fitted(context: Context, settings: LikingSettings, samples: Iterable[str]) -> ReservoirModel:
    return context.run(
        fit_reservoir,
        context.tds,
        context.tl,
        published=settings.preset != "default",
        products=list(samples),
        **_training(settings),
    )


def _model(context: Context, settings: LikingSettings) -> tuple[str, ReservoirModel]:
    """Return the product to predict, and a model that has not seen its liking unless asked to."""
    product = one_of(settings.product, targets(context))
    others = context.run(training_samples, context.tds, context.tl, product)
    is_held_out = others and not settings.use_own_liking
    return product, _fitted(context, settings, others if is_held_out else paired(context))


def _compared(
    context: Context,
    settings: LikingSettings,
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


def _check(context: Context, settings: LikingSettings) -> ModelComparison | None:
    if not can_leave_a_product_out(context, paired(context)):
        return None
    return _compared(context, settings, "product", [_model_name(settings)])


def _verdict(context: Context, settings: LikingSettings) -> Verdict:
    check = _check(context, settings)
    return check.verdicts[_model_name(settings)] if check else UNCHECKED


def prediction(context: Context, settings: LikingSettings) -> View:
    product, model = _model(context, settings)
    check = _check(context, settings)
    result = context.run(predict_product, model, context.tds, product, check, _model_name(settings))
    tables = {"Predicted curve": result.curve, "Training curves": result.training}
    n_intervals = model.axis.n_intervals
    observed = context.run(observed_liking, context.tds, context.tl, product, n_intervals)
    if observed is not None:
        tables["Observed curve"] = observed
    return View.of(
        [result, check],
        lambda: [charts.prediction(result, observed)],
        tables,
        result.finding,
        result.claims,
    )


def validation(context: Context, settings: LikingSettings) -> View:
    holdout, model = holdout_for(context, paired(context), settings.holdout), _model_name(settings)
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


def explanation(context: Context, settings: LikingSettings) -> View:
    model = _fitted(context, settings, paired(context))
    result = context.run(sensitivity.liking_sensitivity, model, _verdict(context, settings))
    return View.of(
        [result],
        lambda: [charts.sensitivity(result), charts.sensitivity_over_time(result, context.palette)],
        {"Effects": result.effects, "Effects over time": result.over_time},
    )


def what_if(context: Context, settings: LikingSettings) -> View:
    product, model = _model(context, settings)
    result = context.run(
        sensitivity.what_if,
        model,
        context.tds,
        product,
        one_of(settings.attribute, model.attributes),
        settings.change / 100,
        settings.phase,
        _verdict(context, settings),
    )
    return View.of([result], lambda: [charts.what_if(result)], {"Predicted curves": result.curve})
