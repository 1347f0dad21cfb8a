"""Every tab of the Consumer test page, cold, with its charts' specs."""

from functools import partial

from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.measuring import best_times, show
from tdscore.data import Study, no_progress
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.layout import PAGES, Tab


def _open(tab: Tab, study: Study) -> None:
    context = Context(study, partial(Memo(), no_progress))
    for section in tab.sections:
        for figure in section.build(context).figures:
            figure.spec()


def run() -> None:
    test = Questionnaire(
        n_products=12, n_consumers=300, n_attributes=20, spread=0.8, tastes=0.6, profile=1
    )
    study, tabs = test.study(0), PAGES["consumers"].tabs
    seconds = best_times(*(partial(_open, tab, study) for tab in tabs))
    size = "12 products × 300 consumers × 20 attributes, simulated"
    show([{size: tab.label, "s": s} for tab, s in zip(tabs, seconds, strict=True)])
