"""The sections of the Consumer test page."""

from tdscore.sections import Context, Topic, View
from tdscore.topics.consumers.analyses.liking import liking_means
from tdscore.topics.consumers.analyses.segments import consumer_segments
from tdscore.topics.consumers.charts import liking as charts
from tdscore.topics.consumers.settings import ConsumerSettings

TOPIC = Topic(
    "Consumer test", "Who likes what, and why?", ConsumerSettings, group="Consumers", icon="groups"
)


@TOPIC.section("liking_means", "Liking means", tab="Liking", needs=["liking"])
def means(context: Context, _: ConsumerSettings) -> View:
    result = context.run(liking_means, context.liking)
    tables = {"Liking means": result.means, "ANOVA": result.anova}
    return View.of([result], lambda: [charts.liking_means(result, context.palette)], tables)


@TOPIC.section(
    "segments", "Consumer segments", tab="Segments", needs=["liking"], settings=["n_segments"]
)
def segments(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(consumer_segments, context.liking, settings.n_segments)
    tables = {"Mean liking by segment": result.means, "Each consumer's segment": result.consumers}
    return View.of([result], lambda: [charts.segment_means(result)], tables)
