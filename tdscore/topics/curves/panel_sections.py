"""The Curves page's Panelists tab."""

from tdscore.data import Exclusion
from tdscore.sections import Context, Exclude, Undo, View
from tdscore.topics.curves.analyses.behaviour import panelist_behaviour
from tdscore.topics.curves.analyses.panel_check import temporal_panel_check
from tdscore.topics.curves.charts import comparisons
from tdscore.topics.curves.charts.panel import verdict_rows
from tdscore.topics.curves.sections import TOPIC
from tdscore.topics.curves.settings import (
    TASK,
    CurveSettings,
)


def _exclude_panelist(context: Context, _: CurveSettings) -> Exclude:
    dataset = context.name_of(TASK)
    names = (name for name in context.data(TASK).people if name)
    people = [Exclusion("panelist", name, dataset=dataset) for name in names]
    return Exclude("Exclude this panelist", people, picker="Panelist to exclude")


def _undo_panelists(context: Context, _: CurveSettings) -> Undo:
    return Undo([e for e in context.study.exclusions if e.scope == "panelist"])


@TOPIC.section(
    "temporal_panel",
    "Panel check over time",
    tab="Panelists",
    needs=[TASK],
    usual=False,
    actions=[_exclude_panelist, _undo_panelists],
    ranks={"panel": 2},
)
def temporal_panel(context: Context, _: CurveSettings) -> View:
    result = context.run(temporal_panel_check, context.data(TASK))
    return View.of([result], lambda: verdict_rows(result), {"Verdicts": result.panelists})


@TOPIC.section(
    "behaviour",
    "Panelist behaviour",
    tab="Panelists",
    needs=[TASK],
    usual=False,
    ranks={"panel": 4},
)
def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.data(TASK))
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
