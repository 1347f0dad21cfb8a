"""The Consumer test page's sections on liking and on who likes what."""

import pandas as pd

from tdscore.sections import Asked, Context, Conventions, Topic, View
from tdscore.topics.consumers.analyses.boxes import liking_boxes
from tdscore.topics.consumers.analyses.control import liking_against_control
from tdscore.topics.consumers.analyses.descriptors import liking_by_descriptor
from tdscore.topics.consumers.analyses.factors import liking_by_factor
from tdscore.topics.consumers.analyses.internal_map import internal_map
from tdscore.topics.consumers.analyses.liking import liking_anova, liking_means
from tdscore.topics.consumers.analyses.position import first_position_effect, has_positions
from tdscore.topics.consumers.analyses.segment_people import describe_segments
from tdscore.topics.consumers.analyses.segments import consumer_segments
from tdscore.topics.consumers.charts import liking as charts
from tdscore.topics.consumers.charts import maps
from tdscore.topics.consumers.charts import segments as segment_charts
from tdscore.topics.consumers.settings import (
    ConsumerSettings,
    descriptors,
    usable_descriptors,
)
from tdscore.topics.profiles.settings import product_factors, untested_factors, usual_factors

TOPIC = Topic(ConsumerSettings)
_DESCRIPTORS_DRAWN = 4


def with_letters(rows: pd.DataFrame, text: pd.Series, index: str, columns: str) -> pd.DataFrame:
    """Return a cross table of each row's `text` and its letters, in the order first met."""
    cells = rows.assign(cell=(text + " " + rows["letters"]).str.strip())
    wide = cells.pivot(index=index, columns=columns, values="cell")
    wide = wide.reindex(index=rows[index].unique(), columns=rows[columns].unique())
    return wide.rename_axis(index=index.capitalize(), columns=None)


def _has_several_samples(context: Context, _: ConsumerSettings) -> bool:
    return len(context.liking.samples) > 1


def _has_descriptors(context: Context, _: ConsumerSettings) -> bool:
    return bool(usable_descriptors(context))


@TOPIC.section(
    "liking_means",
    "Liking means",
    needs=["liking"],
    settings=["alpha"],
    follows=["post_hoc"],
    asked=Asked(1, "Liking", of_every="liking", is_main=True),
)
def means(context: Context, settings: ConsumerSettings) -> View:
    post_hoc = Conventions.of(context).post_hoc
    result = context.run(liking_means, context.liking, settings.alpha, post_hoc=post_hoc)
    tables = {
        "Liking means": result.means,
        "ANOVA": result.anova,
        "ANOVA table, by least squares": context.run(liking_anova, context.liking),
    }
    return View.of(
        [result],
        lambda: [charts.liking_means(result, context.palette)],
        tables,
        glance=lambda: charts.glance(result, context.palette),
    )


@TOPIC.section(
    "liking_boxes",
    "Distribution of liking",
    needs=["liking"],
    follows=["lowest", "highest"],
    ranks={"director": 5},
)
def boxes(context: Context, _: ConsumerSettings) -> View:
    ends, name = Conventions.of(context), context.name_of("liking")
    result = context.run(
        liking_boxes, context.liking, ends.lowest.get(name), ends.highest.get(name)
    )
    if result.outcome.kind == "cannot tell":
        tables = {"Distribution": result.distribution.drop(columns="box")}
        return View.of([result], lambda: [charts.distribution(result)], tables)
    tables = {"Boxes": result.boxes, "Distribution": result.distribution.drop(columns="box")}
    return View.of([result], lambda: [charts.boxes(result), charts.distribution(result)], tables)


