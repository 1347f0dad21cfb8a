"""The sections of the Synergies page."""

from dataclasses import replace
from typing import Any

from tdscore.sections import Context, Topic, View
from tdscore.topics.prediction.analyses.prediction import observed_tl, training_samples
from tdscore.topics.prediction.analyses.synergies import Synergies, extract_synergies
from tdscore.topics.prediction.analyses.synergy_counts import SynergyCounts, compare_synergy_counts
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED, Verdict
from tdscore.topics.prediction.settings import can_leave_a_product_out
from tdscore.topics.synergies.analyses.correlations import correlate_with_qda
from tdscore.topics.synergies.analyses.prediction import predict_by_synergies
from tdscore.topics.synergies.charts import synergies as charts
from tdscore.topics.synergies.settings import EXTRACTING, SynergySettings, chosen_products

_COUNTS_COMPARED = 5


TOPIC = Topic(
    "Synergies",
    "Which patterns of sensation go with which patterns of liking?",
    SynergySettings,
    group="Over time",
    icon="join_inner",
)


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
        n_resamples=settings.n_resamples,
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
        settings.holdout,
        settings.seed,
        products=products,
        most=max(_COUNTS_COMPARED, settings.n_synergies or 0),
        published=settings.published,
        sparseness=settings.sparseness,
        n_resamples=settings.n_resamples,
        n_splits=settings.n_splits,
    )


def _number(context: Context, settings: SynergySettings) -> int:
    return settings.n_synergies or counts(context, settings).suggested


def _verdict(context: Context, settings: SynergySettings) -> Verdict:
    return counts(context, settings).verdicts[_number(context, settings)]


@TOPIC.section("synergies", "Synergies", tab="Motions", needs=["tds", "tl"], settings=EXTRACTING)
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
    verdict = _verdict(context, settings)
    return View.of(
        [result],
        lambda: [charts.motions(result, context.palette)],
        tables,
        "\n".join([verdict.around(result.finding), *described]),
        verdict.claims,
    )


@TOPIC.section(
    "synergy_counts",
    "Number of synergies",
    tab="How many",
    needs=["tds", "tl"],
    settings=EXTRACTING,
    usual=False,
)
def how_many(context: Context, settings: SynergySettings) -> View:
    result, number = counts(context, settings), _number(context, settings)
    return View.of(
        [result],
        lambda: [charts.count_errors(result), charts.examples(result, number)],
        {"Held-out error": result.errors, "Examples": result.examples},
    )


@TOPIC.section(
    "synergy_scores",
    "Synergies by product",
    tab="Products",
    needs=["tds", "tl"],
    settings=EXTRACTING,
    usual=False,
)
def products(context: Context, settings: SynergySettings) -> View:
    result = _extracted(context, settings)
    finding = "\n".join(
        f"Synergy {row.synergy}: {row.reach}." for row in result.components.itertuples()
    )
    return View.of(
        [result], lambda: [charts.product_scores(result)], {"Scores": result.scores}, finding
    )


@TOPIC.section(
    "synergy_prediction",
    "Prediction by synergies",
    tab="Predict",
    needs=["tds", "tl"],
    settings=["product", *EXTRACTING],
    repeats=["product"],
    usual=False,
)
def prediction(context: Context, settings: SynergySettings) -> View:
    product, known = settings.product, chosen_products(context, settings)
    others = context.run(training_samples, context.tds, context.tl, product)
    training = [name for name in known if name in others] or known
    default = _synergies(context, settings, training, published=False, n_stability=0)
    published = _synergies(context, settings, training, published=True, n_stability=0)
    result = context.run(predict_by_synergies, default, published, context.tds, product)
    curves, n_intervals = result.curves, default.axis.n_intervals
    observed = context.run(observed_tl, context.tds, context.tl, product, n_intervals)
    if observed is not None:
        curves = curves.assign(observed=observed["liking"])
    verdict = UNCHECKED
    if can_leave_a_product_out(context, known):
        # Only leaving products out says anything about a product that the model has not seen.
        number = _number(context, settings)
        verdict = counts(context, replace(settings, holdout="product")).verdicts[number]
    return View.of(
        [result],
        lambda: [charts.prediction(product, curves, result.n_trials)],
        {"Predicted curves": curves},
        verdict.around(result.finding),
        verdict.claims,
    )


@TOPIC.section(
    "synergy_qda",
    "Synergies and QDA",
    tab="With QDA",
    needs=["tds", "tl", "qda"],
    settings=EXTRACTING,
    usual=False,
)
def qda_correlations(context: Context, settings: SynergySettings) -> View:
    samples = chosen_products(context, settings)
    synergies = _synergies(context, settings, samples, published=settings.published, n_stability=0)
    result = context.run(correlate_with_qda, synergies, context.qda)
    return View.of(
        [result], lambda: [charts.qda_correlations(result)], {"Correlations": result.correlations}
    )
