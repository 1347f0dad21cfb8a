"""Every tab of the Consumer test page, cold, with its charts' specs."""

from functools import partial

from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.measuring import best_times, show
from tdscore.data import Study, no_progress
from tdscore.sections import Context, Section
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import TOPICS


def _build(section: Section, study: Study) -> None:
    view = section.build(Context(study, partial(Memo(), no_progress)))
    for figure in view.figures:
        figure.spec()


def run() -> None:
    test = Questionnaire(
        n_products=12, n_consumers=300, n_attributes=20, spread=0.8, tastes=0.6, profile=1
    )
    study, sections = test.study(0), TOPICS["consumers"].sections.values()
    seconds = best_times(*(partial(_build, section, study) for section in sections))
    size = "12 products × 300 consumers × 20 attributes, simulated"
    show([{size: section.tab, "s": s} for section, s in zip(sections, seconds, strict=True)])
