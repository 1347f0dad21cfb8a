"""The sections of the Profiles page."""

from tdscore.sections import Context, Topic, View
from tdscore.topics.profiles.analyses.product_tests import qda_means
from tdscore.topics.profiles.charts import means as charts
from tdscore.topics.profiles.settings import ProfileSettings

TOPIC = Topic(
    "Profiles",
    "How do the products differ, in the panel's words?",
    ProfileSettings,
    group="Descriptive panel",
    icon="radar",
)


@TOPIC.section("qda_means", "QDA means", tab="Means", needs=["qda"])
def means(context: Context, _: ProfileSettings) -> View:
    result = context.run(qda_means, context.qda)
    tables = {"QDA means": result.means, "ANOVA": result.anova}
    return View.of([result], lambda: [charts.qda_means(result)], tables)
