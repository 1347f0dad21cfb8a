"""The intra-brand test on the demo, as the Validation tab runs it."""

from functools import partial

from benchmarks.measuring import show, timed
from tdscore import demo_study
from tdscore.data import no_progress
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS


def run() -> None:
    context = Context(demo_study(), partial(Memo(), no_progress))
    chosen, every = (
        timed(partial(SECTIONS[key].build, context, holdout="panelists"))[0]
        for key in ("prediction_check", "validation")
    )
    show([{"the chosen model, s": chosen, "all models, s": chosen + every}])
