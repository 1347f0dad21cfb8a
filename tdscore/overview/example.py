"""A picture of what tdscore does, for a visitor who has no study yet."""

from functools import partial

from tdscore.charts.figure import Figure
from tdscore.data import Study, no_progress
from tdscore.demo import Design, simulate_tds
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS


def example_figure() -> Figure:
    study = Study("Simulated", simulate_tds(Design(n_products=3, n_attributes=5, n_panelists=40)))
    return SECTIONS["curves"].build(Context(study, partial(Memo(), no_progress))).figures[0]
