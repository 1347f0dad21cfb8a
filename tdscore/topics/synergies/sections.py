"""The sections of the Synergies page."""

from dataclasses import replace

from tdscore.data import Note, Outcome, require
from tdscore.sections import Context, Topic, View
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED, with_verdict
from tdscore.topics.prediction.settings import (
    NEEDS,
    TASK,
    WITH_OVERALL_LIKING,
    can_leave_a_product_out,
)
from tdscore.topics.synergies.analyses import wording
from tdscore.topics.synergies.analyses.correlations import (
    correlate_with_numbers,
    correlate_with_qda,
    product_numbers,
)
from tdscore.topics.synergies.analyses.counts import SynergyCounts, compare_synergy_counts
from tdscore.topics.synergies.analyses.prediction import predict_by_synergies
from tdscore.topics.synergies.analyses.synergies import Synergies, extract_synergies
from tdscore.topics.synergies.charts import synergies as charts
from tdscore.topics.synergies.settings import EXTRACTING, SynergySettings, chosen_products

_OTHER_PANELS = 10


TOPIC = Topic(SynergySettings, instead=WITH_OVERALL_LIKING)


def _extracted(context: Context, settings: SynergySettings, n_stability: int = 0) -> Synergies:
    return context.run(
        extract_synergies,
        context.data(TASK),
        context.tl,
        _number(context, settings),
        settings.seed,
        products=chosen_products(context, settings),
        published=settings.published,
        sparseness=settings.sparseness,
        n_resamples=settings.n_resamples,
        n_stability=n_stability,
    )


def _to_correlate(context: Context, settings: SynergySettings) -> Synergies:
    """Extract at least two synergies unless told, since one gives all products the same score."""
    number = settings.n_synergies or max(_number(context, settings), 2)
    return _extracted(context, replace(settings, n_synergies=number))


def counts(context: Context, settings: SynergySettings) -> SynergyCounts:
    products = chosen_products(context, settings)
    return context.run(
        compare_synergy_counts,
        context.data(TASK),
        context.tl,
        settings.holdout,
        settings.seed,
        products=products,
        published=settings.published,
        sparseness=settings.sparseness,
        n_resamples=settings.n_resamples,
        n_splits=settings.n_splits,
    )


def _number(context: Context, settings: SynergySettings) -> int:
    return settings.n_synergies or counts(context, settings).suggested


def _verdict(context: Context, settings: SynergySettings) -> Outcome:
    return counts(context, settings).verdicts[_number(context, settings)]


def _of_this_model(verdict: Outcome) -> list[Note]:
    other = (
        "The verdict is on the synergies. Liking prediction tests a model that often finds more."
    )
    return [Note(other)] if verdict.kind == "not found" else []


@TOPIC.section("synergies", "Synergies", needs=NEEDS, settings=EXTRACTING)
def motions(context: Context, settings: SynergySettings) -> View:
    result = _extracted(context, settings, _OTHER_PANELS)
    tables = {
        "Components": result.components[["synergy", "description", "reach", "vaf", "stability"]],
        "Variance accounted for": result.fit,
        "TDS of each motion": result.tds,
        "Liking of each motion": result.liking,
    }
    verdict = _verdict(context, settings)
    return View.of(
        [result],
        lambda: [charts.motions(result, context.palette)],
        tables,
        with_verdict(wording.extremes(result.components), verdict),
    ).noting(*_of_this_model(verdict))


@TOPIC.section(
    "synergy_counts",
    "Number of synergies",
    needs=NEEDS,
    settings=EXTRACTING,
    usual=False,
)
def how_many(context: Context, settings: SynergySettings) -> View:
    result, number = counts(context, settings), _number(context, settings)
    return View.of(
        [result],
        lambda: [charts.count_errors(result), charts.examples(result, number, context.palette)],
        {"Held-out error": result.errors, "Examples": result.examples},
    )


@TOPIC.section(
    "synergy_scores",
    "Synergies by product",
    needs=NEEDS,
    settings=EXTRACTING,
    usual=False,
)
def products(context: Context, settings: SynergySettings) -> View:
    result = _extracted(context, settings)
    reaches = wording.reaches(result.scores)
    return View.of(
        [result], lambda: [charts.product_scores(result)], {"Scores": result.scores}, reaches
    )


@TOPIC.section(
    "synergy_prediction",
    "Prediction by synergies",
    needs=NEEDS,
    settings=["product", *EXTRACTING],
    repeats=["product"],
    usual=False,
)
def prediction(context: Context, settings: SynergySettings) -> View:
    product, known = settings.product, chosen_products(context, settings)
    result = context.run(
        predict_by_synergies,
        context.data(TASK),
        context.tl,
        product,
        _number(context, settings),
        settings.seed,
        products=known,
        sparseness=settings.sparseness,
        n_resamples=settings.n_resamples,
        published=settings.published,
    )
    verdict = UNCHECKED
    if can_leave_a_product_out(context, known):
        # Only leaving products out says anything about a product that the model has not seen.
        number = _number(context, settings)
        verdict = counts(context, replace(settings, holdout="product")).verdicts[number]
    return View.of(
        [result],
        lambda: [charts.prediction(product, result.curves, result.n_trials)],
        {"Predicted curves": result.curves},
        with_verdict(result.outcome, verdict),
    ).noting(*_of_this_model(verdict))


@TOPIC.section(
    "synergy_qda",
    "Synergies and QDA",
    needs=[*NEEDS, "qda"],
    settings=EXTRACTING,
    usual=False,
)
def qda_correlations(context: Context, settings: SynergySettings) -> View:
    result = context.run(correlate_with_qda, _to_correlate(context, settings), context.qda)
    return View.of(
        [result], lambda: [charts.correlations(result)], {"Correlations": result.correlations}
    )


@TOPIC.section(
    "synergy_information",
    "Synergies and product information",
    needs=NEEDS,
    settings=EXTRACTING,
    usual=False,
    when=lambda context, _: not product_numbers(context.study.information).empty,
)
def information_correlations(context: Context, settings: SynergySettings) -> View:
    numbers = product_numbers(context.study.information)
    require(
        numbers.size,
        "This needs numbers about the products, such as price. Add them on the Data page.",
    )
    result = context.run(correlate_with_numbers, _to_correlate(context, settings), numbers)
    return View.of(
        [result], lambda: [charts.correlations(result)], {"Correlations": result.correlations}
    )
