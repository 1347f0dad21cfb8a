"""The views of the Liking prediction page."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tdscore.charts import liking as charts
from tdscore.liking import sensitivity
from tdscore.liking.panels import paired_products
from tdscore.liking.prediction import predict_product
from tdscore.liking.reservoir import ReservoirModel, fit_reservoir
from tdscore.liking.splits import FEWEST_PRODUCTS, Holdout
from tdscore.liking.validation import (
    MODELS,
    ModelComparison,
    compare_liking_models,
    cross_against_intra,
)
from tdscore.settings import Settings, one_of
from tdscore.temporal.curves import liking_curves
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
    n_networks: int = 16
    holdout: Holdout = "product"
    attribute: str = ""
    change: int = 10
    phase: str = "whole"
    seed: int = 0


def paired(context: Context) -> list[str]:
    """The products that have both tasks."""
    context.need("tds", "tl")
    return context.run(paired_products, context.tds, context.tl)


def targets(context: Context) -> list[str]:
    """The products to predict, those with the least liking data first."""
    context.need("tds", "tl")
    rated = context.tl.sample_labels().value_counts()
    few = rated.median() / 2
    return sorted(context.tds.samples, key=lambda name: min(rated.get(name, 0), few))


def holdout_for(products: list[str], wanted: Holdout) -> Holdout:
    return wanted if len(products) >= FEWEST_PRODUCTS else "panelists"


def _model_name(settings: LikingSettings) -> str:
    return "reservoir" if settings.preset == "default" else "reservoir_published"


def _training(settings: LikingSettings) -> dict[str, Any]:
    return {
        "n_networks": settings.n_networks,
        "n_intervals": 1000 if settings.preset == "paper" else 100,
        "tune": settings.tune,
        "seed": settings.seed,
    }


def _model(context: Context, settings: LikingSettings) -> tuple[str, ReservoirModel]:
    """Return the product to predict, and a model that has not seen its liking unless asked to."""
    product, known = one_of(settings.product, targets(context)), paired(context)
    others = [name for name in known if name != product or settings.use_own_liking]
    return product, context.run(
        fit_reservoir,
        context.tds,
        context.tl,
        published=settings.preset != "default",
        products=others or known,
        **_training(settings),
    )


def _check(context: Context, settings: LikingSettings) -> ModelComparison | None:
    if len(paired(context)) < FEWEST_PRODUCTS:
        return None
    models = [_model_name(settings)]
    return context.run(
        compare_liking_models, context.tds, context.tl, "product", models, **_training(settings)
    )


def prediction(context: Context, settings: LikingSettings) -> View:
    (product, model), check = _model(context, settings), _check(context, settings)
    result = context.run(predict_product, model, context.tds, product, check, _model_name(settings))
    tables, observed = {"Predicted curve": result.curve, "Training curves": result.training}, None
    if product in context.tl.samples:
        observed = context.run(liking_curves, context.tl, products=[product], unrated="zero")
        tables["Observed curve"] = observed.liking
    return View.of(
        [result, check], lambda: [charts.prediction(result, observed)], tables, result.finding
    )


def validation(context: Context, settings: LikingSettings) -> View:
    def compare(holdout: Holdout) -> ModelComparison:
        return context.run(
            compare_liking_models, context.tds, context.tl, holdout, **_training(settings)
        )

    holdout, model = holdout_for(paired(context), settings.holdout), _model_name(settings)
    result = compare(holdout)
    frames = {"Models": result.summary, "By product": result.by_product, "Curves": result.curves}
    tables = {
        title: frame.assign(model=frame["model"].map(MODELS)) for title, frame in frames.items()
    }
    if holdout != holdout_for(paired(context), "product"):
        tables["Cross- against intra-brand"] = cross_against_intra(
            compare("product"), result, model
        )
    figures = [
        charts.model_errors(result, context.palette),
        charts.observed_and_predicted(result, model),
    ]
    return View.of([result], lambda: figures, tables, result.verdict(model))


def _with_doubt(context: Context, settings: LikingSettings, finding: str) -> str:
    """An explanation of a model that predicts nothing explains nothing."""
    check, model = _check(context, settings), _model_name(settings)
    if check is None:
        return f"This model cannot be checked: too few products have liking. {finding}"
    return finding if check.is_linked(model) else f"{check.verdict(model)} {finding}"


def explanation(context: Context, settings: LikingSettings) -> View:
    result = context.run(sensitivity.liking_sensitivity, _model(context, settings)[1])
    return View.of(
        [result],
        lambda: [charts.sensitivity(result), charts.sensitivity_over_time(result, context.palette)],
        {"Effects": result.effects, "Effects over time": result.over_time},
        _with_doubt(context, settings, result.finding),
    )


def what_if(context: Context, settings: LikingSettings) -> View:
    product, model = _model(context, settings)
    change = one_of(settings.attribute, model.attributes), settings.change / 100, settings.phase
    result = context.run(sensitivity.what_if, model, context.tds, product, *change)
    finding = _with_doubt(context, settings, result.finding)
    return View.of(
        [result], lambda: [charts.what_if(result)], {"Predicted curves": result.curve}, finding
    )