@TOPIC.section(
    "liking_control",
    "Liking against the control",
    needs=["liking"],
    settings=["control", "margin", "alpha"],
    usual=False,
    when=_has_several_samples,
)
def control(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(
        liking_against_control, context.liking, settings.control, settings.margin, settings.alpha
    )
    return View.of(
        [result], lambda: [charts.against_control(result)], {"Differences": result.differences}
    )


@TOPIC.section(
    "liking_factors",
    "Product factors in liking",
    needs=["liking"],
    settings=["factors", "alpha"],
    when=lambda context, _: bool(usual_factors(context, "liking")),
    asked=Asked(13, "Product factors"),
)
def factors(context: Context, settings: ConsumerSettings) -> View:
    chosen = product_factors(context, "liking")[
        list(settings.factors) or usual_factors(context, "liking")
    ]
    result = context.run(liking_by_factor, context.liking, chosen, settings.alpha)
    tables = {"Tests": result.tests, "Products": result.products}
    return View.of(
        [result], lambda: [charts.by_factor(result, name) for name in chosen.columns], tables
    ).noting(*untested_factors(context, "liking", chosen))


@TOPIC.section(
    "liking_descriptors",
    "Liking by consumer descriptor",
    needs=["liking"],
    settings=["descriptor", "alpha"],
    when=_has_descriptors,
    asked=Asked(15, "Groups of consumers"),
)
def groups(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(liking_by_descriptor, context.liking, descriptors(context), settings.alpha)
    shown = settings.descriptor or result.tests["descriptor"].iloc[0]
    tables = {"Tests": result.tests.replace({"product": {"": "Overall"}}), "Means": result.means}
    return View.of([result], lambda: [charts.by_descriptor(result, shown)], tables)


@TOPIC.section(
    "first_position",
    "Being served first",
    needs=["liking"],
    settings=["alpha"],
    when=lambda context, _: has_positions(context.liking),
)
def position(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(first_position_effect, context.liking, settings.alpha)
    tables = {"First against later": result.test, "Positions": result.positions}
    return View.of([result], lambda: [charts.by_position(result)], tables)


@TOPIC.section(
    "segments",
    "Consumer segments",
    needs=["liking"],
    settings=["n_segments"],
    when=_has_several_samples,
    asked=Asked(14, "Segments"),
)
def segments(context: Context, settings: ConsumerSettings) -> View:
    result = context.run(consumer_segments, context.liking, settings.n_segments)
    rows = result.means.dropna(subset="liking")
    rows = rows.assign(segment=rows["segment"].map("Segment {}".format))
    tables = {
        "Means and letters, which describe and do not test": with_letters(
            rows, rows["liking"].map("{:.2f}".format), "product", "segment"
        ),
        "Mean liking by segment": result.means,
        "Each consumer's segment": result.consumers,
        "Number of segments": result.counts,
    }
    drawings = (segment_charts.segment_means, segment_charts.dendrogram, segment_charts.separation)
    return View.of(
        [result],
        lambda: [draw(result) for draw in drawings],
        tables,
        glance=lambda: segment_charts.glance(result),
    )


@TOPIC.section(
    "segment_people",
    "Who is in each segment",
    needs=["liking"],
    settings=["n_segments", "alpha"],
    when=_has_descriptors,
)
def segment_people(context: Context, settings: ConsumerSettings) -> View:
    found = context.run(consumer_segments, context.liking, settings.n_segments)
    result = context.run(describe_segments, found, descriptors(context), settings.alpha)
    clearest = result.shares.sort_values("p")["descriptor"].unique()[:_DESCRIPTORS_DRAWN]
    return View.of(
        [result],
        lambda: [segment_charts.people(result, name) for name in clearest],
        {"Shares": result.shares},
    )


@TOPIC.section(
    "internal_map",
    "Internal preference map",
    needs=["liking"],
    when=lambda context, _: len(context.liking.samples) > 2,
    opens={"product": ["product_character", "cata_product", "jar"]},
)
def preference_map(context: Context, _: ConsumerSettings) -> View:
    result = context.run(internal_map, context.liking)
    tables = {"Products": result.products, "Consumers": result.consumers, "Axes": result.variance}
    return View.of([result], lambda: [maps.internal(result, context.palette)], tables)
