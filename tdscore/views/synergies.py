"""The views of the Synergies page."""

from dataclasses import dataclass
from typing import Any, ClassVar

from tdscore.charts import synergies as charts
from tdscore.charts.liking import MEAN_CURVE, liking_lines
from tdscore.data import called
from tdscore.liking.splits import Holdout
from tdscore.liking.synergies import Synergies, extract_synergies
from tdscore.liking.synergy_counts import SynergyCounts, compare_synergy_counts
from tdscore.liking.synergy_profiles import correlate_with_qda
from tdscore.settings import Settings, one_of, some_of
from tdscore.temporal.curves import liking_curves
from tdscore.views.liking import holdout_for, paired, targets
from tdscore.views.view import Context, View

_COUNTS_COMPARED = 5


@dataclass(frozen=True)
class SynergySettings(Settings):
    PAGE: ClassVar = "synergies"

    products: tuple[str, ...] = ()
    product: str = ""
    n_synergies: int | None = None
    published: bool = False
    sparseness: float = 0.0
    holdout: Holdout = "product"
    seed: int = 0


def chosen_products(context: Context, settings: SynergySettings) -> list[str]:
    return some_of(settings.products, paired(context))


def _synergies(
    context: Context, settings: SynergySettings, products: list[str], **options: Any
) -> Synergies:
    return context.run(
        extract_synergies,
        context.tds,
        context.tl,
        _number(context, settings),
        settings.seed,
        products=products,
        sparseness=settings.sparseness,
        **options,
    )


def _extracted(context: Context, settings: SynergySettings) -> Synergies:
    return _synergies(
        context, settings, chosen_products(context, settings), published=settings.published
    )


def counts(context: Context, settings: SynergySettings) -> SynergyCounts:
    products = chosen_products(context, settings)
    return context.run(
        compare_synergy_counts,
        context.tds,
        context.tl,
        holdout_for(products, settings.holdout),
        settings.seed,
        products=products,
        most=max(_COUNTS_COMPARED, settings.n_synergies or 0),
        published=settings.published,
        sparseness=settings.sparseness,
    )


def _number(context: Context, settings: SynergySettings) -> int:
    return settings.n_synergies or counts(context, settings).suggested


def _with_verdict(context: Context, settings: SynergySettings, finding: str) -> str:
    """Motions can be drawn from any data, so the lack of a link is said first."""
    check, n = counts(context, settings), _number(context, settings)
    return (
        f"{finding} {check.verdict(n)}" if check.is_linked(n) else f"{check.verdict(n)} {finding}"
    )


def motions(context: Context, settings: SynergySettings) -> View:
    result = _extracted(context, settings)
    described = (
        f"Synergy {row.synergy}: {row.description}" for row in result.components.itertuples()
    )
    tables = {
        "Components": result.components.drop(columns="description"),
        "Variance accounted for": result.fit,
        "TDS of each motion": result.tds,
        "Liking of each motion": result.liking,
    }
    finding = "\n".join([_with_verdict(context, settings, result.finding), *described])
    return View.of([result], lambda: [charts.motions(result, context.palette)], tables, finding)


def how_many(context: Context, settings: SynergySettings) -> View:
    result = counts(context, settings)
    figures = [charts.count_errors(result), charts.examples(result, _number(context, settings))]
    return View.of(
        [result], lambda: figures, {"Held-out error": result.errors, "Examples": result.examples}
    )


def products(context: Context, settings: SynergySettings) -> View:
    result = _extracted(context, settings)
    finding = "\n".join(
        f"Synergy {row.synergy}: {row.reach}." for row in result.components.itertuples()
    )
    return View.of(
        [result], lambda: [charts.product_scores(result)], {"Scores": result.scores}, finding
    )


def qda_correlations(context: Context, settings: SynergySettings) -> View:
    context.need("tds", "tl", "qda")
    result = context.run(correlate_with_qda, _extracted(context, settings), context.qda)
    return View.of(
        [result], lambda: [charts.qda_correlations(result)], {"Correlations": result.correlations}
    )


def prediction(context: Context, settings: SynergySettings) -> View:
    product, known = one_of(settings.product, targets(context)), chosen_products(context, settings)
    training = [name for name in known if name != product] or known
    own = context.tds.of_samples([product])
    default, published = (
        _synergies(context, settings, training, published=form, n_stability=0)
        for form in (False, True)
    )
    curves = default.predict(own).rename(columns={"liking": "default_form"})
    curves["equation_5"] = published.predict(own)["liking"]
    curves["mean_curve"] = default.motions.scores.mean(axis=0) @ default.motions.liking
    names = {
        "default_form": "Default form",
        "equation_5": "The paper's equation 5",
        "mean_curve": MEAN_CURVE,
    }
    if product in context.tl.samples:
        observed = context.run(liking_curves, context.tl, products=[product], unrated="zero")
        curves["observed"], names["observed"] = observed.liking["liking"], "Observed"
    means = curves[list(names)].mean()
    seen = (
        "has seen its liking, so this is a fit"
        if product in training
        else "has not seen its liking"
    )
    finding = (
        f"{called('product', product)} is predicted a mean liking of {means['default_form']:.2f}, "
        f"or {means['equation_5']:.2f} by equation 5, against {means['mean_curve']:.2f} for the "
        f"training products. The model {seen}."
    )
    caption = f"From n = {own.answered.sum():,} TDS trials."
    figure = liking_lines(
        f"Predicted liking of {called('product', product)}", curves, names, caption
    )
    return View.of(
        [default],
        lambda: [figure],
        {"Predicted curves": curves},
        _with_verdict(context, settings, finding),
    )
