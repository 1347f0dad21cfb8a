"""The Stability page's batches, and what Profiles must say while one of them is off."""

from contextlib import suppress

from tdscore.data import DataError, Exclusion, Note, listing
from tdscore.data.exclusions import possible_exclusions
from tdscore.sections import Asked, Context, Exclude, Undo, View
from tdscore.topics.profiles.sections import TOPIC as PROFILES
from tdscore.topics.trust.analyses.batch_check import batch_profiles
from tdscore.topics.trust.charts import trust as charts
from tdscore.topics.trust.settings import TOPIC, TrustSettings, batch_check, has_batches

_HOW_TO_EXCLUDE = Note("A batch that is off can be excluded on the Stability page.")


def _exclude_batches(context: Context, settings: TrustSettings) -> Exclude:
    """Offer the product's batches that are off or, if none is, any one of them."""
    dataset, qda = context.name_of("qda"), context.qda
    product = qda.evaluations["product"][qda.sample_labels() == settings.product].iloc[0]
    off = batch_check(context, settings).off
    named = [
        Exclusion("batch", batch, f"Off in {listing(own)}", product=product, dataset=dataset)
        for batch, own in off[off["product"] == settings.product].groupby("batch")["attribute"]
    ]
    if named:
        which = "batch that is" if len(named) == 1 else "batches that are"
        return Exclude(f"Exclude the {which} off", named)
    possible = possible_exclusions(context.study.datasets, "batch", dataset, product)
    return Exclude("Exclude this batch", possible, picker="Batch to exclude")


def _undo_batches(context: Context, _: TrustSettings) -> Undo:
    return Undo.of(context.study, "batch")


@TOPIC.section(
    "batches",
    "Batches",
    needs=["qda"],
    repeats=["product"],
    settings=["product", "reference_batch"],
    usual=False,
    when=has_batches,
    actions=[_exclude_batches, _undo_batches],
    asked=Asked(17, "Batches"),
)
def batches(context: Context, settings: TrustSettings) -> View:
    check = batch_check(context, settings)
    result = context.run(batch_profiles, check, context.qda, settings.product)
    tables = {"Batch variations": check.variations, "Deviations": result.deviations}
    return View.of([result], lambda: [charts.batches(result)], tables)


@PROFILES.qualifier
def _with_batches_that_are_off(context: Context, view: View) -> View:
    settings = TrustSettings.saved_in(context.study.settings)
    with suppress(DataError):
        if has_batches(context) and (caution := batch_check(context, settings).caution):
            return view.with_caution(caution).noting(_HOW_TO_EXCLUDE)
    return view
