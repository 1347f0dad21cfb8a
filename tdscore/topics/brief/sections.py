"""The one section of the Next product page."""

from tdscore.sections import Context, Topic, View
from tdscore.topics.brief.analyses.brief import NEEDS, brief_of
from tdscore.topics.brief.charts import brief as charts
from tdscore.topics.brief.settings import BriefSettings, datasets_in_use
from tdscore.topics.prediction.settings import PredictionSettings

TOPIC = Topic(BriefSettings)


@TOPIC.section(
    "brief",
    "What to change",
    uses=NEEDS,
    settings=["product", "benchmark"],
    repeats=["product"],
)
def brief(context: Context, settings: BriefSettings) -> View:
    model = PredictionSettings.saved_in(context.study.settings)
    training = {
        "n_networks": model.n_networks,
        "n_resamples": model.n_resamples,
        "seed": model.seed,
    }
    result = brief_of(
        datasets_in_use(context),
        settings.product,
        settings.benchmark or None,
        training,
        context.run,
    )
    tables = {
        "Changes": result.changes,
        "All changes considered": result.considered,
        "Sources": result.sources,
    }
    return View.of(
        [result],
        lambda: charts.figures(result),
        {title: table for title, table in tables.items() if len(table)},
    )
